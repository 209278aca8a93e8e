"""One direction of a set of triples, as sorted arrays. `Adjacency` is built from these."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from kg.terms import Ids

_LOW = (1 << 32) - 1


def pack(high: Ids, low: Ids | int) -> Ids:
    """Two ids as one integer that sorts as the pair does."""
    return (high << 32) | low


def unpack(packed: Ids) -> tuple[Ids, Ids]:
    return packed >> 32, packed & _LOW


def distinct(values: Ids) -> Ids:
    """As `np.unique`, whose hashing is several times slower than this sort."""
    values = np.sort(values)
    first = np.ones(len(values), bool)
    first[1:] = values[1:] != values[:-1]
    return values[first]


def spread(starts: Ids, ends: Ids) -> tuple[Ids, Ids]:
    """Every index in each range [start, end), as (which range, index)."""
    if len(starts) == 1:
        indexes = np.arange(starts[0], ends[0])
        return np.zeros(len(indexes), np.int64), indexes
    sizes = ends - starts
    owners = np.arange(len(sizes)).repeat(sizes)
    return owners, np.arange(len(owners)) + (ends - sizes.cumsum())[owners]


@dataclass(frozen=True, eq=False)
class EdgeTable:
    """Edges grouped by role: a node with one of its predicates. A hub has many edges but few roles."""

    roles: Ids  # pack(node, predicate), sorted
    edges: Ids  # pack(index in roles, node reached), sorted
    starts: Ids  # the edges of role i are edges[starts[i] : starts[i + 1]]
    dead: Ids  # indexes in edges of those since removed, sorted

    @classmethod
    def of(cls, rows: Ids) -> Self:
        """From (n, 3) rows of node, predicate and node reached, which may repeat."""
        roles, role_of_row = np.unique(pack(rows[:, 0], rows[:, 1]), return_inverse=True)
        edges = distinct(pack(role_of_row, rows[:, 2]))
        return cls(roles, edges, edges.searchsorted(np.arange(len(roles) + 1) << 32), np.empty(0, np.int64))

    def __len__(self) -> int:
        return len(self.edges) - len(self.dead)

    def rows(self) -> Ids:
        role, reached = unpack(np.delete(self.edges, self.dead))
        return np.column_stack([*unpack(self.roles[role]), reached])

    def locate(self, rows: Ids) -> Ids:
        """The index in `edges` of each row, or -1 where it is absent or dead."""
        if not len(self.edges):
            return np.full(len(rows), -1)
        wanted_role = pack(rows[:, 0], rows[:, 1])
        role = self.roles.searchsorted(wanted_role).clip(max=len(self.roles) - 1)
        wanted_edge = pack(role, rows[:, 2])
        edge = self.edges.searchsorted(wanted_edge).clip(max=len(self.edges) - 1)
        found = (self.roles[role] == wanted_role) & (self.edges[edge] == wanted_edge)
        return np.where(found & (self._living(edge, edge + 1) > 0), edge, -1)

    def without(self, rows: Ids) -> Self:
        edge = self.locate(rows)
        return replace(self, dead=distinct(np.concatenate([self.dead, edge[edge >= 0]])))

    def follow(self, roles: Ids, limit: int | None = None) -> tuple[Ids, Ids]:
        """(position in roles, node reached). A limit bounds the work; a role may give more."""
        starts = self.starts[self.roles.searchsorted(roles)]
        ends = self.starts[self.roles.searchsorted(roles, "right")]
        if limit is not None:
            ends = np.minimum(ends, ends - self._living(starts, ends) + limit)
        position, edge = spread(starts, ends)
        if len(self.dead):
            alive = self._living(edge, edge + 1) > 0
            position, edge = position[alive], edge[alive]
        return position, self.edges[edge] & _LOW

    def roles_at(self, nodes: Ids) -> tuple[Ids, Ids]:
        """(position in nodes, predicate)."""
        position, role = spread(*self._role_range(nodes))
        if len(self.dead):
            alive = self._living(self.starts[role], self.starts[role + 1]) > 0
            position, role = position[alive], role[alive]
        return position, self.roles[role] & _LOW

    def degrees(self, nodes: Ids) -> Ids:
        first, last = self._role_range(nodes)
        return self._living(self.starts[first], self.starts[last])

    def _role_range(self, nodes: Ids) -> tuple[Ids, Ids]:
        lowest = nodes << 32
        return self.roles.searchsorted(lowest), self.roles.searchsorted(lowest | _LOW)

    def _living(self, starts: Ids, ends: Ids) -> Ids:
        """How many edges of each range are not dead."""
        return ends - starts - (self.dead.searchsorted(ends) - self.dead.searchsorted(starts))
