import faiss
import numpy as np

from kg.vectors import MOST_EXACT, VectorIndex


def test_a_large_index_turns_approximate_and_still_finds_old_and_new_neighbours():
    rng = np.random.default_rng(0)
    topics = rng.normal(size=(500, 96))
    vectors = topics[rng.integers(500, size=MOST_EXACT + 5000)] + rng.normal(size=(MOST_EXACT + 5000, 96))
    vectors = (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float32)
    index = VectorIndex(96)
    for rows in np.array_split(np.arange(len(vectors)), 23):
        index.add((rows + 7).tolist(), vectors[rows])
    assert not isinstance(index._index, faiss.IndexFlat)

    asked = np.arange(0, len(vectors), 250)
    found = index.search(vectors[asked], 10, hidden=set((asked + 7).tolist()))
    cosines = vectors[asked] @ vectors.T
    cosines[:, asked] = -1
    exact = np.argsort(-cosines)[:, :10] + 7
    shared = [len(dict(near).keys() & set(best)) for near, best in zip(found, exact.tolist(), strict=True)]
    assert np.mean(shared) >= 9.5
    assert all(abs(cosines[0, id - 7] - cosine) < 1e-3 for id, cosine in found[0])
