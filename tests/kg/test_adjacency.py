import random
from collections import Counter

import numpy as np
import pytest

from kg.adjacency import NO_TRIPLES, Adjacency


def rows(triples):
    return np.array(list(triples), np.int64).reshape(-1, 3)


def zipped(columns):
    assert list(columns[0]) == sorted(columns[0])
    return sorted(zip(*(column.tolist() for column in columns), strict=True))


def assert_matches(edges, truth, nodes):
    ids = np.array(nodes, np.int64)
    assert len(edges) == len(truth)
    assert set(map(tuple, edges.triples().tolist())) == truth
    assert edges.predicates() == Counter(p for _, p, _ in truth)
    assert edges.degrees(ids).tolist() == [sum((s == n) + (o == n) for s, _, o in truth) for n in nodes]
    for inverse, oriented in [(False, truth), (True, {t[::-1] for t in truth})]:
        reached = [(i, p, o) for i, node in enumerate(nodes) for s, p, o in oriented if s == node]
        assert zipped(edges.roles_at(ids, inverse)) == sorted({(i, p) for i, p, _ in reached})
        for predicate in range(4):
            expected = sorted((i, o) for i, p, o in reached if p == predicate)
            assert zipped(edges.follow(ids, predicate, inverse)) == expected
    for predicate in range(4):
        assert zipped(edges.pairs(predicate)) == sorted((s, o) for s, p, o in truth if p == predicate)
    assert edges.around(ids, 99).tolist() == sorted(list(t) for t in truth if t[0] in nodes or t[2] in nodes)


@pytest.mark.parametrize("seed", range(8))
def test_every_version_agrees_with_a_plain_set(seed):
    rng = random.Random(seed)

    def some(most):
        return [(rng.randrange(9), rng.randrange(3), rng.randrange(9)) for _ in range(rng.randrange(most))]

    start = some(300) if seed else []
    versions = [(Adjacency.of(rows(start)), set(start))]
    for _ in range(25):
        edges, truth = versions[-1]
        added, removed = some(12), some(12)
        versions.append((edges.changed(rows(added), rows(removed)), truth - set(removed) | set(added)))
    for edges, truth in versions:
        assert_matches(edges, truth, rng.choices(range(11), k=rng.randrange(5)))
        assert all(edges.has(*triple) == (triple in truth) for triple in some(10))


def test_around_keeps_the_limit_on_a_hub_that_has_changed():
    edges = Adjacency.of(rows((0, 1, n) for n in range(10, 1000)))
    edges = edges.changed(rows([(0, 1, 5), (0, 2, 5), (7, 1, 0)]), rows((0, 1, n) for n in range(10, 20)))
    assert edges.around(np.array([0]), 2).tolist() == [[0, 1, 20], [0, 1, 21], [0, 2, 5], [7, 1, 0]]


def test_an_empty_graph_has_nothing():
    assert_matches(Adjacency.of(NO_TRIPLES), set(), [0, 3])
