"""Training examples for the scorer, and the loss on them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import numpy.typing as npt
import torch
from torch import Tensor

from kg.readings.tokens import Op, Token
from models.scorer.drafts import Draft
from models.scorer.features import Features, Halves, Problem
from models.scorer.network import IMPOSSIBLE, Batch, Scorer, padded


class Lesson(NamedTuple):
    """A question with R right readings of up to T tokens. Any one of them will do."""

    features: Features
    tokens: npt.NDArray[np.int16]  # (R, T), -1 past the end
    states: Halves  # (R, T, STATE_TRAITS)
    support: Halves  # (R, T, C)


def replay(problem: Problem, tokens: Sequence[Token]) -> list[Draft]:
    """The draft after each token, from the blank one on. It gives up at the first that is not on offer."""
    drafts = [Draft.blank(problem)]
    for token in tokens:
        if drafts[-1].menu is None:
            break
        drafts.append(drafts[-1].extended(token if drafts[-1].offers(token) else Op.GIVE_UP))
    return drafts


def lesson_of(readings: Sequence[list[Draft]]) -> Lesson:
    problem = readings[0][0].problem
    tokens = [
        np.array([problem.index[token] for token in drafts[-1].tokens], np.int16) for drafts in readings
    ]
    states = [np.array([draft.traits() for draft in drafts[:-1]], np.float16) for drafts in readings]
    support = [np.stack([draft.support() for draft in drafts[:-1]]) for drafts in readings]
    return Lesson(
        problem.features, padded(tokens, -1).numpy(), padded(states).numpy(), padded(support).numpy()
    )


def log_likelihoods(scorer: Scorer, lessons: Sequence[Lesson]) -> Tensor:
    """For each lesson, the log of the probability that the scorer gives to its right readings together."""
    device = scorer.operators.device
    memory = scorer.encode(Batch.of([lesson.features for lesson in lessons], device))
    tokens = padded([lesson.tokens for lesson in lessons], -1).to(device, torch.long)
    states = padded([lesson.states for lesson in lessons]).to(device, torch.float32)
    support = padded([lesson.support for lesson in lessons], np.nan).to(device, torch.float32)
    at = scorer.begin(memory, tokens.shape[1])
    totals = torch.where(tokens[..., 0] < 0, IMPOSSIBLE, 0.0)
    for position, token in enumerate(tokens.unbind(2)):
        log_probabilities, at = scorer.step(memory, at, states[:, :, position], support[:, :, position])
        totals = totals + log_probabilities.gather(2, token.clamp(min=0)[..., None])[..., 0] * (token >= 0)
        at = scorer.take(memory, at, token.clamp(min=0))
    return totals.logsumexp(1)
