"""A reading as a SPARQL 1.1 query that gives the same answers on the exported graph, with no inference."""

from kg.readings.execute import split_filter
from kg.readings.query.sets import Sets
from kg.readings.query.syntax import Symbols, group, select, subselect
from kg.readings.steps import Aggregate, Column, End, Measure, Reading, Tally
from kg.schema import Schema


def to_sparql(schema: Schema, reading: Reading) -> str | None:
    """ASK, or a SELECT of one variable or of one for each column. None for an open question."""
    if reading[-1] is End.DESCRIBE:
        return None
    symbols = Symbols(schema.terms)
    query = _query(Sets(schema.ontology, symbols), symbols, reading)
    return symbols.prologue() + query


def _query(sets: Sets, symbols: Symbols, reading: Reading) -> str:
    steps = tuple(step for step in reading if not isinstance(step, Column | Aggregate | End))
    thing = symbols.variable("x")
    things = sets.after(steps, thing)
    match reading[-1]:
        case End.EXISTS:
            return f"ASK {group(things)}"
        case End.COUNT:
            return select(f"(COUNT(DISTINCT {thing}) AS {symbols.variable('count')})", things)
        case End.PERCENT:
            everything = sets.after(split_filter(steps)[0], other := symbols.variable("x"))
            part = subselect(f"(COUNT(DISTINCT {thing}) AS ?part)", things)
            whole = subselect(f"(COUNT(DISTINCT {other}) AS ?whole)", everything)
            return select("(100 * ?part / ?whole AS ?percent)", [part, whole, "FILTER(?whole > 0)"])
        case Aggregate(measure):
            aggregate, ways = sets.aggregate(measure, thing, things)
            return select(
                f"({aggregate} AS {symbols.variable(measure.tally.value)})", ways, "HAVING (COUNT(*) > 0)"
            )
    shown = []
    for measure in (step.measure for step in reading if isinstance(step, Column)):
        if measure == Measure(()):
            shown.append(thing)
        elif measure.tally is Tally.VALUE:
            shown.append(symbols.variable("column"))
            things.append("OPTIONAL " + group(sets.paths.walk(thing, measure.path, shown[-1])[0]))
        else:
            figure = sets.figure(steps, measure, thing)
            shown.append(f"({figure.term} AS {symbols.variable('column')})")
            things += figure.joins
    return select(f"DISTINCT {' '.join(shown) or thing}", things)
