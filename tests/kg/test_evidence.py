import random

from kg.linking.mentions import Number
from kg.readings.evidence import prove
from kg.readings.execute import run
from kg.readings.results import ranked_nodes
from kg.readings.sparql import to_sparql
from kg.readings.steps import (
    Aggregate,
    Column,
    Compare,
    End,
    Follow,
    Keep,
    Linked,
    Measure,
    Start,
    Tally,
    Top,
)
from kg.readings.tokens import Op
from tests.kg.engines import oxigraph_of
from tests.kg.random_readings import RL_AXIOMS, Example, random_turtle, random_walk

FLEET = """:a a :Tug ; :port :kiel ; :size 9, 2 ; :captain :x . :b a :Ship ; :port :oslo ; :size 5 .
:Tug rdfs:subClassOf :Ship . :x :age 50 ."""


def shown(example, *reading, budget=40):
    facts = prove(example.schema, run(example.graph, reading), budget)
    return {" ".join(map(example.schema.names.of, fact[:3])) + "*" * fact.inferred for fact in facts}


def test_a_proof_runs_through_every_step_and_marks_what_was_inferred():
    g = Example(FLEET)
    steps = Start(g.kind("Ship")), Top(Measure((g.hop("size"),)), True), Follow(g.hop("captain")), End.LIST
    assert shown(g, *steps) == {"a type Tug*", "Tug sub Class Of Ship*", "a size 9", "a captain x"}
    assert shown(g, *steps, budget=3) == {"a type Tug*", "a size 9", "a captain x"}


def test_the_figures_compared_shown_and_added_are_proved():
    g = Example(FLEET)
    a, size = Start(g.anchor("a")), Measure((g.hop("size"),))
    assert shown(g, a, Keep(Compare(size, "<", Number(range(1), 3))), End.EXISTS) == {"a size 2"}
    assert shown(g, a, Keep(Compare(size, ">", g.anchor("b"))), End.EXISTS) == {"a size 9", "b size 5"}
    assert shown(g, a, Aggregate(Measure(size.path, Tally.SUM))) == {"a size 9", "a size 2"}
    columns = Column(Measure((g.hop("port"),))), Column(Measure((g.hop("captain"), g.hop("age"))))
    assert shown(g, a, *columns, End.LIST) == {"a port kiel", "a captain x", "x age 50"}


def test_no_comes_with_what_holds_instead():
    g = Example(FLEET)
    in_oslo = Linked((g.hop("port"),), g.anchor("oslo"))
    assert shown(g, Start(g.anchor("a")), Keep(in_oslo), End.EXISTS) == {"a port kiel"}
    assert shown(g, Start(g.anchor("b")), Keep(in_oslo, negated=True), End.EXISTS) == {"b port oslo"}
    assert shown(g, Start(g.anchor("b")), Keep(g.kind("Tug")), End.EXISTS) == {"b type Ship"}


def test_inferences_are_proved_by_triples_as_stated_and_by_their_axioms():
    g = Example(""":part owl:inverseOf :in . :in a owl:TransitiveProperty . :kiel :in :de . :eu :part :d .
        :d owl:sameAs :de . :part rdfs:domain :Region .""")
    assert shown(g, Start(g.anchor("kiel")), Follow(g.hop("in")), Keep(g.kind("Region")), End.LIST) == {
        "kiel in de*",
        "eu part d*",
        "d same As de*",
        "part inverse Of in*",
        "in type Transitive Property*",
        "part domain Region*",
    }


def test_many_answers_get_whole_proofs_for_the_first():
    g = Example("".join(f":hub :has :n{i} . :n{i} :next :m{i} ." for i in range(5000)) + " :m7 :extra 1 .")
    facts = shown(g, Start(g.anchor("hub")), Follow(g.hop("has")), Follow(g.hop("next")), End.COUNT, budget=5)
    assert facts == {"hub has n7", "n7 next m7", "hub has n0", "n0 next m0"}


def test_random_evidence_is_stated_within_budget_and_enough_to_find_the_first_answer_again():
    # These compare a node with the whole graph or set, of which evidence holds only a part.
    relative = {Op.NOT, Op.AVERAGE, Op.COUNT_OF, Op.SUM_OF, Op.MEAN_OF, Op.FREQUENCY, Op.DESCRIBE}
    replayed = 0
    for seed in range(80):
        rng = random.Random(seed)
        g = Example(random_turtle(rng, [a for a in RL_AXIOMS if "sameAs" not in a], blanks=()))
        for _ in range(10):
            state, tokens = random_walk(rng, g.schema)
            facts = prove(g.schema, state, budget := rng.choice([4, 40]))
            assert len({fact[:3] for fact in facts}) == len(facts) <= budget
            assert all(g.graph.edges.has(*fact[:3]) for fact in facts)
            if (
                len(state.nodes)
                and len(facts) < budget == 40
                and state.step is End.LIST
                and not relative & {*tokens}
            ):
                steps = tuple(step for step in state.reading if not isinstance(step, Column))
                engine = oxigraph_of([tuple(g.schema.terms[t] for t in fact[:3]) for fact in facts])
                found = [row[0] for row in engine.query(to_sparql(g.schema, steps))]
                first = g.schema.terms[int(ranked_nodes(g.graph, state)[0])]
                assert next(iter(oxigraph_of([(*g.triples[0][:2], first)]))).object in found, (seed, steps)
                replayed += 1
    assert replayed > 25


def test_random_evidence_through_aliases_lists_and_restrictions_is_stated():
    for seed in range(40):
        rng = random.Random(seed)
        g = Example(random_turtle(rng))
        for _ in range(10):
            facts = prove(g.schema, random_walk(rng, g.schema)[0])
            assert len(facts) <= 40
            assert all(g.graph.edges.has(*fact[:3]) for fact in facts)
