"""Embeddings, keyed by model and text and shared by all graphs, so that no text is embedded twice."""

from collections.abc import Mapping, Sequence
from hashlib import blake2b

import numpy as np
import numpy.typing as npt

from kg.store.database import Database, select_among

Vector = npt.NDArray[np.float16]  # half the room, for an error in a cosine of under 0.001


def load_vectors(database: Database, model: str, texts: Sequence[str]) -> dict[str, Vector]:
    """Those of the texts that have been embedded."""
    text_of = {_digest(text): text for text in texts}
    query = "SELECT digest, vector FROM embeddings WHERE model = ? AND digest IN"
    with database.reading() as connection:
        stored = select_among(connection, query, model, list(text_of))
    return {text_of[digest]: np.frombuffer(vector, "<f2") for digest, vector in stored.items()}


def save_vectors(database: Database, model: str, vectors: Mapping[str, Vector]) -> None:
    rows = [(model, _digest(text), vector.astype("<f2").tobytes()) for text, vector in vectors.items()]
    with database.writing() as connection:
        connection.executemany("INSERT INTO embeddings VALUES (?, ?, ?) ON CONFLICT DO NOTHING", rows)


def _digest(text: str) -> bytes:
    return blake2b(text.encode(), digest_size=16).digest()
