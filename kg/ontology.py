"""The graph as RDFS and OWL mean it. Nothing is materialised, so a removed triple leaves nothing behind."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from functools import cache
from typing import NamedTuple, TypeVar

import numpy as np
import numpy.typing as npt
from pyoxigraph import NamedNode

from kg.errors import TooLarge
from kg.snapshot import Snapshot
from kg.terms import Ids
from kg.vocabulary import OWL, RDF, RDFS, XSD

Mask = npt.NDArray[np.bool_]
Pairs = tuple[Ids, Ids]
NO_IDS: Ids = np.empty(0, dtype=np.int64)
MAX_PAIRS = 5_000_000

_T = TypeVar("_T", bound=Hashable)


class Hop(NamedTuple):
    """A property, read forwards or backwards."""

    predicate: int
    inverse: bool = False

    def flipped(self) -> "Hop":
        return Hop(self.predicate, not self.inverse)


class Kind(NamedTuple):
    """A class."""

    node: int


class Ontology:
    def __init__(self, snapshot: Snapshot) -> None:
        self.terms, self.edges = snapshot.terms, snapshot.edges
        self._type = self._find(RDF + "type")
        self._wider_hops = self._property_axioms()
        self._narrower_hops = _reversed(self._wider_hops)
        self._wider_kinds = self._class_axioms()
        self._narrower_kinds = _reversed(self._wider_kinds)
        self._transitive = set(self._instances(OWL + "TransitiveProperty"))
        self._kinds_by_hop: dict[Hop, set[Kind]] = defaultdict(set)
        for iri, inverse in ((RDFS + "domain", False), (RDFS + "range", True)):
            for predicate, node in self._stated(iri):
                if self._is_domain_class(node):
                    self._kinds_by_hop[self.canonical(Hop(predicate, inverse))].add(Kind(node))
        self.arcs = cache(self._arcs)
        self.implied = cache(self._implied)
        self.members = cache(self._members)
        self.reverse = cache(self._reverse)

    def hops(self) -> list[Hop]:
        """Every hop that leads somewhere."""
        stated = (Hop(p, inverse) for p in self.edges.predicates() for inverse in (False, True))
        return sorted({hop for arc in stated for hop in self.implied(arc)})

    def kinds(self) -> list[Kind]:
        """Every class that has members."""
        typed = np.unique(self.edges.pairs(self._type)[1]).tolist()
        kinds = [Kind(node) for node in typed]
        kinds += [kind for hop in self.hops() for kind in self._kinds_by_hop.get(hop, ())]
        return sorted(kind for kind in _closure(kinds, self._wider_kinds) if self._is_domain_class(kind.node))

    def canonical(self, hop: Hop) -> Hop:
        """One name for hops that mean the same, such as `hasPart` and `partOf` backwards."""
        same = _closure([hop], self._wider_hops) & _closure([hop], self._narrower_hops)
        return min(same, key=lambda h: (h.inverse, h.predicate not in self.edges.predicates(), h.predicate))

    def is_transitive(self, hop: Hop) -> bool:
        return any(h.predicate in self._transitive for h in (hop, self.reverse(hop)))

    def follow(self, nodes: Ids, hop: Hop) -> Pairs:
        """Distinct (position in `nodes`, node reached)."""
        found = self._step(nodes, hop)
        size, keys = len(self.terms), NO_IDS
        while self.is_transitive(hop) and len(fresh := np.setdiff1d(found[0] * size + found[1], keys)):
            keys = _limited(np.concatenate([keys, fresh]))
            positions, reached = self._step(fresh % size, hop)
            found = (fresh // size)[positions], reached
        return np.divmod(np.sort(keys), size) if len(keys) else found

    def reach(self, nodes: Ids, hop: Hop) -> Ids:
        """The sorted nodes that a hop leads to from any of `nodes`."""
        reached = frontier = np.unique(self._step(nodes, hop)[1])
        while self.is_transitive(hop) and len(frontier):
            frontier = np.setdiff1d(self._step(frontier, hop)[1], reached)
            reached = np.union1d(reached, frontier)
        return reached

    def targets(self, hop: Hop) -> Ids:
        """The sorted nodes that a hop leads to from anywhere."""
        ends = [self.edges.pairs(arc.predicate)[0 if arc.inverse else 1] for arc in self.arcs(hop)]
        return np.unique(np.concatenate([NO_IDS, *ends]))

    def hops_at(self, nodes: Ids) -> dict[Hop, int]:
        """The hops that leave `nodes`, each with about how many of them it leaves."""
        counts: dict[Hop, int] = {}
        for inverse in (False, True):
            predicates, sizes = np.unique(self.edges.roles_at(nodes, inverse)[1], return_counts=True)
            for predicate, size in zip(predicates.tolist(), sizes.tolist(), strict=True):
                for hop in self.implied(Hop(predicate, inverse)):
                    counts[hop] = max(size, counts.get(hop, 0))
        return counts

    def stated_kinds(self, nodes: Ids) -> list[Kind]:
        """The classes that `nodes` are said to have, most frequent first."""
        found, sizes = np.unique(self.edges.follow(nodes, self._type)[1], return_counts=True)
        ranked = found[np.argsort(-sizes, kind="stable")].tolist()
        return [Kind(node) for node in ranked if self._is_domain_class(node)]

    def are_members(self, nodes: Ids, kind: Kind) -> Mask:
        members = self.members(kind)
        if not len(members):
            return np.zeros(len(nodes), dtype=bool)
        return np.asarray(members[np.searchsorted(members, nodes) % len(members)] == nodes)

    def wider_kinds(self, kinds: Iterable[Kind]) -> set[Kind]:
        return _closure(kinds, self._wider_kinds)

    def narrower_kinds(self, kind: Kind) -> set[Kind]:
        return _closure([kind], self._narrower_kinds)

    def typing_hops(self, kind: Kind) -> list[Hop]:
        """The hops that, by a domain or a range, make whatever they leave a member."""
        narrower = self.narrower_kinds(kind)
        return [hop for hop, kinds in self._kinds_by_hop.items() if kinds & narrower and self.arcs(hop)]

    def _members(self, kind: Kind) -> Ids:
        """The sorted members of a class."""
        classes = np.array([k.node for k in self.narrower_kinds(kind)])
        typed = self.edges.follow(classes, self._type, inverse=True)[1]
        implied = [self.targets(hop.flipped()) for hop in self.typing_hops(kind)]
        members = np.unique(np.concatenate([typed, *implied]))
        return members[~self.terms.is_literal(members)]

    def _arcs(self, hop: Hop) -> list[Hop]:
        """The stated hops whose union a hop is."""
        return sorted(h for h in _closure([hop], self._narrower_hops) if h.predicate in self.edges.predicates())

    def _implied(self, arc: Hop) -> set[Hop]:
        return {self.canonical(hop) for hop in _closure([arc], self._wider_hops)}

    def _reverse(self, hop: Hop) -> Hop:
        return self.canonical(hop.flipped())

    def _step(self, nodes: Ids, hop: Hop) -> Pairs:
        parts = [self.edges.follow(nodes, *arc) for arc in self.arcs(hop)]
        if len(parts) == 1:
            return parts[0][0], _limited(parts[0][1])
        size = len(self.terms)
        keys = np.concatenate([NO_IDS, *(positions * size + reached for positions, reached in parts)])
        return np.divmod(np.unique(_limited(keys)), size)

    def _property_axioms(self) -> dict[Hop, set[Hop]]:
        same = [(Hop(p), Hop(q)) for p, q in self._stated(OWL + "equivalentProperty")]
        same += [(Hop(p), Hop(q, True)) for p, q in self._stated(OWL + "inverseOf")]
        same += [(Hop(p), Hop(p, True)) for p in self._instances(OWL + "SymmetricProperty")]
        narrower = [(Hop(p), Hop(q)) for p, q in self._stated(RDFS + "subPropertyOf")]
        wider: dict[Hop, set[Hop]] = defaultdict(set)
        for narrow, wide in narrower + same + [(b, a) for a, b in same]:
            wider[narrow].add(wide)
            wider[narrow.flipped()].add(wide.flipped())
        return wider

    def _class_axioms(self) -> dict[Kind, set[Kind]]:
        same = self._stated(OWL + "equivalentClass")
        wider: dict[Kind, set[Kind]] = defaultdict(set)
        for narrow, wide in self._stated(RDFS + "subClassOf") + same + [(b, a) for a, b in same]:
            wider[Kind(narrow)].add(Kind(wide))
        return wider

    def _is_domain_class(self, node: int) -> bool:
        term = self.terms[node]
        return isinstance(term, NamedNode) and not term.value.startswith((RDF, RDFS, OWL, XSD))

    def _find(self, iri: str) -> int:
        found = self.terms.find(NamedNode(iri))
        return -1 if found is None else found

    def _stated(self, iri: str) -> list[tuple[int, int]]:
        subjects, objects = self.edges.pairs(self._find(iri))
        return list(zip(subjects.tolist(), objects.tolist(), strict=True))

    def _instances(self, iri: str) -> list[int]:
        if (node := self._find(iri)) < 0:
            return []
        return list(self.edges.follow(np.array([node]), self._type, inverse=True)[1].tolist())


def _closure(starts: Iterable[_T], successors: Mapping[_T, set[_T]]) -> set[_T]:
    seen = set(starts)
    waiting = list(seen)
    while waiting:
        fresh = successors.get(waiting.pop(), set()) - seen
        seen |= fresh
        waiting += fresh
    return seen


def _reversed(successors: Mapping[_T, set[_T]]) -> dict[_T, set[_T]]:
    predecessors: dict[_T, set[_T]] = defaultdict(set)
    for source, targets in successors.items():
        for target in targets:
            predecessors[target].add(source)
    return predecessors


def _limited(pairs: Ids) -> Ids:
    if len(pairs) > MAX_PAIRS:
        raise TooLarge(f"Answering this would visit more than {MAX_PAIRS:,} triples in one step.")
    return pairs
