"""Putting a question with known answers to the models, to train the answerer on it or to score them."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from models.answerer.fitting import Example
from models.answerer.prompt import priors
from models.bundle import Trained
from models.calibration import NEUTRAL, Calibration, calibrated, fit_calibration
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


def calibrated_examples(scorer: Scorer, questions: Iterable[tuple[Reader, Labelled]]) -> list[Example]:
    """Calibrate the scorer on the questions, and give them as the answerer will then see them."""
    scorer.calibration = NEUTRAL
    examples = []
    for reader, labelled in questions:
        case, grades = graded_case(reader, scorer, labelled)
        examples.append(
            (case, frozenset([i for i, f1 in enumerate(grades) if f1 >= _RIGHT] or [len(grades)]))
        )
    scorer.calibration = fit_calibration([(np.exp(priors(case)).tolist(), right) for case, right in examples])
    return [(_recalibrated(case, scorer.calibration), right) for case, right in examples]


def _recalibrated(case: Case, calibration: Calibration) -> Case:
    *shares, none = np.log(calibrated(np.exp(priors(case)).tolist(), calibration)).tolist()
    options = tuple(replace(option, prior=share) for option, share in zip(case.options, shares, strict=True))
    return replace(case, options=options, none_prior=none)


def score(reader: Reader, trained: Trained, labelled: Labelled) -> float:
    """The F1 of the answer that a user would get."""
    case, grades = graded_case(reader.defining(trained.definitions), trained.scorer, labelled)
    chosen, _ = verdict(trained.answerer.choose(case, trained.answerer.encode(case)))
    return float(not labelled.answers) if chosen is None else grades[chosen]
