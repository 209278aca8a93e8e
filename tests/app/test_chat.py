"""OpenAI's protocol, spoken by the official client."""

import openai
import pytest

from app.keys import Grant, Keys
from app.settings import Settings
from tests.app.running import server_without_models

BUILDER = "Which company built Gannet Rock Light?"


def connect(client, key="unused"):
    direct = openai.DefaultHttpxClient(trust_env=False)
    return openai.OpenAI(base_url=f"{client.base_url}/v1", api_key=key, max_retries=0, http_client=direct)


def user(content):
    return {"role": "user", "content": content}


@pytest.fixture
def chat(served):
    with connect(served) as client:
        yield lambda *messages, model="example", **options: client.chat.completions.create(
            model=model, messages=messages, **options
        )


def test_an_answer_comes_with_its_evidence(chat):
    system = {"role": "system", "content": "Answer in verse."}
    completion = chat(system, user([{"type": "text", "text": BUILDER}]), temperature=0.7)
    assert completion.choices[0].message.content == "Tidewall Works"
    assert "Tidewall Works" in [triple["object"]["label"] for triple in completion.graphask["evidence"]]


def test_streaming(chat):
    chunks = list(chat(user(BUILDER), stream=True))
    assert "".join(chunk.choices[0].delta.content or "" for chunk in chunks) == "Tidewall Works"
    assert (chunks[-1].choices[0].finish_reason, chunks[-1].graphask["status"]) == ("stop", "answered")


def test_history_outlives_a_message_that_was_refused(chat):
    completion = chat(
        user("Which island is Thistle Cape Light located on?"),
        {"role": "assistant", "content": "Fennay"},
        user("x" * 5000),
        user("What is its population?"),
    )
    assert completion.choices[0].message.content == "860"


def test_refusals(chat):
    with pytest.raises(openai.NotFoundError, match="nowhere"):
        chat(user(BUILDER), model="nowhere", stream=True)
    with pytest.raises(openai.UnprocessableEntityError, match="last message"):
        chat({"role": "system", "content": BUILDER})
    with pytest.raises(openai.UnprocessableEntityError, match="response_format"):
        chat(user(BUILDER), response_format={"type": "json_object"})


def test_a_key_sees_only_its_own_graphs(tmp_path, store):
    for name in ("mine", "theirs"):
        store(":a :b :c .", name)
    key = Keys(Settings(data=tmp_path)).create(Grant(write=False, graphs=("mine",)))
    with server_without_models(data=tmp_path, require_key=True) as server, connect(server, key) as client:
        assert [model.id for model in client.models.list()] == [client.models.retrieve("mine").id] == ["mine"]
        with pytest.raises(openai.PermissionDeniedError):
            client.chat.completions.create(model="theirs", messages=[user(BUILDER)])
        with pytest.raises(openai.AuthenticationError, match="API key"):
            client.with_options(api_key="wrong").models.list()
