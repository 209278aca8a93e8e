"""The scorer's search and its loss, on generated worlds."""

import math
import random
from copy import deepcopy

import pytest
import torch

from kg.readings.execute import run
from kg.schema import Schema
from models.calibration import calibrated, fit_calibration
from models.generator.examples import replayed
from models.pretraining.domain_lessons import world_examples
from models.pretraining.world import World, read_domains
from models.pretraining.written import written_examples
from models.scorer.fitting import fit
from models.scorer.lessons import lesson_of, log_likelihoods, replay
from models.scorer.network import Scorer
from models.scorer.search import search


@pytest.fixture(scope="module")
def spelt(models):
    reader, examples = world_examples(read_domains()["canals"], models.own_embedder, random.Random(1))
    found = list(replayed(reader, examples))
    assert len(found) > 0.9 * len(examples)
    return found


def test_every_written_reading_runs():
    rng = random.Random(0)
    for name, domain in read_domains().items():
        world = World(domain, rng)
        schema = Schema(world.snapshot)
        examples = list(written_examples(world, schema, rng))
        assert len(examples) > 40, name
        assert sum(len(run(schema.ontology, e.reading).nodes) > 0 for e in examples) > len(examples) / 2, name


def test_search_and_training_agree_on_probabilities(models, spelt):
    """Padding and batching in training must not change what a reading scores."""
    scorer, problems = models.shipped.scorer, [drafts[0].problem for _, drafts in spelt[::12]]
    found = [search(scorer, problem)[:2] for problem in problems]
    lessons = [
        lesson_of([replay(problem, one.draft.tokens) for one in best])
        for problem, best in zip(problems, found, strict=True)
    ]
    expected = [math.log(sum(math.exp(one.log_probability) for one in best)) for best in found]
    with torch.no_grad():
        assert log_likelihoods(scorer, lessons).tolist() == pytest.approx(expected, abs=2e-3)


def test_an_untrained_scorer_learns_its_lessons(models, spelt):
    torch.manual_seed(0)
    scorer, lessons = Scorer(models.own_embedder.width), [lesson_of([drafts]) for _, drafts in spelt[:24]]
    untrained = deepcopy(scorer).eval()
    fit(scorer, lessons, math.inf, random.Random(0), rate=5e-3, epochs=40, batch_size=24)
    with torch.no_grad():
        assert log_likelihoods(untrained, lessons).mean() < -5 < -1 < log_likelihoods(scorer, lessons).mean()


def test_calibration_recovers_how_often_a_bold_scorer_is_right():
    outcomes = [([0.95, 0.03, 0.02], frozenset([right])) for right in [0] * 70 + [1] * 12 + [2] * 18]
    shares = calibrated(outcomes[0][0], fit_calibration(outcomes))
    assert shares.tolist() == pytest.approx([0.7, 0.12, 0.18], abs=0.03)
