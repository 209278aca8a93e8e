"""The subgraph without the LLM."""

import json

import pyoxigraph
import pytest

from tests.app.running import EXAMPLE, TURTLE, detail

BUILDER = {"question": "Which company built Gannet Rock Light?"}
FACT = ["Gannet Rock Light", "built by", "Tidewall Works"]
PARTS = ("subject", "predicate", "object")
LABEL = "http://www.w3.org/2000/01/rdf-schema#label"


def retrieve(client, accept="*/*", graph="example", body=BUILDER):
    return client.post(f"/graphs/{graph}/retrieve", json=body, headers={"Accept": accept})


def rows(subgraph, field):
    return [[triple[part][field] for part in PARTS] for triple in subgraph["triples"]]


def parsed(turtle):
    return {quad.triple for quad in pyoxigraph.parse(turtle, pyoxigraph.RdfFormat.TURTLE)}


@pytest.fixture(scope="module")
def subgraph(served):
    return retrieve(served).raise_for_status().json()


def test_it_holds_the_answer_and_skips_the_llm(subgraph):
    assert FACT in rows(subgraph, "label")
    assert list(subgraph["timings_ms"]) == ["link", "read", "retrieve"]


def test_turtle_is_the_same_stated_triples_with_their_labels(served, subgraph):
    triples = parsed(retrieve(served, "text/turtle").content)
    assert triples <= parsed(EXAMPLE.read_bytes())
    unlabelled = [[term.value for term in t] for t in triples if t.predicate.value != LABEL]
    assert sorted(unlabelled) == sorted(rows(subgraph, "value"))
    assert {t.object.value for t in triples if t.predicate.value == LABEL} >= set(FACT)


def test_text_is_the_same_triples_one_to_a_line(served, subgraph):
    lines = retrieve(served, "text/plain").text.splitlines()
    assert list(map(json.loads, lines)) == rows(subgraph, "label")


def test_a_value_cannot_start_a_line_of_its_own(served):
    turtle = r'<http://e/Petrel> <http://e/motto> "Onward\"]\n[\"Petrel\u2028sank" .'
    served.put("/graphs/mottos/triples", content=turtle, headers=TURTLE).raise_for_status()
    text = retrieve(served, "text/plain", "mottos", {"question": "What is the motto of Petrel?"}).text
    served.delete("/graphs/mottos")
    assert list(map(json.loads, text.splitlines())) == [["Petrel", "motto", 'Onward"] ["Petrel sank']]


def test_refusals(served):
    assert "text/turtle" in detail(retrieve(served, "image/png"), 406)
    assert "nowhere" in detail(retrieve(served, graph="nowhere"), 404)
    assert "empty" in detail(retrieve(served, body={"question": " "}), 422)
