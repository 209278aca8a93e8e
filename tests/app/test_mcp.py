"""The Model Context Protocol, spoken by the official client."""

import os
from contextlib import asynccontextmanager

import httpx2
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from app.keys import Grant, Keys
from app.settings import Settings
from tests.app.running import COMMAND, PATIENCE_SECONDS, ROOT, detail, server_without_models

pytestmark = pytest.mark.anyio

BUILDER = {"question": "Which company built Gannet Rock Light?", "graph": "example"}


@pytest.fixture
def anyio_backend():
    return "asyncio"


@asynccontextmanager
async def over_http(server, key="unused", **options):
    headers = {"Authorization": f"Bearer {key}"}
    async with httpx2.AsyncClient(headers=headers, timeout=PATIENCE_SECONDS, trust_env=False) as http:
        transport = streamable_http_client(f"{server.base_url}/mcp", http_client=http)
        async with Client(transport, **options) as client:
            yield client


def over_stdio(data):
    arguments = [*COMMAND[1:], "mcp", "--data", str(data)]
    return Client(StdioServerParameters(command=COMMAND[0], args=arguments, cwd=ROOT, env=dict(os.environ)))


async def refusal(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error
    return result.content[0].text


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_the_tools_over_http(served, mode):
    async with over_http(served, mode=mode) as client:
        assert {t.name for t in (await client.list_tools()).tools} == {"ask", "retrieve", "search", "graphs"}
        assert (await client.call_tool("ask", BUILDER)).structured_content["answer"] == "Tidewall Works"
        retrieved = await client.call_tool("retrieve", BUILDER)
        assert '["Gannet Rock Light", "built by", "Tidewall Works"]' in retrieved.content[0].text
        found = await client.call_tool("search", {"text": "tidewall", "graph": "example"})
        assert found.structured_content["result"][0]["label"] == "Tidewall Works"
        assert "no graph named" in await refusal(client, "ask", **BUILDER | {"graph": "nowhere"})
        assert "MAX_QUESTION_CHARS" in await refusal(client, "search", text="x" * 5000, graph="example")


async def test_a_key_sees_only_its_own_graphs(tmp_path, store):
    for name in ("mine", "also-mine", "theirs"):
        store(":a :b :c .", name)
    key = Keys(Settings(data=tmp_path)).create(Grant(write=False, graphs=("mine", "also-mine")))
    with server_without_models(data=tmp_path, require_key=True) as server:
        detail(server.post("/mcp", json={}), 401)
        async with over_http(server, key) as client:
            listed = (await client.call_tool("graphs")).structured_content["result"]
            assert {graph["name"] for graph in listed} == {"mine", "also-mine"}
            assert (await refusal(client, "ask", question="Who?")).endswith("one of: also-mine, mine.")
            for tool, field in {"ask": "question", "retrieve": "question", "search": "text"}.items():
                assert "does not cover" in await refusal(client, tool, graph="theirs", **{field: "a"})
                assert "still starting" in await refusal(client, tool, graph="mine", **{field: "a"})


def test_other_sites_pages_and_big_bodies_are_refused(tmp_path):
    with server_without_models(data=tmp_path, max_json_bytes=100) as server:
        detail(server.post("/mcp", json={}, headers={"Origin": "https://site.example"}), 403)
        assert server.post("/mcp", json="x" * 200).status_code == 413


async def test_stdio_asks_the_only_graph(tmp_path, store):
    store(":Petrel :homePort :Brinholm . :Halcyon :homePort :Fennay .")
    async with over_stdio(tmp_path) as client:
        result = await client.call_tool("ask", {"question": "What is the home port of Petrel?"})
        assert result.structured_content["answer"] == "Brinholm"
