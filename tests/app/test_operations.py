"""Metrics, logs, shutdown and the OpenAPI document."""

import json
import signal
import socket
from concurrent.futures import ThreadPoolExecutor, as_completed

import pytest
from prometheus_client.parser import text_string_to_metric_families

from app.keys import Grant, Keys
from app.monitoring import record_reply
from app.reply import Reply
from app.settings import Settings
from kg.catalog import Catalog
from tests.app.running import COMMAND, TURTLE, detail, eventually, server_process, server_without_models

TRIPLE = "<http://e/s> <http://e/p> <http://e/o> .\n"


def scrape(client, **headers):
    families = text_string_to_metric_families(client.get("/metrics", headers=headers).text)
    samples = (sample for family in families for sample in family.samples)
    return {(s.name, *(value for _, value in sorted(s.labels.items()))): s.value for s in samples}


def test_questions_are_counted_by_status_and_timed_by_stage(served):
    before = scrape(served)
    replies = [
        served.post("/graphs/example/query", json={"question": question}).json()
        for question in ("What is the area of Fennay?", "Who composed the opera Zauberflöte?")
    ]
    grown = {key: value - before.get(key, 0) for key, value in scrape(served).items()}
    assert (
        grown["graphask_questions_total", "answered"] == grown["graphask_questions_total", "abstained"] == 1
    )
    assert grown["graphask_request_seconds_count", "POST", "/graphs/{graph}/query", "200"] == 2
    for stage in ("link", "read", "retrieve", "encode", "answer"):
        ms = sum(reply["timings_ms"].get(stage, 0) for reply in replies)
        assert grown["graphask_stage_seconds_sum", stage] == pytest.approx(ms / 1000)


def test_the_queue_is_measured(tmp_path):
    def queue(client):
        metrics = scrape(client)
        return [
            metrics[f"graphask_queue_{name}", "questions"] for name in ("working", "waiting", "refused_total")
        ]

    with server_without_models(data=tmp_path, max_queue=2, ready_wait_seconds=2) as client:
        body = {"question": "Who?", "triples": [["a", "b", "c"]]}
        with ThreadPoolExecutor(4) as pool:
            asked = [pool.submit(client.post, "/query", json=body) for _ in range(4)]
            detail(next(as_completed(asked)).result(), 429)
            assert queue(client) == [1, 2, 1]
        assert queue(client) == [0, 0, 1]


def test_metrics_name_only_the_callers_graphs(tmp_path):
    tenant = Keys(Settings(data=tmp_path)).create(Grant(write=False, graphs=("mine",)))
    with server_without_models(data=tmp_path, api_key="secret") as client:
        client.headers["Authorization"] = "Bearer secret"
        for graph in ("mine", "theirs"):
            client.post(f"/graphs/{graph}/triples", content=TRIPLE, headers=TURTLE)
        client.request("THEIRS", "/theirs")
        assert scrape(client)["graphask_triples", "theirs"] == 1
        metrics = scrape(client, Authorization=f"Bearer {tenant}")
        assert (metrics["graphask_triples", "mine"], metrics["graphask_ready",]) == (1, 0)
        assert "theirs" not in str(metrics).lower()


def test_every_reply_has_an_id_which_may_be_the_callers(client, monkeypatch):
    def id_of(**headers):
        return client.get("/graphs", headers=headers).headers["x-request-id"]

    assert id_of() != id_of()
    assert id_of(**{"X-Request-ID": "job-7"}) == "job-7"
    assert id_of(**{"X-Request-ID": "a b"}).isalnum()
    assert id_of(Host="site.example")
    monkeypatch.setattr(Catalog, "names", lambda _: 1 / 0)
    crash = client.get("/graphs")
    assert (crash.status_code, "x-request-id" in crash.headers) == (500, True)


@pytest.mark.parametrize("wanted", [False, True])
def test_a_question_is_logged_only_when_that_is_asked_for(caplog, wanted):
    caplog.set_level("INFO", "app")
    reply = Reply(status="answered", answer="18.2", reading="area of Fennay")
    record_reply(reply, "How big is Fennay?", "g", Settings(log_questions=wanted))
    (record,) = caplog.records
    assert ("Fennay" in str(vars(record))) is wanted


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
def test_a_request_under_way_finishes_when_the_server_is_stopped(tmp_path, stop):
    with server_process([*COMMAND, "serve", "--port", 0, "--data", tmp_path]) as server:

        def listening():
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", server.port)) == 0

        def body():
            yield TRIPLE[:9].encode()
            eventually(lambda: scrape(server.client)["graphask_queue_working", "transfers"])
            server.process.send_signal(stop)
            eventually(lambda: not listening())
            yield TRIPLE[9:].encode()

        reply = server.client.post("/graphs/g/triples?source=private", content=body(), headers=TURTLE)
        assert reply.json()["added"] == 1
        assert server.process.wait() == -stop
        (line,) = (line for line in server.log().splitlines() if reply.headers["x-request-id"] in line)
        assert "path='/graphs/g/triples' status=200" in line
        assert "Traceback" not in server.log()
    with Catalog(tmp_path) as catalog:
        assert catalog.graph("g").size() == 1


def test_the_documented_examples_work(client):
    document = client.get("/openapi.json").json()
    bodies = document["paths"]["/graphs/{graph}/triples"]["put"]["requestBody"]["content"]
    del bodies["multipart/form-data"]
    for media_type, body in bodies.items():
        content = json.dumps(body["example"]) if media_type.endswith("json") else body["example"]
        client.put(
            "/graphs/g/triples", content=content, headers={"Content-Type": media_type}
        ).raise_for_status()
        assert '"Brinholm"' in client.get("/graphs/g/triples").text

    fields = document["components"]["schemas"]["TrainingRequest"]["properties"]
    example = {name: field["examples"][0] for name, field in fields.items()}
    assert client.post("/graphs/g/training", json=example).status_code == 202
