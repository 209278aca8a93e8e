import random
from itertools import combinations

import pytest

from kg.pcst import Edge, Solution, solve


def random_problem(seed, nodes, edges, prized_edges=0.25):
    rng = random.Random(seed)
    draw = rng.uniform if seed % 2 else rng.randint  # whole numbers make ties
    prizes = [draw(0, 6) if rng.random() < 0.5 else 0 for _ in range(nodes)]
    return prizes, [
        Edge(
            rng.randrange(nodes), rng.randrange(nodes), draw(0, 4), draw(0, 5) * (rng.random() < prized_edges)
        )
        for _ in range(edges)
    ]


def is_connected(nodes, edges):
    neighbours = {node: [] for node in nodes}
    for edge in edges:
        neighbours[edge.source].append(edge.target)
        neighbours[edge.target].append(edge.source)
    reached = list(nodes)[:1]
    for node in reached:
        reached += neighbours.pop(node, [])
    return not neighbours


def value(prizes, nodes, edges):
    return sum(prizes[node] for node in nodes) + sum(edge.prize - edge.cost for edge in edges)


def checked_value(prizes, edges, budget=None):
    solution = solve(prizes, edges, budget)
    chosen = [edges[i] for i in solution.edges]
    assert len(set(solution.edges)) == len(chosen) <= (len(edges) if budget is None else budget)
    assert is_connected(solution.nodes, chosen)
    return value(prizes, solution.nodes, chosen)


def brute_force(prizes, edges, budget):
    best = max(prizes)
    for size in range(1, budget + 1):
        for chosen in combinations(edges, size):
            nodes = {node for edge in chosen for node in edge[:2]}
            if value(prizes, nodes, chosen) > best and is_connected(nodes, chosen):
                best = value(prizes, nodes, chosen)
    return best


def test_small_graphs_keep_the_factor_two_bound_and_are_mostly_optimal():
    optimal = 0
    for seed in range(400):
        prizes, edges = random_problem(seed, 7, 9)
        found, best = checked_value(prizes, edges), brute_force(prizes, edges, len(edges))
        on_offer = sum(prizes) + sum(max(edge.prize - edge.cost, 0) for edge in edges)
        assert on_offer - found <= 2 * (on_offer - best) + 1e-6, seed
        optimal += found == pytest.approx(best)
    assert optimal >= 380


def test_small_graphs_under_a_budget_are_near_the_optimum():
    found = best = 0
    for seed in range(400):
        prizes, edges = random_problem(seed, 7, 9)
        found += checked_value(prizes, edges, seed % 5)
        best += brute_force(prizes, edges, seed % 5)
    assert 0.98 * best <= found <= best


@pytest.mark.parametrize("seed", range(30))
def test_a_budget_is_spent_optimally_on_a_tree_of_prized_edges(seed):
    rng = random.Random(seed)
    prizes = [rng.uniform(0, 3) for _ in range(10)]
    edges = [Edge(rng.randrange(node), node, 1, rng.uniform(1.1, 5)) for node in range(1, 10)]
    assert checked_value(prizes, edges, 4) == pytest.approx(brute_force(prizes, edges, 4))


@pytest.mark.parametrize("budget", [0, 1, 40, None])
@pytest.mark.parametrize("seed", range(2))
def test_large_graphs_give_a_connected_subgraph_within_the_budget(seed, budget):
    prizes, edges = random_problem(seed, 3000, 6000)
    assert checked_value(prizes, edges, budget) >= max(prizes) + (budget or 0)


def test_nodes_without_a_prize_are_used_where_they_make_the_tree_cheaper():
    spokes = [Edge(node, 3, 1) for node in range(3)]
    rim = [Edge(0, 1, 2.5), Edge(1, 2, 2.5), Edge(3, 4, 1)]
    assert solve([9, 9, 9, 0, 0.5], spokes + rim) == Solution([0, 1, 2, 3], [0, 1, 2])


def test_prized_edges_are_kept_even_where_they_close_a_cycle():
    edges = [Edge(0, 1, 1, 2), Edge(1, 2, 1, 2), Edge(2, 0, 1, 2), Edge(2, 2, 1, 2), Edge(2, 3, 1, 0.9)]
    assert solve([0] * 4, edges) == Solution([0, 1, 2], [0, 1, 2, 3])


def test_a_long_path_needs_no_recursion():
    edges = [Edge(node, node + 1, 1) for node in range(5000)]
    assert len(solve([6000, *[0] * 4999, 6000], edges).edges) == 5000


def test_no_prize_gives_nothing():
    assert solve([], []) == solve([0, 0], [Edge(0, 1, 1)]) == Solution([], [])


@pytest.mark.parametrize("cost", [-1, float("nan"), float("inf")])
def test_impossible_costs_are_refused(cost):
    with pytest.raises(ValueError, match="finite and not negative"):
        solve([1, 1], [Edge(0, 1, cost)])
