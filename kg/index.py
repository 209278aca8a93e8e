"""Which of a graph's terms can be found by meaning, and keeping that in step with the graph."""

from collections.abc import Sequence
from itertools import islice
from threading import Lock
from typing import Protocol

import numpy as np

from kg.snapshot import Snapshot
from kg.store.database import Database
from kg.store.embeddings import Vector, load_vectors, save_vectors
from kg.terms import RDFS_LABEL, Ids
from kg.vectors import VectorIndex, Vectors

_LOAD_BATCH = 10_000
_HIDDEN_BEFORE_REBUILD = 1_000


class Embeds(Protocol):
    @property
    def name(self) -> str:
        """Two embedders of one name must give the same vectors."""

    def embed(self, texts: Sequence[str]) -> Vectors:
        """(n, d) unit rows."""


def searchable(snapshot: Snapshot, ids: Ids) -> Ids:
    """Of these, the predicates and then the text literals and unlabelled IRIs that stand in a triple."""
    terms, edges = snapshot.terms, snapshot.edges
    is_node = terms.is_text(ids) | ~(terms.is_literal(ids) | terms.is_blank(ids))
    is_node &= edges.degrees(ids) > 0
    if (label := terms.find(RDFS_LABEL)) is not None:
        is_node[edges.follow(ids, label)[0]] = False
    is_predicate = np.isin(ids, list(edges.predicates()))
    return np.concatenate([ids[is_predicate], ids[is_node & ~is_predicate]])


class TermIndex:
    """One graph's terms under one embedding model. Thread-safe; embedding does not hold up searches."""

    def __init__(self, database: Database, model: str, snapshot: Snapshot) -> None:
        self._database = database
        self._model = model
        self._terms = snapshot.terms
        self._lock = Lock()
        self._embedding_turn = Lock()
        self._vectors: VectorIndex | None = None
        self._held: set[int] = set()  # the terms in _vectors
        self._hidden: set[int] = set()  # those of them that are no longer searchable
        self._waiting: dict[int, None] = {}  # searchable but not embedded, oldest first
        self.update(snapshot, np.arange(len(snapshot.terms)))

    def update(self, snapshot: Snapshot, touched: Ids) -> None:
        """Catch up with a snapshot, given the distinct terms of the triples that have come or gone."""
        wanted = searchable(snapshot, touched).tolist()
        unwanted = set(touched.tolist()).difference(wanted)
        with self._lock:
            for id in unwanted:
                self._waiting.pop(id, None)
            self._hidden |= unwanted & self._held
            self._hidden.difference_update(wanted)
            if len(self._hidden) > max(_HIDDEN_BEFORE_REBUILD, len(self._held) // 4):
                wanted += self._held.difference(self._hidden, wanted)
                self._vectors, self._held, self._hidden = None, set(), set()
            new = [id for id in wanted if id not in self._held and id not in self._waiting]
            self._waiting.update(dict.fromkeys(new))
            for start in range(0, len(new), _LOAD_BATCH):
                texts = {id: self._terms.text(id) for id in new[start : start + _LOAD_BATCH]}
                self._admit(texts, load_vectors(self._database, self._model, list(texts.values())))

    def pending(self) -> int:
        return len(self._waiting)

    def embed_pending(self, embedder: Embeds, limit: int) -> int:
        with self._embedding_turn:
            with self._lock:
                texts = {id: self._terms.text(id) for id in islice(self._waiting, limit)}
            # Another process, or another graph, may have embedded some since they began to wait.
            vectors = load_vectors(self._database, self._model, list(texts.values()))
            if missing := [text for text in dict.fromkeys(texts.values()) if text not in vectors]:
                fresh = dict(zip(missing, embedder.embed(missing).astype(np.float16), strict=True))
                save_vectors(self._database, self._model, fresh)
                vectors |= fresh
            with self._lock:
                self._admit(texts, vectors)
                return len(self._waiting)

    def nearest(self, vectors: Vectors, k: int) -> list[list[tuple[int, float]]]:
        with self._lock:
            if self._vectors is None or k < 1 or not len(vectors):
                return [[] for _ in vectors]
            return self._vectors.search(vectors, k, self._hidden)

    def _admit(self, texts: dict[int, str], vectors: dict[str, Vector]) -> None:
        ready = [id for id, text in texts.items() if text in vectors and id in self._waiting]
        if not ready:
            return
        rows = np.array([vectors[texts[id]] for id in ready], np.float32)
        if self._vectors is None:
            self._vectors = VectorIndex(rows.shape[1])
        self._vectors.add(ready, rows)
        self._held.update(ready)
        for id in ready:
            del self._waiting[id]
