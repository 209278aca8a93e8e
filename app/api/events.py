"""A question's progress as server-sent events."""

import asyncio
import logging
from collections.abc import AsyncIterator

from fastapi.sse import EventSourceResponse, format_sse_event
from pydantic_core import to_json

from app.api.desk import Desk
from app.api.problems import problem_for
from app.queries import Query
from kg.errors import GraphaskError

log = logging.getLogger(__name__)

UNBUFFERED = {"Cache-Control": "no-cache", "X-Accel-Buffering": "no"}


def event(data: object, name: str | None = None) -> bytes:
    return format_sse_event(data_str=to_json(data).decode(), event=name)


async def stream_answer(desk: Desk, graph: str, query: Query) -> EventSourceResponse:
    """The response begins once the first stage has ended, so a refusal still has its own status."""
    events = _events(desk, graph, query)
    return EventSourceResponse(_ending_in_any_error(await anext(events), events), headers=UNBUFFERED)


async def _events(desk: Desk, graph: str, query: Query) -> AsyncIterator[bytes]:
    loop, laps = asyncio.get_running_loop(), asyncio.Queue[bytes | None]()

    def on_lap(stage: str, ms: float) -> None:
        loop.call_soon_threadsafe(laps.put_nowait, event({"stage": stage, "ms": ms}, "stage"))

    # In a task of its own, so that a slow reader never holds the turn.
    asking = asyncio.create_task(desk.ask(graph, query, on_lap))
    asking.add_done_callback(lambda _: laps.put_nowait(None))
    while lap := await laps.get():
        yield lap
    reply = asking.result()
    yield event({"text": reply.answer}, "text")
    yield event(reply, "reply")


async def _ending_in_any_error(first: bytes, rest: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    yield first
    try:
        async for piece in rest:
            yield piece
    except Exception as error:  # the status has been sent
        if not isinstance(error, GraphaskError):
            log.exception("A streamed question failed.")
        yield format_sse_event(data_str=bytes(problem_for(error).body).decode(), event="error")
