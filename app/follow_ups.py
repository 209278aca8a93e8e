"""Follow-up questions, made whole from the turns before them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from pyoxigraph import NamedNode

from app.reply import Node, Turn
from kg.linking.mentions import Anchor, Match, Mentions, overlap
from kg.terms import Ids
from models.candidates import Candidates, read
from models.reader import Reader
from models.scorer.network import Scorer

_PRONOUN = re.compile(
    r"\b(?:(?P<owner>his|its|their|her(?= +(?!in\b|and\b|to\b|at\b|for\b)\w))"
    r"|he|him|she|her|it|they|them|those|these|(?:that|this) one|(?<!are )(?<!is )there)\b",
    re.IGNORECASE,
)
_OPENING = re.compile(r"^\s*(?:and|so|ok|okay|then)\b[ ,]*", re.IGNORECASE)
_SAME_FOR = re.compile(
    r"\s*(?:(?:and )?(?:what|how) about|and(?: for| in)?) +(?P<name>.+?)[?.]*\s*", re.IGNORECASE
)
_TOPIC_ODDS = 0.6  # against 1 for the last answer, as what a pronoun stands for
_EMPTY_ODDS = 0.1


@dataclass(frozen=True)
class _Exchange:
    mentions: Mentions
    topic: Anchor | None
    answers: Ids


def link_in_context(reader: Reader, scorer: Scorer, question: str, history: Sequence[Turn]) -> Mentions:
    """The mentions of a question, reworded to stand alone if it leans on the history."""
    last: _Exchange | None = None
    for turn in history:
        mentions = _standing_alone(reader, scorer, turn.question, last)
        best = next(iter(read(scorer, reader.pose(mentions)).ranked), None)
        answers = best.state.nodes if best else np.empty(0, np.int64)
        topic = best.state.origin if best else None
        last = _Exchange(mentions, topic, answers if turn.answers is None else _nodes(reader, turn.answers))
    return _standing_alone(reader, scorer, question, last)


def _standing_alone(reader: Reader, scorer: Scorer, question: str, last: _Exchange | None) -> Mentions:
    plain = reader.link(question)
    if last is None or not (reworded := list(_rewordings(reader, plain, last))):
        return plain
    names_its_own = any(anchor.match is Match.EXACT and anchor.via is None for anchor in plain.anchors)
    versions = [*reworded, (plain, 0.5 if names_its_own else 0.0)]
    return max(versions, key=lambda version: version[1] * _promise(read(scorer, reader.pose(version[0]))))[0]


def _rewordings(reader: Reader, plain: Mentions, last: _Exchange) -> Iterator[tuple[Mentions, float]]:
    question = _OPENING.sub("", plain.question)
    if pronoun := _PRONOUN.search(question):
        things = last.answers[~reader.schema.terms.is_literal(last.answers)]
        for nodes, odds in ((things, 1.0), (last.topic.nodes if last.topic else things[:0], _TOPIC_ODDS)):
            if len(nodes):
                yield _with_referent(reader, question, pronoun, nodes), odds
    elif (same := _SAME_FOR.fullmatch(plain.question)) and last.topic and len(same["name"].split()) < 6:
        earlier = last.mentions
        start, end = earlier.words[last.topic.span[0]].start, earlier.words[last.topic.span[-1]].end
        yield reader.link(earlier.question[:start] + same["name"] + earlier.question[end:]), 1.0


def _with_referent(reader: Reader, question: str, pronoun: re.Match[str], nodes: Ids) -> Mentions:
    """The first node's name takes the pronoun's place, and is linked to all of them."""
    name = reader.schema.names.of(int(nodes[0]))[:80].strip() or "that"
    start, ending = pronoun.start(), "'s" if pronoun["owner"] else ""
    mentions = reader.link(question[:start] + name + ending + question[pronoun.end() :])
    inside = [i for i, word in enumerate(mentions.words) if start <= word.start < start + len(name)]
    span = range(inside[0], inside[-1] + 1)
    text = name if len(nodes) == 1 else f"{name} and {len(nodes) - 1:,} more"
    return replace(
        mentions,
        anchors=[Anchor(span, nodes, text), *(a for a in mentions.anchors if not overlap(a.span, span))],
        numbers=[number for number in mentions.numbers if not overlap(number.span, span)],
    )


def _promise(candidates: Candidates) -> float:
    return max(
        (c.probability * (1 if len(c.state.nodes) else _EMPTY_ODDS) for c in candidates.ranked), default=0
    )


def _nodes(reader: Reader, answers: Sequence[Node]) -> Ids:
    found = []
    for answer in answers:
        try:
            found.append(reader.schema.terms.find(NamedNode(answer.value)))
        except ValueError:  # a literal's value
            continue
    return np.unique(np.array([node for node in found if node is not None], dtype=np.int64))
