import random
from collections import Counter

import pytest
from pyoxigraph import BlankNode, Literal, NamedNode

from kg.snapshot import Snapshot
from kg.subgraph import retrieve

SPECIAL = {
    "a": NamedNode("http://www.w3.org/1999/02/22-rdf-syntax-ns#type"),
    "label": NamedNode("http://www.w3.org/2000/01/rdf-schema#label"),
}


def term(word):
    if word.startswith("_"):
        return BlankNode(word[1:])
    return Literal(word[1:]) if word.startswith("'") else SPECIAL.get(word, NamedNode(f"http://e.org/{word}"))


def asking(lines):
    """A function from proofs and similarities, in words, to the retrieved lines."""
    snapshot = Snapshot.of(tuple(map(term, line.split())) for line in lines)
    facts = {line: tuple(snapshot.terms.find(term(word)) for word in line.split()) for line in lines}
    line_of = {fact: line for line, fact in facts.items()}

    def ask(similar, proofs=(), budget=40):
        proofs = [(probability, [facts[line] for line in proof]) for probability, proof in proofs]
        similar = {snapshot.terms.find(term(word)): strength for word, strength in similar.items()}
        return [line_of[fact] for fact in retrieve(snapshot, proofs, similar, budget)]

    return ask


def crowd(pattern, size):
    return [pattern.format(i) for i in range(size)]


def test_the_best_proof_comes_first_and_a_hopeless_one_is_left_out():
    best, rival, hopeless = ["x director d", "d born c"], ["x writer w"], ["x year '1979"]
    ask = asking([*best, *rival, *hopeless, "x genre g"])
    proofs = [(0.2, rival), (0.8, best), (1e-5, hopeless)]
    assert ask({"x": 1.0}, proofs) == best + rival
    assert ask({"x": 1.0}, proofs, budget=2) == best


def test_a_long_proof_keeps_its_first_answers():
    proof = crowd("m{} genre g", 500)
    assert asking(proof)({}, [(1.0, proof)], budget=10) == proof[:10]


def test_the_parts_of_a_proof_are_joined():
    proof, bridge = ["x height '3", "y height '5"], ["x in r", "y in r"]
    assert set(asking([*proof, *bridge, "z in r"])({}, [(1.0, proof)])) == {*proof, *bridge}


def test_a_similar_node_beside_the_proof_joins_it():
    ask = asking(["x director d", "x writer w", "x star s"])
    assert ask({"w": 0.95, "s": 0.4}, [(1.0, ["x director d"])]) == ["x director d", "x writer w"]


def test_one_topic_gets_varied_facts_without_its_label():
    facts = ["x a Film", "x year '1979", "x director d", "y sequelOf x"]
    ask = asking([*facts, "x label 'X", "x rule _r", "d born c", *crowd("x star s{}", 200)])
    found = ask({"x": 1.0, "d": 0.5})
    assert [line for line in found if "star" not in line] == facts
    assert len(found) == len(facts) + 3
    assert Counter(line.split()[1] for line in ask({"x": 1.0}, budget=5)).most_common(1)[0][1] == 1
    assert sum("star" in line for line in ask({"x": 1.0, "star": 0.9})) > 8
    assert ask({"'X": 1.0}) == found


def test_two_topics_are_joined_around_hubs_classes_and_names():
    path = ["x knows b", "c knows b", "c knows d", "y knows d"]
    shortcuts = ["x a Person", "y a Person", "x label 'Kim", "y label 'Kim", "x lives h", "y lives h"]
    ask = asking([*path, *shortcuts, *crowd("p{} lives h", 5000)])
    assert set(ask({"x": 1.0, "y": 0.95})) == set(path)


def test_a_hub_is_crossed_when_nothing_else_joins_them():
    path = ["x lives h", "b lives h", "b knows c", "c knows y"]
    assert set(asking([*crowd("p{} lives h", 5000), *path])({"x": 1.0, "y": 1.0})) == set(path)


def test_every_direct_relation_is_shown():
    direct = ["x director y", "x writer y", "y acted x"]
    assert set(asking([*direct, "x year '1979"])({"x": 1.0, "y": 1.0})) == set(direct)


def test_topics_that_nothing_joins_leave_the_strongest_described():
    ask = asking(["x year '1979", "y near z"])
    assert ask({"x": 1.0, "y": 0.95, "z": 0.95}) == ["x year '1979"]
    assert ask({}) == ask({"year": 1.0}) == ask({"x": -0.2}) == []


@pytest.mark.parametrize("seed", range(40))
def test_random_graphs_give_one_connected_subgraph_within_the_budget(seed):
    rng = random.Random(seed)
    lines = sorted({f"n{rng.randrange(80)} p{rng.randrange(5)} n{rng.randrange(80)}" for _ in range(150)})
    similar = {rng.choice(lines).split()[0]: rng.uniform(0.7, 1) for _ in range(4)}
    proofs = [(rng.random(), rng.sample(lines, rng.randint(1, 20))) for _ in range(seed % 3)]
    budget = rng.randint(6, 30)
    found = asking(lines)(similar, proofs, budget)
    assert 0 < len(found) == len(set(found)) <= budget
    ends = [set(line.split()[::2]) for line in found]
    reached = ends[0]
    for _ in ends:
        reached = reached.union(*(pair for pair in ends if pair & reached))
    assert reached == set().union(*ends)
