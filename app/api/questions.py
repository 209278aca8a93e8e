"""The routes that answer questions."""

from typing import TYPE_CHECKING, Annotated

from fastapi import APIRouter, Header, HTTPException, Response
from pydantic import BaseModel

from app.api import question_examples as examples
from app.api.access import Caller, ReadableName
from app.api.context import StrictJsonRoute
from app.api.desk import AtDesk
from app.api.events import stream_answer
from app.exports import preferred
from app.queries import Batch, InlineQuery, Query, Question
from app.reply import Reply, Subgraph

if TYPE_CHECKING:
    from collections.abc import Callable

    from app.retrieval import Retrieval

router = APIRouter(tags=["questions"], route_class=StrictJsonRoute)

_SUBGRAPH_FORMATS: "dict[str, Callable[[Retrieval], str | bytes]]" = {
    "application/json": lambda found: found.as_subgraph().model_dump_json(),
    "text/turtle": lambda found: found.as_turtle(),
    "text/plain": lambda found: found.as_text(),
}


class Replies(BaseModel):
    replies: list[Reply]


@router.post("/graphs/{graph}/query")
async def query(name: ReadableName, body: Annotated[Query, examples.QUESTION], desk: AtDesk) -> Reply:
    """Answer a question from a stored graph."""
    return await desk.ask(name, body)


@router.post(
    "/graphs/{graph}/query/stream",
    response_class=Response,
    responses={200: {"content": {"text/event-stream": {}}}},
)
async def query_stream(
    name: ReadableName, body: Annotated[Query, examples.QUESTION], desk: AtDesk
) -> Response:
    """The same as server-sent events: a `stage` as each one ends, then `text` and `reply`, or `error`."""
    return await stream_answer(desk, name, body)


@router.post("/graphs/{graph}/query/batch")
async def query_batch(name: ReadableName, body: Annotated[Batch, examples.BATCH], desk: AtDesk) -> Replies:
    """Answer several questions, in order. Other callers' questions take turns with them."""
    await desk.admit(name, body.questions)
    # Each takes the place in the queue that the last gave up, so a batch that has begun is never refused.
    queries = [Query(question=question, limit=body.limit) for question in body.questions]
    return Replies(replies=[await desk.answer(name, query) for query in queries])


@router.post(
    "/graphs/{graph}/retrieve",
    response_model=Subgraph,
    responses={200: {"content": {media_type: {} for media_type in _SUBGRAPH_FORMATS}}},
)
async def retrieve(
    name: ReadableName,
    body: Annotated[Question, examples.QUESTION],
    desk: AtDesk,
    accept: Annotated[str, Header(include_in_schema=False)] = "",
) -> Response:
    """The subgraph for a question, without the LLM: JSON, Turtle or text for a prompt, as `Accept` asks."""
    if (media_type := preferred(accept, list(_SUBGRAPH_FORMATS))) is None:
        raise HTTPException(406, f"Accept one of {', '.join(_SUBGRAPH_FORMATS)}.")
    content = await desk.retrieve(name, body, _SUBGRAPH_FORMATS[media_type])
    return Response(content, media_type=media_type, headers={"Vary": "Accept"})


@router.post("/query")
async def query_inline(body: Annotated[InlineQuery, examples.INLINE], _: Caller, desk: AtDesk) -> Reply:
    """Answer a question from a small graph sent along with it. Nothing is stored."""
    return await desk.ask_inline(body)
