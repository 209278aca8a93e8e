"""Puts the routes and their guards together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import metadata

from fastapi import FastAPI

from app.api import graphs, health, problems, questions, training, triples
from app.api.access import Gatekeeper
from app.api.context import Queues
from app.api.limits import BodyLimit, Queue
from app.service import Service

_TRANSFERS_AT_ONCE = 4  # each holds its body in memory


def create_api(service: Service) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        service.stop()

    settings, package = service.settings, metadata("graphask")
    api = FastAPI(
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
    for routes in (questions, graphs, triples, training, health):
        api.include_router(routes.router)
    problems.report_errors_as_problems(api)
    api.add_middleware(BodyLimit, settings=settings)
    api.add_middleware(Gatekeeper, settings=settings)
    return api
