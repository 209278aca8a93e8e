"""`graphask ingest --from-sparql`, against an Oxigraph server on loopback."""

import re
import socket
import subprocess
import sysconfig
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from threading import Thread
from uuid import uuid4

import httpx
import pyoxigraph
import pytest
import rdflib
from rdflib.compare import isomorphic

from app.triple_store import copy_from_endpoint
from kg.errors import GraphaskError
from tests.app.running import EXAMPLE, client_for, error, eventually, output

OXIGRAPH = Path(sysconfig.get_path("scripts"), "oxigraph")
FLEET = "http://example.org/fleet"
CREW = """@prefix : <http://example.org/> .
    :petrel :crew ([:name "Ada"@en, "Ада"@ru] [:name "Bo \\"Bosun\\"\\n"] _:cook) ; :motto "" .
    :halcyon :cook _:cook . _:cook :age 41 ."""
WITH_BLANKS = 12
DATA = {"default": EXAMPLE.read_text(), FLEET: CREW, f"{FLEET}/copy": EXAMPLE.read_text()}


@pytest.fixture(scope="module")
def oxigraph():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]

    def listening():
        assert process.poll() is None
        with suppress(httpx.ConnectError):
            return client.get("/query")

    with subprocess.Popen([OXIGRAPH, "serve", "--bind", f"127.0.0.1:{port}"]) as process:
        try:
            with client_for(port) as client:
                eventually(listening)
                yield client
        finally:
            process.terminate()


@pytest.fixture
def endpoint(oxigraph):
    for graph, turtle in DATA.items():
        params = {"default": ""} if graph == "default" else {"graph": graph}
        headers = {"Content-Type": "text/turtle"}
        oxigraph.put("/store", params=params, content=turtle, headers=headers).raise_for_status()
    return str(oxigraph.base_url.join("/query"))


@contextmanager
def proxy(oxigraph, alter):
    """Alters each reply of triples, and names its blank nodes afresh, as a store may."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            reply = oxigraph.get(self.path, headers={"Accept": self.headers["Accept"]})
            body = reply.content
            if "CONSTRUCT" in self.path:
                body = b"".join(alter(body.replace(b"_:", f"_:{uuid4().hex}".encode()).splitlines(True)))
            self.send_response(reply.status_code)
            self.send_header("Content-Type", reply.headers["content-type"])
            self.end_headers()
            self.wfile.write(body)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/query"
        finally:
            server.shutdown()


def copy(url, *graphs, page_size=None):
    document = copy_from_endpoint(url, graphs, page_size, None, lambda *_: None)
    triples = (pyoxigraph.Triple(*triple) for triple in document.triples())
    return pyoxigraph.serialize(triples, format=pyoxigraph.RdfFormat.N_TRIPLES)


def same(copied, *graphs):
    return isomorphic(
        rdflib.Graph().parse(data=copied), rdflib.Graph().parse(data="".join(map(DATA.get, graphs)))
    )


def test_the_command_copies_every_graph_and_a_second_run_replaces_the_first(endpoint, oxigraph, tmp_path):
    with_password = endpoint.replace("//", "//ada:hunter2@")
    output("ingest", "--from-sparql", with_password, data=tmp_path)
    assert same(output("export", data=tmp_path), "default", FLEET)
    assert re.search(f" {endpoint} *\n", output("graphs", data=tmp_path))

    oxigraph.delete("/store", params={"graph": FLEET}).raise_for_status()
    output("ingest", "--from-sparql", endpoint, "--page-size", 50, data=tmp_path)
    assert same(output("export", data=tmp_path), "default")


@pytest.mark.parametrize("graphs", [[FLEET], ["default"], ["default", FLEET]])
def test_chosen_graphs(endpoint, graphs):
    assert same(copy(endpoint, *graphs), *graphs)


@pytest.mark.parametrize("page_size", [None, 5, 100])
def test_an_endpoint_that_cuts_its_replies_short_is_copied_whole(endpoint, oxigraph, page_size):
    with proxy(oxigraph, lambda lines: lines[-WITH_BLANKS:]) as url:
        assert same(copy(url, page_size=page_size), "default", FLEET)


def test_blank_nodes_that_do_not_fit_one_reply_are_refused(endpoint, oxigraph):
    with proxy(oxigraph, lambda lines: lines[:11]) as url, pytest.raises(GraphaskError, match="11 of the 12"):
        copy(url)


def test_pages_that_overlap_are_noticed(endpoint, oxigraph):
    first = []
    with (
        proxy(oxigraph, lambda lines: first or first.extend(lines) or lines) as url,
        pytest.raises(GraphaskError, match="do not add up"),
    ):
        copy(url, "default", page_size=50)


def test_a_store_that_changes_meanwhile_leaves_nothing_behind(endpoint, oxigraph, tmp_path):
    def grow(lines):
        oxigraph.post("/update", data={"update": f"INSERT DATA {{ <urn:z> <urn:z> '{uuid4()}' }}"})
        return lines

    with proxy(oxigraph, grow) as url:
        assert "changed meanwhile" in error("ingest", "--from-sparql", url, "--page-size", 50, data=tmp_path)
    assert not any(tmp_path.iterdir())


def test_mistakes(endpoint, client):
    for arguments, cause in [
        ((endpoint, "urn:absent"), "holds no triples"),
        ((endpoint, "urn:a> } #"), "neither a graph's IRI"),
        ((endpoint.replace("//", "//ada:hunter2@") + "x",), f"^{endpoint}x replied 404"),
        ((str(client.base_url.join("/health")),), "does not reply as a SPARQL endpoint"),
        (("localhost:7878",), "must start with http"),
    ]:
        with pytest.raises(GraphaskError, match=cause):
            copy(*arguments)
