"""Routes that see through the scaffolding of RDF lists, OWL restrictions and Wikibase statements."""

import numpy as np

from kg.meaning import wikibase
from kg.meaning.guards import Except, Marked, NotBlank
from kg.meaning.identity import Identity
from kg.meaning.routes import NO_IDS, Arc, Repeat, Route, chain, either, union
from kg.meaning.stated import ABSENT, Stated
from kg.vocabulary import OWL, RDF, RDFS


class Idioms:
    def __init__(self, stated: Stated, identity: Identity) -> None:
        self._stated, self._identity = stated, identity
        self.not_blank = NotBlank(stated.terms)
        self.listing = self._listing()
        self.restricted = self._restricted()
        self.claims = {p: route for p in stated.predicates if (route := self._claim(p))}
        # Shared by every property, so that each is indexed once.
        self._into_list = Repeat(either(*self._arcs(RDF + "first", RDF + "rest")), optional=True)
        self._superclass = self._superclass_step()

    def values(self, predicate: int) -> Route:
        """From a subject to the property's objects and, where those are lists, on to all that is in them."""
        arc = self._identity.arc(predicate)
        return chain(arc, self._into_list) if predicate in self.listing else arc

    def outside_lists(self) -> list[Route]:
        """The guards that leave out a list's own cells."""
        guards: list[Route] = [Marked(arc, NO_IDS, negated=True) for arc in self._arcs(RDF + "first")]
        nil = self._stated.find(RDF + "nil")
        return guards + ([Except(nil)] if nil != ABSENT else [])

    def restrictions(self, properties: set[int]) -> list[Route]:
        """From a class to what its restrictions on these properties name; from a member, to their values."""
        if not (properties := properties & self.restricted):
            return []
        marks = self._identity.things(np.array(sorted(properties)))
        on_property = Marked(self._arcs(OWL + "onProperty")[0], marks)
        filler = either(*self._arcs(OWL + "someValuesFrom", OWL + "hasValue"))
        routes = [chain(self.not_blank, up, on_property, filler, self.not_blank) for up in self._superclass]
        for typed in self._arcs(RDF + "type"):
            for value in self._arcs(OWL + "hasValue"):
                inherited = [Repeat(up.step, optional=True) for up in self._superclass]
                routes.append(chain(typed, *inherited, on_property, value))
        return routes

    def _superclass_step(self) -> list[Repeat]:
        """To every superclass, named or not; nothing if the graph has no restrictions to find there."""
        if not self.restricted:
            return []
        steps: list[Route] = [*self._arcs(RDFS + "subClassOf")]
        steps += [arc for same in self._arcs(OWL + "equivalentClass") for arc in (same, same.converse())]
        if len(parts := self._arcs(OWL + "intersectionOf", RDF + "rest", RDF + "first")) == 3:
            steps.append(chain(parts[0], Repeat(parts[1], optional=True), parts[2]))
        return [Repeat(either(*steps))] if steps else []

    def _listing(self) -> set[int]:
        """The properties that have lists among their objects."""
        stated = self._stated
        if not len(cells := stated.pairs(RDF + "first")[0]):
            return set()
        nil = np.array([node for node in [stated.find(RDF + "nil")] if node != ABSENT], dtype=np.int64)
        predicates = np.unique(stated.edges.roles_at(union([cells, nil]), inverse=True)[1]).tolist()
        return set(predicates) - {*stated.in_use(RDF + "first", RDF + "rest")}

    def _restricted(self) -> set[int]:
        stated = self._stated
        restrictions, properties = stated.pairs(OWL + "onProperty")
        filled = union([stated.pairs(OWL + name)[0] for name in ("someValuesFrom", "hasValue")])
        return set(properties[np.isin(restrictions, filled)].tolist())

    def _claim(self, predicate: int) -> Route | None:
        """Through statement nodes to their values, unless the graph has the direct, best-ranked claims."""
        stated = self._stated
        claim = wikibase.property_of(stated.terms.value(predicate))
        if not claim or claim.role != wikibase.CLAIM or stated.in_use(claim.iri(wikibase.DIRECT)):
            return None
        deprecated = np.array([stated.find(wikibase.DEPRECATED)])
        current = [
            Marked(rank, deprecated, True) for rank in self._arcs(wikibase.RANK) if deprecated[0] != ABSENT
        ]
        value = self._arcs(claim.iri(wikibase.VALUE))
        return chain(self._identity.arc(predicate), *current, *value) if value else None

    def _arcs(self, *iris: str) -> list[Arc]:
        return [self._identity.arc(predicate) for predicate in self._stated.in_use(*iris)]
