"""Muon (Jordan et al., 2024): momentum, made orthogonal.

PyTorch's own always works in bfloat16, which few CPUs do quickly.
"""

from collections.abc import Iterable

import torch
from torch import Tensor, nn

from models.precision import fast_dtype

_MOMENTUM = 0.9
_NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)
_ITERATIONS = 4


class Muon:
    def __init__(self, matrices: Iterable[nn.Parameter], weight_decay: float) -> None:
        self._momenta = {matrix: torch.zeros_like(matrix) for matrix in matrices}
        self._weight_decay = weight_decay

    @torch.no_grad()
    def step(self, rate: float) -> None:
        """Scaled so that it takes the same rate as AdamW."""
        for matrix, momentum in self._momenta.items():
            assert matrix.grad is not None
            momentum.lerp_(matrix.grad, 1 - _MOMENTUM)
            update = _orthogonal(matrix.grad.lerp(momentum, _MOMENTUM).to(fast_dtype(matrix.device)))
            matrix.mul_(1 - rate * self._weight_decay).sub_(
                update, alpha=rate * 0.2 * max(matrix.shape) ** 0.5
            )


def _orthogonal(matrix: Tensor) -> Tensor:
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonal(matrix.T).T
    a, b, c = _NEWTON_SCHULZ
    matrix = matrix / (matrix.square().sum().sqrt() + 1e-7)
    for _ in range(_ITERATIONS):
        gram = matrix @ matrix.T
        matrix = torch.addmm(matrix, torch.addmm(gram, gram, gram, beta=b, alpha=c), matrix, beta=a)
    return matrix
