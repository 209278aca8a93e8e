"""Running a reading on the graph, one step at a time."""

import operator
from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce

import numpy as np
import numpy.typing as npt

from kg.errors import TooLarge
from kg.linking.mentions import Anchor, Number
from kg.meaning.routes import among, chain
from kg.ontology import MAX_PAIRS, NO_IDS, Hop, Kind, Mask, Ontology, Pairs
from kg.readings.steps import (
    Average,
    Compare,
    Condition,
    Follow,
    Has,
    Keep,
    Linked,
    Measure,
    Or,
    Others,
    Path,
    Reading,
    Start,
    Step,
    Tally,
    Top,
)
from kg.terms import Ids

Figures = tuple[Ids, npt.NDArray[np.float64]]  # (position of a node, one of its figures)

_RELIABLE_DIGITS = 13
_OPERATORS = {"<": operator.lt, "<=": operator.le, "=": operator.eq, ">=": operator.ge, ">": operator.gt}


@dataclass(frozen=True, eq=False)
class State:
    """The set of nodes after a step."""

    nodes: Ids  # sorted and distinct
    step: Step
    previous: "State | None" = None

    def history(self) -> Iterator["State"]:
        """This state, and those before it, latest first."""
        state: State | None = self
        while state:
            yield state
            state = state.previous

    @property
    def reading(self) -> Reading:
        return tuple(state.step for state in self.history())[::-1]

    @property
    def origin(self) -> Anchor | None:
        """The anchor that the reading started from."""
        first = self.reading[0]
        return first.source if isinstance(first, Start) and isinstance(first.source, Anchor) else None

    @property
    def unfiltered(self) -> "State | None":
        """The state that the last step filtered, if that was a `Keep` or one of its alternatives."""
        state = next(state for state in self.history() if not isinstance(state.step, Or))
        return state.previous if isinstance(state.step, Keep) else None

    @property
    def last_follow(self) -> "tuple[State, Hop] | None":
        """The latest hop that was followed, and the state that it left."""
        for state in self.history():
            if isinstance(state.step, Follow) and state.previous:
                return state.previous, state.step.hop
        return None


def split_filter(steps: Reading) -> tuple[Reading, Keep, tuple[Or, ...]]:
    """Steps that end in a filter, as what comes before it, its `Keep` and its alternatives."""
    position, keep = [(i, step) for i, step in enumerate(steps) if isinstance(step, Keep)][-1]
    return steps[:position], keep, tuple(step for step in steps[position:] if isinstance(step, Or))


def run(graph: Ontology, reading: Reading) -> State:
    state = advance(graph, None, reading[0])
    return reduce(lambda state, step: advance(graph, state, step), reading[1:], state)


def advance(graph: Ontology, state: State | None, step: Step) -> State:
    if isinstance(step, Start):
        return State(_source(graph, step.source), step)
    assert state is not None, "a reading begins with Start"
    nodes = state.nodes
    match step:
        case Follow(hop):
            nodes = graph.reach(nodes, hop)
        case Others() if origin := state.origin:
            nodes = np.setdiff1d(nodes, _source(graph, origin), assume_unique=True)
        case Keep(condition, negated):
            nodes = nodes[_holds(graph, state, condition) != negated]
        case Or(condition) if before := state.unfiltered:
            nodes = np.union1d(nodes, before.nodes[_holds(graph, before, condition)])
        case Or(Linked(anchor=anchor)):
            nodes = np.union1d(nodes, _source(graph, anchor))
        case Top():
            nodes = nodes[_top(graph, state, step)]
    return State(nodes, step, state)


def walk(graph: Ontology, nodes: Ids, path: Path) -> Pairs:
    """(position in `nodes`, end) for every way along the path."""
    positions, ends = np.arange(len(nodes)), nodes
    for hop in path:
        left, ends = graph.follow(ends, hop)
        positions = positions[left]
    return positions, ends


