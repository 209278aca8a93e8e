"""Looking up the stated triples of standard properties."""

import numpy as np
from pyoxigraph import NamedNode

from kg.meaning.routes import NO_IDS, Pairs
from kg.snapshot import Snapshot
from kg.vocabulary import RDF

Statement = tuple[int, int, int]
ABSENT = -1


class Stated:
    def __init__(self, snapshot: Snapshot) -> None:
        self.terms, self.edges = snapshot.terms, snapshot.edges
        self.predicates = frozenset(self.edges.predicates())
        self.type = self.find(RDF + "type")

    def find(self, iri: str) -> int:
        found = self.terms.find(NamedNode(iri))
        return ABSENT if found is None else found

    def in_use(self, *iris: str) -> list[int]:
        """Those of the properties that some triple has."""
        return [predicate for predicate in map(self.find, iris) if predicate in self.predicates]

    def pairs(self, iri: str) -> Pairs:
        return self.edges.pairs(self.find(iri)) if self.in_use(iri) else (NO_IDS, NO_IDS)

    def triples(self, iri: str) -> list[Statement]:
        predicate = self.find(iri)
        return [(s, predicate, o) for s, o in np.column_stack(self.pairs(iri)).tolist()]

    def declarations(self, class_iri: str) -> list[Statement]:
        """The triples that give something this type."""
        if ABSENT in (node := self.find(class_iri), self.type):
            return []
        instances = self.edges.follow(np.array([node]), self.type, inverse=True)[1]
        return [(instance, self.type, node) for instance in instances.tolist()]
