"""Words that a graph's users give a meaning of their own: a "heavy" vessel is one over 5,000 tons."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from pyoxigraph import NamedNode

from kg.linking.mentions import Anchor, Match, Mentions, Number
from kg.ontology import Hop
from kg.readings.steps import Compare, Keep, Linked, Measure, Or, Path, Reading, Start, Step
from kg.schema import Schema


class Definition(NamedTuple):
    word: str
    predicate: str  # IRI
    above: bool
    threshold: float


def with_defined_words(schema: Schema, mentions: Mentions, definitions: Sequence[Definition]) -> Mentions:
    """A defined word is an anchor for the things that it describes, just as a value's name would be."""
    anchors = [
        anchor
        for position, word in enumerate(mentions.words)
        for definition in definitions
        if definition.word == word.folded
        for anchor in _described(schema, definition, position)
    ]
    return replace(mentions, anchors=[*mentions.anchors, *anchors])


def spelt_out(reading: Reading) -> Reading:
    """With each defined word as the comparison that it stands for, so that the reply shows and proves it."""
    is_one_of_several = len(reading) > 1 and isinstance(reading[1], Or)
    if is_one_of_several:
        return reading
    return tuple(plain for step in reading for plain in _spelt_out(step))


def _spelt_out(step: Step) -> list[Step]:
    match step:
        case Start(Anchor(via=int(via), bound=tuple()) as anchor):
            return [Start(Hop(via, inverse=True)), Keep(_comparison((), anchor))]
        case Keep(Linked(path, Anchor(bound=tuple()) as anchor)) | Or(
            Linked(path, Anchor(bound=tuple()) as anchor)
        ):
            return [replace(step, condition=_comparison(path, anchor))]
    return [step]


def _comparison(path: Path, anchor: Anchor) -> Compare:
    assert anchor.via is not None and anchor.bound is not None
    above, threshold = anchor.bound
    return Compare(Measure((*path, Hop(anchor.via))), ">" if above else "<", Number(anchor.span, threshold))


def _described(schema: Schema, definition: Definition, position: int) -> Iterator[Anchor]:
    word, iri, above, threshold = definition
    if (predicate := schema.terms.find(NamedNode(iri))) is None:
        return
    holders, values = schema.snapshot.edges.pairs(predicate)
    numbers = schema.terms.numbers(values)
    if len(nodes := np.unique(holders[numbers > threshold if above else numbers < threshold])):
        yield Anchor(
            range(position, position + 1), nodes, word, Match.EXACT, via=predicate, bound=(above, threshold)
        )
