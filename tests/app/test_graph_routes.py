"""The store's routes, on a server whose models have not loaded."""

import gzip
from concurrent.futures import ThreadPoolExecutor

import pytest
import rdflib
from rdflib.compare import isomorphic

from tests.app.running import EXAMPLE, TURTLE, detail

TRIPLES = "/graphs/g/triples"
A, B, C = (f"<http://e/{name}> <http://e/p> <http://e/o> .\n" for name in "abc")


def send(client, body, method="POST", **parameters):
    return client.request(method, TRIPLES, content=body, headers=TURTLE, params=parameters)


def counts(response):
    assert response.status_code == 200, response.text
    return tuple(response.json()[name] for name in ("added", "removed", "triples"))


def held(client):
    return sorted(client.get(TRIPLES).text.splitlines(keepends=True))


def test_alive_but_not_ready(client):
    assert client.get("/health").status_code == 200
    assert "loading" in detail(client.get("/ready"), 503)
    send(client, A)
    refused = client.post("/graphs/g/query", json={"question": "Who?"})
    assert "/ready" in detail(refused, 503)
    assert refused.headers["retry-after"]


def test_add_remove_replace_and_drop(client):
    assert counts(send(client, A + B)) == (2, 0, 2)
    assert counts(send(client, A + B)) == (0, 0, 2)
    assert counts(send(client, B + C, "DELETE")) == (0, 1, 1)
    assert counts(send(client, B + C, "PUT")) == (2, 1, 2)
    assert held(client) == [B, C]
    assert client.get("/graphs").json() == [{"name": "g", "triples": 2}]
    described = client.get("/graphs/g").json()
    assert (described["triples"], described["pending_embeddings"], described["trained"]) == (2, 4, None)
    assert client.delete("/graphs/g").status_code == 204
    assert client.get("/graphs").json() == []


def test_a_source_replaces_itself_and_can_be_deleted(client):
    send(client, C)
    send(client, A + "[] <http://e/p> 1 .", source="notes/one")
    assert counts(send(client, B + "[] <http://e/p> 2 .", source="notes/one")) == (2, 2, 3)
    assert client.get("/graphs/g/sources").json() == [{"name": "notes/one", "triples": 2}]
    assert "source" in detail(send(client, "[] <http://e/p> 2 .", "DELETE"), 400)
    assert "not both" in detail(send(client, B, "DELETE", source="notes/one"), 400)
    assert counts(client.delete(TRIPLES, params={"source": "notes/one"})) == (0, 2, 1)
    assert held(client) == [C]
    assert "notes/one" in detail(client.delete(TRIPLES, params={"source": "notes/one"}), 404)


@pytest.mark.parametrize("method", ["POST", "PUT", "DELETE"])
def test_bad_rdf_is_refused_by_line_and_changes_nothing(client, method):
    send(client, A)
    assert "line 3" in detail(send(client, A + B + "<http://e/a> oops .\n", method), 400)
    assert held(client) == [A]


def test_bad_lines_are_skipped_only_when_asked(client):
    response = send(client, A + "oops .\n" + B, skip_bad_lines=True)
    assert counts(response) == (2, 0, 2)
    assert response.json()["skipped"] == 1
    assert "line 2" in response.json()["skipped_reasons"][0]


def test_gzip_json_and_csv_bodies(client):
    packed = {"Content-Encoding": "gzip", **TURTLE}
    assert counts(client.post(TRIPLES, content=gzip.compress(A.encode()), headers=packed)) == (1, 0, 1)
    client.post(TRIPLES, json=[["http://e/b", "http://e/p", "http://e/o"]])
    client.post(TRIPLES, content="http://e/c;http://e/p;http://e/o", headers={"Content-Type": "text/csv"})
    assert held(client) == [A, B, C]
    assert "gzip" in detail(client.post(TRIPLES, content=A, headers=packed), 400)
    assert "'br'" in detail(client.post(TRIPLES, content=A, headers={"Content-Encoding": "br"}), 415)
    assert "image/png" in detail(client.post(TRIPLES, content=A, headers={"Content-Type": "image/png"}), 415)


def test_a_body_too_large_for_memory_spooling_arrives_whole(client):
    body = "".join(f'<http://e/{n}> <http://e/p> "{"x" * 1000}" .\n' for n in range(2000))
    assert counts(send(client, body)) == (2000, 0, 2000)


def test_a_form_is_taken_whole_or_not_at_all(client):
    files = [("file", ("a.ttl", A)), ("file", ("b.NT.gz", gzip.compress(B.encode())))]
    assert "bad.ttl" in detail(client.post(TRIPLES, files=[*files, ("file", ("bad.ttl", "oops"))]), 400)
    assert "query string" in detail(client.post(TRIPLES, files=files, data={"source": "pair"}), 400)
    detail(client.get("/graphs/g"), 404)
    assert counts(client.post(TRIPLES, files=files, params={"source": "pair"})) == (2, 0, 2)
    assert client.get("/graphs/g/sources").json() == [{"name": "pair", "triples": 2}]


@pytest.mark.parametrize(
    ("accept", "media_type", "syntax"),
    [
        ("*/*", "application/n-quads", "nt"),
        ("text/turtle, */*", "text/turtle", "turtle"),
        ("text/turtle;q=0.5, application/rdf+xml", "application/rdf+xml", "xml"),
        ("text/*, application/*;q=0.1", "text/turtle", "turtle"),
        ("application/n-triples", "application/n-triples", "nt"),
    ],
)
def test_export_by_accept_gives_back_the_graph(client, accept, media_type, syntax):
    send(client, EXAMPLE.read_bytes())
    response = client.get(TRIPLES, headers={"Accept": accept})
    assert response.headers["content-type"].startswith(media_type)
    assert isomorphic(rdflib.Graph().parse(data=response.text, format=syntax), rdflib.Graph().parse(EXAMPLE))


def test_an_export_that_cannot_be_given(client):
    send(client, A)
    assert "text/turtle" in detail(client.get(TRIPLES, headers={"Accept": "text/csv, text/turtle;q=0"}), 406)


def test_an_unknown_graph_is_404_everywhere(client):
    for route in ("/graphs/g", TRIPLES, "/graphs/g/training"):
        assert "'g'" in detail(client.get(route), 404)
        assert "'g'" in detail(client.delete(route), 404)
    assert "'g'" in detail(client.post("/graphs/g/query", json={"question": "Who?"}), 404)
    detail(client.get("/nowhere"), 404)
    detail(client.patch("/graphs"), 405)


@pytest.mark.parametrize("name", ["%2e%2e", "a%5Cb", "a%00", "x" * 65])
def test_a_name_that_could_be_a_path_is_refused(client, name):
    assert "cannot name a graph" in detail(client.post(f"/graphs/{name}/triples", content=A), 400)


def test_readers_never_see_half_a_write(client):
    send(client, A + B)

    def work(number):
        return (
            send(client, (A + B, B + C)[number % 4 // 2], "PUT").status_code if number % 2 else held(client)
        )

    with ThreadPoolExecutor(8) as pool:
        assert all(seen in (200, [A, B], [B, C]) for seen in pool.map(work, range(40)))
