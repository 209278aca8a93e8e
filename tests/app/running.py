"""Runs the product as its users do: the command in a process, the server over a socket."""

import os
import re
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread

import httpx
import uvicorn

from app.api.application import create_api
from app.service import Service
from app.settings import Settings
from kg.catalog import Catalog

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "app" / "example.ttl"
COMMAND = [sys.executable, "-m", "app"]
TURTLE = {"Content-Type": "text/turtle"}
PATIENCE_SECONDS = 600  # only so that a hang ends; the first run downloads the models


def graphask(*arguments, stdin=None, **settings):
    environment = os.environ | {f"GRAPHASK_{name.upper()}": str(value) for name, value in settings.items()}
    return subprocess.run(
        [*COMMAND, *map(str, arguments)],
        input=stdin or "",
        env=environment,
        cwd=ROOT,
        capture_output=True,
        text=True,
        timeout=PATIENCE_SECONDS,
    )


def output(*arguments, **options):
    done = graphask(*arguments, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def error(*arguments, **options):
    done = graphask(*arguments, **options)
    assert done.returncode == 1
    assert re.fullmatch(r"graphask: .+\n", done.stderr), done.stderr
    return done.stderr


def eventually(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)
    return result


def detail(response, status):
    """The detail of what must be an RFC 9457 problem document."""
    assert response.status_code == status, response.text
    assert response.headers["content-type"] == "application/problem+json"
    assert response.json().keys() - {"error"} == {"type", "title", "status", "detail"}
    assert response.json()["status"] == status
    return response.json()["detail"]


def client_for(port):
    return httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=PATIENCE_SECONDS, trust_env=False)


@contextmanager
def server_without_models(**settings):
    """The real API on loopback, held at the point where the models have yet to load."""
    settings = Settings(**{"ready_wait_seconds": 0} | settings)
    catalog = Catalog(settings.data)
    server = uvicorn.Server(uvicorn.Config(create_api(Service(settings, catalog)), log_config=None))
    with socket.create_server(("127.0.0.1", 0)) as listener, client_for(listener.getsockname()[1]) as client:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        thread = Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield client
        finally:
            server.should_exit = True
            thread.join()
            catalog.close()


class ServerProcess:
    def __init__(self, process, log):
        self.process, self._log = process, log
        self.port = int(self.wait_for(r"Listening on http://\S+:(\d+)")[1])
        self.client = client_for(self.port)

    def wait_for(self, pattern):
        def found():
            ended = self.process.poll() is not None
            match = re.search(pattern, self.log())
            assert match or not ended, self.log()
            return match

        return eventually(found)

    def log(self):
        return self._log.read_text()


@contextmanager
def server_process(command, environment=None, cwd=ROOT):
    with TemporaryDirectory() as folder, (log := Path(folder, "log")).open("w") as file:
        process = subprocess.Popen(
            list(map(str, command)), stdout=file, stderr=file, env=environment, cwd=cwd
        )
        try:
            server = ServerProcess(process, log)
            with server.client:
                yield server
        finally:
            process.terminate()
            process.wait(PATIENCE_SECONDS)
