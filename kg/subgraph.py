"""Retrieve: proofs and similarities become prizes on a bounded neighbourhood, and PCST picks from it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import combinations
from math import sqrt

import numpy as np
import numpy.typing as npt
from pyoxigraph import NamedNode

from kg import pcst
from kg.snapshot import Snapshot
from kg.terms import Ids
from kg.vocabulary import OWL, RDF, RDFS, SKOS

Fact = tuple[int, int, int]
Proof = tuple[float, Sequence[Fact]]

_TYPE = NamedNode(RDF + "type")
_LABELS = (NamedNode(RDFS + "label"), NamedNode(SKOS + "prefLabel"))
_PLUMBING = [NamedNode(OWL + name) for name in ("Class", "NamedIndividual", "Thing", "disjointWith")]

# Prizes, in units of a plain edge's cost.
_PROOF_PRIZE = 12.0  # for each triple of the best reading
_TOPIC_PRIZE = 100.0  # pays for any path that the search can find
_SIMILAR_PRIZE = 1.5  # pays for one edge, from a similarity of about 0.8

_TOPIC_SHARE = 0.9  # of the best similarity, which makes a node a topic of the question
_TOPICS = 4
_VALUES = 3  # shown of each of a topic's relations; more of one that the question names
_REACH = 3  # hops searched from each end of a path
_FRONTIER = 256  # nodes expanded at each hop
_FIRST_FAN_OUT, _FAN_OUT = 1024, 32


def retrieve(
    snapshot: Snapshot, proofs: Sequence[Proof], similar: Mapping[int, float], budget: int = 40
) -> list[Fact]:
    """One connected subgraph of at most `budget` triples, the most prized first.

    `proofs` are the probability and triples of the best readings, and `similar` gives nodes and predicates
    a strength from 0 to 1. Without proofs the strongest nodes are the topics: several are joined by paths,
    and one that stands alone is described.
    """
    graph = _Neighbourhood(snapshot)
    predicates = snapshot.edges.predicates()
    strength = graph.named({term: s for term, s in similar.items() if s > 0 and term not in predicates})
    strongest = sorted(strength, key=strength.__getitem__, reverse=True)[:_TOPICS]
    node_prizes = {node: _SIMILAR_PRIZE * s**2 for node, s in strength.items()}
    proofs = [(probability, facts) for probability, facts in proofs if probability > 0 and len(facts)]
    if proofs:
        prizes = _proof_prizes(proofs, budget)
        costs = dict.fromkeys(prizes, 1.0)
        best = max(proofs, key=lambda proof: proof[0])[1][:budget]
        context = [*graph.paths(_one_node_of_each_part(best)[:_TOPICS]), *graph.among(prizes, strongest)]
        costs = graph.costs(context) | costs
    else:
        topics = [node for node in strongest if strength[node] >= _TOPIC_SHARE * strength[strongest[0]]]
        node_prizes |= {node: _TOPIC_PRIZE * strength[node] for node in topics}
        paths = list(graph.paths(topics))
        worth = {(s, p, o): 1.0 for s, p, o in paths if s in topics and o in topics}
        if topics and not any(topics[0] in (s, o) for s, _, o in paths):
            paths, worth = [], graph.description(topics[0], similar)
        costs = graph.costs([*paths, *worth])
        prizes = {fact: costs[fact] + surplus for fact, surplus in worth.items()}
    return _solve(costs, prizes, node_prizes, budget)


def _proof_prizes(proofs: Sequence[Proof], budget: int) -> dict[Fact, float]:
    """The root keeps a doubtful reading in view. A long proof fades, as its best answers come first."""
    best = max(probability for probability, _ in proofs)
    prizes: dict[Fact, float] = defaultdict(float)
    for probability, facts in proofs:
        for place, fact in enumerate(dict.fromkeys(facts[: 4 * budget])):
            prizes[fact] += _PROOF_PRIZE * sqrt(probability / best) / (1 + place / (4 * budget))
    return dict(prizes)


def _one_node_of_each_part(facts: Sequence[Fact]) -> list[int]:
    """A proof falls into parts when, say, it compares two unrelated things."""
    parts: list[tuple[int, set[int]]] = []
    for subject, _, value in facts:
        touched = [part for part in parts if subject in part[1] or value in part[1]]
        parts = [part for part in parts if part not in touched]
        parts.append((subject, {subject, value}.union(*(nodes for _, nodes in touched))))
    return [node for node, _ in parts]


def _solve(
    costs: dict[Fact, float], prizes: dict[Fact, float], node_prizes: dict[int, float], budget: int
) -> list[Fact]:
    facts = sorted(costs, key=lambda fact: costs[fact] - prizes[fact] if fact in prizes else 0.0)
    place = {node: i for i, node in enumerate(dict.fromkeys(n for fact in facts for n in fact[::2]))}
    edges = [pcst.Edge(place[f[0]], place[f[2]], costs[f], prizes.get(f, 0.0)) for f in facts]
    return [facts[i] for i in pcst.solve([node_prizes.get(n, 0.0) for n in place], edges, budget).edges]


class _Neighbourhood:
    """Bounded looks at the graph, blind to labels: a shared name relates nothing."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.terms, self.edges = snapshot.terms, snapshot.edges
        self.type = self.terms.find(_TYPE)
        self.labels = [label for label in map(self.terms.find, _LABELS) if label is not None]
        self.plumbing = [term for term in map(self.terms.find, _PLUMBING) if term is not None]

    def named(self, strength: dict[int, float]) -> dict[int, float]:
        """A label's strength goes to what it names."""
        nodes, moved = _ids(strength), dict(strength)
        literals = nodes[self.terms.is_literal(nodes)]
        for subject, predicate, label in _facts(self.edges.around(literals, _TOPICS)):
            if predicate in self.labels:
                moved.pop(label, None)
                moved[subject] = max(moved.get(subject, 0.0), strength[label])
        return moved

    def costs(self, facts: Sequence[Fact]) -> dict[Fact, float]:
        return dict(zip(facts, self._costs(np.array(facts, np.int64).reshape(-1, 3)).tolist(), strict=True))

    def among(self, facts: Iterable[Fact], others: Sequence[int]) -> list[Fact]:
        """Edges that tie other nodes to these facts."""
        inside = {node for fact in facts for node in fact[::2]}
        rows = self._around(_ids(node for node in others if node not in inside), _FAN_OUT)
        return [(s, p, o) for s, p, o in _facts(rows) if s in inside or o in inside]

    def description(self, topic: int, similar: Mapping[int, float]) -> dict[Fact, float]:
        """What each fact about a topic is worth: one value of every relation comes before a second of any."""
        rows = self._around(_ids([topic]), _FAN_OUT)
        telling = ~(self.terms.is_blank(rows[:, 0]) | self.terms.is_blank(rows[:, 2]))
        telling &= ~np.isin(rows[:, 1:], self.plumbing).any(axis=1)
        seen: Counter[tuple[int, bool]] = Counter()
        worth = {}
        for fact in _facts(rows[telling] if telling.any() else rows):
            role = predicate, outgoing = fact[1], fact[0] == topic
            seen[role] += 1
            asked = 1 + 4 * max(similar.get(predicate, 0.0), 0.0) ** 2
            if seen[role] <= _VALUES * asked:
                worth[fact] = asked * (1.0 if outgoing else 0.7) / seen[role]
        return worth

    def paths(self, ends: Sequence[int]) -> Iterator[Fact]:
        """For each pair of nodes, their direct edges and the few cheapest paths found between them."""
        if len(ends) < 2:
            return
        searches = [self._search(end) for end in ends]
        for near, far in combinations(searches, 2):
            meetings = sorted((near[node][0] + far[node][0], node) for node in near.keys() & far.keys())
            for _, node in meetings[:8]:
                yield from (*near[node][1], *far[node][1])
        direct = self._around(_ids(ends), _FIRST_FAN_OUT)
        yield from _facts(direct[np.isin(direct[:, ::2], ends).all(axis=1)])

    def _search(self, start: int) -> dict[int, tuple[float, tuple[Fact, ...]]]:
        """The cost and edges of the cheapest path found to each node near `start`."""
        reached: dict[int, tuple[float, tuple[Fact, ...]]] = {start: (0.0, ())}
        frontier = [start]
        for hop in range(_REACH):
            origins, improved = {node: reached[node] for node in frontier}, set()
            rows = self._around(_ids(frontier), _FAN_OUT if hop else _FIRST_FAN_OUT)
            for fact, cost in zip(_facts(rows), self._costs(rows).tolist(), strict=True):
                for here, there in (fact[::2], fact[::-2]):
                    if here in origins:
                        so_far, path = origins[here]
                        if there not in reached or so_far + cost < reached[there][0]:
                            reached[there] = so_far + cost, (*path, fact)
                            improved.add(there)
            frontier = sorted(improved, key=lambda node: reached[node][0])[:_FRONTIER]
        return reached

    def _around(self, nodes: Ids, limit: int) -> Ids:
        rows = self.edges.around(nodes, limit)
        return rows[~np.isin(rows[:, 1], self.labels)]

    def _costs(self, rows: Ids) -> npt.NDArray[np.float64]:
        """A path says less for each hub, class or mere value that it passes through."""
        degrees = self.edges.degrees(rows[:, ::2].ravel()).reshape(-1, 2)
        crowding = 0.2 * np.log2(np.maximum(degrees / 8, 1)).sum(axis=1)
        return np.asarray(1 + crowding + 2 * (rows[:, 1] == self.type) + self.terms.is_literal(rows[:, 2]))


def _ids(nodes: Iterable[int]) -> Ids:
    return np.fromiter(nodes, np.int64)


def _facts(rows: Ids) -> list[Fact]:
    return [(s, p, o) for s, p, o in rows.tolist()]
