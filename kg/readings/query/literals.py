"""Numbers and dates as SPARQL expressions. They are read from the lexical form, as `Terms` reads them."""

import numpy as np
from pyoxigraph import Literal

from kg.ontology import Ontology
from kg.readings.execute import values_of
from kg.readings.query.syntax import Pattern, Symbols
from kg.readings.steps import Measure
from kg.terms import DATE_PATTERN, NUMBER_PATTERN
from kg.vocabulary import XSD

_TIME = Literal("^.{10}[T ][0-9]{2}:[0-9]{2}:[0-9]{2}")


class Literals:
    def __init__(self, graph: Ontology, symbols: Symbols) -> None:
        self._graph, self._symbols = graph, symbols

    def only_values(self, term: str, measure: Measure) -> Pattern:
        """Leaves out the ends of a measure's path that are not numbers, or not dates, if there are any."""
        if np.isfinite(values_of(self._graph, self._graph.targets(measure.path[-1]), measure)).all():
            return []
        if measure.dated:
            return [f"FILTER(REGEX(STR({term}), {Literal('^' + DATE_PATTERN)}))"]
        finite = f"ABS({self.number(term)}) <= {float(np.finfo(float).max)!r}"
        return [f"FILTER(REGEX(STR({term}), {Literal(f'^{NUMBER_PATTERN}$')}) && {finite})"]

    def number(self, term: str) -> str:
        return f"{self._symbols.iri(XSD + 'double')}(STR({term}))"

    def exact_number(self, term: str) -> str:
        """For totals. A form with an exponent is no decimal."""
        return f"COALESCE({self._symbols.iri(XSD + 'decimal')}(STR({term})), {self.number(term)})"

    def moment(self, term: str) -> str:
        """Text that sorts as the date and time do."""
        time = f'IF(REGEX(STR({term}), {_TIME}), SUBSTR(STR({term}), 12, 8), "00:00:00")'
        return f"CONCAT(SUBSTR(STR({term}), 1, 10), {time})"
