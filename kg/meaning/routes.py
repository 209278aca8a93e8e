"""Routes: regular expressions over stated triples.

Every hop means one route, which is walked for answers, traced for evidence and written as SPARQL.
"""

from abc import ABC, abstractmethod
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import NamedTuple

import numpy as np
import numpy.typing as npt

from kg.adjacency import Adjacency
from kg.edge_table import distinct, pack, spread, unpack
from kg.errors import TooLarge
from kg.meaning.search import discover, trail
from kg.terms import Ids

Mask = npt.NDArray[np.bool_]
Pairs = tuple[Ids, Ids]
NO_IDS: Ids = np.empty(0, dtype=np.int64)
MAX_PAIRS = 5_000_000
MAX_CLOSURE_PAIRS = 1_000_000
LONGEST_WAY = 200  # links; no reply has room for more of a chain


class Link(NamedTuple):
    """One edge that a route took."""

    start: int
    arc: "Arc"
    end: int


class Way(NamedTuple):
    end: int
    links: list[Link]


class Route(ABC):
    @abstractmethod
    def follow(self, nodes: Ids) -> Pairs:
        """Distinct (position in `nodes`, node reached), ordered by position."""

    @abstractmethod
    def converse(self) -> "Route": ...

    @abstractmethod
    def departures(self) -> Ids:
        """Sorted nodes that include every one from which the route can take an edge."""

    @abstractmethod
    def way(self, node: int, goals: Ids) -> Way | None:
        """One way from a node to any of the sorted `goals`."""

    @property
    def may_stay(self) -> bool:
        """Whether it can end without taking an edge."""
        return False

    def reach(self, nodes: Ids) -> Ids:
        """The sorted nodes that it leads to from any of `nodes`."""
        return distinct(self.follow(nodes)[1])

    def targets(self) -> Ids:
        """The sorted nodes that it leads to from anywhere."""
        return self.reach(self.departures())


@dataclass(frozen=True, eq=False)
class Arc(Route):
    """One stated property, in one direction."""

    edges: Adjacency
    predicate: int
    inverse: bool = False
    merged: bool = False  # `edges` has had the aliases of owl:sameAs merged

    def follow(self, nodes: Ids) -> Pairs:
        return _limited(self.edges.follow(nodes, self.predicate, self.inverse))

    def converse(self) -> "Arc":
        return Arc(self.edges, self.predicate, not self.inverse, self.merged)

    def departures(self) -> Ids:
        return distinct(self.edges.pairs(self.predicate)[self.inverse])

    def targets(self) -> Ids:
        return self.converse().departures()

    def way(self, node: int, goals: Ids) -> Way | None:
        here = np.array([node])
        if len(goals) < self.edges.degrees(here)[0]:  # a hub's edges are looked up rather than read
            rows = np.column_stack(np.broadcast_arrays(node, self.predicate, goals))
            ends = goals[self.edges.holds(rows[:, ::-1] if self.inverse else rows)]
        else:
            ends = (ends := self.follow(here)[1])[among(ends, goals)]
        return Way(int(ends[0]), [Link(node, self, int(ends[0]))]) if len(ends) else None


@dataclass(frozen=True, eq=False)
class Either(Route):
    options: tuple[Route, ...]

    def follow(self, nodes: Ids) -> Pairs:
        return _limited(unpack(union([pack(*option.follow(nodes)) for option in self.options])))

    def reach(self, nodes: Ids) -> Ids:
        return union([option.reach(nodes) for option in self.options])

    def converse(self) -> Route:
        return Either(tuple(option.converse() for option in self.options))

    def departures(self) -> Ids:
        return union([option.departures() for option in self.options])

    def targets(self) -> Ids:
        return union([option.targets() for option in self.options])

    def way(self, node: int, goals: Ids) -> Way | None:
        return next(filter(None, (option.way(node, goals) for option in self.options)), None)


@dataclass(frozen=True, eq=False)
class Chain(Route):
    parts: tuple[Route, ...]

    def follow(self, nodes: Ids) -> Pairs:
        positions = np.arange(len(nodes))
        for part in self.parts:
            left, nodes = part.follow(nodes)
            positions, nodes = unpack(distinct(pack(positions[left], nodes)))
        return positions, nodes

    def reach(self, nodes: Ids) -> Ids:
        return reduce(lambda ends, part: part.reach(ends), self.parts, nodes)

    def converse(self) -> Route:
        return Chain(tuple(part.converse() for part in reversed(self.parts)))

    def departures(self) -> Ids:
        first_move = next(i for i, part in enumerate(self.parts) if not part.may_stay)
        return union([part.departures() for part in self.parts[: first_move + 1]])

    def way(self, node: int, goals: Ids) -> Way | None:
        ways = ways_along(self.parts, node, goals)
        return Way(ways[-1].end, [link for way in ways for link in way.links]) if ways else None