def figures(graph: Ontology, state: State, measure: Measure, nodes: Ids | None = None) -> Figures:
    """The figures of the state's nodes, or of other nodes. A node may have none, or several."""
    nodes = state.nodes if nodes is None else nodes
    everyone = np.arange(len(nodes))
    if measure.tally is Tally.FREQUENCY:
        before, hop = state.last_follow or (state, None)
        ends = np.sort(graph.follow(before.nodes, hop)[1]) if hop else NO_IDS
        return everyone, (np.searchsorted(ends, nodes, "right") - np.searchsorted(ends, nodes)).astype(float)
    positions, ends = walk(graph, nodes, measure.path)
    if measure.tally is Tally.COUNT:
        size = len(graph.terms)
        distinct = np.unique(positions * size + ends) // size
        return everyone, np.bincount(distinct, minlength=len(nodes)).astype(float)
    values = values_of(graph, ends, measure)
    known = np.isfinite(values)
    positions, values = positions[known], values[known]
    if measure.tally is Tally.VALUE:
        return positions, values
    owners, owner_of, counts = np.unique(positions, return_inverse=True, return_counts=True)
    # Totals are rounded above the noise of binary arithmetic, so that 0.1 + 0.2 ties with 0.3.
    magnitudes = np.log10(np.maximum(np.bincount(owner_of, np.abs(values)), 1e-100))
    units = 10.0 ** np.maximum(_RELIABLE_DIGITS - np.ceil(magnitudes), 0)
    totals = np.round(np.bincount(owner_of, values) * units)
    return owners, totals / (units if measure.tally is Tally.SUM else units * counts)


def values_of(graph: Ontology, ends: Ids, measure: Measure) -> npt.NDArray[np.float64]:
    """The number or date that each end of a measure's path holds; NaN for the rest."""
    return graph.terms.dates(ends) if measure.dated else graph.terms.numbers(ends)


def _source(graph: Ontology, source: Anchor | Kind | Hop) -> Ids:
    if isinstance(source, Anchor):
        return graph.identity.things(source.nodes)
    return graph.members(source) if isinstance(source, Kind) else graph.targets(source)


def _holds(graph: Ontology, state: State, condition: Condition) -> Mask:
    nodes = state.nodes
    match condition:
        case Kind():
            return graph.are_members(nodes, condition)
        case Linked(path, anchor):
            return among(nodes, reduce(graph.reach, map(graph.reverse, path[::-1]), _source(graph, anchor)))
        case Has(path) if any(map(graph.is_transitive, path)):
            # There and back again, because the ways along a chain are the square of its length.
            route = chain(*map(graph.route, path))
            back = chain(*map(graph.properties.converse, path[::-1]))
            return among(nodes, back.reach(route.reach(nodes)))
        case Has(path):
            passing = walk(graph, nodes, path)[0]
        case Compare():
            passing = passing_figures(graph, state, condition)[0]
    return np.bincount(passing, minlength=len(nodes)) > 0


def passing_figures(graph: Ontology, state: State, compare: Compare) -> Figures:
    """The figures of the state's nodes that meet a comparison."""
    positions, found = figures(graph, state, compare.measure)
    values = found
    bound: float | npt.NDArray[np.float64]
    match compare.operand:
        case Number() as number if compare.measure.dated:
            # "in 2020" and "after March 2020" compare only as much of the date as was given.
            digits = number.date_digits
            values, bound = values // 10 ** (14 - len(digits)), float(digits)
        case Number() as number:
            bound = number.value
        case Average():
            bound = float(values.mean()) if len(values) else np.nan
            noise = np.abs(values).mean() * 10.0**-_RELIABLE_DIGITS if len(values) else 0
            values = np.where(np.abs(values - bound) <= noise, bound, values)
        case Anchor() as anchor:
            own = figures(graph, state, compare.measure, _source(graph, anchor))[1]
            bound = np.nan if not len(own) else own.min() if "<" in compare.operator else own.max()
        case Measure() as other:
            left, right = _join(positions, (others := figures(graph, state, other))[0])
            positions, found, values, bound = positions[left], found[left], values[left], others[1][right]
    passed = _OPERATORS[compare.operator](values, bound)
    return positions[passed], found[passed]


def _join(left: Ids, right: Ids) -> Pairs:
    """Every (i, j) with left[i] == right[j]."""
    order = np.argsort(right, kind="stable")
    first = np.searchsorted(right[order], left)
    sizes = np.searchsorted(right[order], left, "right") - first
    if sizes.sum() > MAX_PAIRS:
        raise TooLarge(f"Answering this would compare more than {MAX_PAIRS:,} pairs of values.")
    within = np.arange(sizes.sum()) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    return np.repeat(np.arange(len(left)), sizes), order[np.repeat(first, sizes) + within]


def merits(graph: Ontology, state: State, top: Top) -> npt.NDArray[np.float64]:
    """Each node's best figure, signed so that greater is better; -inf where it has none."""
    positions, values = figures(graph, state, top.measure)
    best = np.full(len(state.nodes), -np.inf)
    np.maximum.at(best, positions, values if top.greatest else -values)
    return best


def _top(graph: Ontology, state: State, top: Top) -> Mask:
    best = merits(graph, state, top)
    winners = np.sort(best[np.isfinite(best)])[-int(top.size.value) if top.size else -1 :]
    return best >= (winners[0] if len(winners) else np.inf)
