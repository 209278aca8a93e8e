"""A graph's stated triples as integer ids, arranged for walking in both directions."""

import math
from collections import Counter
from dataclasses import dataclass, field
from typing import Self

import numpy as np
import numpy.typing as npt

from kg.edge_table import EdgeTable, distinct, pack, unpack
from kg.terms import Ids

NO_TRIPLES: Ids = np.empty((0, 3), np.int64)


def distinct_rows(triples: Ids) -> Ids:
    """The different (s, p, o) rows, sorted."""
    return EdgeTable.of(triples).rows()


@dataclass(frozen=True, eq=False)
class _Layer:
    forward: EdgeTable
    backward: EdgeTable
    # The subjects that each predicate had when the layer was built, filled in on demand.
    subjects: dict[int, Ids] = field(default_factory=dict)

    @classmethod
    def of(cls, triples: Ids) -> Self:
        return cls(EdgeTable.of(triples), EdgeTable.of(triples[:, ::-1]))

    def table(self, inverse: bool) -> EdgeTable:
        return self.backward if inverse else self.forward

    def without(self, triples: Ids) -> "_Layer":
        return _Layer(self.forward.without(triples), self.backward.without(triples[:, ::-1]), self.subjects)

    def pairs(self, predicate: int) -> tuple[Ids, Ids]:
        if predicate not in self.subjects:
            nodes, predicates = unpack(self.forward.roles)
            self.subjects[predicate] = nodes[predicates == predicate]
        subjects = self.subjects[predicate]
        position, objects = self.forward.follow(pack(subjects, predicate))
        return subjects[position], objects


@dataclass(frozen=True, eq=False)
class Adjacency:
    """Immutable: a large base, shared between versions, and a small layer of the triples added since."""

    _base: _Layer
    _recent: _Layer | None
    _counts: Counter[int]

    @classmethod
    def of(cls, triples: Ids) -> Self:
        """From (n, 3) rows of subject, predicate and object, which may repeat."""
        base = _Layer.of(triples)
        return cls(base, None, _count_predicates(base.forward.rows()))

    def changed(self, added: Ids, removed: Ids) -> "Adjacency":
        """A version with `removed` taken out and then `added` put in."""
        removed = distinct_rows(removed[self.holds(removed)])
        recent = self._recent.without(removed).forward.rows() if self._recent else NO_TRIPLES
        base = self._base.without(removed) if len(removed) else self._base
        counts = self._counts - _count_predicates(removed) - _count_predicates(recent)
        recent = np.concatenate([recent, added[base.forward.locate(added) < 0]])
        # Each write redoes the recent layer and each merge the base; the square root balances the two.
        if len(recent) + len(base.forward.dead) > 8 * math.isqrt(len(base.forward)):
            return Adjacency.of(np.concatenate([base.forward.rows(), recent]))
        layer = _Layer.of(recent)
        return Adjacency(
            base, layer if len(recent) else None, counts + _count_predicates(layer.forward.rows())
        )

    def __len__(self) -> int:
        return sum(len(layer.forward) for layer in self._layers())

    def predicates(self) -> dict[int, int]:
        """How many triples each predicate has."""
        return dict(self._counts)

    def triples(self) -> Ids:
        """All (s, p, o) rows."""
        return np.concatenate([layer.forward.rows() for layer in self._layers()])

    def follow(self, nodes: Ids, predicate: int, inverse: bool = False) -> tuple[Ids, Ids]:
        """(position in nodes, node reached), ordered by position."""
        return self._follow(pack(nodes, predicate), inverse)

    def pairs(self, predicate: int) -> tuple[Ids, Ids]:
        """All (subjects, objects) of a predicate, ordered by subject."""
        return _merge([layer.pairs(predicate) for layer in self._layers()])

    def roles_at(self, nodes: Ids, inverse: bool = False) -> tuple[Ids, Ids]:
        """The distinct (position in nodes, predicate), ordered by position."""
        if self._recent is None:
            return self._base.table(inverse).roles_at(nodes)
        found = [pack(*layer.table(inverse).roles_at(nodes)) for layer in self._layers()]
        return unpack(distinct(np.concatenate(found)))

    def around(self, nodes: Ids, limit: int) -> Ids:
        """Distinct (s, p, o) rows that touch the nodes: `limit` for each node, predicate and direction."""
        outgoing, incoming = self._sample(nodes, limit, False), self._sample(nodes, limit, True)
        return distinct_rows(np.concatenate([outgoing, incoming[:, ::-1]]))

    def degrees(self, nodes: Ids) -> Ids:
        """How often each node is a subject, plus how often it is an object."""
        total = np.zeros(len(nodes), np.int64)
        for layer in self._layers():
            total += layer.forward.degrees(nodes) + layer.backward.degrees(nodes)
        return total

    def has(self, subject: int, predicate: int, object: int) -> bool:
        return bool(self.holds(np.array([[subject, predicate, object]], np.int64))[0])

    def holds(self, triples: Ids) -> npt.NDArray[np.bool_]:
        """Which of the (s, p, o) rows are in the graph."""
        held = np.zeros(len(triples), bool)
        for layer in self._layers():
            held |= layer.forward.locate(triples) >= 0
        return held

    def _layers(self) -> tuple[_Layer, ...]:
        return (self._base,) if self._recent is None else (self._base, self._recent)

    def _follow(self, roles: Ids, inverse: bool, limit: int | None = None) -> tuple[Ids, Ids]:
        return _merge([layer.table(inverse).follow(roles, limit) for layer in self._layers()])

    def _sample(self, nodes: Ids, limit: int, inverse: bool) -> Ids:
        position, predicates = self.roles_at(nodes, inverse)
        role, reached = self._follow(pack(nodes[position], predicates), inverse, limit)
        within_limit = np.arange(len(role)) - role.searchsorted(role) < limit
        return np.column_stack([nodes[position[role]], predicates[role], reached])[within_limit]


def _merge(parts: list[tuple[Ids, Ids]]) -> tuple[Ids, Ids]:
    """Join the layers' pairs of columns, each ordered by its first."""
    if len(parts) == 1 or not len(parts[1][0]):
        return parts[0]
    keys, values = (np.concatenate(column) for column in zip(*parts, strict=True))
    order = keys.argsort(kind="stable")
    return keys[order], values[order]


def _count_predicates(triples: Ids) -> Counter[int]:
    predicates, counts = np.unique(triples[:, 1], return_counts=True)
    return Counter(dict(zip(predicates.tolist(), counts.tolist(), strict=True)))
