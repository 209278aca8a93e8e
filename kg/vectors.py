"""Nearest neighbours by cosine, in FAISS."""

import math
from typing import Any

import faiss
import numpy as np
import numpy.typing as npt

from kg.terms import Ids

Vectors = npt.NDArray[np.float32]

_GPU_MAX_NEIGHBOURS = 2048
MOST_EXACT = 20_000  # vectors on the CPU
_SHORTLIST = 16  # times the neighbours wanted
_TRAINING_SAMPLE = 4096


class VectorIndex:
    """On the GPU if FAISS has one. It only grows, as GPU indexes must. Not thread-safe."""

    def __init__(self, width: int) -> None:
        self._index: Any = faiss.IndexFlatIP(width)
        self._on_gpu = faiss.get_num_gpus() > 0
        if self._on_gpu:
            self._gpu = faiss.StandardGpuResources()
            self._gpu.setTempMemory(64 << 20)  # the default takes up to 1.5 GiB for each index
            self._index = faiss.index_cpu_to_gpu(self._gpu, 0, self._index)
        self._ids: list[int] = []

    def __len__(self) -> int:
        return len(self._ids)

    def add(self, ids: list[int], vectors: Vectors) -> None:
        self._index.add(vectors)
        self._ids += ids
        if len(self) > MOST_EXACT and isinstance(self._index, faiss.IndexFlat):
            self._index = _approximate(self._index.reconstruct_n())

    def search(self, vectors: Vectors, k: int, hidden: set[int]) -> list[list[tuple[int, float]]]:
        """The k best (id, cosine) for each unit vector, leaving out the hidden ids."""
        most = min(len(self), _GPU_MAX_NEIGHBOURS) if self._on_gpu else len(self)
        fetched = min(k + min(k, len(hidden)), most)
        while True:
            cosines, rows = self._index.search(np.ascontiguousarray(vectors, np.float32), fetched)
            found = [self._visible(*result, hidden)[:k] for result in zip(rows, cosines, strict=True)]
            if fetched == most or all(len(neighbours) == k for neighbours in found):
                return found
            fetched = min(4 * fetched, most)

    def _visible(self, rows: Ids, cosines: Vectors, hidden: set[int]) -> list[tuple[int, float]]:
        pairs = zip(rows.tolist(), cosines.tolist(), strict=True)
        return [
            (self._ids[row], cosine) for row, cosine in pairs if row >= 0 and self._ids[row] not in hidden
        ]


def _approximate(vectors: Vectors) -> Any:
    """Scans codes of a bit a dimension, then ranks a shortlist by the vectors in half precision.

    Unlike a clustered index it has no lists to outgrow, so it is trained once, in a moment.
    """
    width = vectors.shape[1]
    recipe = f"PQ{width // math.gcd(width, 4)}x4fs,Refine(SQfp16)"
    index: Any = faiss.index_factory(width, recipe, faiss.METRIC_INNER_PRODUCT)
    index.k_factor = _SHORTLIST
    index.train(vectors[:: max(len(vectors) // _TRAINING_SAMPLE, 1)])
    index.add(vectors)
    return index
