"""Finding what vague words mean, from questions whose answers are only the larger of those expected."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from kg.ontology import Hop
from kg.readings.definitions import Definition
from kg.readings.execute import State, figures
from kg.readings.steps import End, Measure
from kg.schema import Schema, Sort
from kg.text import FUNCTION_WORDS
from models.candidates import read
from models.scorer.features import Problem
from models.scorer.network import Scorer
from models.training.gold import Gold

_LEAST_WITNESSES = 2  # questions in which the word rules some things out and leaves several
_LEAST_AGREEMENT = 0.7


class _Gap(NamedTuple):
    """Where a threshold must lie for one question to come out right. Values are negated for "below"."""

    low: float
    high: float
    telling: bool


def find_definitions(scorer: Scorer, questions: Iterable[tuple[Problem, Gold]]) -> list[Definition]:
    gaps: dict[tuple[str, str, bool], list[_Gap]] = defaultdict(list)
    for problem, gold in questions:
        schema, mentions = problem.grammar.schema, problem.grammar.mentions
        listed = (c.state for c in read(scorer, problem).ranked[:2] if c.state.step is End.LIST)
        if state := next((s for s in listed if len(s.nodes) < 5000 and gold.is_within(s.nodes)), None):
            spoken_for = {*problem.schema_words, *(i for anchor in mentions.anchors for i in anchor.span)}
            words = {
                w.folded for i, w in enumerate(mentions.words) if w.folded.isalpha() and i not in spoken_for
            }
            for hop, above, gap in _gaps(schema, state, gold):
                for word in words - FUNCTION_WORDS:
                    gaps[word, schema.terms.value(hop.predicate), above].append(gap)
    agreed = ((key, _agreed_threshold(found)) for key, found in gaps.items())
    return [Definition(*key, value if key[2] else -value) for key, value in agreed if value is not None]


def _gaps(schema: Schema, state: State, gold: Gold) -> Iterator[tuple[Hop, bool, _Gap]]:
    is_right = np.array([gold.includes(node) for node in state.nodes.tolist()])
    for hop in schema.profile(state.nodes).hops:
        if schema.beyond(hop).sort is Sort.NUMBER:
            positions, values = figures(schema.ontology, state, Measure((hop,)))
            right = is_right[positions]
            for above, signed in ((True, values), (False, -values)):
                low, high = signed[~right].max(initial=-math.inf), signed[right].min(initial=math.inf)
                yield hop, above, _Gap(float(low), float(high), right.sum() > 1 and not right.all())


def _agreed_threshold(gaps: list[_Gap]) -> float | None:
    def holding(value: float) -> list[_Gap]:
        return [gap for gap in gaps if gap.low <= value < gap.high]

    agreeing = max((holding(gap.low) for gap in gaps if gap.telling), key=len, default=[])
    if sum(gap.telling for gap in agreeing) < _LEAST_WITNESSES or len(agreeing) < _LEAST_AGREEMENT * len(
        gaps
    ):
        return None
    low, high = max(gap.low for gap in agreeing), min(gap.high for gap in agreeing)
    # The roundest number in the gap, since people's thresholds are round.
    return next((v for d in range(1, 16) if low <= (v := float(f"{(low + high) / 2:.{d}g}")) < high), low)
