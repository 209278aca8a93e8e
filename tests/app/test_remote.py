"""The command with `--url`."""

import json
import re
import socket

from tests.app.running import EXAMPLE, error, graphask, output, server_without_models

A, B = (f"<http://e/{name}> <http://e/p> <http://e/o> .\n" for name in "ab")


def test_the_stores_commands_work_on_a_server_with_its_key(tmp_path):
    (file := tmp_path / "a.nt").write_text(A + "oops\n")
    with server_without_models(data=tmp_path / "data", api_key="secret") as client:
        url, key = ("--url", client.base_url), {"api_key": "secret", "data": tmp_path / "unused"}
        assert "API key" in error("graphs", *url)
        assert "secret" not in error("graphs", *url, api_key="secret\n")
        assert re.search("a.nt: .*line 2", error("ingest", EXAMPLE, file, *url, **key))

        done = graphask("ingest", file, "-", "--source", "mine", "--skip-bad-lines", *url, stdin=B, **key)
        assert done.stdout == "Graph 'default': 2 added, 0 removed, 2 triples.\n"
        assert "line 2" in done.stderr
        assert re.search(r"default +2 *\n +2 +mine", output("graphs", *url, **key))
        assert sorted(output("export", *url, **key).splitlines(keepends=True)) == [A, B]
        assert "2 removed" in output("delete", "--graph", "default", "--source", "mine", *url, **key)

        output("delete", "--graph", "default", *url, **key)
        assert "no graph named 'default'" in error("export", tmp_path / "out.ttl", *url, **key)
    assert {path.name for path in tmp_path.iterdir()} == {"a.nt", "data"}


def test_a_server_that_is_down_gets_one_line():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}"
        assert f"{url} failed" in error("ask", "Who?", "--url", url)


def test_an_answer_is_shown_with_its_evidence(served):
    shown = output(
        "ask", "Which company built Saltgate Light?", "--graph", "example", "--url", served.base_url
    )
    assert shown.startswith("Lantern Guild\n")
    assert "Saltgate Light -[built by]-> Lantern Guild" in shown


def test_a_conversation_follows_up_until_an_empty_line(served):
    follow_up = "What is its area?"
    typed = f"What is the population of Fennay?\n{follow_up}\n\n{follow_up}\n"
    replies = output("ask", "--json", "--graph", "example", "--url", served.base_url, stdin=typed)
    first, second, afresh = (json.loads(line)["answer"] for line in replies.splitlines())
    assert (first, second) == ("860", "18.2")
    assert afresh != second
