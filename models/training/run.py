"""One training of one graph: the scorer in rounds, then the GNN and LoRA, then old weights against new."""

import random
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass
from itertools import islice
from statistics import fmean

from filelock import FileLock, Timeout

from kg.errors import Busy, NotFound
from kg.graph import Graph
from models import answerer
from models.bundle import Models, Trained
from models.pretraining.domain_lessons import general_lessons
from models.questions import Labelled
from models.scorer.fitting import fit
from models.scorer.lessons import Lesson
from models.scorer.network import Scorer
from models.training.checkpoint import Checkpoint, Saved
from models.training.clock import Clock, Progress
from models.training.corrections import Corrections, is_better
from models.training.teachers import SelfTeaching, Teacher, UsersQuestions
from models.training.trial import calibrated_examples, score

__all__ = ["Outcome", "Progress", "train"]

_ROUNDS = 5
_RATE = 1e-3
# The share of the time by which each stage ends.
_SCORER_ENDS, _CASES_END, _ANSWERER_ENDS, _COMPARISON_ENDS = 0.72, 0.76, 0.84, 0.97
_MOST_CASES = 400


@dataclass(frozen=True)
class Outcome:
    kept: bool
    before: float  # mean F1 on the held-out questions
    after: float
    questions: int  # that were learnt from
    minutes: float
    resumed: bool


def train(
    graph: Graph,
    models: Models,
    questions: list[Labelled] | None,
    minutes: float,
    report: Callable[[Progress], None],
) -> Outcome:
    """With no questions, the graph teaches itself. Either way it also learns from its users' feedback."""
    replacements = graph.replacements()

    def check_graph() -> None:
        if graph.replacements() != replacements:
            raise NotFound(f"The graph {graph.name!r} was replaced during its training.")

    def on_progress(progress: Progress) -> None:
        check_graph()
        report(progress)

    with _only_training_of(graph):
        checkpoint, old = Checkpoint.of(graph.directory, questions, replacements), models.trained(graph)
        resumed = checkpoint.load()
        start = resumed or Saved(deepcopy(old.scorer), old.definitions, 0.0, 0)
        clock = Clock(minutes * 60, on_progress, min(start.seconds, minutes * 60 * _SCORER_ENDS))
        reader, rng = models.reader(graph).defining(start.definitions), random.Random(0)
        corrections = Corrections(graph.feedback())
        questions = corrections.not_overruled(questions or ())
        teacher: Teacher = UsersQuestions(reader, questions, rng) if questions else SelfTeaching(reader, rng)

        scorer = start.scorer.to(models.device)

        def save(rounds: int) -> None:
            check_graph()
            checkpoint.save(Saved(scorer, teacher.reader.definitions, clock.spent, rounds))

        learnt = _tune_scorer(scorer, teacher, corrections, clock, start.rounds, save)
        new = Trained(scorer, old.answerer.copy(), teacher.reader.definitions)
        _tune_answerer(new, teacher, clock)
        gain = corrections.gain(teacher.reader, old, new, clock, clock.left(_COMPARISON_ENDS) / 3)
        before, after = _compare(old, new, teacher, clock)

        check_graph()
        if kept := is_better(before, after, gain):
            new.save(graph.directory, held_out_f1=after, questions=learnt)
        checkpoint.discard()
    return Outcome(kept, before, after, learnt, clock.spent / 60, resumed is not None)


def _tune_scorer(
    scorer: Scorer,
    teacher: Teacher,
    corrections: Corrections,
    clock: Clock,
    done: int,
    save: Callable[[int], None],
) -> int:
    """The rounds after those `done`, and at least one. Returns how many questions were learnt from."""
    rng, general = random.Random(done), list[Lesson]()
    worlds = general_lessons(teacher.reader.embedder, rng)
    for number in range(min(done, _ROUNDS - 1), _ROUNDS):
        seconds = clock.left(_SCORER_ENDS) / (_ROUNDS - number)
        ends = clock.spent + seconds
        lessons = teacher.lessons(scorer, clock, 0.45 * seconds)
        wanted = round(teacher.rehearsal * len(lessons))
        for more in clock.within(0.2 * seconds, "recalling general wording", worlds) if seconds > 10 else ():
            general += more
            if len(general) >= 3 * wanted:
                break
        mixed = lessons + rng.sample(general, min(wanted, len(general)))
        mixed += corrections.lessons(teacher.reader, scorer, clock, 0.1 * seconds, beside=len(mixed))
        fit(
            scorer,
            mixed,
            ends - clock.spent,
            rng,
            rate=_RATE,
            epochs=teacher.epochs,
            on_step=clock.losses("scorer"),
        )
        save(number + 1)
    return len(lessons) + len(corrections)


def _tune_answerer(new: Trained, teacher: Teacher, clock: Clock) -> None:
    questions = clock.within(
        clock.left(_CASES_END), "retrieving", islice(teacher.more_questions(), _MOST_CASES)
    )
    examples = calibrated_examples(new.scorer, ((teacher.reader, labelled) for labelled in questions))
    steps = len(examples) // 8 + 1
    answerer.fit(new.answerer, examples, clock.left(_ANSWERER_ENDS), clock.losses("GNN and LoRA"), steps)


def _compare(old: Trained, new: Trained, teacher: Teacher, clock: Clock) -> tuple[float, float]:
    questions = clock.within(clock.left(_COMPARISON_ENDS), "comparing", teacher.held_out)
    scores = [
        (score(teacher.reader, old, labelled), score(teacher.reader, new, labelled)) for labelled in questions
    ]
    return fmean(before for before, _ in scores), fmean(after for _, after in scores)


@contextmanager
def _only_training_of(graph: Graph) -> Iterator[None]:
    graph.directory.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(graph.directory / "training.lock", blocking=False).acquire()
    except Timeout as error:
        raise Busy(f"The graph {graph.name!r} is already being trained.") from error
    with lock:
        yield
