"""Changing a graph, inside one transaction. Nothing here needs the graph in memory."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
from pyoxigraph import BlankNode

from kg.adjacency import NO_TRIPLES, distinct_rows
from kg.errors import BadInput, NotFound
from kg.rdf.document import DEFAULT_GRAPH, Document
from kg.store.changes import Change, log_change
from kg.store.database import Connection, insert_rows, select_ids
from kg.store.graphs import GraphRecord
from kg.store.terms import find_terms, store_terms
from kg.terms import Ids

MAX_SOURCE_CHARACTERS = 1_024

_NO_SOURCE = 0
_NOT_STAGED = """NOT EXISTS (
    SELECT 1 FROM staged AS t WHERE t.s = statements.s AND t.p = statements.p AND t.o = statements.o
                                AND t.context = statements.context AND t.source = statements.source)"""


class Written(NamedTuple):
    """Distinct triples, whichever sources and graph names state them."""

    added: int
    removed: int
    triples: int


class GraphWriter:
    """Good for one call of one public method."""

    def __init__(self, connection: Connection, graph: GraphRecord) -> None:
        self._connection = connection
        self._graph = graph

    def add(self, documents: Sequence[Document], if_changed: bool) -> Written:
        """Each document that has a source takes the place of what that source gave before."""
        if if_changed:
            documents = self._of_changed_sources(documents)
        sources = self._record_sources(documents)
        conditions = [f"source = {id} AND source <> 0" for id in sources.values()]
        return self._put(documents, sources, conditions)

    def replace(self, documents: Sequence[Document]) -> Written:
        graph = [self._graph.id]
        self._connection.execute("DELETE FROM sources WHERE graph = ?", graph)
        self._connection.execute("UPDATE graphs SET replacements = replacements + 1 WHERE id = ?", graph)
        return self._put(documents, self._record_sources(documents), ["TRUE"])

    def remove(self, documents: Sequence[Document]) -> Written:
        """From every source; and from every named graph, unless the statement names one."""
        if any(isinstance(term, BlankNode) for document in documents for term in document.terms):
            raise BadInput(
                "Triples with blank nodes cannot be removed one by one, since a blank node means nothing "
                "outside its own document. Ingest their source again without them, or delete that source."
            )
        deleted, labels = [], [NO_TRIPLES]
        for document in documents:
            ids = find_terms(self._connection, self._graph, document)
            deleted += [self._delete_statement(*quad) for quad in ids[document.quads].tolist()]
            labels.append(ids[document.labels[:, :3]])
        if any(map(len, deleted)):
            deleted += [self._delete_statement(*label) for label in self._unused(np.concatenate(labels))]
        return self._finish(NO_TRIPLES, deleted)

    def remove_source(self, name: str) -> Written:
        _check_source(name)
        query = "DELETE FROM sources WHERE graph = ? AND name = ? RETURNING id"
        for (source,) in self._connection.execute(query, [self._graph.id, name]).fetchall():
            return self._finish(NO_TRIPLES, [self._delete("source = ? AND source <> 0", source)])
        raise NotFound(f"The graph {self._graph.name!r} has no source named {name!r}.")

    def _of_changed_sources(self, documents: Sequence[Document]) -> list[Document]:
        query = "SELECT name, fingerprint FROM sources WHERE graph = ?"
        stored = dict(self._connection.execute(query, [self._graph.id]))
        unchanged = {name for name, given in _fingerprints(documents).items() if stored.get(name) == given}
        return [document for document in documents if document.source not in unchanged]

    def _put(self, documents: Sequence[Document], sources: dict[str, int], superseded: list[str]) -> Written:
        """Store the documents, and delete every other statement that meets a `superseded` condition."""
        parts = [np.empty((0, 5), np.int64)]
        for document, ids in zip(
            documents, store_terms(self._connection, self._graph, documents), strict=True
        ):
            source = _NO_SOURCE if document.source is None else sources[document.source]
            parts.append(np.insert(ids[np.concatenate([document.quads, document.labels])], 4, source, axis=1))
        rows = np.concatenate(parts)
        rows = rows[rows[:, 0].argsort(kind="stable")]  # a B-tree fills fastest in order
        if not self._graph.triples:  # a first load has nothing to be compared with
            insert_rows(self._connection, "statements", np.insert(rows, 0, self._graph.id, axis=1))
            return self._finish(distinct_rows(rows[:, :3]), [])
        with self._staged(rows):
            added = self._staged_but_absent()
            deleted = [self._delete(f"{condition} AND {_NOT_STAGED}") for condition in superseded]
            query = "INSERT INTO statements SELECT ?, staged.* FROM staged WHERE TRUE ON CONFLICT DO NOTHING"
            self._connection.execute(query, [self._graph.id])
        return self._finish(added, deleted)

    def _record_sources(self, documents: Sequence[Document]) -> dict[str, int]:
        return {name: self._record_source(name, given) for name, given in _fingerprints(documents).items()}

    def _record_source(self, name: str, fingerprint: str) -> int:
        _check_source(name)
        query = """INSERT INTO sources
                   VALUES (?, (SELECT COALESCE(MAX(id), 0) + 1 FROM sources WHERE graph = ?), ?, ?)
                   ON CONFLICT (graph, name) DO UPDATE SET fingerprint = excluded.fingerprint RETURNING id"""
        graph = self._graph.id
        return int(select_ids(self._connection, 1, query, [graph, graph, name, fingerprint])[0, 0])

    @contextmanager
    def _staged(self, rows: Ids) -> Iterator[None]:
        """Fills `staged` for the block, with zeros for any columns that the rows lack."""
        insert_rows(self._connection, "staged", np.pad(rows, [(0, 0), (0, 5 - rows.shape[1])]))
        yield
        self._connection.execute("DELETE FROM staged")  # on an error the rollback does this

    def _staged_but_absent(self) -> Ids:
        query = """SELECT DISTINCT s, p, o FROM staged AS t WHERE NOT EXISTS (
                       SELECT 1 FROM statements WHERE graph = ? AND s = t.s AND p = t.p AND o = t.o)"""
        return select_ids(self._connection, 3, query, [self._graph.id])

    def _delete(self, condition: str, *parameters: int) -> Ids:
        query = f"DELETE FROM statements WHERE graph = ? AND {condition} RETURNING s, p, o"
        return select_ids(self._connection, 3, query, [self._graph.id, *parameters])

    def _delete_statement(self, s: int, p: int, o: int, context: int = DEFAULT_GRAPH) -> Ids:
        if context == DEFAULT_GRAPH:
            return self._delete("s = ? AND p = ? AND o = ?", s, p, o)
        return self._delete("s = ? AND p = ? AND o = ? AND context = ?", s, p, o, context)

    def _unused(self, labels: Ids) -> list[list[int]]:
        """The labels made for plain names that nothing else mentions. No index serves this, so it scans."""
        if not len(labels):
            return []
        names = "(SELECT s FROM staged)"
        query = f"""SELECT s, p, o FROM staged AS t
                    WHERE NOT EXISTS (SELECT 1 FROM statements
                                      WHERE graph = ? AND s = t.s AND (p <> t.p OR o <> t.o))
                      AND s NOT IN (SELECT p FROM statements WHERE graph = ? AND p IN {names})
                      AND s NOT IN (SELECT o FROM statements WHERE graph = ? AND o IN {names})"""
        with self._staged(labels):
            unused: list[list[int]] = select_ids(self._connection, 3, query, [self._graph.id] * 3).tolist()
        return unused

    def _finish(self, added: Ids, deleted: list[Ids]) -> Written:
        """A deleted statement takes its triple along only if no other source or named graph states it."""
        removed = NO_TRIPLES
        if any(map(len, deleted)):
            with self._staged(np.concatenate(deleted)):
                removed = self._staged_but_absent()
        if len(added) or len(removed):
            log_change(self._connection, self._graph, Change(added, removed))
        return Written(len(added), len(removed), self._graph.triples + len(added) - len(removed))


def _fingerprints(documents: Sequence[Document]) -> dict[str, str]:
    """Of each source, which may come in several documents."""
    joined: dict[str, str] = {}
    for document in documents:
        if document.source is not None:
            joined[document.source] = joined.get(document.source, "") + document.fingerprint
    return joined


def _check_source(name: str) -> None:
    unstorable = any(character < " " or "\ud800" <= character <= "\udfff" for character in name)
    if unstorable or not 0 < len(name) <= MAX_SOURCE_CHARACTERS:
        raise BadInput(
            f"{name[:80]!r} cannot name a source. Use 1 to {MAX_SOURCE_CHARACTERS:,} characters of "
            "UTF-8 text, with no control characters."
        )
