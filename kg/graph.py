"""A stored graph as this process holds it in memory, kept current from the change log."""

from collections.abc import Iterator
from pathlib import Path
from threading import Lock

import numpy as np

from kg.adjacency import NO_TRIPLES, Adjacency
from kg.edge_table import distinct
from kg.errors import NotFound
from kg.index import Embeds, TermIndex
from kg.rdf.formats import Format
from kg.rdf.write import write
from kg.snapshot import Snapshot
from kg.store.changes import changes_since
from kg.store.database import Connection, Database
from kg.store.feedback import Feedback, delete_feedback, read_feedback, save_feedback
from kg.store.graphs import GraphRecord, find_graph, read_quads, read_triples
from kg.store.terms import read_terms
from kg.terms import Ids, Terms
from kg.vectors import Vectors


class Graph:
    """One incarnation of a name. Once that is dropped every method raises NotFound. Thread-safe."""

    def __init__(self, database: Database, record: GraphRecord, directory: Path) -> None:
        self.name = record.name
        self.incarnation = record.incarnation
        self.directory = directory  # for its trained weights; not created here, and deleted on drop
        self._database = database
        self._lock = Lock()
        self._version = 0
        self._snapshot = Snapshot(Terms(), Adjacency.of(NO_TRIPLES))
        self._index_lock = Lock()  # taken before _lock, never after
        self._indexes: dict[str, TermIndex] = {}
        self._unindexed: dict[str, list[Ids]] = {}  # for each index, terms touched since it last caught up

    def snapshot(self) -> Snapshot:
        """The graph as it is now. The same object is handed out until the graph changes."""
        with self._lock:
            return self._catch_up()

    def size(self) -> int:
        """How many triples it has, without loading them."""
        with self._database.reading() as connection:
            return self._record(connection).triples

    def replacements(self) -> int:
        """How often it has been replaced whole, by which long work can tell that it should stop."""
        with self._database.reading() as connection:
            return self._record(connection).replacements

    def export(self, format: Format) -> Iterator[bytes]:
        with self._database.reading() as connection:
            record = self._record(connection)
            with self._lock:
                self._read_new_terms(connection, record)
            quads = read_quads(connection, record)
        return write(self._snapshot.terms, quads, format)

    def feedback(self) -> list[Feedback]:
        with self._database.reading() as connection:
            return read_feedback(connection, self._record(connection))

    def give_feedback(self, feedback: Feedback) -> None:
        """It takes the place of any on the same question."""
        with self._database.writing() as connection:
            save_feedback(connection, self._record(connection), feedback)

    def withdraw_feedback(self, id: str) -> None:
        with self._database.writing() as connection:
            delete_feedback(connection, self._record(connection), id)

    def pending_embeddings(self, embedder: Embeds) -> int:
        return self._index(embedder).pending()

    def embed_pending(self, embedder: Embeds, limit: int) -> int:
        """Embed and store up to `limit` waiting texts, and tell how many still wait."""
        return self._index(embedder).embed_pending(embedder, limit)

    def nearest(self, embedder: Embeds, vectors: Vectors, k: int) -> list[list[tuple[int, float]]]:
        """(term id, cosine) for each vector, best first, among the embedded terms still in a triple."""
        return self._index(embedder).nearest(vectors, k)

    def _record(self, connection: Connection) -> GraphRecord:
        record = find_graph(connection, self.name)
        if record.incarnation != self.incarnation:
            raise NotFound(f"The graph {self.name!r} has been dropped.")
        return record

    def _read_new_terms(self, connection: Connection, record: GraphRecord) -> None:
        terms = self._snapshot.terms
        for batch in read_terms(connection, record, len(terms)):
            terms.extend(batch)

    def _catch_up(self) -> Snapshot:
        with self._database.reading() as connection:
            record = self._record(connection)
            if record.version == self._version:
                return self._snapshot
            self._read_new_terms(connection, record)
            changes = changes_since(connection, record, self._version) if self._version else None
            if changes is None:
                edges, touched = Adjacency.of(read_triples(connection, record)), np.arange(record.terms)
            else:
                edges = self._snapshot.edges
                for added, removed in changes:
                    edges = edges.changed(added, removed)
                touched = np.concatenate([rows.ravel() for change in changes for rows in change])
        for unindexed in self._unindexed.values():
            unindexed.append(touched)
        self._version, self._snapshot = record.version, Snapshot(self._snapshot.terms, edges)
        return self._snapshot

    def _index(self, embedder: Embeds) -> TermIndex:
        model = embedder.name
        with self._index_lock:
            with self._lock:
                snapshot = self._catch_up()
                touched, self._unindexed[model] = self._unindexed.get(model), []
            index = self._indexes.pop(model, None)  # so that one whose update fails is built afresh
            if index is None:
                index = TermIndex(self._database, model, snapshot)
            elif touched:
                index.update(snapshot, distinct(np.concatenate(touched)))
            self._indexes[model] = index
            return index
