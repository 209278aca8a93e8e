"""Read: the scorer's readings of a question, gathered by the answer that they give."""

import math
from dataclasses import dataclass

from kg.linking.loose_ends import loose_ends
from kg.readings.execute import State
from kg.readings.results import Result, result_of
from kg.readings.steps import End
from kg.readings.tokens import mentions_in
from models.scorer.features import Problem
from models.scorer.network import Scorer
from models.scorer.search import Found, search

MAX_CANDIDATES = 4
LEAST_CONFIDENCE = 0.3


@dataclass
class Candidate:
    state: State  # of the likeliest reading with this result
    result: Result
    probability: float


@dataclass(frozen=True)
class Candidates:
    ranked: list[Candidate]
    doubt: Found | None  # where the scorer most likely gave up
    doubt_probability: float

    @property
    def none_probability(self) -> float:
        return max(1 - sum(candidate.probability for candidate in self.ranked), 1e-6)


def read(scorer: Scorer, problem: Problem) -> Candidates:
    by_result: dict[object, Candidate] = {}
    doubts = []
    for found in search(scorer, problem):
        if found.draft.given_up or (state := found.draft.state) is None:
            doubts.append(found)
            continue
        if loose_ends(problem.grammar.mentions, mentions_in(state.reading), problem.schema_words):
            continue
        result = result_of(problem.grammar.schema.ontology, state)
        key = frozenset(result.answers), result.rows is None, state.step is End.DESCRIBE
        by_result.setdefault(key, Candidate(state, result, 0.0)).probability += math.exp(found.log_probability)
    ranked = sorted(by_result.values(), key=lambda candidate: -candidate.probability)[:MAX_CANDIDATES]
    return Candidates(ranked, doubts[0] if doubts else None, sum(math.exp(d.log_probability) for d in doubts))


def verdict(probabilities: list[float]) -> tuple[int | None, float]:
    """Which candidate to give, if any is likely enough, and its probability. The last stands for "none"."""
    confidence, best = max(((p, i) for i, p in enumerate(probabilities[:-1])), default=(0.0, 0))
    return (best if confidence >= LEAST_CONFIDENCE else None), confidence
