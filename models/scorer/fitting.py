"""Gradient descent on lessons, paced by the clock."""

import random
import time
from collections.abc import Callable, Iterator, Sequence

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel

from models.precision import fast_dtype
from models.scorer.lessons import Lesson, log_likelihoods
from models.scorer.muon import Muon
from models.scorer.network import Scorer

_WARM_UP = 0.03  # of the time
_COOL_DOWN = 0.7
_POOL = 40  # batches that are sorted together, so that each holds lessons of like size


def fit(
    scorer: Scorer,
    lessons: Sequence[Lesson],
    seconds: float,
    rng: random.Random,
    *,
    rate: float,
    epochs: float,
    batch_size: int = 32,
    on_step: Callable[[float, float], None] = lambda share, loss: None,
) -> None:
    """Train until the time or the epochs run out, with the rate falling to zero by then."""
    matrices = {
        p for name, p in scorer.named_parameters() if "weight" in name and p.dim() == 2 and min(p.shape) >= 40
    }
    muon = Muon(matrices, weight_decay=0.05)
    others = [p for p in scorer.parameters() if p not in matrices]
    adam = torch.optim.AdamW(others, betas=(0.9, 0.98), weight_decay=0.0, fused=True)
    started, seen = time.monotonic(), 0
    scorer.train()
    for batch in _batches(lessons, batch_size, rng):
        share = max((time.monotonic() - started) / max(seconds, 1e-9), seen / (epochs * len(lessons)))
        if share >= 1:
            break
        now = rate * min(share / _WARM_UP + 0.01, 1, (1 - share) / _COOL_DOWN)
        adam.param_groups[0]["lr"] = now
        loss = _loss(scorer, batch)
        scorer.zero_grad()
        torch.autograd.backward(loss)
        torch.nn.utils.clip_grad_norm_(scorer.parameters(), 2.0)
        muon.step(now)
        adam.step()
        seen += len(batch)
        on_step(share, loss.item())
    scorer.eval()


def _loss(scorer: Scorer, batch: list[Lesson]) -> torch.Tensor:
    device = scorer.operators.device
    dtype = fast_dtype(device)
    # Over so few words, plain attention is quicker than the fused kernels.
    with torch.autocast(device.type, torch.bfloat16, dtype == torch.bfloat16), sdpa_kernel(SDPBackend.MATH):
        return -log_likelihoods(scorer, batch).mean()


def _batches(lessons: Sequence[Lesson], size: int, rng: random.Random) -> Iterator[list[Lesson]]:
    while lessons:
        shuffled = rng.sample(lessons, len(lessons))
        for start in range(0, len(shuffled), size * _POOL):
            pool = sorted(shuffled[start : start + size * _POOL], key=_bulk)
            batches = [pool[first : first + size] for first in range(0, len(pool), size)]
            yield from rng.sample(batches, len(batches))


def _bulk(lesson: Lesson) -> tuple[bool, int, int]:
    words, candidates, _ = lesson.features.pairs.shape
    readings, length = lesson.tokens.shape
    return readings > 1, length // 3, words * (candidates + 60)
