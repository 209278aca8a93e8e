"""The set of nodes after some steps, as a SPARQL pattern."""

from typing import NamedTuple

from pyoxigraph import Literal

from kg.linking.mentions import Anchor, Number
from kg.ontology import Hop, Kind, Ontology
from kg.readings.clauses import figure, iso_date
from kg.readings.execute import split_filter
from kg.readings.query.anchors import Anchors
from kg.readings.query.literals import Literals
from kg.readings.query.paths import Paths
from kg.readings.query.syntax import Pattern, Symbols, any_of, exists, keep, subselect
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
    Reading,
    Start,
    Tally,
    Top,
)


class Figure(NamedTuple):
    """A measure of one node."""

    joins: Pattern  # optional subqueries, which never drop or repeat the node
    ways: Pattern  # has one solution for each of the node's figures
    term: str  # the value as it is shown
    value: str  # the value as it is compared


class Test(NamedTuple):
    joins: Pattern
    expression: str


class Sets:
    def __init__(self, graph: Ontology, symbols: Symbols) -> None:
        self._graph, self._symbols = graph, symbols
        self.paths, self._literals = Paths(graph, symbols), Literals(graph, symbols)
        self._anchors = Anchors(graph, symbols, self.paths)

    def after(self, steps: Reading, thing: str) -> Pattern:
        """Binds `thing` to each node of the set, perhaps more than once."""
        before, last = steps[:-1], steps[-1]
        if all(isinstance(step, Start | Or) for step in steps):
            return any_of([self._source(source, thing) for source in _sources(steps)])
        if isinstance(last, Follow):
            if len(sources := _sources(before)) == len(before) == 1 and isinstance(sources[0], Anchor):
                start, pattern = self._anchors.subject(sources[0])
            else:
                pattern = self.after(before, start := self._symbols.variable("x"))
            return pattern + self.paths.hop(start, last.hop, thing)
        if isinstance(last, Keep | Or):
            return self._filtered(steps, thing)
        if isinstance(last, Top):
            return self.after(before, thing) + self._top(before, last, thing)
        origin = _sources(steps)[0]
        assert isinstance(origin, Anchor), "only a reading that starts from an anchor has others"
        named = self._is_named(origin, thing)
        return [*self.after(before, thing), *named.joins, keep(named.expression, negated=True)]

    def figure(self, steps: Reading, measure: Measure, thing: str) -> Figure:
        symbols, literals = self._symbols, self._literals
        if measure.tally is Tally.VALUE:
            ways = self.paths.walk(thing, measure.path, end := symbols.variable("value"))[0]
            value = literals.moment(end) if measure.dated else literals.number(end)
            return Figure([], ways + literals.only_values(end, measure), end, value)
        if measure.tally in (Tally.SUM, Tally.MEAN):
            total = symbols.variable(measure.tally.value)
            aggregate, ways = self.aggregate(measure, thing, [])
            join = "OPTIONAL " + subselect(f"{thing} ({aggregate} AS {total})", ways, f"GROUP BY {thing}")
            return Figure([join], [], total, literals.number(total))
        count, counted = symbols.variable("count"), symbols.variable("counted")
        if measure.tally is Tally.COUNT:
            ways = self.paths.walk(thing, measure.path, counted)[0]
        else:
            position, hop = [(i, step.hop) for i, step in enumerate(steps) if isinstance(step, Follow)][-1]
            ways = self.after(steps[:position], counted) + self.paths.hop(counted, hop, thing)
        join = "OPTIONAL " + subselect(
            f"{thing} (COUNT(DISTINCT {counted}) AS {count})", ways, f"GROUP BY {thing}"
        )
        return Figure([join], [], f"COALESCE({count}, 0)", f"COALESCE({count}, 0)")

    def aggregate(self, measure: Measure, thing: str, things: Pattern) -> tuple[str, Pattern]:
        """A sum or mean, and the pattern that it runs over: once for each way along the path."""
        ways, stops = self.paths.walk(thing, measure.path, end := self._symbols.variable("value"))
        ways = things + ways + self._literals.only_values(end, measure)
        function = "SUM" if measure.tally is Tally.SUM else "AVG"
        return f"{function}({self._literals.exact_number(end)})", [
            subselect(f"DISTINCT {thing} {' '.join(stops)}", ways)
        ]

    def _source(self, source: Anchor | Kind | Hop, thing: str) -> Pattern:
        if isinstance(source, Anchor):
            return self._anchors.bind(source, thing)
        if isinstance(source, Kind):
            return self.paths.members(source, thing)
        return self.paths.hop(self._symbols.variable("any"), source, thing)

    def _filtered(self, steps: Reading, thing: str) -> Pattern:
        before, first, alternatives = split_filter(steps)
        pattern = self.after(before, thing)
        if not (first.negated or alternatives) and (required := self._pattern(first.condition, thing)):
            return pattern + required
        conditions = [first.condition, *(step.condition for step in alternatives)]
        tests = [self._test(before, condition, thing) for condition in conditions]
        pattern += [join for test in tests for join in test.joins]
        if not alternatives:
            return [*pattern, keep(tests[0].expression, first.negated)]
        return [*pattern, keep(f"({'!' * first.negated}{' || '.join(test.expression for test in tests)})")]

    def _pattern(self, condition: Condition, thing: str) -> Pattern:
        """The condition as plain patterns; nothing if it takes a test."""
        match condition:
            case Kind():
                return self.paths.members(condition, thing)
            case Has(path):
                return self.paths.walk(thing, path, self._symbols.variable("any"))[0]
            case Linked(path, anchor) if path:
                start, pattern = self._anchors.subject(anchor)
                return pattern + self.paths.walk(start, tuple(map(self._graph.reverse, path[::-1])), thing)[0]
        return []

    def _test(self, steps: Reading, condition: Condition, thing: str) -> Test:
        if isinstance(condition, Compare):
            return self._comparison(steps, condition, thing)
        if isinstance(condition, Linked) and not condition.path:
            return self._is_named(condition.anchor, thing)
        return self._matches(self._pattern(condition, thing), thing)

    def _is_named(self, anchor: Anchor, thing: str) -> Test:
        if constants := self._anchors.constants(anchor):
            return Test([], f"({thing} IN ({', '.join(constants)}))")
        return self._matches(self._anchors.bind(anchor, thing), thing)

    def _matches(self, pattern: Pattern, thing: str) -> Test:
        if not any("UNION" in clause and "FILTER" in clause for clause in pattern):
            return Test([], exists(pattern))
        # Within EXISTS, rdflib hides outer variables from the filters of a union.
        found = self._symbols.variable("found")
        return Test(
            ["OPTIONAL " + subselect(f"DISTINCT {thing} (true AS {found})", pattern)], f"(BOUND({found}))"
        )

    def _comparison(self, steps: Reading, compare: Compare, thing: str) -> Test:
        measure, operator = compare.measure, compare.operator
        own = self.figure(steps, measure, thing)
        match compare.operand:
            case Number() as number if measure.dated:
                date = iso_date(number)
                own = own._replace(value=f"SUBSTR(STR({own.term}), 1, {len(date)})")
                bound = _constant(str(Literal(date)))
            case Number() as number:
                # Only a double is sure to equal the double that the same digits give in the graph.
                is_small_integer = number.value.is_integer() and abs(number.value) < 2**53
                bound = _constant(figure(number) + ("" if is_small_integer else "e0"))
            case Average():
                bound = self._average(steps, measure)
            case Anchor() as anchor:
                other = self._symbols.variable("named")
                function = "MIN" if "<" in operator else "MAX"
                bound = self._extreme(
                    function, self._anchors.bind(anchor, other), self.figure(steps, measure, other)
                )
            case Measure() as operand:
                bound = self.figure(steps, operand, thing)
        return _compared(own, operator, bound)

    def _average(self, steps: Reading, measure: Measure) -> Figure:
        other, mean, share = (self._symbols.variable(name) for name in ("x", "average", "share"))
        if measure.tally is Tally.VALUE:
            aggregate, ways = self.aggregate(
                Measure(measure.path, Tally.MEAN), other, self.after(steps, other)
            )
        else:
            theirs = self.figure(steps, measure, other)
            pattern = self.after(steps, other) + _known(theirs)
            aggregate, ways = (
                f"AVG({share})",
                [subselect(f"DISTINCT {other} ({theirs.term} AS {share})", pattern)],
            )
        return Figure([subselect(f"({aggregate} AS {mean})", ways)], [], mean, self._literals.number(mean))

    def _extreme(self, function: str, things: Pattern, figure: Figure) -> Figure:
        bound = self._symbols.variable("bound")
        join = subselect(f"({function}({figure.value}) AS {bound})", things + _known(figure))
        return Figure([join], [], bound, bound)

    def _top(self, steps: Reading, top: Top, thing: str) -> Pattern:
        other = self._symbols.variable("x")
        things, theirs = self.after(steps, other), self.figure(steps, top.measure, other)
        best, worst, order = ("MAX", "MIN", "DESC") if top.greatest else ("MIN", "MAX", "ASC")
        if top.size:
            merit = self._symbols.variable("best")
            ranking = f"GROUP BY {other} ORDER BY {order}({merit}) LIMIT {int(top.size.value)}"
            winners = subselect(
                f"{other} ({best}({theirs.value}) AS {merit})", things + _known(theirs), ranking
            )
            bound = self._extreme(worst, [winners], _constant(merit))
        else:
            bound = self._extreme(best, things, theirs)
        test = _compared(self.figure(steps, top.measure, thing), ">=" if top.greatest else "<=", bound)
        return [*test.joins, keep(test.expression)]


def _sources(steps: Reading) -> list[Anchor | Kind | Hop]:
    """What the steps start from, and then the anchors of their pathless alternatives."""
    sources = [step.source for step in steps if isinstance(step, Start)]
    return sources + [
        s.condition.anchor for s in steps if isinstance(s, Or) and isinstance(s.condition, Linked)
    ]


def _constant(value: str) -> Figure:
    return Figure([], [], value, value)


def _known(figure: Figure) -> Pattern:
    """The figure's patterns, without the nodes that have no total."""
    return figure.joins + (figure.ways or [f"FILTER(BOUND({figure.term}))"] * figure.term.startswith("?"))


def _compared(left: Figure, operator: str, right: Figure) -> Test:
    comparison, ways = f"{left.value} {operator} {right.value}", left.ways + right.ways
    expression = exists([*ways, f"FILTER({comparison})"]) if ways else f"(COALESCE({comparison}, false))"
    return Test(left.joins + right.joins, expression)
