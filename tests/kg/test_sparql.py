import random
from collections import Counter
from typing import get_args

import numpy as np
import pytest

from kg.linking.mentions import Anchor, Number
from kg.readings.sparql import to_sparql
from kg.readings.steps import (
    Aggregate,
    Average,
    Column,
    Compare,
    Condition,
    End,
    Follow,
    Keep,
    Measure,
    Start,
    Step,
    Tally,
    Top,
)
from kg.readings.tokens import Op, spell
from tests.kg.engines import agreed, expected, oxigraph_of, rdflib_of, run_query
from tests.kg.random_readings import Example, random_turtle, random_walk


def test_random_readings_agree_with_pyoxigraph_and_spell_as_they_were_walked():
    seen, answered = Counter(), 0
    for seed in range(80):
        rng = random.Random(seed)
        example = Example(random_turtle(rng))
        engine = oxigraph_of(example.triples)
        for _ in range(10):
            state, tokens = random_walk(rng, example.schema)
            assert spell(state.reading) == tokens
            query = to_sparql(example.schema, state.reading)
            assert (query is None) == (state.step is End.DESCRIBE)
            if query:
                assert run_query(engine, query) == expected(example.schema, state), (seed, query)
            answered += bool(len(state.nodes))
            conditions = [step.condition for step in state.reading if hasattr(step, "condition")]
            operands = [c.operand for c in conditions if isinstance(c, Compare)]
            seen.update([*tokens, *map(type, [*state.reading, *conditions, *operands])])
    assert seen.keys() >= {*Op, *get_args(Step), *get_args(Condition), Anchor, Number} - {
        Op.BEGIN,
        Op.GIVE_UP,
    }
    assert answered > 500


def test_random_short_readings_agree_with_rdflib():
    for seed in range(12):
        rng = random.Random(seed)
        example = Example(random_turtle(rng))
        engine = rdflib_of(example.triples)
        for _ in range(10):
            state, _ = random_walk(rng, example.schema)
            if (query := to_sparql(example.schema, state.reading)) and len(query) < 1000:
                assert run_query(engine, query) == expected(example.schema, state), (seed, query)


def test_plain_readings_give_plain_queries():
    g = Example(":ada :captain :bo .")
    forwards = to_sparql(g.schema, (Start(g.anchor("ada")), Follow(g.hop("captain")), End.LIST))
    backwards = to_sparql(g.schema, (Start(g.anchor("bo")), Follow(g.hop("^captain")), End.EXISTS))
    assert forwards == "SELECT DISTINCT ?x WHERE { <http://example.org/ada> <http://example.org/captain> ?x }"
    assert backwards == "ASK { ?x <http://example.org/captain> <http://example.org/bo> }"


FLEET = """:a a :Ship ; :load "0.1", "0.2" ; :crew :x, :y . :b a :Ship ; :load 0.3 ; :crew :y .
:c a :Ship ; :load "heavy", "0e99999999999999999999" . :x :pay 5 . :y :pay 5 ."""


def test_totals_tie_as_decimals_do():
    g = Example(FLEET.replace(', "0e99999999999999999999"', ""))
    total = Measure((g.hop("load"),), Tally.SUM)
    assert agreed(g, Start(g.kind("Ship")), Top(total, True), End.LIST) == ["a", "b"]
    assert agreed(g, Start(g.kind("Ship")), Keep(Compare(total, "=", Number(range(1), 0.3))), End.COUNT) == [
        "2"
    ]
    assert agreed(g, Start(g.kind("Ship")), Keep(Compare(total, ">", Average())), End.COUNT) == ["0"]


def test_a_total_runs_over_every_way_and_only_over_numbers():
    g, engines = Example(FLEET), [oxigraph_of]
    pay, load = Measure((g.hop("crew"), g.hop("pay")), Tally.SUM), Measure((g.hop("load"),), Tally.MEAN)
    assert agreed(g, Start(g.kind("Ship")), Aggregate(pay), engines=engines) == ["15"]
    assert agreed(g, Start(g.kind("Ship")), Aggregate(load), engines=engines) == ["0.15"]
    assert agreed(g, Start(g.anchor("c")), Aggregate(pay), engines=engines) == []


def test_a_count_of_zero_can_be_the_least_and_can_be_shown():
    g = Example(FLEET)
    crew = Measure((g.hop("crew"),), Tally.COUNT)
    assert agreed(g, Start(g.kind("Ship")), Top(crew, False), End.LIST) == ["c"]
    assert agreed(g, Start(g.anchor("c")), Column(Measure(())), Column(crew), End.LIST) == ["0", "c"]


@pytest.mark.parametrize(
    "value", ['"007"^^xsd:integer', r'"\" } UNION { ?x ?p ?o } #"', r'"\\u0022 } UNION { ?x ?p ?o } #"']
)
def test_an_anchor_by_value_finds_only_its_holders(value):
    g = Example(f":a :code {value} . :b :code 7 .")
    via, a = g.hop("code").predicate, g.anchor("a").nodes
    held = tuple(g.graph.edges.follow(a, via)[1].tolist())
    assert agreed(g, Start(Anchor(range(1), a, "", via=via, values=held)), End.LIST) == ["a"]


def test_blank_namesakes_are_told_apart_by_their_edges():
    g = Example(
        '[] rdfs:label "Kiel" ; :on [ rdfs:label "sea" ] . [] rdfs:label "Kiel" ; a :Ship ; :on :slip .'
    )
    ship = g.graph.members(g.kind("Ship"))
    town = np.setdiff1d(g.graph.targets(g.hop("^on")), ship)
    for nodes, place in ((ship, "slip"), (town, "sea")):
        assert agreed(g, Start(Anchor(range(1), nodes, "Kiel")), Follow(g.hop("on")), End.LIST) == [place]


def test_a_literal_is_no_member_of_a_range():
    g = Example(':port rdfs:range :Port . :a :port :kiel, "none" .')
    assert agreed(g, Start(g.kind("Port")), End.LIST) == ["kiel"]
