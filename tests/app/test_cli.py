"""The command, as a process."""

import json
import os
import re
import socket
import subprocess
import sys

import pytest
import rdflib
from rdflib.compare import isomorphic

from app.cli import cli
from tests.app.running import COMMAND, EXAMPLE, ROOT, detail, error, graphask, output, server_process

A, B, C = (f"<http://e/{name}> <http://e/p> <http://e/o> .\n" for name in "abc")


def held(data):
    return sorted(output("export", data=data).splitlines(keepends=True))


def modules_imported_by(*commands):
    script = """if True:
        import json, sys
        from app.cli import cli
        for command in json.loads(sys.argv[1]):
            cli(command, standalone_mode=False)
        print(*sys.modules, file=sys.stderr)"""
    arguments = json.dumps([list(map(str, command)) for command in commands])
    done = subprocess.run(
        [sys.executable, "-c", script, arguments], capture_output=True, text=True, check=True
    )
    return set(done.stderr.split())


def test_help_imports_nothing_heavy():
    assert not modules_imported_by(["--help"]) & {"torch", "numpy", "fastapi", "pydantic_settings", "rich"}


def test_the_stores_commands_do_not_import_torch(tmp_path):
    commands = (["ingest", EXAMPLE], ["export"], ["graphs"], ["backup", tmp_path / "copy"])
    modules = modules_imported_by(*([*command, "--data", tmp_path / "data"] for command in commands))
    assert "kg.catalog" in modules
    assert "torch" not in modules


def test_every_command_is_documented():
    manual = (ROOT / "docs/cli.md").read_text()
    for command in cli.registered_commands:
        assert f"graphask {command.name or command.callback.__name__}" in manual


def test_files_folders_and_standard_input(tmp_path):
    data, folder = tmp_path / "data", tmp_path / "files"
    (folder / "deep").mkdir(parents=True)
    (folder / "notes.md").write_text("not RDF")
    (file := folder / "deep" / "a.TTL").write_text(A)
    assert (
        output("ingest", folder, "-", stdin=C, data=data)
        == "Graph 'default': 2 added, 0 removed, 2 triples.\n"
    )

    file.write_text(B)
    assert "1 added, 1 removed, 2 triples" in output("ingest", file, data=data)
    assert re.search(rf"default +2 *\n +1 +{re.escape(str(file))}", output("graphs", data=data))
    output("delete", "--graph", "default", "--source", folder / "deep/../deep/a.TTL", data=data)
    assert held(data) == [C]
    output("delete", "--graph", "default", data=data)
    assert "no graph named 'default'" in error("export", data=data)


def test_one_bad_file_changes_nothing_unless_its_lines_may_be_skipped(tmp_path):
    data, good, bad = tmp_path / "data", tmp_path / "good.nt", tmp_path / "bad.nt"
    good.write_text(A)
    bad.write_text(B + "oops\n")
    assert re.search("bad.nt: .*line 2", error("ingest", good, bad, data=data))
    assert not data.exists()
    assert "line 2" in graphask("ingest", good, bad, "--skip-bad-lines", data=data).stderr
    assert held(data) == [A, B]


def test_export_and_backup_beside_a_server(client, tmp_path, tmp_path_factory):
    elsewhere = tmp_path_factory.mktemp("elsewhere")
    output("ingest", EXAMPLE, "--data", tmp_path)
    assert client.get("/graphs").json() == [
        {"name": "default", "triples": len(rdflib.Graph().parse(EXAMPLE))}
    ]
    output("backup", elsewhere / "copy", "--data", tmp_path)
    client.delete("/graphs/default")
    output("export", elsewhere / "graph.owl", "--data", elsewhere / "copy")
    assert isomorphic(
        rdflib.Graph().parse(elsewhere / "graph.owl", format="xml"), rdflib.Graph().parse(EXAMPLE)
    )


def test_names_are_printed_whatever_the_locale(tmp_path, monkeypatch):
    output("ingest", "-", "--source", "Маяк", stdin=A, data=tmp_path)
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    assert "Маяк" in output("graphs", data=tmp_path)


