"""Training the GNN, its projector, the gain and the LoRA adapter together, within a time limit."""

import math
import random
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import torch
from torch import Tensor

from models.answerer.answerer import Answerer, Tuning
from models.answerer.prompt import priors, write_prompt
from models.case import Case

Example = tuple[Case, frozenset[int]]  # the right options; len(options) stands for "none"

_BATCH = 4
_POOL = 16 * _BATCH  # examples drawn at once and sorted by length, so that a batch has little padding
_RATES = {"encoder": 1e-3, "vote": 1e-3, "decoder": 1e-3, "log_gain": 3e-2}
_WARM_UP = 0.05
_LEAST_NEED = 0.1


class _Sample(NamedTuple):
    case: Case
    right: list[int]
    weight: float


def fit(
    answerer: Answerer,
    examples: Sequence[Example],
    seconds: float,
    on_step: Callable[[float, float], None] = lambda share, loss: None,
    steps: int | None = None,
    seed: int = 0,
) -> int:
    """Train in place until the time or the steps run out, and return how many steps were taken.

    `on_step` gets the share of the run that is done and the step's loss. It may raise to end the run.
    """
    if answerer.tuning is None:
        raise ValueError("An untuned answerer has nothing to train: start from Answerer.fresh.")
    began = time.monotonic()
    optimizer = _optimizer(answerer.tuning)
    taken, share, pace = 0, 0.0, 0.0
    for batch in _batches(answerer, examples, random.Random(seed)):
        if share >= 1 or time.monotonic() - began + pace >= seconds:
            break
        for group, rate in zip(optimizer.param_groups, _RATES.values(), strict=True):
            group["lr"] = rate * min(0.1 + share / _WARM_UP, 1 - share)
        loss, votes_loss = _losses(answerer, batch)
        torch.autograd.backward([loss, votes_loss])
        torch.nn.utils.clip_grad_norm_(answerer.tuning.trained().values(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
        taken += 1
        spent = time.monotonic() - began
        pace, share = spent / taken, min(max(spent / seconds, taken / steps if steps else 0), 1)
        on_step(share, loss.item())
    return taken


def _optimizer(tuning: Tuning) -> torch.optim.Optimizer:
    trained = tuning.trained()
    groups = [{"params": [p for name, p in trained.items() if name.startswith(part)]} for part in _RATES]
    return torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)


@torch.enable_grad()
def _losses(answerer: Answerer, batch: list[_Sample]) -> tuple[Tensor, Tensor]:
    """Of the answer, and of the graph tokens' own votes, which teach the GNN before the LLM can read it."""
    cases = [sample.case for sample in batch]
    tokens = [answerer.graph_tokens(case) for case in cases]
    voted = []
    for case, rows in zip(cases, tokens, strict=True):
        assert rows is not None
        prior = rows.new_tensor(priors(case))
        voted.append(prior + answerer.votes(rows)[: len(prior)])
    return _cross_entropy(answerer.logits(cases, tokens), batch), _cross_entropy(voted, batch)


def _cross_entropy(logits: list[Tensor], batch: list[_Sample]) -> Tensor:
    losses = [
        sample.weight * (row.logsumexp(0) - row[sample.right].logsumexp(0))
        for sample, row in zip(batch, logits, strict=True)
    ]
    return torch.stack(losses).mean()


def _batches(answerer: Answerer, examples: Sequence[Example], rng: random.Random) -> Iterator[list[_Sample]]:
    """Importance sampling: a case that the priors already get right has little gradient, so it is seldom
    drawn, and counts for more when it is. The loss stays that of all the examples, and so calibrated.
    """
    for case, right in examples:
        if not right <= set(range(len(priors(case)))):
            raise ValueError(f"A right option of {case.question!r} is not among its options.")
    useful = [
        (case, right)
        for case, right in examples
        if len(right) < len(priors(case)) and any(math.isfinite(priors(case)[i]) for i in right)
    ]
    needs = [
        max(1 - float(torch.tensor(priors(case)).float().softmax(0)[list(right)].sum()), _LEAST_NEED)
        for case, right in useful
    ]
    mean_need = sum(needs) / max(len(needs), 1)
    pool: list[_Sample] = []
    while useful:
        for i in rng.sample(range(len(useful)), len(useful)):
            if rng.random() < needs[i]:
                pool.append(_shuffled(*useful[i], mean_need / needs[i], rng))
            if len(pool) == _POOL:
                pool.sort(key=lambda sample: len(write_prompt(answerer.llm, sample.case).tokens))
                for start in rng.sample(range(0, _POOL, _BATCH), _POOL // _BATCH):
                    yield pool[start : start + _BATCH]
                pool = []


def _shuffled(case: Case, right: frozenset[int], weight: float, rng: random.Random) -> _Sample:
    """So that no letter is learned as the usual answer. "None" stays last."""
    order = rng.sample(range(len(case.options)), len(case.options))
    moved = [new for new, old in enumerate([*order, len(order)]) if old in right]
    return _Sample(replace(case, options=tuple(case.options[i] for i in order)), moved, weight)
