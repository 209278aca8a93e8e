"""Teaching one graph from questions and answers."""

import random

import pytest

from app.pipeline import answer, ask
from kg.errors import BadInput, Busy, NotFound
from kg.rdf import read_body
from models.questions import Labelled
from models.training.defining import find_definitions
from models.training.gold import Gold
from models.training.run import train

RNG = random.Random(0)
BOATS = [
    f"{first}{second}".title()
    for first in ("ska", "mor", "vel", "dun", "tar", "bre")
    for second in ("lin", "vik", "doc", "rath", "sey", "mund", "pol", "gard")
]
PORTS = ["Arnhaven", "Belmouth", "Corvik", "Dunsey"]
TONNAGE = {boat: RNG.randint(100, 999) for boat in BOATS}
# Properties whose names say nothing, so that only training can tell them apart.
FIRST, SECOND, HOME = ({boat: RNG.choice(PORTS) for boat in BOATS} for _ in range(3))
GRAPH = "\n".join(
    [
        f":{b} a :Boat ; :p1 :{FIRST[b]} ; :p2 :{SECOND[b]} ; :homePort :{HOME[b]} ; :tonnage {TONNAGE[b]} ."
        for b in BOATS
    ]
    + [f":{port} a :Port ." for port in PORTS]
)
QUESTIONS = [Labelled(f"where does {boat} spend the winter", (FIRST[boat],)) for boat in BOATS[4:]]
QUESTIONS += [Labelled(f"where was {boat} launched", (SECOND[boat],)) for boat in BOATS[4:]]


class Interrupt(Exception):  # noqa: N818
    pass


def answers(models, graph, question):
    return [node.label for node in ask(models, graph, question).answers]


def test_an_interrupted_training_resumes_and_its_weights_stay_with_that_graph(models, store, catalog):
    graph = store(GRAPH)

    def interrupt(_):
        if (graph.directory / "checkpoint").exists():
            raise Interrupt

    with pytest.raises(Interrupt):
        train(graph, models, QUESTIONS, 1, interrupt)
    assert not models.describe(graph)["trained"]

    outcome = train(graph, models, QUESTIONS, 1, lambda _: None)
    assert (outcome.resumed, outcome.kept, outcome.after) == (True, True, 1)
    for boat in BOATS[:4]:
        assert answers(models, graph, f"where does {boat} spend the winter") == [FIRST[boat]]
        assert answers(models, graph, f"where was {boat} launched") == [SECOND[boat]]
    assert answers(models, graph, f"what is the tonnage of {BOATS[0]}") == [str(TONNAGE[BOATS[0]])]

    catalog.drop("g")
    assert not models.describe(store(GRAPH))["trained"]


def test_weights_that_are_no_better_are_not_kept(models, store):
    graph = store(GRAPH)
    known = [Labelled(f"what is the tonnage of {boat}", (str(TONNAGE[boat]),)) for boat in BOATS[:8]]
    outcome = train(graph, models, known, 0.1, lambda _: None)
    assert (outcome.before, outcome.kept, models.describe(graph)["trained"]) == (1, False, False)


def test_one_training_at_a_time_and_none_of_a_replaced_graph(models, store, catalog):
    graph = store(GRAPH)

    def meddle(_):
        with pytest.raises(Busy):
            train(graph, models, QUESTIONS, 1, print)
        catalog.replace("g", read_body(b"<urn:a> <urn:b> <urn:c> .", "text/turtle"))

    with pytest.raises(NotFound, match="replaced"):
        train(graph, models, QUESTIONS, 1, meddle)
    assert not models.describe(graph)["trained"]


def test_too_little_to_learn_from(models, store):
    with pytest.raises(BadInput, match="two different questions"):
        train(store(GRAPH), models, QUESTIONS[:1] * 2, 1, print)
    with pytest.raises(BadInput, match="too few named things"):
        train(store(':a rdfs:label "A" .', "bare"), models, None, 1, print)


def test_a_vague_word_is_defined_from_answers_and_read_as_a_comparison(models, store):
    reader, scorer = models.reader(store(GRAPH)), models.shipped.scorer

    def posed(port):
        heavy = [boat for boat in BOATS if HOME[boat] == port and TONNAGE[boat] > 600]
        return reader.pose(reader.link(f"list serious boats whose home port is {port}")), Gold(
            reader.schema, heavy
        )

    [definition] = [d for d in find_definitions(scorer, map(posed, PORTS)) if d.word == "serious"]
    assert definition == ("serious", "http://example.org/tonnage", True, 600)
    reply = answer(reader.defining([definition]), models.shipped, "how many serious boats are there")
    assert reply.answer == str(sum(tonnage > 600 for tonnage in TONNAGE.values()))
    assert "600" in reply.reading
