"""The graph as RDFS and OWL mean it. Nothing is materialised, so a removed triple leaves nothing behind."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
from pyoxigraph import NamedNode

from kg.edge_table import distinct
from kg.meaning.axioms import Hop, Kind, class_hierarchy
from kg.meaning.identity import Identity
from kg.meaning.properties import Properties
from kg.meaning.routes import MAX_PAIRS, NO_IDS, Mask, Pairs, among, union
from kg.meaning.stated import Stated, Statement
from kg.snapshot import Snapshot
from kg.terms import Ids
from kg.vocabulary import OWL, RDF, RDFS, XSD

__all__ = ["MAX_PAIRS", "NO_IDS", "Hop", "Kind", "Mask", "Ontology", "Pairs", "Typing"]

_MOST_TAXA = 1000  # each has its name compared with every question


class Typing(NamedTuple):
    """A domain or a range: whatever the hop leaves is of the kind."""

    hop: Hop
    kind: Kind
    axiom: Statement


class Ontology:
    """Of the aliases that owl:sameAs joins, any may be passed in, and only the chosen one comes out."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.terms, self.edges = snapshot.terms, snapshot.edges
        self.stated = Stated(snapshot)
        self.identity = Identity(self.stated)
        self.properties = Properties(self.stated, self.identity)
        self.classes = class_hierarchy(self.stated, self.identity)
        self.canonical, self.arcs = self.properties.canonical, self.properties.arcs
        self.implied, self.route = self.properties.implied, self.properties.route
        self.is_transitive = cache(self.properties.is_transitive)
        self._typings: dict[Kind, list[Typing]] = defaultdict(list)
        for iri, inverse in ((RDFS + "domain", False), (RDFS + "range", True)):
            for axiom in self.stated.triples(iri):
                hop, kind = Hop(axiom[0], inverse), Kind(axiom[2])
                if self._is_domain_class(kind.node) and self.arcs(hop):
                    self._typings[kind].append(Typing(hop, kind, axiom))
        self.subclass = self.canonical(Hop(self.stated.find(RDFS + "subClassOf"), inverse=True))
        self.taxa = self._taxa()
        self.members, self.reverse = cache(self._members), cache(self._reverse)
        self.targets = lru_cache(maxsize=256)(self._targets)
        self._sources = {hop: self.properties.converse(hop).targets() for hop in self.properties.indirect}

    def hops(self) -> list[Hop]:
        """Every hop that leads somewhere."""
        direct = self.properties.implied_by(self.stated.predicates) - self._sources.keys()
        return sorted(direct | {hop for hop, sources in self._sources.items() if len(sources)})

    def kinds(self) -> list[Kind]:
        """Every class that has members."""
        return sorted(self._populated() | self.taxa)

    def follow(self, nodes: Ids, hop: Hop) -> Pairs:
        """Distinct (position in `nodes`, node reached)."""
        return self.route(hop).follow(self.identity.chosen(nodes))

    def reach(self, nodes: Ids, hop: Hop) -> Ids:
        """The sorted nodes that a hop leads to from any of `nodes`."""
        return self.route(hop).reach(self.identity.things(nodes))

    def hops_at(self, nodes: Ids) -> dict[Hop, int]:
        """The hops that leave `nodes`, each with about how many of them it leaves."""
        things = self.identity.things(nodes)
        aliases = self.identity.aliases(things)[1]
        counts: dict[Hop, int] = {}
        for inverse in (False, True):
            predicates, sizes = np.unique(self.edges.roles_at(aliases, inverse)[1], return_counts=True)
            for predicate, size in zip(predicates.tolist(), sizes.tolist(), strict=True):
                for hop in self.implied(Hop(predicate, inverse)):
                    counts[hop] = max(min(size, len(nodes)), counts.get(hop, 0))
        counts |= {hop: int(among(things, sources).sum()) for hop, sources in self._sources.items()}
        return {hop: count for hop, count in counts.items() if count}

    def stated_kinds(self, nodes: Ids) -> list[Kind]:
        """The classes that `nodes` are said to have, most frequent first."""
        aliases = self.identity.aliases(self.identity.things(nodes))[1]
        found, sizes = np.unique(self.edges.follow(aliases, self.stated.type)[1], return_counts=True)
        ranked = found[np.argsort(-sizes, kind="stable")].tolist()
        return [Kind(node) for node in ranked if self._is_domain_class(node)]

    def are_members(self, nodes: Ids, kind: Kind) -> Mask:
        return among(self.identity.chosen(nodes), self.members(kind))

    def wider_kinds(self, kinds: Iterable[Kind]) -> set[Kind]:
        return self.classes.wider(kinds)

    def narrower_kinds(self, kind: Kind) -> set[Kind]:
        return self.classes.narrower(kind)

    def typings(self, kind: Kind) -> list[Typing]:
        """The domains and ranges that make things members of a class."""
        return sorted(typing for k in self.narrower_kinds(kind) for typing in self._typings.get(k, ()))

    def typing_hops(self, kind: Kind) -> list[Hop]:
        return sorted({typing.hop for typing in self.typings(kind)})

    def typed(self, kind: Kind) -> Ids:
        """The sorted nodes that are said to have a class or one of its subclasses."""
        classes = np.array([k.node for k in self.narrower_kinds(kind)])
        return distinct(self.edges.follow(classes, self.stated.type, inverse=True)[1])

    def stated_sources(self, hop: Hop) -> Ids:
        """The sorted nodes, other than literals, that a stated triple of the hop leaves."""
        nodes = union([self.edges.pairs(arc.predicate)[arc.inverse] for arc in self.arcs(hop)])
        return nodes[~self.terms.is_literal(nodes)]

    def _members(self, kind: Kind) -> Ids:
        """The sorted members of a class."""
        if kind in self.taxa:
            return self.reach(np.array([kind.node]), self.subclass)
        implied = [self.stated_sources(hop) for hop in self.typing_hops(kind)]
        return self.identity.things(union([self.typed(kind), *implied]))

    def _populated(self) -> set[Kind]:
        typed = map(Kind, distinct(self.stated.pairs(RDF + "type")[1]).tolist())
        return {
            kind for kind in self.wider_kinds([*typed, *self._typings]) if self._is_domain_class(kind.node)
        }

    def _taxa(self) -> set[Kind]:
        """In a graph mostly of classes, those without individuals. They stand for their subclasses."""
        below, above = self.stated.pairs(RDFS + "subClassOf")
        is_named = ~self.terms.is_blank(below) & ~self.terms.is_blank(above) & (below != above)
        if not is_named.any():
            return set()
        types, sizes = np.unique(self.stated.pairs(RDF + "type")[1], return_counts=True)
        if sizes[[*map(self._is_domain_class, types.tolist())]].sum() >= len(distinct(below[is_named])):
            return set()
        widest = Counter(above[is_named].tolist()).most_common(_MOST_TAXA)
        return {Kind(node) for node, _ in widest if self._is_domain_class(node)} - self._populated()

    def _targets(self, hop: Hop) -> Ids:
        """The sorted nodes that a hop leads to from anywhere."""
        return self.route(hop).targets()

    def _reverse(self, hop: Hop) -> Hop:
        return self.canonical(hop.flipped())

    def _is_domain_class(self, node: int) -> bool:
        term = self.terms[node]
        return isinstance(term, NamedNode) and not term.value.startswith((RDF, RDFS, OWL, XSD))
