"""Short prose for open questions: the LLM drafts it, and only what the subgraph bears out is kept."""

from typing import NamedTuple

from models.answerer.answerer import Answerer
from models.answerer.checking import supported_sentences
from models.answerer.wording import Fact, plain_sentences
from models.case import Case

_NEW_TOKENS = 60
_DRAFTED_FACTS = 8  # about as many as that many tokens can state
_LONGEST_DRAFTED = 120  # characters of a fact; a longer one is quoted as it is
_PLAIN_SENTENCES = 12

# A small model rewrites sentences faithfully far more often than it writes from bare triples.
_EXAMPLE = (
    "Facts: Velna is a town. Velna is located in Orbia. Velna has population 5200. "
    "Velna is founded by Ada Morn and Ivo Kest.\n"
    "Rewritten: Velna is a town that is located in Orbia and has a population of 5200. "
    "It was founded by Ada Morn and Ivo Kest."
)


class Prose(NamedTuple):
    text: str
    from_llm: bool


def write_prose(answerer: Answerer, case: Case) -> Prose:
    """The LLM's supported sentences, then plain ones for the facts that those leave out."""
    facts = _facts(case)
    drafted = [fact for fact in facts if len("".join(fact)) <= _LONGEST_DRAFTED][:_DRAFTED_FACTS]
    sentences: list[str] = []
    stated: set[Fact] = set()
    for sentence in supported_sentences(_draft(answerer, drafted), drafted) if drafted else []:
        if not stated.issuperset(sentence.facts):
            sentences.append(sentence.text)
            stated.update(sentence.facts)
    rest = plain_sentences(fact for fact in facts if fact not in stated)[:_PLAIN_SENTENCES]
    return Prose(" ".join(sentences + rest), from_llm=bool(sentences))


def _facts(case: Case) -> list[Fact]:
    """Less those that lack a name or repeat one. What a thing is comes first; lists stay whole."""
    texts = (
        (case.nodes[s], relation.lower().replace("sub class", "subclass"), case.nodes[o])
        for s, relation, o in case.edges
    )
    facts = dict.fromkeys(Fact(*(" ".join(text.split()) for text in triple)) for triple in texts)
    telling = [fact for fact in facts if all(fact) and fact.subject != fact.value]
    place = {head: i for i, head in enumerate(dict.fromkeys(fact[:2] for fact in telling))}
    return sorted(telling, key=lambda fact: (not fact.is_membership, place[fact[:2]]))


def _draft(answerer: Answerer, facts: list[Fact]) -> str:
    prompt = f"{_EXAMPLE}\n\nFacts: {' '.join(plain_sentences(facts))}\nRewritten:"
    return answerer.llm.continue_line(prompt, _NEW_TOKENS)
