"""Learning from users' feedback, beside whatever else a training learns from."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from kg.readings.results import result_of
from kg.readings.tokens import Token
from kg.store.feedback import Feedback, wording_id
from models.bundle import Trained
from models.questions import Labelled
from models.reader import Reader
from models.scorer.drafts import Draft
from models.scorer.lessons import Lesson, lesson_of, replay
from models.scorer.network import Scorer
from models.scorer.search import search
from models.training.clock import Clock
from models.training.gold import Gold, lesson_for
from models.training.trial import score

_MOST_READINGS = 3
_SHARE, _MOST_COPIES = 0.2, 32  # a few corrections must weigh against thousands of other lessons
_TOLERATED_FALL = 0.02  # in held-out F1


class Corrections:
    def __init__(self, feedback: Sequence[Feedback]) -> None:
        self._queue = list(feedback)
        self._lessons: dict[str, Lesson] = {}

    def __len__(self) -> int:
        """How many have become lessons."""
        return len(self._lessons)

    def not_overruled(self, questions: Sequence[Labelled]) -> list[Labelled]:
        judged = {feedback.id for feedback in self._queue}
        return [labelled for labelled in questions if wording_id(labelled.question) not in judged]

    def lessons(
        self, reader: Reader, scorer: Scorer, clock: Clock, seconds: float, beside: int
    ) -> list[Lesson]:
        """All that it has after working for this long, repeated so as to count `beside` so many others."""
        done = 0
        for feedback in clock.within(seconds, "reading feedback", self._queue):
            if lesson := _lesson(reader, scorer, feedback):
                self._lessons[feedback.id] = lesson
            done += 1
        self._queue = self._queue[done:] + self._queue[:done]
        copies = min(round(_SHARE * beside / max(len(self), 1)), _MOST_COPIES)
        return list(self._lessons.values()) * max(copies, 1)

    def gain(self, reader: Reader, old: Trained, new: Trained, clock: Clock, seconds: float) -> float:
        """How much more of the feedback the new weights agree with than the old, as a share."""
        gains = [
            _agrees(reader, new, feedback) - _agrees(reader, old, feedback)
            for feedback in clock.within(seconds, "checking feedback", self._queue)
        ]
        return fmean(gains or [0])


def is_better(before: float, after: float, feedback_gain: float) -> bool:
    """Held-out questions say little about a correction, so one that has taken may cost them a trifle."""
    return after > before or (feedback_gain > 0 and after >= before - _TOLERATED_FALL)


@dataclass(frozen=True)
class _Agreeing:
    """Leaves the search to the scorer, and keeps the readings that the feedback allows."""

    reader: Reader
    gold: Gold
    correct: bool

    def bonuses(self, draft: Draft) -> dict[Token, float]:
        return {}

    def accepts(self, draft: Draft) -> bool:
        state = None if draft.given_up else draft.state
        answers = result_of(self.reader.schema.ontology, state).answers if state else ()
        return (self.gold.f1(answers) == 1) == self.correct


def _lesson(reader: Reader, scorer: Scorer, feedback: Feedback) -> Lesson | None:
    """Of an answer marked wrong, the lesson is that any likely reading with another answer will do."""
    problem, gold = reader.pose(reader.link(feedback.question)), Gold(reader.schema, feedback.answers)
    if found := search(scorer, problem, guide=_Agreeing(reader, gold, feedback.correct)):
        return lesson_of([replay(problem, one.draft.tokens) for one in found[:_MOST_READINGS]])
    return lesson_for(scorer, problem, gold) if feedback.correct and feedback.answers else None


def _agrees(reader: Reader, trained: Trained, feedback: Feedback) -> bool:
    return (score(reader, trained, Labelled(feedback.question, feedback.answers)) == 1) == feedback.correct
