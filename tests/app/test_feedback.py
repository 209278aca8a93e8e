"""Feedback: how it is kept, and that training learns from it."""

import pytest

from app.pipeline import ask
from kg.catalog import Catalog
from kg.errors import TooLarge
from kg.rdf import read_body
from kg.store.feedback import Feedback
from models.questions import Labelled
from models.training.run import train
from tests.app.running import EXAMPLE, TURTLE, detail

ROUTE = "/graphs/g/feedback"


def test_the_latest_stands_and_goes_with_its_graph(client, tmp_path, tmp_path_factory):
    def create():
        client.put("/graphs/g/triples", content=EXAMPLE.read_bytes(), headers=TURTLE).raise_for_status()

    create()
    wrong = client.post(ROUTE, json={"question": "How many ships?", "answers": [2], "correct": False})
    right = client.post(ROUTE, json={"question": "how many  ships", "answers": [3]}).json()
    assert (wrong.status_code, wrong.json()["id"]) == (201, right["id"])
    create()
    assert client.get(ROUTE).json() == [right]

    backup = tmp_path_factory.mktemp("backup")
    with Catalog(tmp_path) as catalog:
        catalog.backup(backup)
    with Catalog(backup) as catalog:
        assert catalog.graph("g").feedback() == [Feedback("how many  ships", ("3",), True)]

    assert client.delete(f"{ROUTE}/{right['id']}").status_code == 204
    assert "no feedback" in detail(client.delete(f"{ROUTE}/{right['id']}"), 404)
    assert "empty" in detail(client.post(ROUTE, json={"question": " ", "answers": []}), 422)
    assert "answers" in detail(client.post(ROUTE, json={"question": "Who?"}), 422)

    client.post(ROUTE, json={"question": "Who?", "answers": []}).raise_for_status()
    client.delete("/graphs/g")
    create()
    assert client.get(ROUTE).json() == []


def test_a_full_graph_takes_only_changes(store, monkeypatch):
    monkeypatch.setattr("kg.store.feedback.MAX_FEEDBACK", 1)
    graph = store(":a :b :c .")
    graph.give_feedback(Feedback("Who?", (), True))
    graph.give_feedback(Feedback("Who?", ("c",), True))
    with pytest.raises(TooLarge):
        graph.give_feedback(Feedback("Where?", (), True))


def test_a_follow_up_is_stored_standing_alone(served):
    def judge(earlier):
        body = {"question": "Which company built it?", "history": [{"question": earlier}], "answers": ["x"]}
        return served.post("/graphs/example/feedback", json=body)

    stored = judge("What is the height of Saltgate Light?").json()
    served.delete(f"/graphs/example/feedback/{stored['id']}")
    assert stored["question"] == "Which company built Saltgate Light?"
    assert "in full" in detail(judge("Which lighthouses are located on Ostervay?"), 422)


def test_training_learns_from_feedback(models, catalog):
    catalog.add("g", read_body(EXAMPLE.read_bytes(), "text/turtle"))
    graph = catalog.graph("g")
    corrected, denied = "Who is the godparent of Saltgate Light?", "What is the length of Petrel?"

    def answers():
        return [[node.label for node in ask(models, graph, q).answers] for q in (corrected, denied)]

    before = answers()
    assert before[0] != ["Slate Sea"] and before[1] == ["54"]
    graph.give_feedback(Feedback(corrected, ("Slate Sea",), True))
    graph.give_feedback(Feedback(denied, ("54",), False))
    areas = {"Brinholm": "61.5", "Fennay": "18.2", "Ostervay": "140.8", "Skarrow": "4.6"}
    questions = [Labelled(f"What is the area of {name}?", (area,)) for name, area in areas.items()]
    outcome = train(graph, models, [*questions, Labelled(corrected, ("overruled",))], 0.4, lambda _: None)
    assert (outcome.kept, outcome.before, outcome.after) == (True, 1, 1)
    after = answers()
    assert after[0] == ["Slate Sea"]
    assert after[1] != ["54"]