def test_keys(tmp_path):
    assert output("keys", "create", "wiki", "--read-only", "--graph", "a", data=tmp_path).startswith("gak_")
    key_id, *rest = output("keys", "list", data=tmp_path).split()
    assert rest == ["read-only", "a", "wiki"]
    output("keys", "revoke", key_id, data=tmp_path)
    assert key_id in error("keys", "revoke", key_id, data=tmp_path)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["ingest", "absent.ttl"], "no file absent.ttl"),
        (["ingest", EXAMPLE, "--graph", "../up"], "cannot name a graph"),
        (["ask", " "], "question is empty"),
        (["ask", "Who?"], "graphask ingest"),
        (["eval", EXAMPLE], "line 1"),
        (["train", "--minutes", "-1"], "--minutes"),
        (["export", "graph.docx"], "ttl"),
    ],
)
def test_a_mistake_gets_one_line_and_leaves_nothing(tmp_path, arguments, cause):
    assert cause in error(*arguments, data=tmp_path / "data")
    assert not (tmp_path / "data").exists()


@pytest.mark.parametrize(
    "arguments",
    [
        ["ingest"],
        ["ingest", EXAMPLE, "--from-sparql", "ftp:"],
        ["graphs", "--url", "ftp:", "--data", "here"],
        ["ask", "Who?", "--example", "--url", "ftp:"],
    ],
)
def test_options_that_do_not_go_together(arguments):
    assert graphask(*arguments).returncode == 2


def cut_off_from_the_hub(monkeypatch, unheard):
    unheard.bind(("127.0.0.1", 0))
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{unheard.getsockname()[1]}")
    monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)


def test_a_model_that_cannot_be_downloaded_gets_one_line(monkeypatch):
    with socket.socket() as unheard:
        cut_off_from_the_hub(monkeypatch, unheard)
        assert re.search("nobody/absent.* cannot be reached", error("pull", embedder="nobody/absent"))


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_after_a_pull_a_conversation_on_a_terminal_needs_no_network(monkeypatch):
    assert "Ready for offline use" in output("pull")
    monkeypatch.setenv("TERM", "xterm")
    user, terminal = os.openpty()
    with socket.socket() as unheard, os.fdopen(user, "r+b", buffering=0) as screen:
        cut_off_from_the_hub(monkeypatch, unheard)
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
        process = subprocess.Popen([*COMMAND, "ask", EXAMPLE], cwd=ROOT, **streams)
        os.close(terminal)

        def answer_to(typed):
            screen.write(typed.encode())
            shown = b""
            while not re.search(rb"\n(\x1b\S+)?> ", shown):
                shown += (piece := screen.read(4096))
                assert piece, shown
            return shown.decode()

        assert "loading the models" in answer_to("")
        assert "Fennay -[population]-> 860" in answer_to("What is the population of Fennay?\n")
        assert "graphask: The question is over" in answer_to("why " * 501 + "?\n")
        assert "Fennay -[area]-> 18.2" in answer_to("What is its area?\n")
        screen.write(b"\x04")
        assert process.wait() == 0


def test_a_port_in_use_gets_one_line(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "in use" in error("serve", "--port", taken.getsockname()[1], data=tmp_path)


def test_a_bad_start_up_file_ends_the_server_and_the_first_key_is_shown_once(tmp_path):
    (bad := tmp_path / "bad.ttl").write_text("oops")
    first, second = (
        graphask("serve", bad, port=0, data=tmp_path / "data", require_key=True) for _ in range(2)
    )
    assert first.returncode == 1
    assert re.match("graphask: .*bad.ttl: .*line 1", first.stderr.splitlines()[-1])
    assert "Traceback" not in first.stderr
    assert "gak_" in first.stdout
    assert "gak_" not in second.stdout


def test_restarting_with_an_unchanged_file_changes_nothing(tmp_path):
    (file := tmp_path / "graph.nt").write_text(A + B)
    command = [*COMMAND, "serve", file, "--port", 0, "--data", tmp_path / "data"]
    with server_process(command) as server:
        server.wait_for("2 added")
        assert "Host" in detail(server.client.get("/graphs", headers={"Host": "site.example"}), 403)
        server.client.request("DELETE", "/graphs/default/triples", content=A).raise_for_status()
    with server_process(command) as server:
        server.wait_for("0 added, 0 removed")
        assert server.client.get("/graphs/default/triples").text == B
