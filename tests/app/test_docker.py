"""The image's build steps, settings, command and health check, run without a Docker engine."""

import json
import os
import re
import shutil
import subprocess

import pytest

from tests.app.running import ROOT, TURTLE, detail, server_process

DOCKERFILE = (ROOT / "Dockerfile").read_text()
# What reaches a package index or the model hub from this machine, and nothing else of its environment.
NETWORK_VARIABLES = re.compile(r"(PIP|HF_HUB|SSL)_.*|.*_(PROXY|CA_BUNDLE)|HF_ENDPOINT", re.IGNORECASE)


def instruction(name):
    return re.findall(rf"^{name} (.*)$", DOCKERFILE, re.MULTILINE)


def copy_build_context(folder):
    kept = re.findall(r"^!(.*)$", (ROOT / ".dockerignore").read_text(), re.MULTILINE)
    shutil.copytree(
        ROOT,
        folder,
        ignore=lambda at, names: [
            n for n in names if n == "__pycache__" or (at == str(ROOT) and n not in kept)
        ],
    )


@pytest.fixture
def image(tmp_path):
    """The root of a CPU image, built in a folder."""
    source, root = tmp_path / "source", tmp_path / "root"
    copy_build_context(source)
    (step,) = instruction("RUN")
    assert step.endswith(' /source/docker/install.sh "$VARIANT" / 10001')
    # Compiling every module of every dependency would be most of this test's time.
    building = {"PATH": os.environ["PATH"], "HOME": os.environ["HOME"], "TORCH_INDEX": "", "PIP_COMPILE": "0"}
    command = [source / "docker/install.sh", "cpu", root, str(os.getuid())]
    subprocess.run(command, env=network_variables() | building, cwd=tmp_path, check=True)
    shutil.rmtree(source)
    yield root
    shutil.rmtree(root)


def network_variables():
    return {name: value for name, value in os.environ.items() if NETWORK_VARIABLES.fullmatch(name)}


@pytest.mark.skipif(os.name != "posix", reason="the build script needs a POSIX shell")
def test_the_image_serves_behind_a_key_and_becomes_healthy(image):
    from huggingface_hub.constants import HF_HUB_CACHE

    environment = network_variables() | {"HF_HUB_CACHE": HF_HUB_CACHE}  # spares a second download
    for name, value in (line.split("=", 1) for line in instruction("ENV")):
        environment[name] = re.sub("^/", f"{image}/", value).replace("$PATH", os.defpath)
    command = json.loads(instruction("ENTRYPOINT")[0]) + json.loads(instruction("CMD")[0])
    check = json.loads(instruction("HEALTHCHECK")[0].partition(" CMD ")[2])

    def healthy():
        return subprocess.run(check, env=environment | {"GRAPHASK_PORT": str(server.port)}).returncode == 0

    with server_process([*command, "--example", "--port", 0], environment, cwd=image) as server:
        assert "Listening on http://0.0.0.0:" in server.log()
        detail(server.client.post("/graphs/g/triples", content="<a> <b> <c> .", headers=TURTLE), 401)
        server.client.headers["Authorization"] = "Bearer " + server.wait_for(r"gak_\S+")[0]
        server.wait_for("Ready")
        assert healthy()
        reply = server.client.post("/graphs/example/query", json={"question": "What is the area of Fennay?"})
        assert [answer["value"] for answer in reply.json()["answers"]] == ["18.2"]
    assert not healthy()
    assert any((image / "data").iterdir())
