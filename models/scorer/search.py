"""Beam search over the readings of a question."""

from contextlib import suppress
from typing import NamedTuple, Protocol

import numpy as np
import torch

from kg.errors import TooLarge
from kg.readings.tokens import Token
from models.scorer.drafts import Draft
from models.scorer.features import Problem
from models.scorer.network import Batch, Progress, Scorer

_LONGEST = 32  # tokens
_HOPELESS = -32.0  # log-probability


class Found(NamedTuple):
    draft: Draft
    log_probability: float
    focus: int  # the word of the question that the scorer was looking at when it finished


class Guide(Protocol):
    """Knowledge of the right answer, with which training searches for the readings that give it."""

    def bonuses(self, draft: Draft) -> dict[Token, float]:
        """What to add to some next tokens when the beam is chosen; -inf bars one."""

    def accepts(self, draft: Draft) -> bool: ...


@torch.inference_mode()
def search(
    scorer: Scorer, problem: Problem, width: int = 8, margin: float = 6.0, guide: Guide | None = None
) -> list[Found]:
    """The finished and the given-up readings, best first, down to `margin` below the best."""
    device = scorer.operators.device
    memory = scorer.encode(Batch.of([problem.features], device))
    drafts, at = [Draft.blank(problem)], scorer.begin(memory, 1)
    scores, bonuses = np.zeros(1), np.zeros(1)
    found: list[Found] = []
    floor = _HOPELESS
    for _ in range(_LONGEST):
        state = torch.tensor([[draft.traits() for draft in drafts]], dtype=torch.float32, device=device)
        support = torch.from_numpy(np.stack([draft.support() for draft in drafts])).to(device, torch.float32)
        log_probabilities, at = scorer.step(memory, at, state, support[None])
        totals = scores[:, None] + log_probabilities[0].cpu().numpy()  # (drafts, tokens)
        steered = bonuses[:, None] + _bonuses(guide, drafts)
        cut = floor if guide else max(floor, totals.max() - 1.5 * margin)
        merits = np.where(totals >= cut, totals + steered, -np.inf)

        kept: list[tuple[int, int, Draft]] = []
        for flat in np.argsort(-merits, axis=None)[: 3 * width].tolist():
            row, column = divmod(flat, len(problem.tokens))
            if len(kept) == width or merits[row, column] == -np.inf:
                break
            with suppress(TooLarge):  # its probability then counts against every other reading
                draft = drafts[row].extended(problem.tokens[column])
                if draft.menu is not None:
                    kept.append((row, column, draft))
                elif guide is None or guide.accepts(draft):
                    found.append(Found(draft, float(totals[row, column]), int(at.focus[0, row].argmax())))
                    floor = max(floor, totals[row, column] - margin)
        if not (kept := [one for one in kept if totals[one[:2]] >= floor]):
            break
        rows, columns, drafts = [k[0] for k in kept], [k[1] for k in kept], [k[2] for k in kept]
        scores, bonuses = totals[rows, columns], steered[rows, columns]
        at = scorer.take(
            memory, Progress(*(part[:, rows] for part in at)), torch.tensor([columns], device=device)
        )
    return sorted(
        (one for one in found if one.log_probability >= floor), key=lambda one: -one.log_probability
    )


def _bonuses(guide: Guide | None, drafts: list[Draft]) -> np.ndarray:
    index = drafts[0].problem.index
    bonuses = np.zeros((len(drafts), len(index)))
    if guide:
        for row, draft in enumerate(drafts):
            for token, bonus in guide.bonuses(draft).items():
                bonuses[row, index[token]] = bonus
    return bonuses