@dataclass(frozen=True, eq=False)
class Repeat(Route):
    """One or more times; or any number, if `optional`."""

    step: Route
    optional: bool = False

    @property
    def may_stay(self) -> bool:
        return self.optional

    def follow(self, nodes: Ids) -> Pairs:
        starts, start_of = np.unique(nodes, return_inverse=True)
        ends: list[int] = []
        bounds = [0]
        for start in starts.tolist():
            ends += self._closure([start])
            bounds.append(len(ends))
            _check(len(ends), MAX_CLOSURE_PAIRS)
        first, last = np.array(bounds)[start_of], np.array(bounds)[start_of + 1]
        _check(int((last - first).sum()), MAX_PAIRS)
        positions, indexes = spread(first, last)
        return positions, np.array(ends, dtype=np.int64)[indexes]

    def reach(self, nodes: Ids) -> Ids:
        return np.sort(np.fromiter(self._closure(nodes.tolist()), np.int64))

    def converse(self) -> Route:
        return Repeat(self.step.converse(), self.optional)

    def departures(self) -> Ids:
        return self.step.departures()

    def targets(self) -> Ids:
        return self.step.targets()

    def way(self, node: int, goals: Ids) -> Way | None:
        wanted, before = set(goals.tolist()), {}
        if self.optional and node in wanted:
            return Way(node, [])
        for found, previous in discover([node], self._successors):
            before[found] = previous
            if found in wanted:
                ways = (self.step.way(a, np.array([b])) for a, b in trail(node, found, before)[:LONGEST_WAY])
                return Way(found, [link for way in ways if way for link in way.links])
        return None

    def _closure(self, starts: list[int]) -> set[int]:
        found = {node for node, _ in discover(starts, self._successors)}
        return found.union(starts) if self.optional else found

    @cached_property
    def _successors(self) -> dict[int, list[int]]:
        positions, ends = self.step.follow(starts := self.step.departures())
        successors = defaultdict(list)
        for start, end in zip(starts[positions].tolist(), ends.tolist(), strict=True):
            successors[start].append(end)
        return successors


def either(*options: Route) -> Route:
    return options[0] if len(options) == 1 else Either(options)


def chain(*parts: Route) -> Route:
    return parts[0] if len(parts) == 1 else Chain(parts)


def ways_along(routes: tuple[Route, ...], node: int, goals: Ids) -> list[Way] | None:
    """A way for each route, which together lead from a node to one of the sorted `goals`."""
    if not routes:
        return [] if among(np.array([node]), goals)[0] else None
    layers = [np.array([node])]
    for route in routes[:-1]:
        layers.append(route.reach(layers[-1]))
    ways: list[Way] = []
    for route, layer in zip(reversed(routes), reversed(layers), strict=True):
        start = _leaving(route, layer, goals)
        if start is None or (way := route.way(start, goals)) is None:
            return None
        ways.append(way)
        goals = np.array([start])
    return ways[::-1]


def _leaving(route: Route, nodes: Ids, goals: Ids) -> int | None:
    """One of `nodes` from which the route may lead to a goal. Halving spares listing the pairs."""
    while len(nodes) > 1:
        first, second = np.array_split(nodes, 2)
        nodes = first if among(route.reach(first), goals).any() else second
    return int(nodes[0]) if len(nodes) else None


def among(nodes: Ids, members: Ids) -> Mask:
    """Which of `nodes` are among the sorted `members`."""
    if not len(members):
        return np.zeros(len(nodes), dtype=bool)
    return np.asarray(members[members.searchsorted(nodes) % len(members)] == nodes)


def union(parts: list[Ids]) -> Ids:
    return distinct(np.concatenate([NO_IDS, *parts]))


def _limited(pairs: Pairs) -> Pairs:
    _check(len(pairs[0]), MAX_PAIRS)
    return pairs


def _check(size: int, limit: int) -> None:
    if size > limit:
        raise TooLarge(f"Answering this would visit more than {limit:,} pairs of things in one step.")
