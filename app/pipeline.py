"""The five stages."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from app.choosing import choose_among
from app.declining import decline
from app.follow_ups import link_in_context
from app.presenting import describe, present
from app.reply import Reply, Turn
from kg.graph import Graph
from kg.readings.steps import End
from kg.snapshot import Snapshot
from kg.terms import Triple
from models.bundle import Models, Trained
from models.candidates import read, verdict
from models.cases import case_of, retrieve_for
from models.reader import Reader

DEFAULT_LIMIT = 10_000


def ask(
    models: Models, graph: Graph, question: str, history: Sequence[Turn] = (), limit: int = DEFAULT_LIMIT
) -> Reply:
    trained = models.trained(graph)
    return answer(models.reader(graph).defining(trained.definitions), trained, question, history, limit)


def ask_inline(models: Models, question: str, triples: list[Triple], choices: Sequence[str] = ()) -> Reply:
    reader = Reader(Snapshot.of(triples), models.own_embedder, language=models.language)
    reply = answer(reader, models.shipped, question)
    return (
        choose_among(choices, reply, reader.schema, models.shipped.answerer, question) if choices else reply
    )


def answer(
    reader: Reader, trained: Trained, question: str, history: Sequence[Turn] = (), limit: int = DEFAULT_LIMIT
) -> Reply:
    schema, scorer, answerer, timings = reader.schema, trained.scorer, trained.answerer, dict[str, float]()
    with _timed("link", timings):
        mentions = link_in_context(reader, scorer, question, history)
    with _timed("read", timings):
        candidates = read(scorer, reader.pose(mentions))
    with _timed("retrieve", timings):
        retrieved = retrieve_for(reader, mentions, candidates)
    with _timed("encode", timings):
        case = case_of(schema, mentions.question, candidates, retrieved)
        graph_tokens = answerer.encode(case)
    with _timed("answer", timings):
        chosen, confidence = verdict(answerer.choose(case, graph_tokens))
        if chosen is None:
            reply = decline(reader, mentions, candidates, confidence)
        elif (candidate := candidates.ranked[chosen]).state.step is End.DESCRIBE:
            reply = describe(schema, answerer, mentions.question, candidate, confidence)
        else:
            reply = present(schema, candidate, retrieved.proofs[chosen], confidence, limit)
    return reply.model_copy(
        update={"timings_ms": timings, "graph_tokens": answerer.tuned, "lora": answerer.tuned}
    )


@contextmanager
def _timed(stage: str, timings: dict[str, float]) -> Iterator[None]:
    started = time.perf_counter()
    yield
    timings[stage] = round((time.perf_counter() - started) * 1000, 2)
