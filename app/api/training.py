"""The routes that start, watch and cancel training."""

from fastapi import APIRouter, HTTPException
from pydantic import BaseModel, Field

from app.api.access import ReadableName, WritableName
from app.api.context import Served, StrictJsonRoute
from app.queries import check_question
from app.settings import Minutes
from app.trainings import TrainingStatus
from kg.errors import Busy
from models.questions import Labelled

router = APIRouter(tags=["training"], route_class=StrictJsonRoute)


class TrainingRequest(BaseModel, extra="forbid"):
    questions: list[Labelled] | None = Field(
        default=None,
        min_length=1,
        description="Leave out to self-teach.",
        examples=[[{"question": "Who put up Gannet Rock Light?", "answers": ["Tidewall Works"]}]],
    )
    minutes: Minutes | None = Field(default=None, examples=[15])


@router.post("/graphs/{graph}/training", status_code=202)
def start_training(
    name: WritableName, service: Served, body: TrainingRequest | None = None
) -> TrainingStatus:
    """Start training. Questions are answered meanwhile, with the weights as they were."""
    body = body or TrainingRequest()
    for item in body.questions or ():
        check_question(item.question, service.settings)
    graph = service.catalog.graph(name)
    try:
        return service.trainings.start(graph, body.questions, body.minutes).status
    except Busy as error:
        raise HTTPException(409, str(error)) from error


@router.get("/graphs/{graph}/training")
def watch_training(name: ReadableName, service: Served) -> TrainingStatus:
    """The latest training of this graph that this server started."""
    return service.trainings.latest(service.catalog.graph(name)).status


@router.delete("/graphs/{graph}/training")
def cancel_training(name: WritableName, service: Served) -> TrainingStatus:
    """Stop training. Starting it again resumes from its last checkpoint."""
    training = service.trainings.latest(service.catalog.graph(name))
    training.cancel()
    return training.status
