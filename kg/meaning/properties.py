"""What each hop means, as a route."""

from functools import cache

import numpy as np

from kg.meaning.axioms import Hop, property_hierarchy
from kg.meaning.identity import Identity
from kg.meaning.idioms import Idioms
from kg.meaning.routes import Link, Repeat, Route, chain, either
from kg.meaning.stated import Stated, Statement
from kg.vocabulary import OWL, RDFS, SKOS


class Properties:
    def __init__(self, stated: Stated, identity: Identity) -> None:
        self._stated = stated
        self.hierarchy = property_hierarchy(stated, identity)
        self._idioms = Idioms(stated, identity)
        self._transitive = {axiom[0]: axiom for axiom in stated.declarations(OWL + "TransitiveProperty")}
        self.canonical, self.arcs = cache(self._canonical), cache(self._arcs)
        self.implied, self.route, self.converse = (
            cache(self._implied),
            cache(self._route),
            cache(self._converse),
        )
        self._about_classes = set(stated.in_use(RDFS + "subClassOf"))
        self._downward = {
            self.canonical(Hop(p, True)) for p in stated.in_use(RDFS + "subClassOf", SKOS + "broader")
        }
        # These may leave a node that has no such edge, or fail to leave one that has.
        idioms = self._idioms
        self.indirect = self.implied_by(
            idioms.listing | idioms.restricted | idioms.claims.keys() | self._about_classes
        )

    def implied_by(self, predicates: set[int] | frozenset[int]) -> set[Hop]:
        """The hops, in both directions, that triples of these properties give rise to."""
        return {hop for p in predicates for inverse in (False, True) for hop in self.implied(Hop(p, inverse))}

    def is_transitive(self, hop: Hop) -> bool:
        """Whether the hop runs along whole chains, so that its pairs may be the square of its triples."""
        return bool(self._transitive_within(hop)) or self.canonical(hop) in self._downward

    def why(self, links: list[Link], hop: Hop) -> list[Statement]:
        """The axioms by which these links make up a hop."""
        arcs = [Hop(link.arc.predicate, link.arc.inverse) for link in links]
        arcs = [arc for arc in arcs if arc in self.arcs(hop)]
        chained = [t for t in self._transitive_within(hop) if len(arcs) > 1 and {*arcs} <= {*self.arcs(t)}]
        if not chained:
            on_property = self._stated.find(OWL + "onProperty")
            restricted = {
                Hop(link.end, i) for link in links for i in (False, True) if link.arc.predicate == on_property
            }
            narrow = arcs + sorted(restricted & self.hierarchy.narrower(hop))[:1]
            return [axiom for arc in narrow for axiom in self.hierarchy.why(arc, hop)]
        axioms = [axiom for arc in dict.fromkeys(arcs) for axiom in self.hierarchy.why(arc, chained[0])]
        return [*axioms, self._transitive[chained[0].predicate], *self.hierarchy.why(chained[0], hop)]

    def _canonical(self, hop: Hop) -> Hop:
        """One name for hops that mean the same, such as `hasPart` and `partOf` backwards."""
        stated, terms = self._stated.predicates, self._stated.terms
        same = self.hierarchy.wider([hop]) & self.hierarchy.narrower(hop)
        return min(
            same,
            key=lambda h: (terms.value(h.predicate)[:2] == "_:", h.inverse, h.predicate not in stated, h),
        )

    def _arcs(self, hop: Hop) -> list[Hop]:
        """The stated hops that imply a hop, with the hop itself first."""
        arcs = (arc for arc in self.hierarchy.narrower(hop) if arc.predicate in self._stated.predicates)
        return sorted(arcs, key=lambda arc: (arc != hop, arc))

    def _implied(self, arc: Hop) -> set[Hop]:
        return {self.canonical(hop) for hop in self.hierarchy.wider([arc])}

    def _transitive_within(self, hop: Hop) -> list[Hop]:
        return sorted(
            h for h in self.hierarchy.narrower(hop) if h.predicate in self._transitive and self.arcs(h)
        )

    def _converse(self, hop: Hop) -> Route:
        return self.route(hop).converse()

    def _route(self, hop: Hop) -> Route:
        idioms, narrower = self._idioms, self.hierarchy.narrower(hop)
        routes = self._stated_routes(hop)
        routes += [
            _turned(idioms.claims[arc.predicate], arc)
            for arc in self.arcs(hop)
            if arc.predicate in idioms.claims
        ]
        routes += idioms.restrictions({h.predicate for h in narrower if not h.inverse})
        routes += [
            route.converse() for route in idioms.restrictions({h.predicate for h in narrower if h.inverse})
        ]
        return either(*routes)

    def _stated_routes(self, hop: Hop) -> list[Route]:
        """The route, if any, over the hop's own triples and those of narrower properties."""
        idioms = self._idioms
        steps = {
            arc: _turned(idioms.values(arc.predicate), arc)
            for arc in self.arcs(hop)
            if arc.predicate not in idioms.claims
        }
        closed = {frozenset(steps.keys() & self.arcs(t)) for t in self._transitive_within(hop)}
        if self.canonical(hop) in self._downward:
            closed.add(frozenset(steps))
        widest = [arcs for arcs in closed if arcs and not any(arcs < other for other in closed)]
        options = [route for arc, route in steps.items() if not any(arc in arcs for arcs in widest)]
        for arcs in sorted(widest, key=sorted):
            options.append(Repeat(either(*(route for arc, route in steps.items() if arc in arcs))))
        before, after = (
            self._guards([arc.predicate for arc in steps if arc.inverse == side], steps)
            for side in (True, False)
        )
        return [chain(*before, either(*options), *after)] if options else []

    def _guards(self, predicates: list[int], steps: dict[Hop, Route]) -> list[Route]:
        """What keeps scaffolding out of one end of a route, where these properties have their objects."""
        stated, idioms = self._stated, self._idioms
        guards = idioms.outside_lists() if idioms.listing.intersection(predicates) else []
        classes = [np.concatenate(stated.edges.pairs(p)) for p, _ in steps if p in self._about_classes]
        classes += [stated.edges.pairs(p)[1] for p in predicates if p == stated.type]
        return guards + [idioms.not_blank] * any(stated.terms.is_blank(nodes).any() for nodes in classes)


def _turned(route: Route, arc: Hop) -> Route:
    return route.converse() if arc.inverse else route
