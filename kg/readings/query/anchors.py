"""Anchors as SPARQL patterns."""

from functools import cached_property

import numpy as np
from pyoxigraph import Literal, Quad, Store

from kg.edge_table import distinct
from kg.linking.mentions import Anchor
from kg.meaning.routes import Arc, among
from kg.ontology import Ontology
from kg.readings.query.paths import Paths
from kg.readings.query.syntax import (
    Pattern,
    Symbols,
    any_of,
    can_be_written,
    exists,
    keep,
    subselect,
    triple,
    values,
)
from kg.terms import Ids
from kg.vocabulary import XSD

_MOST_TYPED_VALUES = 64
_FEATURES_PER_ROLE = 8
_MOST_RIVALS = 100

_Feature = tuple[Arc, int]  # an edge to a term that a query can name


class Anchors:
    def __init__(self, graph: Ontology, symbols: Symbols, paths: Paths) -> None:
        self._graph, self._symbols, self._paths = graph, symbols, paths

    def constants(self, anchor: Anchor) -> list[str]:
        """The anchor's IRIs; nothing if it needs a pattern."""
        things = self._graph.identity.things(anchor.nodes)
        if self._is_by_value(anchor) or self._graph.terms.is_blank(things).any():
            return []
        return [self._symbols.term(thing) for thing in things.tolist()]

    def subject(self, anchor: Anchor) -> tuple[str, Pattern]:
        """An IRI or a variable for the anchor's nodes, and the pattern that binds it."""
        if len(constants := self.constants(anchor)) == 1:
            return constants[0], []
        variable = self._symbols.variable("named")
        return variable, [values(variable, constants)] if constants else self.bind(anchor, variable)

    def bind(self, anchor: Anchor, thing: str) -> Pattern:
        graph, symbols = self._graph, self._symbols
        if anchor.via is not None and self._is_by_value(anchor):
            holder, literals = self._paths.alias_of(thing, anchor.nodes), [*map(symbols.term, anchor.values)]
            value = literals[0] if len(literals) == 1 else symbols.variable("held")
            pattern = [values(value, literals)] * (len(literals) > 1) + [
                triple(holder, symbols.term(anchor.via), value)
            ]
            return pattern + self._paths.merge(holder, thing, anchor.nodes)
        things = graph.identity.things(anchor.nodes)
        blank = graph.terms.is_blank(things)
        iris = [*map(symbols.term, things[~blank].tolist())]
        if blank.any():
            return any_of([[values(thing, iris)]] * bool(iris) + self._descriptions(things[blank], thing))
        # Not a bare VALUES, whose rows rdflib loses if an OPTIONAL follows.
        return [f"BIND({iris[0]} AS {thing})" if len(iris) == 1 else subselect(thing, [values(thing, iris)])]

    def _is_by_value(self, anchor: Anchor) -> bool:
        """Whether asking for the holders of the anchor's values finds its nodes and no others."""
        terms, edges = self._graph.terms, self._graph.edges
        literals = [terms[value] for value in anchor.values]
        if anchor.via is None or not all(map(can_be_written, literals)):
            return False
        holders = edges.follow(np.array(anchor.values, dtype=np.int64), anchor.via, inverse=True)[1]
        if not np.array_equal(distinct(holders), anchor.nodes):
            return False
        if all(
            isinstance(v, Literal) and (v.language or v.datatype.value == XSD + "string") for v in literals
        ):
            return True
        # Engines store typed literals by value, and would take "007" for "7".
        if len(held := Arc(edges, anchor.via).targets()) > _MOST_TYPED_VALUES:
            return False
        store, via = Store(), terms[anchor.via]
        store.extend(Quad(via, via, terms[value]) for value in held.tolist())  # type: ignore[arg-type]
        return len(store) == len(held)

    def _descriptions(self, blanks: Ids, thing: str) -> list[Pattern]:
        """Blank nodes have no names that outlive an export, so each is picked out by its edges."""
        patterns, waiting = [], blanks
        while len(waiting):
            pattern, matches = self._description(int(waiting[0]), blanks, thing)
            patterns.append(pattern)
            waiting = waiting[1:][~among(waiting[1:], matches)]
        return patterns

    def _description(self, node: int, wanted: Ids, thing: str) -> tuple[Pattern, Ids]:
        """A pattern that matches the node and, if their edges to named terms allow, only the `wanted`."""
        pattern: Pattern = []
        matches = self._blanks
        for feature in self._features(node):
            holders = self._holders(feature)
            if not pattern or not (among(matches, wanted).all() or among(matches, holders).all()):
                matches = matches[among(matches, holders)]
                pattern.append(self._edge(thing, feature))
        pattern = pattern or [triple(thing, self._symbols.variable("any"), self._symbols.variable("any"))]
        for rival in matches[~among(matches, wanted)][:_MOST_RIVALS].tolist():
            lacking = (f for f in self._features(rival) if node not in self._holders(f))
            if rival in matches and (mark := next(lacking, None)):
                matches = matches[~among(matches, self._holders(mark))]
                pattern.append(keep(exists([self._edge(thing, mark)]), negated=True))
        return [*pattern, f"FILTER(isBlank({thing}))"], matches

    @cached_property
    def _blanks(self) -> Ids:
        return np.flatnonzero(self._graph.terms.is_blank(np.arange(len(self._graph.terms))))

    def _features(self, node: int) -> list[_Feature]:
        """A node's edges to terms that can be written, text first."""
        terms, edges = self._graph.terms, self._graph.edges
        rows = edges.around(np.array([node]), _FEATURES_PER_ROLE).tolist()
        features = [(Arc(edges, p, s != node), o if s == node else s) for s, p, o in rows]
        features.sort(key=lambda feature: not terms.is_text(np.array([feature[1]]))[0])
        return [feature for feature in features if can_be_written(terms[feature[1]])]

    def _holders(self, feature: _Feature) -> Ids:
        holders = feature[0].converse().reach(np.array([feature[1]]))
        return holders[self._graph.terms.is_blank(holders)]

    def _edge(self, thing: str, feature: _Feature) -> str:
        arc, other = feature
        return triple(thing, "^" * arc.inverse + self._symbols.term(arc.predicate), self._symbols.term(other))
