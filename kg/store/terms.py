"""A graph's terms in the store."""

from collections.abc import Iterator, Sequence

import numpy as np
from pyoxigraph import RdfFormat, parse

from kg.rdf.document import DEFAULT_GRAPH, Document
from kg.store.database import Connection, insert_rows, select_among
from kg.store.graphs import GraphRecord
from kg.terms import Ids, Term

_UNKNOWN = -2
_BATCH = 20_000


def read_terms(connection: Connection, graph: GraphRecord, start: int) -> Iterator[list[Term]]:
    """The terms from id `start` on, in batches."""
    query = "SELECT written FROM terms WHERE graph = ? AND id >= ? ORDER BY id"
    cursor = connection.execute(query, [graph.id, start])
    while batch := cursor.fetchmany(_BATCH):
        lines = "".join(f"<a:> <a:> {written} .\n" for (written,) in batch)
        # Lenient: these were checked on the way in, and must open even if a later parser is stricter.
        yield [quad.object for quad in parse(lines, RdfFormat.N_TRIPLES, lenient=True)]


def find_terms(connection: Connection, graph: GraphRecord, document: Document) -> Ids:
    """The id of each of a document's terms; for a term that the graph lacks, one that matches nothing."""
    known = _stored_ids(connection, graph, document.digests)
    return _id_table([known.get(digest, _UNKNOWN) for digest in document.digests])


def store_terms(connection: Connection, graph: GraphRecord, documents: Sequence[Document]) -> list[Ids]:
    """The id of each term of each document, new terms being given the next ones."""
    terms: dict[bytes, Term] = {}
    for document in documents:
        terms.update(zip(document.digests, document.terms, strict=True))
    ids = _stored_ids(connection, graph, list(terms))
    new = [digest for digest in terms if digest not in ids]
    ids.update(zip(new, range(graph.terms, graph.terms + len(new)), strict=True))
    for start in range(0, len(new), _BATCH):
        rows = [(graph.id, ids[digest], digest, str(terms[digest])) for digest in new[start : start + _BATCH]]
        insert_rows(connection, "terms", np.array(rows, object))
    connection.execute("UPDATE graphs SET terms = ? WHERE id = ?", [graph.terms + len(new), graph.id])
    return [_id_table([ids[digest] for digest in document.digests]) for document in documents]


def _stored_ids(connection: Connection, graph: GraphRecord, digests: list[bytes]) -> dict[bytes, int]:
    query = "SELECT digest, id FROM terms WHERE graph = ? AND digest IN"
    return select_among(connection, query, graph.id, digests) if graph.terms else {}


def _id_table(ids: list[int]) -> Ids:
    """To be indexed by a document's quads. DEFAULT_GRAPH is -1, so the extra last entry maps it to itself."""
    return np.array([*ids, DEFAULT_GRAPH], np.int64)
