"""The hierarchies of properties and of classes."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Generic, NamedTuple

import numpy as np

from kg.meaning.identity import Identity
from kg.meaning.routes import union
from kg.meaning.search import Node, discover, trail
from kg.meaning.stated import Stated, Statement
from kg.vocabulary import OWL, RDF, RDFS, SKOS


class Hop(NamedTuple):
    """A property, read forwards or backwards."""

    predicate: int
    inverse: bool = False

    def flipped(self) -> "Hop":
        return Hop(self.predicate, not self.inverse)


class Kind(NamedTuple):
    """A class."""

    node: int


class Hierarchy(Generic[Node]):
    """What implies what. Everything counts as wider and narrower than itself."""

    def __init__(self) -> None:
        self._wider: dict[Node, dict[Node, Statement | None]] = defaultdict(dict)
        self._narrower: dict[Node, list[Node]] = defaultdict(list)

    def add(self, narrow: Node, wide: Node, axiom: Statement | None, both_ways: bool = False) -> None:
        self._wider[narrow][wide] = axiom
        self._narrower[wide].append(narrow)
        if both_ways:
            self.add(wide, narrow, axiom)

    def items(self) -> set[Node]:
        return self._wider.keys() | self._narrower.keys()

    def wider(self, items: Iterable[Node]) -> set[Node]:
        starts = set(items)
        return starts | {item for item, _ in discover(starts, self._wider)}

    def narrower(self, item: Node) -> set[Node]:
        return {item} | {found for found, _ in discover([item], self._narrower)}

    def why(self, narrow: Node, wide: Node) -> list[Statement]:
        """The axioms that lead from one item to a wider one."""
        steps = trail(narrow, wide, dict(discover([narrow], self._wider))) if narrow != wide else []
        return [axiom for a, b in steps if (axiom := self._wider[a][b])]


def property_hierarchy(stated: Stated, identity: Identity) -> Hierarchy[Hop]:
    hierarchy = Hierarchy[Hop]()

    def add(narrow: Hop, wide: Hop, axiom: Statement | None, both_ways: bool = True) -> None:
        hierarchy.add(narrow, wide, axiom, both_ways)
        hierarchy.add(narrow.flipped(), wide.flipped(), axiom, both_ways)

    for axiom in stated.triples(RDFS + "subPropertyOf"):
        add(Hop(axiom[0]), Hop(axiom[2]), axiom, both_ways=False)
    if len(skos := stated.in_use(SKOS + "broader", SKOS + "narrower")) == 2:
        add(Hop(skos[0]), Hop(skos[1], True), None)
    for axiom in stated.triples(OWL + "inverseOf"):
        add(Hop(axiom[0]), Hop(axiom[2], True), axiom)
    for axiom in stated.declarations(OWL + "SymmetricProperty"):
        add(Hop(axiom[0]), Hop(axiom[0], True), axiom)
    for axiom in stated.triples(OWL + "equivalentProperty"):
        add(Hop(axiom[0]), Hop(axiom[2]), axiom)
    if identity:
        properties = [*stated.predicates, *(hop.predicate for hop in hierarchy.items())]
        for axiom in identity.statements_about(np.array(properties)):
            add(Hop(axiom[0]), Hop(axiom[2]), axiom)
    return hierarchy


def class_hierarchy(stated: Stated, identity: Identity) -> Hierarchy[Kind]:
    hierarchy = Hierarchy[Kind]()
    for axiom in stated.triples(RDFS + "subClassOf"):
        hierarchy.add(Kind(axiom[0]), Kind(axiom[2]), axiom)
    same = stated.triples(OWL + "equivalentClass")
    if identity:
        classes = [stated.pairs(iri)[1] for iri in (RDF + "type", RDFS + "domain", RDFS + "range")]
        classes += [*stated.pairs(RDFS + "subClassOf"), *stated.pairs(OWL + "equivalentClass")]
        same += identity.statements_about(union(classes))
    for axiom in same:
        hierarchy.add(Kind(axiom[0]), Kind(axiom[2]), axiom, both_ways=True)
    return hierarchy
