"""What a caller may send with a question, and the limits on it."""

from typing import Annotated

from pydantic import BaseModel, Field, StringConstraints

from app.reply import Turn
from app.settings import PREFIX, Settings
from kg.errors import BadInput
from models.questions import PlainTriple

DEFAULT_LIMIT = 10_000
MAX_ANSWERS = 100_000
MAX_BATCH = 100
MAX_TURNS = 20
MAX_CHOICES = 20

WantedReading = Annotated[str | None, Field(description="One of a reply's `alternatives`, to answer by it.")]


class InvalidQuestion(BadInput):
    """A well-formed request that cannot be taken as it is."""


class Question(BaseModel):
    question: str = Field(description="In plain English.", examples=["Which lighthouse is the tallest?"])
    history: list[Turn] = Field(default=[], max_length=MAX_TURNS, description="Earlier turns, oldest first.")

    def texts(self) -> list[str]:
        return [self.question, *(turn.question for turn in self.history)]


class Query(Question):
    limit: int = Field(default=DEFAULT_LIMIT, ge=1, le=MAX_ANSWERS, description="The most answers to return.")
    reading: WantedReading = None


class Batch(BaseModel):
    questions: list[str] = Field(min_length=1, max_length=MAX_BATCH)
    limit: int = Field(default=1000, ge=1, le=DEFAULT_LIMIT, description="The most answers to each.")


class InlineQuery(BaseModel, allow_inf_nan=False):
    question: str = Field(examples=["Where is Gannet Rock?"])
    triples: list[PlainTriple] = Field(min_length=1, examples=[[["Gannet Rock", "located on", "Skarrow"]]])
    choices: list[Annotated[str, StringConstraints(min_length=1, max_length=500)]] = Field(
        [], max_length=MAX_CHOICES, description="If given, the answer is one of these."
    )
    reading: WantedReading = None


def check_question(question: str, settings: Settings) -> None:
    if not question.strip():
        raise InvalidQuestion("The question is empty.")
    if len(question) > (limit := settings.max_question_chars):
        raise InvalidQuestion(f"The question is over {limit:,} characters ({PREFIX}MAX_QUESTION_CHARS).")
