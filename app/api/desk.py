"""Where questions come in, by whatever protocol: they are checked, then wait for a turn with the models."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Annotated, TypeVar

import anyio
from fastapi import Depends
from fastapi.concurrency import run_in_threadpool

from app.api.context import Queued, Served
from app.api.limits import Queue
from app.monitoring import record_reply
from app.queries import InlineQuery, InvalidQuestion, Query, Question, check_question
from app.reply import Reply
from app.service import Service
from app.settings import PREFIX
from app.stopwatch import OnLap
from kg.errors import Busy
from kg.graph import Graph
from kg.rdf.plain import plain_triples

if TYPE_CHECKING:
    from app.retrieval import Retrieval
    from models.bundle import Models

T = TypeVar("T")
_POLL_SECONDS = 0.1


@dataclass(frozen=True)
class Desk:
    """Its imports of the pipeline are made in turn, when the models have brought PyTorch in."""

    service: Service
    queue: Queue

    async def ask(self, name: str, query: Query, on_lap: OnLap | None = None) -> Reply:
        await self.admit(name, query.texts())
        return await self.answer(name, query, on_lap)

    async def answer(self, name: str, query: Query, on_lap: OnLap | None = None) -> Reply:
        """A query that has been admitted."""

        def work(models: "Models", graph: Graph) -> Reply:
            from app.pipeline import ask

            return ask(models, graph, query.question, query.history, query.limit, query.reading, on_lap)

        return record_reply(await self.on_graph(name, work), query.question, name, self.service.settings)

    async def ask_inline(self, query: InlineQuery) -> Reply:
        check_question(query.question, self.service.settings)
        if len(query.triples) > (limit := self.service.settings.max_inline_triples):
            raise InvalidQuestion(
                f"There are over {limit:,} triples ({PREFIX}MAX_INLINE_TRIPLES); store them instead."
            )
        triples = await run_in_threadpool(plain_triples, query.triples)

        def work(models: "Models") -> Reply:
            from app.pipeline import ask_inline

            return ask_inline(models, query.question, triples, query.choices, query.reading)

        return record_reply(await self.in_turn(work), query.question, None, self.service.settings)

    async def retrieve(self, name: str, query: Question, present: Callable[["Retrieval"], T]) -> T:
        def work(models: "Models", graph: Graph) -> T:
            from app.retrieval import retrieve

            return present(retrieve(models, graph, query.question, query.history))

        await self.admit(name, query.texts())
        return await self.on_graph(name, work)

    async def admit(self, name: str, questions: Sequence[str]) -> None:
        """A bad question or a wrong name need not wait for the models."""
        for question in questions:
            check_question(question, self.service.settings)
        if self.service.files_are_in:
            await run_in_threadpool(self.service.catalog.graph, name)

    async def on_graph(self, name: str, work: Callable[["Models", Graph], T]) -> T:
        return await self.in_turn(lambda models: work(models, self.service.catalog.graph(name)))

    async def in_turn(self, work: Callable[["Models"], T]) -> T:
        deadline = anyio.current_time() + self.service.settings.ready_wait_seconds
        async with self.queue.turn():
            while (models := self.service.models) is None:
                if self.service.failure:
                    raise self.service.failure
                if anyio.current_time() >= deadline:
                    raise Busy("The server is still starting; GET /ready says when it can answer.")
                await anyio.sleep(_POLL_SECONDS)
            return await run_in_threadpool(self.service.run_models, partial(work, models))


async def _desk(service: Served, queues: Queued) -> Desk:
    return Desk(service, queues.questions)


AtDesk = Annotated[Desk, Depends(_desk)]
