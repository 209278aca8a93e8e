"""Routes that take no edge, and let only some nodes through."""

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np

from kg.meaning.routes import NO_IDS, Arc, Mask, Pairs, Route, Way, among
from kg.terms import Ids, Terms


class Guard(Route):
    @abstractmethod
    def admits(self, nodes: Ids) -> Mask: ...

    @property
    def may_stay(self) -> bool:
        return True

    def follow(self, nodes: Ids) -> Pairs:
        positions = np.flatnonzero(self.admits(nodes))
        return positions, nodes[positions]

    def converse(self) -> Route:
        return self

    def departures(self) -> Ids:
        return NO_IDS

    def way(self, node: int, goals: Ids) -> Way | None:
        here = np.array([node])
        return Way(node, []) if (self.admits(here) & among(here, goals))[0] else None


@dataclass(frozen=True, eq=False)
class NotBlank(Guard):
    terms: Terms

    def admits(self, nodes: Ids) -> Mask:
        return ~self.terms.is_blank(nodes)


@dataclass(frozen=True, eq=False)
class Except(Guard):
    node: int

    def admits(self, nodes: Ids) -> Mask:
        return np.not_equal(nodes, self.node)


@dataclass(frozen=True, eq=False)
class Marked(Guard):
    """The arc leads to one of the sorted `marks` (to anything, if there are none), unless `negated`."""

    arc: Arc
    marks: Ids
    negated: bool = False

    def admits(self, nodes: Ids) -> Mask:
        positions, ends = self.arc.follow(nodes)
        marked = positions[among(ends, self.marks)] if len(self.marks) else positions
        return np.not_equal(np.bincount(marked, minlength=len(nodes)) > 0, self.negated)

    def way(self, node: int, goals: Ids) -> Way | None:
        way, mark = super().way(node, goals), self.arc.way(node, self.marks)
        return Way(node, mark.links) if way and mark else way
