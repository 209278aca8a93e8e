"""Keeps only those sentences of the LLM that can be read, word for word, as facts of the subgraph.

Finding the right names and words is not enough: "Ridley Scott was directed by Alien" has them all. So a
sentence must parse as a name and a chain of clauses, each stating one fact in that fact's direction.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from models.answerer.wording import Fact, backward_pattern, forward_pattern

_STOP = re.compile(r"\.(?: |$)")
_PRONOUN = re.compile(r"^(?:(It|He|She)|Its|His|Her)(?= )")
_AND = re.compile(r",? and |, ")
_WHICH = re.compile(r",? (?:which|who|that) ")
_SPACE = re.compile(r" |(?='s )")


class Sentence(NamedTuple):
    text: str
    facts: tuple[Fact, ...]


class _Clause(NamedTuple):
    fact: Fact
    about: str
    mentions: str
    words: re.Pattern[str]  # the relation and the name after it
    name: re.Pattern[str]  # that name alone, as the next item of a list


def supported_sentences(text: str, facts: Sequence[Fact]) -> list[Sentence]:
    """A sentence's opening pronoun is replaced by the name it stands for, as its neighbour may be dropped."""
    grammar = _Grammar(facts)
    kept: list[Sentence] = []
    rest, topic = " ".join(text.split()), None
    while rest:
        if topic and (pronoun := _PRONOUN.match(rest)):
            rest = topic + ("" if pronoun[1] else "'s") + rest[pronoun.end() :]
        if parse := next(grammar.parses(rest), None):
            end, clauses = parse
            topic = clauses[0].about
            kept.append(Sentence(rest[:end].strip(), tuple(clause.fact for clause in clauses)))
        else:
            end = stop.end() if (stop := _STOP.search(rest)) else len(rest)
        rest = rest[end:]
    return kept


class _Grammar:
    def __init__(self, facts: Sequence[Fact]) -> None:
        self.clauses: dict[str, list[_Clause]] = defaultdict(list)
        for fact in facts:
            self._allow(fact, fact.subject, forward_pattern(fact), fact.value)
            if backward := backward_pattern(fact):
                self._allow(fact, fact.value, backward, fact.subject)

    def _allow(self, fact: Fact, about: str, relation: str, mentions: str) -> None:
        name = _name(mentions, "(?:an? )?" if fact.is_membership else "(?:the )?")
        words = re.compile(f"(?:{relation}) {name.pattern}", re.IGNORECASE)
        self.clauses[about].append(_Clause(fact, about, mentions, words, name))

    def parses(self, text: str) -> Iterator[tuple[int, tuple[_Clause, ...]]]:
        """Each way to read the text's first sentence: where it ends, and its clauses."""
        for about, clauses in self.clauses.items():
            if (name := _name(about).match(text)) and (space := _SPACE.match(text, name.end())):
                for clause in clauses:
                    if words := clause.words.match(text, space.end()):
                        yield from self._continued(text, words.end(), (clause,))

    def _continued(
        self, text: str, at: int, so_far: tuple[_Clause, ...]
    ) -> Iterator[tuple[int, tuple[_Clause, ...]]]:
        if stop := _STOP.match(text, at):
            yield stop.end(), so_far
        for clause, words in self._next_clauses(text, at, so_far):
            if words and clause not in so_far:
                yield from self._continued(text, words.end(), (*so_far, clause))

    def _next_clauses(
        self, text: str, at: int, so_far: tuple[_Clause, ...]
    ) -> Iterator[tuple[_Clause, re.Match[str] | None]]:
        first, last = so_far[0], so_far[-1]
        if joint := _AND.match(text, at):
            for clause in self.clauses[last.about]:
                if _role(clause) == _role(last):
                    yield clause, clause.name.match(text, joint.end())
                if last.about == first.about:  # after a relative clause, "and" could go on with either
                    yield clause, clause.words.match(text, joint.end())
        # In "a film that stars ..." and "a film directed by ...", the film is the one being described.
        if joint := _WHICH.match(text, at) or (_SPACE.match(text, at) if last.fact.is_membership else None):
            for clause in self.clauses.get(last.about if last.fact.is_membership else last.mentions, []):
                yield clause, clause.words.match(text, joint.end())


def _role(clause: _Clause) -> tuple[str, bool]:
    return clause.fact.relation, clause.fact.subject == clause.about


def _name(name: str, article: str = "(?:the )?") -> re.Pattern[str]:
    return re.compile(rf"{article}{re.escape(name)}(?!\w)", re.IGNORECASE)
