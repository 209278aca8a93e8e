"""What the routes share."""

from collections.abc import Callable, Coroutine
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import Depends, HTTPException, Request, Response
from fastapi.routing import APIRoute
from pydantic_core import from_json

from app.api.limits import Queue
from app.service import Service


@dataclass(frozen=True)
class Queues:
    questions: Queue
    transfers: Queue


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


async def _queues(request: Request) -> Queues:
    queues: Queues = request.app.state.queues
    return queues


Served = Annotated[Service, Depends(_service)]
Queued = Annotated[Queues, Depends(_queues)]


class _StrictJsonRequest(Request):
    async def json(self) -> Any:
        try:
            return from_json(await self.body(), allow_inf_nan=False)
        except ValueError as error:
            raise HTTPException(400, f"The body is not valid JSON: {error}.") from error


class StrictJsonRoute(APIRoute):
    """Refuses what Python's own JSON parser lets through: NaN, deep nesting and half a surrogate pair."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def handle_strictly(request: Request) -> Response:
            return await handle(_StrictJsonRequest(request.scope, request.receive))

        return handle_strictly
