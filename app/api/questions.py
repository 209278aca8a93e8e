"""The routes that answer questions."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import anyio
from fastapi import APIRouter
from fastapi.concurrency import run_in_threadpool

from app.api.access import Caller, ReadableName
from app.api.context import Queued, Queues, Served, StrictJsonRoute
from app.queries import InlineQuery, InvalidQuestion, Query, check_question
from app.reply import Reply
from app.service import Service
from app.settings import PREFIX
from kg.errors import Busy
from kg.rdf.plain import plain_triples

if TYPE_CHECKING:
    from models.bundle import Models

router = APIRouter(tags=["questions"], route_class=StrictJsonRoute)
_POLL_SECONDS = 0.1


@router.post("/graphs/{graph}/query")
async def query(name: ReadableName, body: Query, service: Served, queues: Queued) -> Reply:
    """Answer a question from a stored graph."""
    for question in (body.question, *(turn.question for turn in body.history)):
        check_question(question, service.settings)
    if service.files_are_in:  # a wrong name need not wait for the models
        await run_in_threadpool(service.catalog.graph, name)

    def answer(models: "Models") -> Reply:
        from app.pipeline import ask

        return ask(models, service.catalog.graph(name), body.question, body.history, body.limit, body.reading)

    return await _in_turn(answer, service, queues)


@router.post("/query")
async def query_inline(body: InlineQuery, _: Caller, service: Served, queues: Queued) -> Reply:
    """Answer a question from a small graph sent along with it. Nothing is stored."""
    check_question(body.question, service.settings)
    if len(body.triples) > (limit := service.settings.max_inline_triples):
        raise InvalidQuestion(
            f"There are over {limit:,} triples ({PREFIX}MAX_INLINE_TRIPLES); store them instead."
        )
    triples = await run_in_threadpool(plain_triples, body.triples)

    def answer(models: "Models") -> Reply:
        from app.pipeline import ask_inline

        return ask_inline(models, body.question, triples, body.choices, body.reading)

    return await _in_turn(answer, service, queues)


async def _in_turn(answer: Callable[["Models"], Reply], service: Service, queues: Queues) -> Reply:
    deadline = anyio.current_time() + service.settings.ready_wait_seconds
    async with queues.questions.turn():
        while (models := service.models) is None:
            if anyio.current_time() >= deadline:
                raise Busy("The server is still starting; GET /ready says when it can answer.")
            await anyio.sleep(_POLL_SECONDS)
        return await run_in_threadpool(answer, models)
