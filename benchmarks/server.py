"""`graphask serve` in a process of its own, on loopback."""

import os
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

import httpx2

from app.settings import PREFIX, Settings
from kg.errors import GraphaskError

_PATIENCE_SECONDS = 600


@contextmanager
def serving(settings: Settings) -> Iterator[httpx2.Client]:
    """A client of the server, once that is ready. Threads may share it."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(PREFIX)}
    command, log = [sys.executable, "-m", "app", "serve"], settings.data / "server.log"
    with (
        log.open("w") as file,
        subprocess.Popen(command, env=inherited | settings.as_environment(), stdout=file, stderr=file) as run,
    ):
        try:
            deadline = time.monotonic() + _PATIENCE_SECONDS
            while not (ready := re.search(r"Ready\. Open (http://[\d.:]+) ", log.read_text())):
                if run.poll() is not None or time.monotonic() > deadline:
                    raise GraphaskError(f"The server did not start:\n{log.read_text()}")
                time.sleep(0.1)
            with httpx2.Client(base_url=ready[1], timeout=_PATIENCE_SECONDS, trust_env=False) as client:
                yield client
        finally:
            run.terminate()


def ask(client: httpx2.Client, graph: str, question: str) -> dict[str, float]:
    """The milliseconds of each stage, by the server's clock."""
    response = client.post(f"/graphs/{graph}/query", json={"question": question})
    return dict(response.raise_for_status().json()["timings_ms"])
