"""Other readings, batches, event streams and the documented examples."""

import json

import pytest

from app.alternatives import Readings
from models.case import Case, Option
from tests.app.running import TURTLE, detail

BUILDER = "Which company built Gannet Rock Light?"
POPULATION = "What is the population of Fennay?"
QUERY = "/graphs/example/query"


def post(client, path, **body):
    return client.post(path, json=body).raise_for_status().json()


def events(served, **body):
    response = served.post(f"{QUERY}/stream", json=body)
    assert response.headers["content-type"].startswith("text/event-stream")
    blocks = [dict(line.split(": ", 1) for line in b.split("\n")) for b in response.text.split("\n\n")[:-1]]
    return [(block["event"], json.loads(block["data"])) for block in blocks]


def test_one_can_switch_to_another_reading_and_back(served):
    ports = [["Petrel", "home port", "Brinholm"], ["Petrel", "last port", "Fennay"]]
    request = {"question": "What is the port of Petrel?", "triples": ports}
    first = post(served, "/query", **request)
    other = first["alternatives"][0]
    second = post(served, "/query", **request, reading=other["reading"])
    assert (second["reading"], second["confidence"]) == (other["reading"], pytest.approx(other["confidence"]))
    assert second["answers"] != first["answers"]
    assert post(served, "/query", **request, reading=first["reading"])["answers"] == first["answers"]


def test_a_reading_that_was_not_offered_is_refused(served):
    assert "alternatives" in detail(served.post(QUERY, json={"question": BUILDER, "reading": "a guess"}), 422)


def test_readings_that_sound_alike_can_be_told_apart():
    case = Case("", (), (), (Option("the port of Petrel"), Option("the port of Petrel")))
    abstention = Readings(case, [0.05, 0.1, 0.85], wanted=None)
    texts = [other.reading for other in abstention.reply_fields()["alternatives"]]
    assert abstention.chosen is None
    assert [Readings(case, [0.05, 0.1, 0.85], wanted=text).chosen for text in texts] == [1, 0]


def test_a_batch_is_answered_in_order(served):
    replies = post(served, f"{QUERY}/batch", questions=[BUILDER, POPULATION])["replies"]
    assert [reply["answer"] for reply in replies] == ["Tidewall Works", "860"]


def test_a_bad_batch_is_refused_before_any_of_it_waits(client):
    client.post("/graphs/example/triples", content="<http://e/s> <http://e/p> 1 .", headers=TURTLE)
    for questions in ([], [BUILDER, " "], [BUILDER] * 101):
        detail(client.post(f"{QUERY}/batch", json={"questions": questions}), 422)


def test_a_stream_tells_the_stages_and_then_the_reply(served):
    *stages, text, (last, reply) = events(served, question=BUILDER)
    assert stages == [("stage", {"stage": name, "ms": ms}) for name, ms in reply["timings_ms"].items()]
    assert (len(stages), text, last) == (5, ("text", {"text": "Tidewall Works"}), "reply")


def test_a_stream_is_refused_by_status_until_it_has_begun(served, client):
    detail(served.post("/graphs/nowhere/query/stream", json={"question": BUILDER}), 404)
    client.post("/graphs/example/triples", content="<http://e/s> <http://e/p> 1 .", headers=TURTLE)
    detail(client.post(f"{QUERY}/stream", json={"question": BUILDER}), 503)
    name, problem = events(served, question=BUILDER, reading="a guess")[-1]
    assert (name, problem["status"]) == ("error", 422)


def test_the_documented_examples_work(served):
    paths = served.get("/openapi.json").json()["paths"]
    posts = {path: methods["post"] for path, methods in paths.items() if "post" in methods}
    asking = {path: post for path, post in posts.items() if {"questions", "OpenAI"} & set(post["tags"])}
    assert len(asking) >= 6
    for path, operation in asking.items():
        for example in operation["requestBody"]["content"]["application/json"]["examples"].values():
            served.post(path.format(graph="example"), json=example["value"]).raise_for_status()
