"""OpenAI's chat protocol, in which a model is a graph."""

import secrets
import time
from collections.abc import Iterator
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Response
from fastapi.sse import EventSourceResponse, format_sse_event
from pydantic import BaseModel, Field

from app.api import question_examples as examples
from app.api.access import Caller, ReadableName, readable
from app.api.context import Served, StrictJsonRoute
from app.api.desk import AtDesk
from app.api.events import UNBUFFERED, event
from app.queries import MAX_TURNS, InvalidQuestion, Query
from app.reply import Reply, Turn

router = APIRouter(prefix="/v1", tags=["OpenAI"], route_class=StrictJsonRoute)


class Model(BaseModel):
    id: str = Field(description="A graph's name.")
    object: Literal["model"] = "model"
    created: int = Field(default=0, description="Always 0: a graph keeps no date.")
    owned_by: str = "graphask"


class ModelList(BaseModel):
    object: Literal["list"] = "list"
    data: list[Model]


class Part(BaseModel):
    type: str
    text: str = ""


class Message(BaseModel):
    role: str
    content: str | list[Part] | None = None

    def text(self) -> str:
        if isinstance(self.content, list):
            return " ".join(part.text for part in self.content if part.type == "text")
        return self.content or ""


class TextFormat(BaseModel):
    type: Literal["text"]


class Chat(BaseModel):
    """Sampling options and tools are ignored. What would change the response's shape is refused."""

    model: str = Field(description="A graph's name.")
    messages: list[Message] = Field(min_length=1)
    stream: bool | None = None
    n: Literal[1] | None = None
    response_format: TextFormat | None = None

    def query(self, longest_question: int) -> Query:
        if self.messages[-1].role != "user":
            raise InvalidQuestion("The last message must be the user's question.")
        *earlier, question = (message.text() for message in self.messages if message.role == "user")
        # Clients send refused messages again with every later one, which must not be refused for that.
        turns = [Turn(question=text) for text in earlier if text.strip() and len(text) <= longest_question]
        return Query(question=question, history=turns[-MAX_TURNS:])


class Choice(BaseModel):
    index: int = 0
    message: Message
    finish_reason: Literal["stop"] = "stop"


class Completion(BaseModel):
    id: str = Field(default_factory=lambda: f"chatcmpl-{secrets.token_hex(12)}")
    object: Literal["chat.completion"] = "chat.completion"
    created: int = Field(default_factory=lambda: int(time.time()))
    model: str
    choices: list[Choice]
    graphask: Reply = Field(description="The whole reply, with its evidence.")


@router.get("/models")
def list_models(caller: Caller, service: Served) -> ModelList:
    """The graphs that the caller may use."""
    return ModelList(data=[Model(id=name) for name in service.catalog.names() if caller.covers(name)])


@router.get("/models/{graph}")
def describe_model(name: ReadableName, service: Served) -> Model:
    service.catalog.graph(name)
    return Model(id=name)


@router.post(
    "/chat/completions",
    response_model=Completion,
    responses={200: {"content": {EventSourceResponse.media_type: {}}}},
)
async def complete(
    chat: Annotated[Chat, examples.CHAT], caller: Caller, desk: AtDesk
) -> Completion | Response:
    """Answer the last message. The user's earlier messages are its history."""
    name = await readable(chat.model, caller)
    reply = await desk.ask(name, chat.query(desk.service.settings.max_question_chars))
    message = Message(role="assistant", content=reply.answer)
    completion = Completion(model=name, choices=[Choice(message=message)], graphask=reply)
    return EventSourceResponse(_chunks(completion), headers=UNBUFFERED) if chat.stream else completion


def _chunks(completion: Completion) -> Iterator[bytes]:
    """The text comes in one piece, because it is checked against the graph before any of it is sent."""
    head = completion.model_dump(include={"id", "created", "model"}) | {"object": "chat.completion.chunk"}

    def chunk(delta: object, finish_reason: str | None = None, **more: Any) -> bytes:
        return event(
            head | {"choices": [{"index": 0, "delta": delta, "finish_reason": finish_reason}]} | more
        )

    yield chunk(completion.choices[0].message)
    yield chunk({}, "stop", graphask=completion.graphask)
    yield format_sse_event(data_str="[DONE]")
