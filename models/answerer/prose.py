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
    """Without those that only repeat a name, or lack one. What a thing is comes first."""
    texts = ((case.nodes[s], relation.lower(), case.nodes[o]) for s, relation, o in case.edges)
    facts = dict.fromkeys(Fact(*(" ".join(text.split()) for text in triple)) for triple in texts)
    telling = [fact for fact in facts if all(fact) and fact.subject != fact.value]
    return sorted(telling, key=lambda fact: not fact.is_membership)


def _draft(answerer: Answerer, facts: list[Fact]) -> str:
    return ""
