"""Who is let in, and how much they may send."""

import gzip
from concurrent.futures import ThreadPoolExecutor, as_completed

import pytest

from app.keys import Grant, Keys
from app.settings import Settings
from tests.app.running import TURTLE, detail, server_without_models

TRIPLE = "<http://e/s> <http://e/p> <http://e/o> .\n"
JSON = {"Content-Type": "application/json"}


def bearer(key):
    return {"Authorization": f"Bearer {key}"}


def add(client, graph="g", content=TRIPLE, **headers):
    return client.post(f"/graphs/{graph}/triples", content=content, headers=TURTLE | headers)


def test_loopback_refuses_other_sites_pages(client):
    for host in ("site.example", "localhost.site.example:8000", "127.0.0.1.site.example", "["):
        assert "Host" in detail(add(client, Host=host), 403)
    for origin in ("https://site.example", "null", "http://127.0.0.1:1"):
        assert "Origin" in detail(add(client, Origin=origin), 403)
    assert client.get("/graphs").json() == []
    for host in ("localhost:8000", "127.0.0.1:8000", "[::1]:8000"):
        assert add(client, Host=host, Origin=f"http://{host}").status_code == 200


def test_off_loopback_every_route_but_health_needs_a_key(tmp_path):
    with server_without_models(data=tmp_path, host="0.0.0.0", api_key="secret") as client:
        for path, methods in client.get("/openapi.json").json()["paths"].items():
            for method in methods:
                for headers in ({}, bearer("wrong"), {"Authorization": "Basic secret"}):
                    url = path.format(graph="g", id="1")
                    status = client.request(method, url, headers=headers).status_code
                    assert status == {"/health": 200, "/ready": 503}.get(path, 401)
        assert "Bearer" in detail(client.get("/graphs"), 401)
        assert add(client, Host="graphs.example", **bearer("secret")).status_code == 200


def test_what_each_kind_of_key_may_do(tmp_path):
    keys = Keys(Settings(data=tmp_path))
    with server_without_models(data=tmp_path, require_key=True) as client:
        owner, reader = bearer(keys.create(Grant(write=True))), bearer(keys.create(Grant(write=False)))
        tenant = bearer(keys.create(Grant(name="tenant", write=True, graphs=("mine",))))
        assert add(client, "g", **owner).status_code == add(client, "mine", **tenant).status_code == 200
        assert [graph["name"] for graph in client.get("/graphs", headers=tenant).json()] == ["mine"]

        paths = client.get("/openapi.json").json()["paths"]
        routes = [(path, method) for path in paths if "{graph}" in path for method in paths[path]]
        assert len(routes) > 10
        for path, method in routes:
            request = {"method": method, "url": path.format(graph="g", id="1")}
            assert "does not cover" in detail(client.request(**request, headers=tenant), 403)
            reads = method == "get" or "/query" in path or path.endswith(("/retrieve", "/completions"))
            assert (client.request(**request, headers=reader).status_code != 403) == reads
        assert client.get("/graphs/g/triples", headers=reader).text == TRIPLE

        keys.revoke(next(key_id for key_id, grant in keys.grants().items() if grant.name == "tenant"))
        detail(client.get("/graphs", headers=tenant), 401)


def test_a_key_is_not_stored(tmp_path):
    key = Keys(Settings(data=tmp_path)).create(Grant(write=True))
    (file,) = (tmp_path / "keys").iterdir()
    assert key not in file.name + file.read_text()


def test_sizes(tmp_path):
    limits = {"max_upload_bytes": 1000, "max_unpacked_bytes": 2000, "max_json_bytes": 100}
    with server_without_models(data=tmp_path, **limits) as client:
        assert add(client, content=TRIPLE.ljust(1000)).status_code == 200
        assert "GRAPHASK_MAX_UPLOAD_BYTES" in detail(add(client, content=TRIPLE.ljust(1001)), 413)
        assert "1,000 bytes" in detail(add(client, content=iter([b" " * 600] * 2)), 413)
        assert "1,000 bytes" in detail(client.post("/graphs/g/triples", files={"f": b" " * 1001}), 413)
        assert "uncompressed" in detail(add(client, content=gzip.compress(b" " * 2001)), 413)
        archives = [("f", ("a.ttl.gz", gzip.compress(b" " * 1500)))] * 2
        assert "uncompressed" in detail(client.post("/graphs/g/triples", files=archives), 413)
        assert "MAX_JSON_BYTES" in detail(client.post("/graphs/g/query", json={"question": "x" * 100}), 413)


@pytest.mark.parametrize(
    ("route", "body", "cause"),
    [
        ("/graphs/g/query", {}, "question: Field required"),
        ("/graphs/g/query", {"question": " \n"}, "empty"),
        ("/graphs/g/query", {"question": "x" * 2001}, "2,000 characters"),
        ("/graphs/g/query", {"question": "Who?", "limit": 0}, "limit"),
        ("/graphs/g/query", {"question": "Who?", "history": [{"question": "x" * 2001}]}, "2,000 characters"),
        ("/graphs/g/query", {"question": "Who?", "history": [{"question": "Who?"}] * 21}, "history"),
        ("/query", {"question": "", "triples": [["a", "b", "c"]]}, "empty"),
        ("/query", {"question": "Who?", "triples": [["a", "b"]]}, "triples.0"),
        ("/query", {"question": "Who?", "triples": [["a", "b", "c"]] * 5001}, "5,000 triples"),
    ],
)
def test_a_question_that_cannot_be_taken_is_422(client, route, body, cause):
    add(client)
    assert cause in detail(client.post(route, json=body), 422)


def test_a_body_that_is_not_json(client):
    add(client)
    for body in ("{oops", '{"question": "\\ud800"}', '{"question": "Who?", "limit": NaN}', "[" * 10_000):
        assert "not valid JSON" in detail(client.post("/graphs/g/query", content=body, headers=JSON), 400)
    assert "Content-Type" in detail(client.post("/graphs/g/query", data={"question": "Who?"}), 415)


def test_a_full_queue_is_429_while_the_rest_of_the_server_goes_on(tmp_path):
    with server_without_models(data=tmp_path, max_queue=1, ready_wait_seconds=3) as client:
        add(client)
        with ThreadPoolExecutor(3) as pool:
            asked = [pool.submit(client.post, "/graphs/g/query", json={"question": "Who?"}) for _ in range(3)]
            first = next(as_completed(asked)).result()
            assert "GRAPHASK_MAX_QUEUE" in detail(first, 429)
            assert first.headers["retry-after"]
            assert client.get("/health").status_code == add(client).status_code == 200
        assert sorted(future.result().status_code for future in asked) == [429, 503, 503]
