"""Prize-collecting Steiner trees: the connected subgraph whose prizes most exceed its costs.

Goemans-Williamson growth, with the edge splitting of Hegde, Indyk and Schmidt (ICML 2015), yields a
forest. Strong pruning (Johnson, Minkoff and Phillips, SODA 2000) then takes the best tree in that forest.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from heapq import heapify, heappop, heappush
from math import inf
from typing import NamedTuple, TypeAlias

_TOLERANCE = 1e-9


class Edge(NamedTuple):
    source: int
    target: int
    cost: float
    prize: float = 0.0


class Solution(NamedTuple):
    nodes: list[int]
    edges: list[int]  # positions among the edges given


class _Link(NamedTuple):
    """An edge once prizes have moved to nodes."""

    source: int
    target: int
    cost: float
    edge: int | None  # None for half of an edge that became a virtual node


def solve(prizes: Sequence[float], edges: Sequence[Edge], budget: int | None = None) -> Solution:
    """One connected subgraph of at most `budget` edges. It has a cycle only where prized edges close one."""
    if not all(0 <= x < inf for x in (*prizes, *(e.cost for e in edges), *(e.prize for e in edges))):
        raise ValueError("Prizes and costs must be finite and not negative.")
    if budget is not None and budget < 0:
        raise ValueError("The edge budget must not be negative.")
    worth = list(prizes)
    links: list[_Link] = []
    virtual: dict[int, int] = {}  # node -> the edge that it stands for
    for i, (source, target, cost, prize) in enumerate(edges):
        if prize <= cost:
            links.append(_Link(source, target, cost - prize, i))
        else:
            virtual[len(worth)] = i
            links += _Link(source, len(worth), 0.0, None), _Link(len(worth), target, 0.0, None)
            worth.append(prize - cost)

    forest = _Forest(worth, _Growth(worth, links).run(), virtual)
    tree = forest.best_tree()
    if budget is not None and len(forest.edges_of(tree)) > budget:
        tree = forest.best_tree_within(budget)
    chosen = forest.edges_of(tree)
    nodes = {node for node in tree if node not in virtual}.union(*(edges[i][:2] for i in chosen))
    return Solution(sorted(nodes), sorted(chosen))


@dataclass(slots=True, eq=False)
class _Cluster:
    """Nodes that grow one moat together, for as long as their prizes pay for it."""

    nodes: list[int]
    limit: float  # the radius at which the prizes are spent
    active: bool
    radius: float = 0.0  # as of the time `since`
    since: float = 0.0
    parts: list[tuple[float, int, int]] = field(default_factory=list)  # heap of (radius, link, split)
    due: float = inf  # when it next covers a part or stops

    def radius_at(self, time: float) -> float:
        return self.radius + time - self.since if self.active else self.radius


class _Growth:
    """Moats grow around active clusters, and a link joins two clusters once their moats cover its cost.

    What is left of a link's cost is split in two parts, one for each end. A cluster so needs to look
    at a link only when it has covered its own part, whatever happens at the other end.
    """

    def __init__(self, prizes: list[float], links: list[_Link]) -> None:
        self.links = links
        self.cluster = [_Cluster([node], prize, prize > 0) for node, prize in enumerate(prizes)]
        self.offset = [0.0] * len(prizes)  # the moats around a node, less its cluster's radius
        self.splits = [0] * len(links)  # parts from an earlier split are stale
        self.events: list[tuple[float, int]] = []  # heap of (time, a node of the cluster)
        self.now = 0.0
        self.active = sum(cluster.active for cluster in self.cluster)
        for i, (source, target, cost, _) in enumerate(links):
            near, far = self.cluster[source], self.cluster[target]
            share = cost / 2 if near.active == far.active else cost * near.active
            near.parts.append((share, i, 0))
            far.parts.append((cost - share, i, 0))
        for cluster in self.cluster:
            heapify(cluster.parts)
            self._schedule(cluster)

    def run(self) -> list[_Link]:
        forest = []
        while self.events:
            time, node = heappop(self.events)
            cluster = self.cluster[node]
            if time != cluster.due:
                continue
            if self.active == 1 and time > self.now + _TOLERANCE:
                break
            self.now, cluster.due = time, inf
            if cluster.parts and cluster.parts[0][0] <= cluster.limit:
                _, link, split = heappop(cluster.parts)
                if split == self.splits[link] and self._cover(link):
                    forest.append(self.links[link])
                self._schedule(self.cluster[node])
            else:
                cluster.radius, cluster.active = cluster.limit, False
                self.active -= 1
        return forest

    def _schedule(self, cluster: _Cluster) -> None:
        if cluster.active:
            radius = min(cluster.parts[0][0], cluster.limit) if cluster.parts else cluster.limit
            due = cluster.since + radius - cluster.radius
            if due != cluster.due:
                cluster.due = due
                heappush(self.events, (due, cluster.nodes[0]))

    def _cover(self, link: int) -> bool:
        """Join the link's ends if it is paid for; else split what is left between the ends that grow."""
        source, target, cost, _ = self.links[link]
        ends = near, far = self.cluster[source], self.cluster[target]
        if near is far:
            return False
        radii = near.radius_at(self.now), far.radius_at(self.now)
        left = cost - self.offset[source] - self.offset[target] - radii[0] - radii[1]
        self.splits[link] += 1
        if left <= _TOLERANCE * (1 + self.now):
            self._merge(near, far)
            return True
        share = left / (near.active + far.active)
        for end, radius in zip(ends, radii, strict=True):
            heappush(end.parts, (radius + share * end.active, link, self.splits[link]))
            self._schedule(end)
        return False

    def _merge(self, large: _Cluster, small: _Cluster) -> None:
        if len(large.nodes) + len(large.parts) < len(small.nodes) + len(small.parts):
            large, small = small, large
        radius, small_radius = large.radius_at(self.now), small.radius_at(self.now)
        shift = radius - small_radius
        for node in small.nodes:
            self.cluster[node] = large
            self.offset[node] -= shift
        for reach, link, split in small.parts:
            if split == self.splits[link]:
                heappush(large.parts, (reach + shift, link, split))
        self.active -= large.active and small.active
        large.nodes += small.nodes
        large.limit += small.limit - small_radius
        large.radius, large.since, large.active, large.due = radius, self.now, True, inf


