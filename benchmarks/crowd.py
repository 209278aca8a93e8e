"""Many clients at once, with health checks and small ingests meanwhile."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from threading import Event
from time import time_ns
from typing import NamedTuple

import httpx2

from benchmarks.server import ask
from benchmarks.timing import timed

_PROBE_SECONDS = 0.2


class Load(NamedTuple):
    per_second: float  # questions answered
    errors: int  # of questions and probes alike
    health_ms: list[float]
    ingest_ms: list[float]


def under_load(client: httpx2.Client, graph: str, questions: Sequence[str], clients: int) -> Load:
    """Each client asks its next question as soon as it has the last one's reply."""
    done, health, ingest = Event(), list[float](), list[float]()

    def is_answered(question: str) -> bool:
        try:
            ask(client, graph, question)
        except httpx2.HTTPError:
            return False
        return True

    def probe() -> int:
        errors = 0
        while not (health and done.wait(_PROBE_SECONDS)):
            for times, (response, ms) in (
                (health, timed(client.get, "/health")),
                (ingest, timed(_add, client)),
            ):
                times.append(ms)
                errors += response.is_error
        return errors

    with ThreadPoolExecutor(1) as prober, ThreadPoolExecutor(clients) as askers:
        probe_errors = prober.submit(probe)
        try:
            answered, ms = timed(lambda: sum(askers.map(is_answered, questions)))
        finally:
            done.set()
        return Load(answered / ms * 1000, len(questions) - answered + probe_errors.result(), health, ingest)


def _add(client: httpx2.Client) -> httpx2.Response:
    """A new triple, in a graph that no question reads."""
    triple = f"<http://example.org/probe> <http://example.org/time> {time_ns()} ."
    return client.post("/graphs/probes/triples", content=triple, headers={"Content-Type": "text/turtle"})
