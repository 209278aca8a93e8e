"""The two sources of a graph's lessons: the user's questions and answers, or the graph itself."""

import random
from collections.abc import Iterator
from functools import cache
from itertools import islice
from typing import Protocol

from kg.errors import BadInput
from kg.readings.execute import run
from kg.readings.results import result_of
from kg.readings.steps import End
from kg.text import folded_words
from models.generator.examples import Example, lessons_from
from models.generator.phrasebook import Phrasebook
from models.generator.questions import generate
from models.generator.unanswerable import spoilt
from models.questions import Labelled
from models.reader import Reader
from models.scorer.features import Problem
from models.scorer.lessons import Lesson
from models.scorer.network import Scorer
from models.training.clock import Clock
from models.training.defining import find_definitions
from models.training.gold import Gold, lesson_for

_HELD_OUT_SHARE, _MOST_HELD_OUT = 0.08, 200
_MOST_IN_A_ROUND = 60  # batches of generated questions
_AT_ONCE = 40


class Teacher(Protocol):
    held_out: list[Labelled]
    rehearsal: float  # lessons in general wording to mix in, for each of its own
    epochs: float  # in each round
    reader: Reader  # with the words that it has come to define

    def lessons(self, scorer: Scorer, clock: Clock, seconds: float) -> list[Lesson]:
        """All that it has, after working on more for this long."""

    def more_questions(self) -> Iterator[Labelled]:
        """Those that the scorer has seen least come first."""


class UsersQuestions:
    """Hard EM: each round, the scorer picks the likeliest readings that give the right answers."""

    rehearsal, epochs = 0.3, 6.0

    def __init__(self, reader: Reader, questions: list[Labelled], rng: random.Random) -> None:
        if any(question.triples for question in questions):
            raise BadInput("Questions that bring their own triples cannot train a graph.")
        # One entry for each wording, so that a repeat cannot be on both sides of the split.
        distinct = list({question.question.casefold(): question for question in questions}.values())
        if len(distinct) < 2:
            raise BadInput("Training needs at least two different questions, since one is held out.")
        rng.shuffle(distinct)
        held = min(max(1, round(len(distinct) * _HELD_OUT_SHARE)), _MOST_HELD_OUT)
        self.held_out, self._queue = distinct[:held], distinct[held:]
        self.reader = reader
        self._lessons: dict[str, Lesson] = {}
        self._problem = cache(self._pose)
        self._rounds = 0

    def lessons(self, scorer: Scorer, clock: Clock, seconds: float) -> list[Lesson]:
        if (rounds := self._rounds) == 1:  # once the scorer has learnt the plain wording
            self._define(scorer, clock, seconds / 2)
            seconds /= 2
        self._rounds, done = rounds + 1, 0
        for labelled in clock.within(seconds, "finding readings", self._queue):
            if lesson := lesson_for(scorer, *self._posed(labelled)):
                self._lessons[labelled.question] = lesson
            done += 1
        self._queue = self._queue[done:] + self._queue[:done]
        return list(self._lessons.values())

    def more_questions(self) -> Iterator[Labelled]:
        return iter(self._queue)

    def _define(self, scorer: Scorer, clock: Clock, seconds: float) -> None:
        known = {definition[:2] for definition in self.reader.definitions}
        found = find_definitions(
            scorer, map(self._posed, clock.within(seconds, "defining words", self._queue))
        )
        if new := [definition for definition in found if definition[:2] not in known]:
            self.reader = self.reader.defining([*self.reader.definitions, *new])
            self._problem.cache_clear()
            words = {definition.word for definition in new}
            self._lessons = {
                q: lesson for q, lesson in self._lessons.items() if words.isdisjoint(folded_words(q))
            }

    def _posed(self, labelled: Labelled) -> tuple[Problem, Gold]:
        return self._problem(labelled.question), Gold(self.reader.schema, labelled.answers)

    def _pose(self, question: str) -> Problem:
        return self.reader.pose(self.reader.link(question))


class SelfTeaching:
    rehearsal, epochs = 1.5, 1.0

    def __init__(self, reader: Reader, rng: random.Random) -> None:
        self.reader, self._rng = reader, rng
        self._examples = generate(reader.schema, Phrasebook.from_labels(reader.schema), rng)
        self._lessons: list[Lesson] = []
        self.held_out = list(islice(self.more_questions(), _MOST_HELD_OUT // 2))
        if not self.held_out:
            raise BadInput("The graph has too few named things and relations to write questions from.")

    def lessons(self, scorer: Scorer, clock: Clock, seconds: float) -> list[Lesson]:
        batches = islice(iter(self._next_examples, []), _MOST_IN_A_ROUND)
        for examples in clock.within(seconds, "writing questions", batches):
            self._lessons += lessons_from(
                self.reader, examples + spoilt(examples, self.reader.schema, self._rng)
            )
        return self._lessons

    def more_questions(self) -> Iterator[Labelled]:
        for example in self._examples:
            if example.reading[-1] is not End.DESCRIBE:
                yield labelled(self.reader, example)

    def _next_examples(self) -> list[Example]:
        return list(islice(self._examples, _AT_ONCE))


def labelled(reader: Reader, example: Example) -> Labelled:
    """With the answers that its reading gives."""
    graph = reader.schema.ontology
    cells = result_of(graph, run(graph, example.reading)).answers if example.answerable else ()
    return Labelled(example.question, tuple(c if isinstance(c, str) else graph.terms.value(c) for c in cells))