_Nodes: TypeAlias = "int | tuple[_Nodes, _Nodes]"  # a set of nodes that takes constant time to unite


class _Forest:
    """The grown forest, rooted anywhere: every subtree has one top node, so trying each top is exact."""

    def __init__(self, prizes: list[float], links: list[_Link], virtual: dict[int, int]) -> None:
        self.prizes, self.virtual = prizes, virtual
        touching: list[list[_Link]] = [[] for _ in prizes]
        for link in links:
            touching[link.source].append(link)
            touching[link.target].append(link)
        self.up: dict[int, tuple[int, _Link] | None] = {}  # parents come before their children
        for root, prize in enumerate(prizes):
            if prize > 0 and root not in self.up:
                self.up[root], reached = None, [root]
                for node in reached:
                    for link in touching[node]:
                        if (child := link.source + link.target - node) not in self.up:
                            self.up[child] = node, link
                            reached.append(child)
        self.value = {node: prizes[node] for node in self.up}  # of the best subtree with that top
        self.paying: dict[int, list[tuple[int, _Link]]] = {node: [] for node in self.up}
        for node, up in reversed(self.up.items()):
            if up and self.value[node] > up[1].cost:
                self.value[up[0]] += self.value[node] - up[1].cost
                self.paying[up[0]].append((node, up[1]))

    def best_tree(self) -> set[int]:
        tree = [max(self.value, key=self.value.__getitem__)] if self.value else []
        for node in tree:
            tree += (child for child, _ in self.paying[node])
        return set(tree)

    def best_tree_within(self, budget: int) -> set[int]:
        """A knapsack over the forest: for each top node, the best subtree of each number of edges."""
        tables: dict[int, dict[int, tuple[float, _Nodes]]] = {}
        best: tuple[float, list[_Nodes]] = 0.0, []
        for node in reversed(self.up):
            table: dict[int, tuple[float, _Nodes]] = {int(node in self.virtual): (self.prizes[node], node)}
            for child, link in self.paying[node]:
                branches, trunks = tables.pop(child), list(table.items())
                for branch_size, (branch_value, branch) in branches.items():
                    added, gain = branch_size + (link.edge is not None), branch_value - link.cost
                    for size, (value, trunk) in trunks:
                        size += added
                        if size <= budget and (size not in table or value + gain > table[size][0]):
                            table[size] = value + gain, (trunk, branch)
            tables[node] = table
            for size, (value, nodes) in table.items():
                if size <= budget and value > best[0]:
                    best = value, [nodes]
        parts = best[1]
        for part in parts:
            if isinstance(part, tuple):
                parts += part
        return {part for part in parts if isinstance(part, int)}

    def edges_of(self, tree: set[int]) -> list[int]:
        links = (up[1] for node in tree if (up := self.up[node]) and up[0] in tree)
        plain = [link.edge for link in links if link.edge is not None]
        return plain + [self.virtual[node] for node in tree if node in self.virtual]
