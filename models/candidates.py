"""Read: the scorer's readings of a question, gathered by the answer that they give."""

import math
from dataclasses import dataclass, replace

from kg.linking.loose_ends import loose_ends
from kg.readings.definitions import spelt_out
from kg.readings.execute import State, run
from kg.readings.results import Result, result_of
from kg.readings.steps import End
from kg.readings.tokens import mentions_in
from models.calibration import calibrated
from models.scorer.features import Problem
from models.scorer.neglect import neglect
from models.scorer.network import Scorer
from models.scorer.search import Found, search

MAX_CANDIDATES = 4
LEAST_CONFIDENCE = 0.35
_NEGLECT_COST = 5.0  # in log-probability
_LEAST_DOUBT = 1e-4


@dataclass
class Candidate:
    state: State  # of the likeliest reading with this result
    result: Result
    probability: float


@dataclass(frozen=True)
class Candidates:
    ranked: list[Candidate]
    doubt: Found | None  # where the scorer gave up, if it liked that better than any reading
    none_probability: float


def read(scorer: Scorer, problem: Problem) -> Candidates:
    by_result: dict[object, Candidate] = {}
    graph, doubts, unread = problem.grammar.schema.ontology, [], 1.0
    for found in search(scorer, problem):
        if found.draft.given_up or (state := found.draft.state) is None:
            doubts.append(found)
            continue
        if loose_ends(problem.grammar.mentions, mentions_in(state.reading), problem.schema_words):
            continue
        if (plain := spelt_out(state.reading)) != state.reading:
            state = run(graph, plain)
        result = result_of(graph, state)
        key = frozenset(result.answers), result.rows is None, state.step is End.DESCRIBE
        unread -= math.exp(found.log_probability)
        weight = math.exp(found.log_probability - _NEGLECT_COST * neglect(found.draft))
        by_result.setdefault(key, Candidate(state, result, 0.0)).probability += weight
    ranked = sorted(by_result.values(), key=lambda candidate: -candidate.probability)[:MAX_CANDIDATES]
    raw = [candidate.probability for candidate in ranked]
    *shares, none = calibrated([*raw, max(unread, _LEAST_DOUBT)], scorer.calibration).tolist()
    ranked = [replace(candidate, probability=share) for candidate, share in zip(ranked, shares, strict=True)]
    in_doubt = doubts and math.exp(doubts[0].log_probability) > max(raw, default=0)
    return Candidates(ranked, doubts[0] if in_doubt else None, none)


def verdict(probabilities: list[float]) -> tuple[int | None, float]:
    """Which candidate to give, if any is likely enough, and its probability. The last stands for "none"."""
    confidence, best = max(((p, i) for i, p in enumerate(probabilities[:-1])), default=(0.0, 0))
    return (best if confidence >= LEAST_CONFIDENCE else None), confidence
