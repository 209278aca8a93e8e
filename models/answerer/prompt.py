"""The text that the LLM reads before it names an option. Every token costs time, so there is little."""

from dataclasses import dataclass
from string import ascii_uppercase

from models.answerer.llm import LanguageModel
from models.case import Case

NONE_LETTER = len(ascii_uppercase) - 1
_QUESTION_TOKENS = 160
_LONGEST_LINE = 1000  # characters worth tokenizing


@dataclass(frozen=True)
class _Budget:
    options: int
    option_tokens: int
    fact_tokens: int


_READINGS = _Budget(options=4, option_tokens=24, fact_tokens=24)
_CHOICES = _Budget(options=len(ascii_uppercase), option_tokens=48, fact_tokens=192)


@dataclass(frozen=True)
class Prompt:
    tokens: list[int]
    shown: list[int]  # positions in `priors(case)`
    letters: list[int]  # of each one shown, from 0 for "A"


def priors(case: Case) -> list[float]:
    """Of each option, then of "none" if that may be said."""
    return [option.prior for option in case.options] + ([] if case.none_prior is None else [case.none_prior])


def is_open_choice(case: Case) -> bool:
    """Whether nothing has ranked the options, which leaves the LLM to decide alone."""
    return len(set(priors(case))) <= 1


def write_prompt(llm: LanguageModel, case: Case) -> Prompt:
    """Facts, the question and lettered options. Of many ranked options, only the likeliest are shown."""
    budget = _CHOICES if is_open_choice(case) else _READINGS
    if budget is _CHOICES and len(priors(case)) > budget.options:
        raise ValueError(f"There are {len(priors(case))} choices, and at most {budget.options} can be named.")

    def line(text: str, limit: int) -> list[int]:
        """On one line, so that no text can pose as an option."""
        return llm.tokens(" ".join(text[:_LONGEST_LINE].split()))[:limit] + llm.tokens("\n")

    ranked = sorted(range(len(case.options)), key=lambda i: -case.options[i].prior)[: budget.options]
    facts: list[int] = []
    for subject, relation, value in _by_relevance(case, ranked):
        fact = line(f"{case.nodes[subject]} {relation} {case.nodes[value]}", budget.fact_tokens - 1)
        if len(facts) + len(fact) > budget.fact_tokens:
            break
        facts += fact

    shown, letters = sorted(ranked), list(range(len(ranked)))
    texts = [case.options[i].text for i in shown]
    if case.none_prior is not None:
        shown, letters, texts = [*shown, len(case.options)], [*letters, NONE_LETTER], [*texts, "none"]
    tokens = llm.start + facts + line(f"Question: {case.question}", _QUESTION_TOKENS)
    for letter, text in zip(letters, texts, strict=True):
        tokens += line(f"{ascii_uppercase[letter]}. {text}", budget.option_tokens)
    return Prompt(tokens[:-1], shown, letters)  # the answer's cue begins its own line


def _by_relevance(case: Case, ranked: list[int]) -> list[tuple[int, str, int]]:
    """The first edge of each option's proof, likeliest option first, then the rest in their order."""
    proofs = [set(case.options[i].nodes) for i in ranked]
    firsts = [next((e for e in case.edges if e[0] in nodes and e[2] in nodes), None) for nodes in proofs]
    return list(dict.fromkeys([*filter(None, firsts), *case.edges]))
