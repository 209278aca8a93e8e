"""Training from the command line and over HTTP, beside a server that goes on answering."""

import json
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pyoxigraph
import pytest

from tests.app.running import (
    COMMAND,
    EXAMPLE,
    ROOT,
    TURTLE,
    detail,
    eventually,
    output,
    server_without_models,
)

MINUTES = 0.2
WORDINGS = {
    "builtBy": "Who put up {}?",
    "locatedOn": "Where does {} stand?",
    "material": "What is {} made of?",
    "height": "How tall is {}?",
}


def labelled_questions():
    triples = list(pyoxigraph.parse(path=EXAMPLE))
    names = {t.subject: t.object.value for t in triples if t.predicate.value.endswith("#label")}
    return [
        {"question": wording.format(names[t.subject]), "answers": [t.object.value]}
        for t in triples
        if (wording := WORDINGS.get(t.predicate.value.rpartition("/")[2]))
    ]


def answers(served, graph):
    reply = served.post(f"/graphs/{graph}/query", json={"question": "Which company built Saltgate Light?"})
    return [answer["label"] for answer in reply.json()["answers"]]


@pytest.fixture
def pupil(served):
    served.put("/graphs/pupil/triples", content=EXAMPLE.read_bytes(), headers=TURTLE).raise_for_status()
    yield "pupil"
    served.delete("/graphs/pupil")


def test_self_teaching_that_is_killed_harms_nothing_and_resumes(served, served_data, pupil):
    arguments = ["train", "--graph", pupil, "--data", str(served_data), "--minutes", str(MINUTES)]
    with subprocess.Popen([*COMMAND, *arguments], cwd=ROOT) as process:
        eventually(
            lambda: process.poll() is not None or any(served_data.glob("graphs/*/checkpoint/scorer.*"))
        )
        process.kill()
    assert process.returncode == -9
    assert not served.get(f"/graphs/{pupil}").json()["trained"]
    assert answers(served, pupil) == ["Lantern Guild"]

    shown = output(*arguments)
    assert re.match(r"Resumed, and trained on [1-9][\d,]* questions .* Held-out score: \d\.\d+ before", shown)
    assert served.get(f"/graphs/{pupil}").json()["trained"] == ("now uses the new weights" in shown)
    assert answers(served, pupil) == ["Lantern Guild"]


def test_training_on_a_server_while_questions_go_on(served, pupil, tmp_path):
    route = f"/graphs/{pupil}/training"
    (file := tmp_path / "questions.jsonl").write_text("\n".join(map(json.dumps, labelled_questions())))
    options = ["--graph", pupil, "--questions", file, "--minutes", MINUTES, "--json"]
    with ThreadPoolExecutor() as pool:
        shown = pool.submit(output, "train", "--url", served.base_url, *options)
        eventually(lambda: shown.done() or served.get(route).json().get("progress"))
        assert answers(served, pupil) == ["Lantern Guild"]

    status = served.get(route).json()
    assert json.loads(shown.result().splitlines()[-1]) == {"outcome": status["outcome"]}
    assert status["state"] == "finished"
    assert 0 <= status["progress"]["share"] <= 1
    assert 0 < status["outcome"]["questions"] <= len(labelled_questions())
    assert served.get(f"/graphs/{pupil}").json()["trained"] == status["outcome"]["kept"]
    assert not served.get("/graphs/example").json()["trained"]


def test_training_can_be_cancelled_and_runs_one_at_a_time(client):
    for graph in ("one", "two"):
        client.post(f"/graphs/{graph}/triples", content=EXAMPLE.read_bytes(), headers=TURTLE)
    assert "no training" in detail(client.get("/graphs/one/training"), 404)
    assert client.post("/graphs/one/training").json()["state"] == "running"
    assert "already being trained" in detail(client.post("/graphs/one/training"), 409)
    assert "GRAPHASK_MAX_TRAININGS" in detail(client.post("/graphs/two/training"), 409)
    assert client.delete("/graphs/one/training").json()["state"] == "cancelled"

    # Dropping a graph ends its training, and a new graph of that name starts with none.
    assert client.post("/graphs/two/training").status_code == 202
    client.delete("/graphs/two")
    client.post("/graphs/two/triples", content=EXAMPLE.read_bytes(), headers=TURTLE)
    detail(client.get("/graphs/two/training"), 404)
    assert client.post("/graphs/one/training").status_code == 202
    client.delete("/graphs/one/training")


def test_a_failed_training_gives_its_cause(tmp_path):
    with server_without_models(data=tmp_path, embedder=str(tmp_path / "absent")) as client:
        client.post("/graphs/g/triples", content=EXAMPLE.read_bytes(), headers=TURTLE)
        client.post("/graphs/g/training")
        eventually(lambda: client.get("/graphs/g/training").json()["state"] != "running")
        status = client.get("/graphs/g/training").json()
    assert status["state"] == "failed"
    assert status["error"].startswith(f"Cannot load the models {tmp_path / 'absent'}")


@pytest.mark.parametrize("body", [{"minutes": 0}, {"questions": []}, {"questions": [{"question": "Who?"}]}])
def test_a_bad_request_starts_nothing(client, body):
    client.post("/graphs/g/triples", content=EXAMPLE.read_bytes(), headers=TURTLE)
    assert next(iter(body)) in detail(client.post("/graphs/g/training", json=body), 422)
    detail(client.get("/graphs/g/training"), 404)
