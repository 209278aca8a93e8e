"""Puts the routes and their guards together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import metadata

from fastapi import FastAPI

from app.api import chat, exploring, feedback, graphs, health, metrics, problems, questions, training, triples
from app.api.access import Gatekeeper
from app.api.context import Queues
from app.api.desk import Desk
from app.api.limits import BodyLimit, Queue
from app.api.page import serve_page
from app.api.tools import serve_mcp
from app.api.tracing import TracedApi
from app.service import Service

_TRANSFERS_AT_ONCE = 4  # each holds its body in memory


def create_api(service: Service) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        service.stop()

    settings, package = service.settings, metadata("graphask")
    api = TracedApi(
        title="graphask",
        summary=package["Summary"],
        version=package["Version"],
        lifespan=lifespan,
        redoc_url=None,
        responses=problems.DOCUMENTED,
    )
    api.state.service = service
    api.state.queues = Queues(
        questions=Queue("questions", settings.question_workers, settings.max_queue),
        transfers=Queue("uploads and exports", _TRANSFERS_AT_ONCE, settings.max_queue),
    )
    for routes in (questions, chat, graphs, exploring, feedback, triples, training, health, metrics):
        api.include_router(routes.router)
    serve_mcp(api, Desk(service, api.state.queues.questions))
    serve_page(api)
    problems.report_errors_as_problems(api)
    api.add_middleware(BodyLimit, settings=settings)
    api.add_middleware(Gatekeeper, settings=settings)
    return api
