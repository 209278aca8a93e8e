"""Changing a graph, inside one transaction. Nothing here needs the graph in memory."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from pyoxigraph import BlankNode

from kg.adjacency import NO_TRIPLES
from kg.errors import BadInput, NotFound
from kg.rdf.document import DEFAULT_GRAPH, Document
from kg.store.changes import Change, log_change
from kg.store.database import Connection, insert_ids, select_among, select_ids
from kg.store.graphs import GraphRecord
from kg.terms import Ids

MAX_SOURCE_CHARACTERS = 1_024

_NO_SOURCE = 0
_UNKNOWN_TERM = -2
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
        self._term_count = graph.terms

    def add(self, documents: Sequence[Document], if_changed: bool) -> Written:
        """Each document that has a source takes the place of what that source gave before."""
        if if_changed:
            documents = self._of_changed_sources(documents)
        sources = self._stage_documents(documents)
        added = self._staged_but_absent()
        outdated = [self._delete(f"source = ? AND source <> 0 AND {_NOT_STAGED}", s) for s in sources]
        self._insert_staged()
        return self._finish(added, outdated)

    def replace(self, documents: Sequence[Document]) -> Written:
        graph = [self._graph.id]
        self._connection.execute("DELETE FROM sources WHERE graph = ?", graph)
        self._connection.execute("UPDATE graphs SET replacements = replacements + 1 WHERE id = ?", graph)
        self._stage_documents(documents)
        added = self._staged_but_absent()
        outdated = self._delete(_NOT_STAGED)
        self._insert_staged()
        return self._finish(added, [outdated])

    def remove(self, documents: Sequence[Document]) -> Written:
        """From every source; and from every named graph, unless the statement names one."""
        if any(isinstance(term, BlankNode) for document in documents for term in document.terms):
            raise BadInput(
                "Triples with blank nodes cannot be removed one by one, since a blank node means nothing "
                "outside its own document. Ingest their source again without them, or delete that source."
            )
        deleted, labels = [], [NO_TRIPLES]
        for document in documents:
            ids = self._term_ids(document, create=False)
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

    def _stage_documents(self, documents: Sequence[Document]) -> list[int]:
        """Returns the ids of their sources."""
        sources = {name: self._record_source(name, given) for name, given in _fingerprints(documents).items()}
        for document in documents:
            quads = self._term_ids(document, create=True)[np.concatenate([document.quads, document.labels])]
            self._stage(quads, _NO_SOURCE if document.source is None else sources[document.source])
        return list(sources.values())

    def _record_source(self, name: str, fingerprint: str) -> int:
        _check_source(name)
        query = """INSERT INTO sources
                   VALUES (?, (SELECT COALESCE(MAX(id), 0) + 1 FROM sources WHERE graph = ?), ?, ?)
                   ON CONFLICT (graph, name) DO UPDATE SET fingerprint = excluded.fingerprint RETURNING id"""
        graph = self._graph.id
        return int(select_ids(self._connection, 1, query, [graph, graph, name, fingerprint])[0, 0])

    def _term_ids(self, document: Document, create: bool) -> Ids:
        """The id of each of a document's terms. An extra last one lets DEFAULT_GRAPH map to itself."""
        graph, digests = self._graph.id, document.digests
        query = "SELECT digest, id FROM terms WHERE graph = ? AND digest IN"
        known = select_among(self._connection, query, graph, digests) if self._term_count else {}
        ids = np.array([*(known.get(digest, _UNKNOWN_TERM) for digest in digests), DEFAULT_GRAPH], np.int64)
        new = np.flatnonzero(ids == _UNKNOWN_TERM).tolist()
        if create and new:
            first, self._term_count = self._term_count, self._term_count + len(new)
            ids[new] = np.arange(first, self._term_count)
            rows = ((graph, id, digests[at], str(document.terms[at])) for id, at in enumerate(new, first))
            self._connection.executemany("INSERT INTO terms VALUES (?, ?, ?, ?)", rows)
            self._connection.execute("UPDATE graphs SET terms = ? WHERE id = ?", [self._term_count, graph])
        return ids

    def _stage(self, quads: Ids, source: int) -> None:
        by_subject = quads[quads[:, 0].argsort(kind="stable")]  # a B-tree fills fastest in order
        insert_ids(self._connection, "staged", np.insert(by_subject, 4, source, axis=1))

    def _staged_but_absent(self) -> Ids:
        query = """SELECT DISTINCT s, p, o FROM staged AS t WHERE NOT EXISTS (
                       SELECT 1 FROM statements WHERE graph = ? AND s = t.s AND p = t.p AND o = t.o)"""
        return select_ids(self._connection, 3, query, [self._graph.id])

    def _insert_staged(self) -> None:
        query = "INSERT INTO statements SELECT ?, staged.* FROM staged WHERE TRUE ON CONFLICT DO NOTHING"
        self._connection.execute(query, [self._graph.id])
        self._connection.execute("DELETE FROM staged")

    def _delete(self, condition: str, *parameters: int) -> Ids:
        query = f"DELETE FROM statements WHERE graph = ? AND {condition} RETURNING s, p, o, context"
        return select_ids(self._connection, 4, query, [self._graph.id, *parameters])

    def _delete_statement(self, s: int, p: int, o: int, context: int = DEFAULT_GRAPH) -> Ids:
        if context == DEFAULT_GRAPH:
            return self._delete("s = ? AND p = ? AND o = ?", s, p, o)
        return self._delete("s = ? AND p = ? AND o = ? AND context = ?", s, p, o, context)

    def _unused(self, labels: Ids) -> list[list[int]]:
        """The labels made for plain names that nothing else mentions. No index serves this, so it scans."""
        if not len(labels):
            return []
        self._stage(np.insert(labels, 3, DEFAULT_GRAPH, axis=1), _NO_SOURCE)
        names = "(SELECT s FROM staged)"
        query = f"""SELECT s, p, o FROM staged AS t
                    WHERE NOT EXISTS (SELECT 1 FROM statements
                                      WHERE graph = ? AND s = t.s AND (p <> t.p OR o <> t.o))
                      AND s NOT IN (SELECT p FROM statements WHERE graph = ? AND p IN {names})
                      AND s NOT IN (SELECT o FROM statements WHERE graph = ? AND o IN {names})"""
        unused: list[list[int]] = select_ids(self._connection, 3, query, [self._graph.id] * 3).tolist()
        self._connection.execute("DELETE FROM staged")
        return unused

    def _finish(self, added: Ids, deleted: list[Ids]) -> Written:
        """A deleted statement takes its triple along only if no other source or named graph states it."""
        removed = NO_TRIPLES
        if any(map(len, deleted)):
            self._stage(np.concatenate(deleted), _NO_SOURCE)
            removed = self._staged_but_absent()
            self._connection.execute("DELETE FROM staged")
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
