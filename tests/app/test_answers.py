"""The whole product, with the default models, on the example graph."""

import json
from concurrent.futures import ThreadPoolExecutor

import pyoxigraph
import pytest

from tests.app.running import EXAMPLE, TURTLE, eventually, output

BUILDER = "Which company built Gannet Rock Light?"
QUESTIONS = {
    BUILDER: {"Tidewall Works"},
    "What is the population of Fennay?": {"860"},
    "Which lighthouses are located on Brinholm?": {"Cinder Point Light", "Heron Spit Light"},
    "How many lighthouses are located on Ostervay?": {"3"},
    "Which lighthouse has the greatest height?": {"Gannet Rock Light"},
}
NEW_LIGHTHOUSE = """
    @prefix : <http://example.org/lighthouses/> .
    :QuillonBar a :Lighthouse ; <http://www.w3.org/2000/01/rdf-schema#label> "Quillon Bar Light" ;
        :builtBy :LanternGuild ; :locatedOn :Fennay .
"""


def ask(served, question, graph="example", **options):
    response = served.post(f"/graphs/{graph}/query", json={"question": question, **options})
    assert response.status_code == 200, response.text
    return response.json()


def labels(reply):
    return {answer["label"] for answer in reply["answers"]}


def stated(reply):
    parts = ("subject", "predicate", "object")
    return {tuple(t[part]["value"] for part in parts) for t in reply["evidence"] if not t["inferred"]}


@pytest.fixture(scope="module")
def exported(served):
    return served.get("/graphs/example/triples", headers={"Accept": "application/n-triples"}).content


@pytest.fixture
def copy(served):
    served.put("/graphs/copy/triples", content=EXAMPLE.read_bytes(), headers=TURTLE).raise_for_status()
    yield "copy"
    served.delete("/graphs/copy")


def test_ready(served):
    assert served.get("/ready").json() == {"status": "ready"}


@pytest.mark.parametrize("question", QUESTIONS)
def test_an_answer_is_right_and_proved(served, exported, question):
    reply = ask(served, question)
    assert (reply["status"], labels(reply)) == ("answered", QUESTIONS[question])
    assert reply["reading"]
    assert reply["timings_ms"].keys() >= {"link", "read", "retrieve", "encode", "answer"}

    quads = list(pyoxigraph.parse(exported, pyoxigraph.RdfFormat.N_TRIPLES))
    assert stated(reply)
    assert stated(reply) <= {(q.subject.value, q.predicate.value, q.object.value) for q in quads}

    engine = pyoxigraph.Store()
    engine.extend(quads)
    assert {row[0].value for row in engine.query(reply["sparql"])} == {a["value"] for a in reply["answers"]}


def test_an_unknown_entity_gets_no_answer(served):
    reply = ask(served, "Which company built Zorvathian Pylon?")
    assert (reply["status"], reply["answers"]) == ("abstained", [])


def test_an_open_question_gets_prose_and_its_subgraph(served):
    reply = ask(served, "Tell me about Marigold")
    assert (reply["status"], reply["sparql"]) == ("answered", None)
    assert "Thistle Cape Light" in reply["answer"]
    assert "Thistle Cape Light" in [triple["object"]["label"] for triple in reply["evidence"]]


def test_limit_cuts_the_answers_and_says_so(served):
    reply = ask(served, "Which lighthouses are located on Ostervay?", limit=2)
    assert (len(reply["answers"]), reply["total"], reply["truncated"]) == (2, 3, True)


def test_a_follow_up_refers_to_the_last_answer(served):
    history = [{"question": "Which island is Thistle Cape Light located on?"}]
    assert labels(ask(served, "What is its population?", history=history)) == {"860"}


def test_a_new_entity_is_seen_at_once_and_embedded_in_the_background(served, copy):
    served.post(f"/graphs/{copy}/triples", content=NEW_LIGHTHOUSE, headers=TURTLE).raise_for_status()
    assert labels(ask(served, "Which company built Quillon Bar Light?", copy)) == {"Lantern Guild"}
    eventually(lambda: served.get(f"/graphs/{copy}").json()["pending_embeddings"] == 0)


def test_a_deleted_fact_is_gone_from_answers_and_evidence(served, copy):
    fact = tuple(
        f"http://example.org/lighthouses/{name}" for name in ("GannetRock", "builtBy", "TidewallWorks")
    )
    assert fact in stated(ask(served, BUILDER, copy))
    served.request("DELETE", f"/graphs/{copy}/triples", json=[fact]).raise_for_status()
    reply = ask(served, BUILDER, copy)
    assert "Tidewall Works" not in labels(reply)
    assert fact not in stated(reply)


def test_a_graph_sent_with_the_question(served):
    triples = [
        ["Petrel", "home port", "Brinholm"],
        ["Halcyon", "home port", "Fennay"],
        ["Petrel", "length", 54],
    ]
    request = {"question": "What is the home port of Petrel?", "triples": triples}
    assert labels(served.post("/query", json=request).json()) == {"Brinholm"}
    assert labels(served.post("/query", json=request | {"choices": ["Fennay", "Brinholm"]}).json()) == {
        "Brinholm"
    }


def test_clients_at_once_each_get_their_own_answer(served):
    questions = list(QUESTIONS) * 2
    with ThreadPoolExecutor(len(questions)) as pool:
        replies = list(pool.map(lambda question: ask(served, question), questions))
    assert list(map(labels, replies)) == [QUESTIONS[question] for question in questions]


def test_ask_on_a_file_stores_nothing(tmp_path):
    shown = output("ask", BUILDER, EXAMPLE, "--data", tmp_path / "data")
    assert shown.startswith("Tidewall Works\n")
    assert "Read as" in shown
    assert "Gannet Rock Light -[built by]-> Tidewall Works" in shown
    assert not (tmp_path / "data").exists()


def test_ask_beside_the_server_gives_the_servers_reply(served, served_data):
    reply = json.loads(output("ask", BUILDER, "--graph", "example", "--data", served_data, "--json"))
    assert reply["answers"] == ask(served, BUILDER)["answers"] != []


def test_eval(served, served_data, tmp_path):
    file = tmp_path / "questions.jsonl"
    golds = (["tidewall works"], ["Tidewall"])
    file.write_text("\n".join(json.dumps({"question": BUILDER, "answers": gold}) for gold in golds))
    figures = json.loads(output("eval", file, "--graph", "example", "--data", served_data, "--json"))
    assert [figures[name] for name in ("questions", "hit1", "f1", "evidence_recall")] == [2, 0.5, 0.5, 0.5]
    assert figures["evidence_triples"] == len(ask(served, BUILDER)["evidence"])
