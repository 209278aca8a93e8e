"""Our PCST solver and pcst_fast on the same instances, judged by one objective."""

import random
from collections.abc import Iterable, Iterator, Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np
from pcst_fast import pcst_fast

from benchmarks.timing import side_by_side, timed
from kg.errors import GraphaskError
from kg.pcst import Edge, Solution, solve

_PRUNINGS = ("gw", "strong")  # the paper's, and pcst_fast's best
_UNROOTED, _ONE_TREE, _SILENT = -1, 1, 0


class Instance(NamedTuple):
    prizes: Sequence[float]
    edges: Sequence[Edge]

    def objective(self, solution: Solution) -> float:
        gains = (self.edges[i].prize - self.edges[i].cost for i in solution.edges)
        return sum(self.prizes[node] for node in solution.nodes) + sum(gains)


def check_pcst_fast() -> None:
    """Its wheel returns wrong vertices under NumPy 2, and says nothing."""
    path = Instance([5, 0, 5, 0], [Edge(0, 1, 1), Edge(1, 2, 1), Edge(2, 3, 1)])
    if _by_pcst_fast(path, "gw")[0] != Solution([0, 1, 2], [0, 1]):
        raise GraphaskError(
            "This build of pcst_fast gives wrong answers. Build it from source: "
            "pip install --force-reinstall --no-deps --no-binary pcst_fast pcst_fast"
        )


def random_instance(edges: int, seed: int) -> Instance:
    """A mean degree of 8, with a prize on one node in 20."""
    rng, nodes = random.Random(seed), range(edges // 4)
    prizes = [rng.uniform(0, 10) * (rng.random() < 0.05) for _ in nodes]
    return Instance(
        prizes, [Edge(rng.choice(nodes), rng.choice(nodes), rng.uniform(0.5, 1.5)) for _ in range(edges)]
    )


def compare_solvers(name: str, instances: Iterable[Instance]) -> Iterator[dict[str, str]]:
    """A row for each pruning. There is no edge budget, since pcst_fast has none."""
    if not (solvable := [instance for instance in instances if instance.edges]):
        return
    ours = [timed(solve, *instance) for instance in solvable]
    for pruning in _PRUNINGS:
        peers = [_by_pcst_fast(instance, pruning) for instance in solvable]
        our_values, peer_values = (
            np.array([one.objective(solution) for one, (solution, _) in zip(solvable, runs, strict=True)])
            for runs in (ours, peers)
        )
        yield {
            "graphs": name,
            "count": str(len(solvable)),
            "mean edges": f"{fmean(len(instance.edges) for instance in solvable):,.0f}",
            "peer's pruning": pruning,
            "our objective": f"{our_values.mean():,.2f}",
            "peer's objective": f"{peer_values.mean():,.2f}",
            "ours is worse on": str((our_values < peer_values - 1e-6).sum()),
            **side_by_side([ms for _, ms in ours], [ms for _, ms in peers]),
        }


def _by_pcst_fast(instance: Instance, pruning: str) -> tuple[Solution, float]:
    """Only its C++ is timed. Edge prizes go in, and come back out, by the paper's virtual nodes."""
    prizes, links, virtual = list(instance.prizes), list[tuple[int, int, float, int | None]](), {}
    for i, (source, target, cost, prize) in enumerate(instance.edges):
        if prize > cost:
            virtual[middle := len(prizes)] = i
            prizes.append(prize - cost)
            links += [(source, middle, 0.0, None), (middle, target, 0.0, None)]
        else:
            links.append((source, target, cost - prize, i))
    ends, costs = np.array([link[:2] for link in links]), np.array([link[2] for link in links], float)
    (vertices, used), ms = timed(
        pcst_fast, ends, np.array(prizes, float), costs, _UNROOTED, _ONE_TREE, pruning, _SILENT
    )
    edges = [edge for link in used.tolist() if (edge := links[link][3]) is not None]
    edges += [virtual[vertex] for vertex in vertices.tolist() if vertex in virtual]
    nodes = (set(vertices.tolist()) - virtual.keys()).union(*(instance.edges[i][:2] for i in edges))
    return Solution(sorted(nodes), sorted(edges)), ms
