"""How a fact may be put in words: one plain way to write it, and the ways that are accepted as saying it."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

_MEMBERSHIP = ("type", "is a", "instance of")
_PREPOSITION = re.compile(r".*\b(about|after|as|at|before|by|for|from|in|into|of|on|through|to|under|with)")
_AUXILIARY = re.compile(r"(is|are|was|were|has|have|had|can)\b")
_PRESENT_TENSE = re.compile(r"\w+(?<![siu])s\b")  # or a plural
_PARTICIPLE = re.compile(r"(\w+ed|\w+[tkv]en|born|built|made)\b")
_ARTICLE = "(?:an? |the )?"


class Fact(NamedTuple):
    subject: str
    relation: str
    value: str

    @property
    def is_membership(self) -> bool:
        return self.relation in _MEMBERSHIP


def plain_sentences(facts: Iterable[Fact]) -> list[str]:
    """One for each subject and relation."""
    values: dict[Fact, list[str]] = defaultdict(list)
    for fact in facts:
        values[fact._replace(value="")].append(fact.value)
    return [_sentence(head, names).removesuffix(".") + "." for head, names in values.items()]


def _sentence(head: Fact, values: list[str]) -> str:
    subject, relation, _ = head
    if head.is_membership:
        values = [f"{'an' if value[0] in 'AEIOaeio' else 'a'} {value}" for value in values]
    listed = " and ".join(filter(None, [", ".join(values[:-1]), values[-1]]))
    if head.is_membership:
        return f"{subject} is {listed}"
    if _AUXILIARY.match(relation):
        return f"{subject} {relation} {listed}"
    if _PREPOSITION.fullmatch(relation):
        return f"{subject} {'' if _PRESENT_TENSE.match(relation) else 'is '}{relation} {listed}"
    if _may_be_verb(relation):
        return f"{subject} {relation}: {listed}"  # the colon suits a noun too
    return f"{subject} has {relation} {listed}"


def _may_be_verb(relation: str) -> bool:
    return bool(_PRESENT_TENSE.match(relation) or _PARTICIPLE.match(relation))


def forward_pattern(fact: Fact) -> str:
    """What may stand between a fact's subject and its value. Only the relation's own words carry meaning."""
    if fact.is_membership:
        return "(?:is|is also) an?"
    noun = re.escape(fact.relation.removeprefix("has "))
    if _PREPOSITION.fullmatch(fact.relation) and not fact.relation.startswith("has "):
        phrase = fact.relation.removeprefix("is ")
        verb = "(?:is |was )?" if _PARTICIPLE.match(phrase) else "(?:is )?"
        return f"{verb}(?:also )?{_ARTICLE}{re.escape(phrase)}"
    return f"{re.escape(fact.relation)}:?|has {_ARTICLE}{noun}s?(?: of)?|(?:its|'s) {noun}s? (?:is|are)"


def backward_pattern(fact: Fact) -> str | None:
    """What may stand between a fact's value and its subject, where that is safe to tell."""
    if fact.relation.endswith("ed by"):
        return re.escape(fact.relation.removeprefix("is ").removesuffix(" by"))
    noun = fact.relation.removeprefix("has ")
    if fact.is_membership or _PREPOSITION.fullmatch(noun) or _AUXILIARY.match(noun) or _may_be_verb(noun):
        return None
    return f"is (?:an?|the) {re.escape(noun)} of"
