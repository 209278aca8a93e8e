"""The routes that take, list and withdraw feedback on answers."""

from functools import partial
from typing import TYPE_CHECKING, Annotated, Self

import numpy as np
from fastapi import APIRouter
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field, StringConstraints

from app.api.access import ReadableName, WritableName
from app.api.context import Served, StrictJsonRoute
from app.api.desk import AtDesk
from app.queries import DEFAULT_LIMIT, InvalidQuestion, Question
from kg.graph import Graph
from kg.store.feedback import Feedback

if TYPE_CHECKING:
    from models.bundle import Models

router = APIRouter(prefix="/graphs/{graph}/feedback", tags=["feedback"], route_class=StrictJsonRoute)


class Judgement(Question, extra="forbid", coerce_numbers_to_str=True):
    answers: list[Annotated[str, StringConstraints(min_length=1)]] = Field(
        max_length=DEFAULT_LIMIT,
        description="The whole set, as IRIs, labels or values. Empty stands for giving no answer.",
        examples=[["Gannet Rock Light"]],
    )
    correct: bool = Field(default=True, description="Whether these are the right answers, or wrong ones.")


class StoredFeedback(BaseModel):
    id: str
    question: str = Field(description="A follow-up is reworded so that it stands alone.")
    answers: list[str]
    correct: bool

    @classmethod
    def of(cls, feedback: Feedback) -> Self:
        return cls(id=feedback.id, **feedback._asdict())


@router.post("", status_code=201)
async def give_feedback(name: WritableName, body: Judgement, service: Served, desk: AtDesk) -> StoredFeedback:
    """Mark or correct an answer, for the next training. It replaces any feedback on the same question."""
    await desk.admit(name, body.texts())
    question = await desk.on_graph(name, partial(_standing_alone, body)) if body.history else body.question
    feedback = Feedback(question.strip(), tuple(body.answers), body.correct)
    await run_in_threadpool(lambda: service.catalog.graph(name).give_feedback(feedback))
    return StoredFeedback.of(feedback)


@router.get("")
def list_feedback(name: ReadableName, service: Served) -> list[StoredFeedback]:
    return [StoredFeedback.of(feedback) for feedback in service.catalog.graph(name).feedback()]


@router.delete("/{id}", status_code=204)
def withdraw_feedback(name: WritableName, id: str, service: Served) -> None:
    """Later trainings go without it. Weights that have learnt it stay as they are."""
    service.catalog.graph(name).withdraw_feedback(id)


def _standing_alone(asked: Question, models: "Models", graph: Graph) -> str:
    """Training sees no history, so the reworded question must name all that its pronoun stood for."""
    from app.follow_ups import link_in_context

    trained = models.trained(graph)
    reader = models.reader(graph).defining(trained.definitions)
    mentions = link_in_context(reader, trained.scorer, asked.question, asked.history)
    named = reader.link(mentions.question).anchors
    for referent in mentions.anchors[:1]:
        if not any(np.isin(referent.nodes, anchor.nodes).all() for anchor in named):
            raise InvalidQuestion(
                "This follow-up refers to several earlier answers. Ask it in full, and give feedback on that."
            )
    return mentions.question
