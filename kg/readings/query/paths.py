"""Hops and classes as SPARQL patterns that need no inference from the engine."""

from itertools import groupby

from kg.meaning.guards import Except, Guard, Marked, NotBlank
from kg.meaning.identity import SAME_AS
from kg.meaning.routes import Arc, Chain, Either, Repeat, Route, among, chain, either
from kg.ontology import Hop, Kind, Ontology
from kg.readings.query.syntax import Pattern, Symbols, any_of, exists, keep, triple
from kg.readings.steps import Path
from kg.terms import Ids
from kg.vocabulary import OWL, RDFS


class Paths:
    def __init__(self, graph: Ontology, symbols: Symbols) -> None:
        self._graph, self._symbols = graph, symbols

    def hop(self, start: str, hop: Hop, end: str) -> Pattern:
        pattern = self._route(start, self._graph.route(hop), end)
        return pattern + self._only_chosen(end, self._graph.targets(hop)) if self._graph.identity else pattern

    def walk(self, start: str, path: Path, end: str) -> tuple[Pattern, list[str]]:
        """The pattern of a path, and its variables after `start`."""
        stops = [*(self._symbols.variable("via") for _ in path[1:]), end]
        legs = zip([start, *stops], path, stops, strict=False)
        return [clause for leg in legs for clause in self.hop(*leg)], stops

    def members(self, kind: Kind, thing: str) -> Pattern:
        graph, symbols = self._graph, self._symbols
        if kind in graph.taxa:
            return self.hop(symbols.term(kind.node), graph.subclass, thing)
        node = self.alias_of(thing, graph.members(kind))
        covered, patterns, filters = graph.typed(kind), [], []
        if len(covered) or not graph.typings(kind):
            patterns.append([triple(node, self._type_path(kind), symbols.term(kind.node))])
        for hop in graph.typing_hops(kind):
            if not patterns or not among(graph.stated_sources(hop), covered).all():
                arcs = either(*(Arc(graph.edges, *arc) for arc in graph.arcs(hop)))
                patterns.append(self._route(node, arcs, symbols.variable("any")))
                if graph.terms.is_literal(arcs.departures()).any():
                    filters.append(f"FILTER(!isLiteral({node}))")
        return any_of(patterns) + filters + self.merge(node, thing, graph.members(kind))

    def alias_of(self, thing: str, nodes: Ids) -> str:
        """A variable for stated nodes, for `merge` to tie to `thing`; `thing` itself if none has aliases."""
        return self._symbols.variable("alias") if self._graph.identity.has_aliases(nodes).any() else thing

    def merge(self, alias: str, thing: str, nodes: Ids) -> Pattern:
        return (
            [triple(alias, self._same() + "*", thing), *self._only_chosen(thing, nodes)]
            if alias != thing
            else []
        )

    def _only_chosen(self, thing: str, nodes: Ids) -> Pattern:
        """Leaves, of each owl:sameAs group, the alias that `Identity` chooses."""
        if not self._graph.identity.has_aliases(nodes).any():
            return []
        other, same_as = self._symbols.variable("other"), self._symbols.iri(SAME_AS)
        rival = [triple(thing, self._same() + "+", other), f"FILTER(isIRI({other}))"]
        mine, theirs = (
            exists([triple(n, f"!{same_as}", self._symbols.variable("any"))]) for n in (thing, other)
        )
        earlier = f"STR({other}) < STR({thing})"
        better = f"(!isIRI({thing}) || IF({mine}, {theirs} && {earlier}, {theirs} || {earlier}))"
        return [keep(exists([*rival, keep(better)]), negated=True)]

    def _type_path(self, kind: Kind) -> str:
        stated, term = self._graph.stated, self._symbols.term
        if len(self._graph.narrower_kinds(kind)) == 1:
            return "a"
        steps = [term(predicate) for predicate in stated.in_use(RDFS + "subClassOf")]
        steps += [f"{term(same)}|^{term(same)}" for same in stated.in_use(OWL + "equivalentClass", SAME_AS)]
        step = "|".join(steps)
        return f"a/({step})*" if "|" in step else f"a/{step}*"

    def _same(self) -> str:
        return "({0}|^{0})".format(self._symbols.iri(SAME_AS))

    def _route(self, start: str, route: Route, end: str) -> Pattern:
        match route:
            case Arc(inverse=True):
                return [triple(end, self._path(route.converse()), start)]
            case Either(options) if not _is_path(route):
                return any_of([self._route(start, option, end) for option in options])
            case Chain(parts) if not _is_path(route):
                return self._chain(start, parts, end)
        return [triple(start, self._path(route), end)]

    def _chain(self, start: str, parts: tuple[Route, ...], end: str) -> Pattern:
        legs: list[Route] = []
        for is_path, run in groupby(parts, _is_path):
            routes = list(run)
            legs += [chain(*routes)] if is_path else routes
        last_move = [leg for leg in legs if not isinstance(leg, Guard)][-1]
        pattern: Pattern = []
        here = start
        for leg in legs:
            if isinstance(leg, Guard):
                is_needless = isinstance(leg, NotBlank) and not here.startswith("?")
                pattern += [] if is_needless else [self._guard(here, leg)]
            else:
                there = end if leg is last_move else self._symbols.variable("node")
                pattern, here = pattern + self._route(here, leg, there), there
        return pattern

    def _guard(self, node: str, guard: Guard) -> str:
        if isinstance(guard, NotBlank):
            return f"FILTER(!isBlank({node}))"
        if isinstance(guard, Except):
            return f"FILTER(!sameTerm({node}, {self._symbols.term(guard.node)}))"
        assert isinstance(guard, Marked)
        marks = [*map(self._symbols.term, guard.marks.tolist())] or [self._symbols.variable("any")]
        return keep(exists(any_of([self._route(node, guard.arc, mark) for mark in marks])), guard.negated)

    def _path(self, route: Route, nested: bool = False) -> str:
        """A property path, in brackets if it is `nested` and not a bare property."""
        match route:
            case Arc(predicate=predicate, inverse=inverse, merged=merged):
                path = "^" * inverse + self._symbols.term(predicate)
                if not merged:
                    return path
                path = f"{self._same()}*/{path}/{self._same()}*"
            case Either(options):
                path = "|".join(self._path(option, True) for option in options)
            case Chain(parts):
                path = "/".join(self._path(part, not isinstance(part, Repeat)) for part in parts)
            case _:
                assert isinstance(route, Repeat)
                path = self._path(route.step, True) + ("*" if route.optional else "+")
        return f"({path})" if nested else path


def _is_path(route: Route) -> bool:
    """Whether a property path can say it. What is repeated always can be."""
    if isinstance(route, Either | Chain):
        return all(map(_is_path, route.options if isinstance(route, Either) else route.parts))
    return not isinstance(route, Guard)
