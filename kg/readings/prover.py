"""One proof that a node is in a reading's set, built backwards from the node."""

from collections.abc import Callable
from functools import cache

import numpy as np

from kg.linking.mentions import Anchor
from kg.meaning.proofs import Proof, Use, alias_proof, hop_proof, kind_proof
from kg.meaning.routes import among, ways_along
from kg.ontology import Hop, Kind, Ontology
from kg.readings.execute import State, figures, passing_figures, values_of
from kg.readings.steps import (
    Compare,
    Condition,
    Follow,
    Has,
    Keep,
    Linked,
    Measure,
    Or,
    Path,
    Start,
    Tally,
    Top,
)
from kg.terms import Ids

_FEW = 3  # of the things in a count or a total, and of the facts that stand where another was asked for


class Prover:
    def __init__(self, graph: Ontology) -> None:
        self._graph = graph
        self.membership: Callable[[State, int], Proof] = cache(self._membership)
        self._passing = cache(lambda state, compare: passing_figures(graph, state, compare))
        self._bound = cache(self._anchor_figure)

    def condition(self, state: State, condition: Condition, node: int) -> Proof:
        """Why a condition holds of one of the state's nodes or, if it does not, what holds instead."""
        match condition:
            case Kind():
                stated = self._graph.stated_kinds(np.array([node]))[:1]
                proofs = (kind_proof(self._graph, node, kind) for kind in [condition, *stated])
                return next(filter(None, proofs), [])
            case Linked(path, anchor):
                return self._linked(node, path, anchor)
            case Has(path):
                return self.ends(node, path, 1)
            case Compare():
                return self._comparison(state, condition, node)

    def ends(self, node: int, path: Path, limit: int) -> Proof:
        """The first ways along a path."""
        return self._along(self._stops(node, path)[:limit], path)

    def figure(
        self, state: State, measure: Measure, node: int, value: float | None = None, limit: int = _FEW
    ) -> Proof:
        """The way to one value of a measure, or the first ways that go into it."""
        graph = self._graph
        if measure.tally is Tally.FREQUENCY:
            followed = state.last_follow
            assert followed is not None
            before, hop = followed
            sources = graph.properties.converse(hop).reach(np.array([node]))
            rows = [np.array([[source, node]]) for source in sources[among(sources, before.nodes)][:limit]]
            return [
                use
                for row in rows
                for use in self.membership(before, int(row[0, 0])) + self._along(row, (hop,))
            ]
        stops = self._stops(node, measure.path)
        if measure.tally is not Tally.COUNT:
            values = values_of(graph, stops[:, -1], measure)
            singled_out = measure.tally is Tally.VALUE and value is not None
            stops = stops[values == value][:1] if singled_out else stops[np.isfinite(values)]
        return self._along(stops[:limit], measure.path)

    def having_figures(self, state: State, measure: Measure, nodes: Ids) -> Ids:
        return nodes[figures(self._graph, state, measure, nodes)[0]]

    def _membership(self, state: State, node: int) -> Proof:
        step, previous = state.step, state.previous
        if isinstance(step, Start):
            return self._source(step.source, node)
        assert previous is not None
        match step:
            case Follow(hop):
                start, proof = self._arrival(hop, node, previous.nodes)
                return self.membership(previous, start) + proof
            case Keep(condition):
                return self.membership(previous, node) + self.condition(previous, condition, node)
            case Or(condition) if not among(np.array([node]), previous.nodes)[0]:
                before = state.unfiltered
                return (self.membership(before, node) if before else []) + self.condition(
                    before or state, condition, node
                )
            case Top(measure, greatest):
                return self.membership(previous, node) + self._extreme(previous, measure, node, greatest)
        return self.membership(previous, node)

    def _arrival(self, hop: Hop, node: int, starts: Ids) -> tuple[int, Proof]:
        """One of `starts` from which the hop leads to the node, and how."""
        way = self._graph.properties.converse(hop).way(node, starts)
        assert way is not None
        return way.end, hop_proof(self._graph, way.links[::-1], hop.flipped())

    def _source(self, source: Anchor | Kind | Hop, node: int) -> Proof:
        graph = self._graph
        if isinstance(source, Kind):
            return kind_proof(graph, node, source)
        if isinstance(source, Hop):
            return self._arrival(source, node, graph.properties.converse(source).reach(np.array([node])))[1]
        alias = (
            node if not graph.identity else int(source.nodes[graph.identity.chosen(source.nodes) == node][0])
        )
        held = [(alias, source.via, v) for v in source.values if source.via is not None]
        value = next((statement for statement in held if graph.edges.has(*statement)), None)
        return ([Use(value)] if value else []) + alias_proof(graph, alias, node)

    def _linked(self, node: int, path: Path, anchor: Anchor) -> Proof:
        graph = self._graph
        routes = tuple(graph.properties.converse(graph.reverse(hop)) for hop in path)
        if (ways := ways_along(routes, node, graph.identity.things(anchor.nodes))) is None:
            return self.ends(node, path if anchor.via is None else (*path, Hop(anchor.via)), _FEW)
        proof = [use for way, hop in zip(ways, path, strict=True) for use in hop_proof(graph, way.links, hop)]
        return proof + self._source(anchor, ways[-1].end if ways else node)

    def _comparison(self, state: State, compare: Compare, node: int) -> Proof:
        positions, values = self._passing(state, compare)
        passing = values[positions == state.nodes.searchsorted(node)]
        value = float(passing[0]) if len(passing) else None
        proof, operand = self.figure(state, compare.measure, node, value), compare.operand
        if isinstance(operand, Anchor):
            return proof + self._bound(state, compare.measure, operand, "<" not in compare.operator)
        if not isinstance(operand, Measure):
            return proof
        if compare.operator == "=":
            return proof + self.figure(state, operand, node, value)
        return proof + self._extreme(state, operand, node, greatest="<" in compare.operator)

    def _anchor_figure(self, state: State, measure: Measure, anchor: Anchor, greatest: bool) -> Proof:
        things = self._graph.identity.things(anchor.nodes)
        positions, values = figures(self._graph, state, measure, things)
        if not len(values):
            return []
        best = values.argmax() if greatest else values.argmin()
        node = int(things[positions[best]])
        return self._source(anchor, node) + self.figure(state, measure, node, float(values[best]))

    def _extreme(self, state: State, measure: Measure, node: int, greatest: bool) -> Proof:
        if measure.tally is not Tally.VALUE:
            return self.figure(state, measure, node)
        values = figures(self._graph, state, measure, np.array([node]))[1]
        return (
            self.figure(state, measure, node, float(values.max() if greatest else values.min()))
            if len(values)
            else []
        )

    def _stops(self, node: int, path: Path) -> Ids:
        """A row for each way along a path: the node, and where each hop arrives."""
        stops = np.array([[node]])
        for hop in path:
            rows, ends = self._graph.follow(stops[:, -1], hop)
            stops = np.column_stack([stops[rows], ends])
        return stops

    def _along(self, stops: Ids, path: Path) -> Proof:
        proof: Proof = []
        for row in stops.tolist():
            for start, hop, end in zip(row, path, row[1:], strict=False):
                way = self._graph.route(hop).way(start, np.array([end]))
                assert way is not None
                proof += hop_proof(self._graph, way.links, hop)
        return proof
