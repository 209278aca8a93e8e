"""The wheel, installed outside the checkout by the image's own build step, and run as the image runs it.

No Docker engine is needed. The dependencies are borrowed from this environment, not installed again.
"""

import json
import os
import re
import shutil
import subprocess
import sysconfig
import tomllib
import venv
from importlib.metadata import distribution
from urllib.parse import urljoin

import pytest
from packaging.requirements import Requirement

from tests.app.running import ROOT, TURTLE, detail, server_process

pytestmark = pytest.mark.skipif(os.name != "posix", reason="the build script needs a POSIX shell")

DOCKERFILE = (ROOT / "Dockerfile").read_text()
# What reaches a package index or the model hub from this machine, and nothing else of its environment.
NETWORK_VARIABLES = re.compile(r"(PIP|HF_HUB|SSL)_.*|.*_(PROXY|CA_BUNDLE)|HF_ENDPOINT", re.IGNORECASE)
QUESTION, ANSWER = "What is the area of Fennay?", "18.2"


def instruction(name):
    return re.findall(rf"^{name} (.*)$", DOCKERFILE, re.MULTILINE)


def network_variables():
    return {name: value for name, value in os.environ.items() if NETWORK_VARIABLES.fullmatch(name)}


def copy_build_context(folder):
    kept = re.findall(r"^!(.*)$", (ROOT / ".dockerignore").read_text(), re.MULTILINE)
    shutil.copytree(
        ROOT,
        folder,
        ignore=lambda at, names: [
            n for n in names if n == "__pycache__" or (at == str(ROOT) and n not in kept)
        ],
    )


def dependencies():
    """What graphask requires, at any depth, so that importing a package meant for tests still fails."""
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    waiting, seen = [(declared, "")], set()
    while waiting:
        requirements, extra = waiting.pop()
        for needed in map(Requirement, requirements or ()):
            if not needed.marker or needed.marker.evaluate({"extra": extra}):
                new = {(needed.name, extra) for extra in ("", *needed.extras)} - seen
                seen |= new
                waiting += [(distribution(name).requires, extra) for name, extra in new]
    return [distribution(name) for name, _ in seen]


def lend_dependencies(environment, links):
    """The links lie outside the environment, where pip will not uninstall or write."""
    links.mkdir()
    tops = {file.parts[0]: d.locate_file(file.parts[0]) for d in dependencies() for file in d.files}
    for name in tops.keys() - {"..", "__pycache__"}:
        (links / name).symlink_to(tops[name])
    venv.create(environment, symlinks=True)
    packages = sysconfig.get_path("purelib", "venv", {"base": environment})
    (environment / packages / "lent.pth").write_text(str(links))


@pytest.fixture(scope="module")
def image(tmp_path_factory):
    """The root of a CPU image, built in a folder."""
    folder = tmp_path_factory.mktemp("docker")
    source, root = folder / "source", folder / "root"
    copy_build_context(source)
    lend_dependencies(root / "opt/graphask", folder / "lent")
    (step,) = instruction("RUN")
    assert step.endswith(' /source/docker/install.sh "$VARIANT" / 10001')
    building = {"PATH": os.environ["PATH"], "HOME": os.environ["HOME"], "TORCH_BUILD": "", "PIP_COMPILE": "0"}
    command = [source / "docker/install.sh", "cpu", root, str(os.getuid())]
    subprocess.run(command, env=network_variables() | building, cwd=folder, check=True)
    shutil.rmtree(source)
    return root


@pytest.fixture(scope="module")
def environment(image):
    from huggingface_hub.constants import HF_HUB_CACHE

    environment = network_variables() | {"HF_HUB_CACHE": HF_HUB_CACHE}  # spares a second download
    for name, value in (line.split("=", 1) for line in instruction("ENV")):
        environment[name] = re.sub("^/", f"{image}/", value).replace("$PATH", os.defpath)
    return environment


def test_the_wheel_holds_every_file_of_the_packages(image):
    (installed,) = image.glob("opt/graphask/lib/*/site-packages")
    files = [file for package in ("app", "kg", "models") for file in (ROOT / package).rglob("*.*")]
    needed = {
        file.relative_to(ROOT) for file in files if file.is_file() and file.suffix not in (".pyc", ".md")
    }
    assert {file for file in needed if not (installed / file).exists()} == set()


def test_the_installed_command_answers_with_the_shipped_weights(image, environment):
    command = ["graphask", "ask", QUESTION, "--example", "--json"]
    reply = json.loads(subprocess.check_output(command, env=environment, cwd=image))
    assert (reply["answer"], reply["graph_tokens"], reply["lora"]) == (ANSWER, True, True)


def test_the_image_serves_behind_a_key_and_becomes_healthy(image, environment):
    command = json.loads(instruction("ENTRYPOINT")[0]) + json.loads(instruction("CMD")[0])
    check = json.loads(instruction("HEALTHCHECK")[0].partition(" CMD ")[2])

    def healthy():
        return subprocess.run(check, env=environment | {"GRAPHASK_PORT": str(server.port)}).returncode == 0

    with server_process([*command, "--example", "--port", 0], environment, cwd=image) as server:
        assert "Listening on http://0.0.0.0:" in server.log()
        parts = re.findall(
            r'<(?:script|link)\b[^>]*\b(?:src|href)="(?!data:)([^"]+)"', server.client.get("/").text
        )
        assert {server.client.get(urljoin("/", part)).status_code for part in parts} == {200}

        detail(server.client.post("/graphs/g/triples", content="<a> <b> <c> .", headers=TURTLE), 401)
        server.client.headers["Authorization"] = "Bearer " + server.wait_for(r"gak_\S+")[0]
        server.wait_for("Ready")
        assert healthy()
        reply = server.client.post("/graphs/example/query", json={"question": QUESTION})
        assert reply.json()["answer"] == ANSWER
        logged = json.loads(server.wait_for(r'.*"event": "question".*')[0])
        assert (logged["request_id"], logged["status"]) == (reply.headers["x-request-id"], "answered")
        assert "Fennay" not in server.log()
    assert not healthy()
    assert any((image / "data").iterdir())
