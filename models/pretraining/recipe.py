"""The stages that make the shipped weights."""

import logging
import random
from statistics import fmean

from models import answerer
from models.answerer import Answerer
from models.bundle import Models, Trained
from models.pretraining.corpus import Corpus
from models.scorer.fitting import fit
from models.scorer.network import Scorer
from models.training.trial import calibrated_examples, score

log = logging.getLogger(__name__)

_WORLDS = 3  # of each domain, beside one in which its things are classes
_RATE, _BATCH = 3e-3, 96
_FIRST_SHARE = 0.2  # of the scorer's time: enough for it to find the databases' readings
_DATABASE_REPEATS = 3  # they are few, and the only analytical questions that people wrote
_VALIDATION = 150  # questions of each source, kept from calibration and the answerer too


def train_scorer(corpus: Corpus, models: Models, minutes: float, rng: random.Random) -> Scorer:
    lessons = [
        *corpus.pair_lessons(),
        *(lesson for _ in range(_WORLDS) for lesson in corpus.domain_lessons()),
        *corpus.domain_lessons(as_classes=True),
    ]
    log.info("%d lessons from pairs and domains", len(lessons))
    scorer = Scorer(models.own_embedder.width).to(models.device)
    fit(scorer, lessons, 60 * minutes * _FIRST_SHARE, rng, rate=_RATE, epochs=4, batch_size=_BATCH)
    lessons += list(corpus.database_lessons(scorer)) * _DATABASE_REPEATS
    log.info("%d lessons with the databases", len(lessons))
    fit(scorer, lessons, 60 * minutes * (1 - _FIRST_SHARE), rng, rate=_RATE, epochs=8, batch_size=_BATCH)
    return scorer


def finish(
    scorer: Scorer, corpus: Corpus, models: Models, minutes: float, rng: random.Random
) -> tuple[Trained, dict[str, float]]:
    """Calibrate the scorer and train the answerer, on schemas as new to the scorer as users' will be."""
    held_out = {source: rng.sample(found, len(found)) for source, found in corpus.held_out().items()}
    kept_back = {source: min(_VALIDATION, len(found) // 3) for source, found in held_out.items()}
    examples = calibrated_examples(
        scorer, (q for source, found in held_out.items() for q in found[kept_back[source] :])
    )
    log.info("%d cases for the answerer; calibration %s", len(examples), scorer.calibration)
    trained = Trained(scorer, Answerer.fresh(models.llm, models.own_embedder))
    answerer.fit(trained.answerer, examples, 60 * minutes)
    return trained, {
        source: fmean(score(reader, trained, question) for reader, question in found[: kept_back[source]])
        for source, found in held_out.items()
    }
