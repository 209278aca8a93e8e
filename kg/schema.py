"""The shape of a graph, found by sampling it: which hops leave which things, and what they lead to."""

from enum import Enum, auto
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from kg.names import Names
from kg.ontology import Hop, Kind, Ontology
from kg.snapshot import Snapshot
from kg.terms import Ids
from kg.text import identifier_words
from kg.vocabulary import OWL, RDF, RDFS

_SAMPLE_SIZE = 400
_PEER_SHARE = 0.02  # a hop that fewer of a thing's peers have is not expected of it
_ASKABLE_BUILT_INS = {RDF + "type", RDF + "value", RDFS + "subClassOf", RDFS + "comment", RDFS + "seeAlso"}


class Sort(Enum):
    THING = auto()
    TEXT = auto()
    NUMBER = auto()
    DATE = auto()


class Profile(NamedTuple):
    """What a set of nodes looks like."""

    sample: Ids
    sort: Sort
    kinds: list[Kind]  # most frequent first
    hops: dict[Hop, float]  # the share of the nodes that each hop leaves


class Schema:
    def __init__(self, snapshot: Snapshot, language: str = "en") -> None:
        self.snapshot, self.terms = snapshot, snapshot.terms
        self.ontology = Ontology(snapshot)
        self.names = Names(snapshot, self.ontology.identity, language)
        self.hops = [hop for hop in self.ontology.hops() if self._is_askable(hop)]
        self.kinds = self.ontology.kinds()
        self._askable = frozenset(self.hops)
        self._profile_of_sample = lru_cache(maxsize=4096)(self._profile)
        self.beyond = cache(self._beyond)

    def profile(self, nodes: Ids) -> Profile:
        return self._profile_of_sample(nodes[:: len(nodes) // _SAMPLE_SIZE + 1].tobytes())

    def expected_hops(self, profile: Profile) -> set[Hop]:
        """The hops that such nodes have or might have.

        A missing fact must lead to "nothing matches", and not to the nearest fact that is there.
        """
        hops = set(profile.hops)
        if profile.sort is not Sort.THING:
            return hops
        if profile.kinds:
            return hops.union(*(self.beyond(kind).hops for kind in profile.kinds[:4]))
        for hop in sorted(profile.hops, key=lambda hop: -profile.hops[hop])[:4]:
            peers = self.beyond(self.ontology.reverse(hop))
            hops.update(other for other, share in peers.hops.items() if share >= _PEER_SHARE)
        return hops

    def words(self, item: Hop | Kind) -> str:
        """The name of a property or class, in lower case."""
        return identifier_words(self.names.of(item[0])).lower()

    def kind_words(self, profile: Profile) -> str:
        return self.words(profile.kinds[0]) if profile.kinds else ""

    def _beyond(self, item: Hop | Kind) -> Profile:
        """The profile of a hop's targets or a class's members."""
        return self.profile(
            self.ontology.targets(item) if isinstance(item, Hop) else self.ontology.members(item)
        )

    def _profile(self, packed_sample: bytes) -> Profile:
        sample = np.frombuffer(packed_sample, dtype=np.int64)
        counts = self.ontology.hops_at(sample)
        hops = {hop: count / len(sample) for hop, count in counts.items() if hop in self._askable}
        if not (kinds := self.ontology.stated_kinds(sample)):
            hops.pop(Hop(self.ontology.stated.type), None)  # that a thing is an owl:Class answers nothing
        return Profile(sample, self._sort(sample), kinds, hops)

    def _sort(self, sample: Ids) -> Sort:
        half = len(sample) / 2
        if self.terms.is_literal(sample).sum() <= half:
            return Sort.THING
        if np.isfinite(self.terms.numbers(sample)).sum() >= half:
            return Sort.NUMBER
        return Sort.DATE if np.isfinite(self.terms.dates(sample)).sum() >= half else Sort.TEXT

    def _is_askable(self, hop: Hop) -> bool:
        iri = self.terms.value(hop.predicate)
        if not iri.startswith((RDF, RDFS, OWL)):
            return not iri.startswith("_:")
        return iri in _ASKABLE_BUILT_INS and not (iri == RDF + "type" and hop.inverse)
