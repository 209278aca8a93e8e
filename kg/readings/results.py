"""What a finished reading comes to: a set of nodes, one exact figure, or a table."""

from dataclasses import dataclass
from decimal import Decimal, localcontext
from itertools import islice, product

import numpy as np

from kg.ontology import Ontology
from kg.readings.execute import State, figures, merits, walk
from kg.readings.steps import Aggregate, Column, End, Measure, Tally, Top
from kg.terms import Ids

Cell = int | str  # a term's id, or a computed figure
MAX_ROWS = 10_000


@dataclass(frozen=True)
class Result:
    answers: tuple[Cell, ...]  # best first
    rows: tuple[tuple[Cell | None, ...], ...] | None = None
    rows_cut: bool = False


def result_of(graph: Ontology, state: State) -> Result:
    match state.step:
        case End.COUNT:
            return Result((str(len(state.nodes)),))
        case End.EXISTS:
            return Result(("true" if len(state.nodes) else "false",))
        case End.PERCENT:
            whole = state.previous and state.previous.unfiltered
            size = len(whole.nodes) if whole else 0
            return Result((_written(Decimal(100 * len(state.nodes)) / size),) if size else ())
        case Aggregate(measure):
            return Result(_exact(graph, walk(graph, state.nodes, measure.path)[1], measure.tally))
    columns = [step.measure for step in state.reading if isinstance(step, Column)]
    nodes = ranked_nodes(graph, state)
    return _table(graph, state, nodes, columns) if columns else Result(tuple(nodes.tolist()))


def ranked_nodes(graph: Ontology, state: State) -> Ids:
    """In the order of a closing `Top`; or else the best connected first, and what the question named last."""
    last = next(s for s in state.history() if not isinstance(s.step, Column | Aggregate | End))
    if isinstance(last.step, Top):
        return state.nodes[np.argsort(-merits(graph, last, last.step), kind="stable")]
    is_named = np.isin(state.nodes, origin.nodes if (origin := state.origin) else [])
    return state.nodes[np.lexsort([-graph.edges.degrees(state.nodes), is_named])]


def _table(graph: Ontology, state: State, nodes: Ids, columns: list[Measure]) -> Result:
    shown = nodes[:MAX_ROWS]
    cells = zip(*(_cells(graph, state, shown, measure) for measure in columns), strict=True)
    every_row = (row for of_node in cells for row in product(*(cell or [None] for cell in of_node)))
    rows = tuple(dict.fromkeys(islice(every_row, MAX_ROWS)))
    answers = dict.fromkeys(cell for row in rows for cell in row if cell is not None)
    return Result(tuple(answers), rows, len(shown) < len(nodes) or next(every_row, None) is not None)


def _cells(graph: Ontology, state: State, nodes: Ids, measure: Measure) -> list[list[Cell | None]]:
    if measure.tally in (Tally.COUNT, Tally.FREQUENCY):
        return [[str(int(count))] for count in figures(graph, state, measure, nodes)[1]]
    positions, ends = walk(graph, nodes, measure.path)
    order = np.argsort(positions, kind="stable")
    groups = np.split(ends[order], np.searchsorted(positions[order], np.arange(1, len(nodes))))[: len(nodes)]
    if measure.tally is Tally.VALUE:
        return [list(dict.fromkeys(group.tolist())) for group in groups]
    return [list(_exact(graph, group, measure.tally)) for group in groups]


def _exact(graph: Ontology, ends: Ids, tally: Tally) -> tuple[str, ...]:
    """The sum or mean of the numbers among `ends`, in decimal arithmetic; nothing if there are none."""
    terms, counts = np.unique(ends[np.isfinite(graph.terms.numbers(ends))], return_counts=True)
    if not len(terms):
        return ()
    with localcontext(prec=60):
        # A zero may be written with an exponent too large for a Decimal.
        written = map(graph.terms.value, terms.tolist())
        values = (Decimal(text if float(text) else 0) for text in written)
        total = sum((value * count for value, count in zip(values, counts.tolist(), strict=True)), Decimal())
    return (_written(total if tally is Tally.SUM else total / int(counts.sum())),)


def _written(number: Decimal) -> str:
    text = f"{number:f}"
    return text.rstrip("0").rstrip(".") if "." in text else text
