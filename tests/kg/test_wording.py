import math
import random

import pytest

from kg.linking.mentions import Number
from kg.readings.execute import run
from kg.readings.steps import (
    Aggregate,
    Column,
    Compare,
    End,
    Follow,
    Has,
    Keep,
    Linked,
    Measure,
    Or,
    Others,
    Start,
    Tally,
    Top,
)
from kg.readings.wording import column_title, in_words
from tests.kg.random_readings import Example, random_turtle, random_walk

G = Example(""":Ada a :Vessel ; :homePort :Kiel ; :hasCaptain :Bo ; :tonnage 9 ; :builtBy :Yard ;
    :launchedOn "2020-03-01" ; :visited :Oslo . :Bo a :Person ; :reportsTo :Cy ; :age 50 . :Cy a :Person .
:Kiel a :Port . :Oslo a :Port . :Yard a :Company . :Cy :ownerOf :Ada .""")
VESSELS, ADA = Start(G.kind("Vessel")), Start(G.anchor("Ada"))
TONNAGE, CAPTAIN = Measure((G.hop("tonnage"),)), Follow(G.hop("hasCaptain"))
OLD_CAPTAIN = Compare(Measure((G.hop("hasCaptain"), G.hop("age"))), ">", Number(range(1), 40.0))
LAUNCH = Compare(Measure((G.hop("launchedOn"),), dated=True), "<", Number(range(1), math.nan, "202004"))


def linked(hop, name):
    return Linked((G.hop(hop),), G.anchor(name))


IN_KIEL = linked("homePort", "Kiel")
READINGS = {
    "the captain of Ada": (ADA, CAPTAIN, End.LIST),
    "the owner of Ada": (ADA, Follow(G.hop("^ownerOf")), End.LIST),
    "the companies that Ada is built by": (ADA, Follow(G.hop("builtBy")), End.LIST),
    "the ports that Ada visited": (ADA, Follow(G.hop("visited")), End.LIST),
    "the people that report to Cy": (Start(G.anchor("Cy")), Follow(G.hop("^reportsTo")), End.LIST),
    "the number of vessels whose home port is Kiel": (VESSELS, Keep(IN_KIEL), End.COUNT),
    "the captain of the vessel with the greatest tonnage": (VESSELS, Top(TONNAGE, True), CAPTAIN, End.LIST),
    "whether Ada's home port is Kiel": (ADA, Keep(IN_KIEL), End.EXISTS),
    "whether Cy is the captain of Ada": (ADA, CAPTAIN, Keep(Linked((), G.anchor("Cy"))), End.EXISTS),
    "the total tonnage of the vessels": (VESSELS, Aggregate(Measure(TONNAGE.path, Tally.SUM))),
    "the percentage of the vessels that have no captain": (
        VESSELS, Keep(Has((CAPTAIN.hop,)), True), End.PERCENT
    ),
    "the vessels whose captain's age is more than 40": (VESSELS, Keep(OLD_CAPTAIN), End.LIST),
    "the vessels whose 'launched on' date is before 2020-04": (VESSELS, Keep(LAUNCH), End.LIST),
    "the vessels (whose home port is Kiel or that visited Oslo)": (
        VESSELS, Keep(IN_KIEL), Or(linked("visited", "Oslo")), End.LIST
    ),
    "the vessels whose captain is the captain of Ada, other than Ada": (
        ADA, CAPTAIN, Follow(G.hop("^hasCaptain")), Others(), End.LIST
    ),
    "for each of the vessels: itself and its tonnage": (
        VESSELS, Column(Measure(())), Column(TONNAGE), End.LIST
    ),
}  # fmt: skip


@pytest.mark.parametrize("words", READINGS)
def test_a_reading_reads_as_english(words):
    assert in_words(G.schema, READINGS[words]) == words


def test_the_order_of_a_filter_and_a_superlative_shows():
    keep, top = Keep(IN_KIEL), Top(TONNAGE, True)
    assert (
        in_words(G.schema, (VESSELS, keep, top))
        == "the vessel whose home port is Kiel with the greatest tonnage"
    )
    assert (
        in_words(G.schema, (VESSELS, top, keep))
        == "(the vessel with the greatest tonnage) whose home port is Kiel"
    )


def test_namesakes_are_told_apart_by_class():
    g = Example(':Kiel a :Port ; rdfs:label "Kiel" . :k a :Vessel ; rdfs:label "Kiel" .')
    assert in_words(g.schema, (Start(g.anchor("Kiel")), End.DESCRIBE)) == "a description of port Kiel"


def test_columns_have_titles():
    state = run(G.graph, (Start(G.kind("Port")),))
    measures = [Measure(()), Measure((G.hop("^homePort"),), Tally.COUNT)]
    titles = [column_title(G.schema, state, measure) for measure in measures]
    assert titles == ["port", "number of vessels with it as home port"]


def test_every_step_of_a_random_reading_changes_its_words():
    for seed in range(20):
        rng = random.Random(seed)
        schema = Example(random_turtle(rng)).schema
        for _ in range(10):
            steps = random_walk(rng, schema)[0].reading
            prefixes = [steps[: i + 1] for i, step in enumerate(steps) if step is not End.LIST]
            assert len({in_words(schema, prefix) for prefix in prefixes}) == len(prefixes)
