"""The five stages."""

from collections.abc import Sequence

from app.alternatives import Readings
from app.choosing import choose_among
from app.declining import decline
from app.follow_ups import link_in_context
from app.presenting import describe, present
from app.queries import DEFAULT_LIMIT
from app.reply import Reply, Turn
from app.stopwatch import OnLap, Stopwatch
from kg.graph import Graph
from kg.readings.steps import End
from kg.snapshot import Snapshot
from kg.terms import Triple
from models.bundle import Models, Trained
from models.candidates import read
from models.cases import case_of, retrieve_for
from models.reader import Reader


def ask(
    models: Models,
    graph: Graph,
    question: str,
    history: Sequence[Turn] = (),
    limit: int = DEFAULT_LIMIT,
    reading: str | None = None,
    on_lap: OnLap | None = None,
) -> Reply:
    trained = models.trained(graph)
    reader = models.reader(graph).defining(trained.definitions)
    return answer(reader, trained, question, history, limit, reading, on_lap)


def ask_inline(
    models: Models,
    question: str,
    triples: list[Triple],
    choices: Sequence[str] = (),
    reading: str | None = None,
) -> Reply:
    reader = Reader(Snapshot.of(triples), models.own_embedder, language=models.language)
    reply = answer(reader, models.shipped, question, reading=reading)
    return (
        choose_among(choices, reply, reader.schema, models.shipped.answerer, question) if choices else reply
    )


def answer(
    reader: Reader,
    trained: Trained,
    question: str,
    history: Sequence[Turn] = (),
    limit: int = DEFAULT_LIMIT,
    reading: str | None = None,
    on_lap: OnLap | None = None,
) -> Reply:
    schema, scorer, answerer, watch = reader.schema, trained.scorer, trained.answerer, Stopwatch(on_lap)
    with watch.stage("link"):
        mentions = link_in_context(reader, scorer, question, history)
    with watch.stage("read"):
        candidates = read(scorer, reader.pose(mentions))
    with watch.stage("retrieve"):
        retrieved = retrieve_for(reader, mentions, candidates)
    with watch.stage("encode"):
        case = case_of(schema, mentions.question, candidates, retrieved)
        graph_tokens = answerer.encode(case)
    with watch.stage("answer"):
        readings = Readings(case, answerer.choose(case, graph_tokens), wanted=reading)
        chosen, confidence = readings.chosen, readings.confidence
        if chosen is None:
            reply = decline(reader, mentions, candidates, confidence)
        elif (candidate := candidates.ranked[chosen]).state.step is End.DESCRIBE:
            reply = describe(schema, answerer, mentions.question, candidate, confidence)
        else:
            reply = present(schema, candidate, retrieved.proofs[chosen], confidence, limit)
    how = {"timings_ms": watch.timings_ms, "graph_tokens": answerer.tuned, "lora": answerer.tuned}
    return reply.model_copy(update=readings.reply_fields() | how)
