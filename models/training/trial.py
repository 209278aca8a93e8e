"""Putting a question with known answers to the models, to train the answerer on it or to score them."""

from models.answerer.fitting import Example
from models.bundle import Trained
from models.candidates import read, verdict
from models.case import Case
from models.cases import case_of, retrieve_for
from models.questions import Labelled
from models.reader import Reader
from models.scorer.network import Scorer
from models.training.gold import Gold

_RIGHT = 0.8  # F1


def graded_case(reader: Reader, scorer: Scorer, labelled: Labelled) -> tuple[Case, list[float]]:
    """What the answerer would be shown, and the F1 of each option."""
    mentions = reader.link(labelled.question)
    candidates = read(scorer, reader.pose(mentions))
    case = case_of(reader.schema, labelled.question, candidates, retrieve_for(reader, mentions, candidates))
    gold = Gold(reader.schema, labelled.answers)
    return case, [gold.f1(candidate.result.answers) for candidate in candidates.ranked]


def answerer_example(reader: Reader, scorer: Scorer, labelled: Labelled) -> Example:
    case, grades = graded_case(reader, scorer, labelled)
    return case, frozenset([i for i, grade in enumerate(grades) if grade >= _RIGHT] or [len(grades)])


def score(reader: Reader, trained: Trained, labelled: Labelled) -> float:
    """The F1 of the answer that a user would get."""
    case, grades = graded_case(reader, trained.scorer, labelled)
    chosen, _ = verdict(trained.answerer.choose(case, trained.answerer.encode(case)))
    return float(not labelled.answers) if chosen is None else grades[chosen]
