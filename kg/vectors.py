"""Nearest neighbours by cosine, in FAISS."""

from typing import Any

import faiss
import numpy as np
import numpy.typing as npt

from kg.terms import Ids

Vectors = npt.NDArray[np.float32]

_GPU_MAX_NEIGHBOURS = 2048


class VectorIndex:
    """Exact search, on the GPU if FAISS has one. It only grows, as GPU indexes must. Not thread-safe."""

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
