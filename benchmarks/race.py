"""One set's questions, put to the server and then to the peer."""

from collections.abc import Iterator
from statistics import median
from typing import NamedTuple

import httpx2

from benchmarks.crowd import under_load
from benchmarks.peer_model import PeerModel
from benchmarks.peer_retrieval import PeerGraph, facts, two_hops
from benchmarks.server import ask
from benchmarks.timing import figure, p95, side_by_side, spread, timed, within
from benchmarks.workload import Workload
from models.embedder import Embedder

Row = dict[str, str]

_CROWD = 16
_LEAST_FOR_PEER = 3  # questions
_WARM_UP_TRIPLES = 5000  # the peer keeps nothing between questions, so part of a graph warms it as well


class _Lap(NamedTuple):
    stages: dict[str, float]
    total: float

    @property
    def retrieval(self) -> float:
        return self.stages["link"] + self.stages["read"] + self.stages["retrieve"]


class Race:
    def __init__(self, client: httpx2.Client, workload: Workload) -> None:
        """Takes our times at once, while the questions are new to the server."""
        self._client, self._workload = client, workload
        for question in workload.warm_up:
            ask(client, workload.graph, question.text)
        self._laps = {q.text: _Lap(*timed(ask, client, workload.graph, q.text)) for q in workload.questions}

    def alone(self) -> Row:
        laps = list(self._laps.values())
        totals = [lap.total for lap in laps]
        return {
            "set": self._workload.name,
            "questions": str(len(laps)),
            "passed over": str(self._workload.passed_over),
            "end to end, ms": spread(totals),
            "p95 / median": figure(p95(totals) / median(totals)),
            **{stage: spread([lap.stages[stage] for lap in laps]) for stage in laps[0].stages},
        }

    def in_a_crowd(self) -> Iterator[Row]:
        """Both runs repeat the questions, so that they find the caches equally warm."""
        graph, questions = self._workload.graph, list(self._laps)
        loads = {clients: under_load(self._client, graph, questions, clients) for clients in (1, _CROWD)}
        for clients, load in loads.items():
            yield {
                "set": self._workload.name,
                "clients": str(min(clients, len(questions))),
                "questions/s": figure(load.per_second),
                "against one": figure(load.per_second / loads[1].per_second),
                "errors": str(load.errors),
                "health, ms": spread(load.health_ms),
                "ingest, ms": spread(load.ingest_ms),
            }

    def against(self, peer: PeerModel, embedder: Embedder, seconds: float) -> Iterator[Row]:
        schema, triples = self._workload.schema, facts(self._workload.schema)
        graph = PeerGraph.of(triples, schema, embedder)
        part = PeerGraph.of(triples[:_WARM_UP_TRIPLES], schema, embedder)
        peer.answer([part.retrieve(self._workload.warm_up[0].text)])
        totals, firsts, retrievals, tokens, sizes = {}, {}, {}, [], []
        for question in within(seconds, self._laps, _LEAST_FOR_PEER):
            retrieved, retrievals[question] = timed(graph.retrieve, question)
            generated, ms = timed(peer.answer, [retrieved])
            totals[question] = retrievals[question] + ms
            firsts[question] = retrievals[question] + generated.first_token_ms
            tokens.append(generated)
            sizes.append(retrieved.subgraph.num_edges)
        read = f"reads {median(one.prompt_tokens for one in tokens):.0f} tokens"
        written = f"writes {median(one.new_tokens for one in tokens):.0f}"
        ours = {question: lap.total for question, lap in self._laps.items()}
        yield self._row("end to end", ours, totals, f"{read}, {written}")
        yield self._row("end to end, peer's first token only", ours, firsts, f"{read}, writes 1")
        ours = {question: lap.retrieval for question, lap in self._laps.items()}
        kept = f"keeps {median(sizes):,.0f} of {len(triples):,} triples"
        yield self._row("retrieval", ours, retrievals, kept)

        retrievals, sizes = {}, []
        cuts = ((q.text, two_hops(triples, q.entity)) for q in self._workload.questions)
        for question, cut in within(seconds / 3, (pair for pair in cuts if len(pair[1])), _LEAST_FOR_PEER):
            retrievals[question] = timed(PeerGraph.of(cut, schema, embedder).retrieve, question)[1]
            sizes.append(len(cut))
        if retrievals:
            given = f"is given {median(sizes):,.0f} triples"
            yield self._row("retrieval, peer's graph pre-cut", ours, retrievals, given)

    def _row(self, what: str, ours: dict[str, float], peers: dict[str, float], note: str) -> Row:
        """Over just the questions that the peer took."""
        times = side_by_side([ours[question] for question in peers], list(peers.values()))
        return {"set": self._workload.name, "what": what, "questions": str(len(peers)), **times, "peer": note}
