"""The change log, by which each process brings its snapshot up to date without reading the whole graph."""

from typing import NamedTuple

import numpy as np

from kg.store.database import Connection
from kg.store.graphs import GraphRecord
from kg.terms import Ids

# A reader that finds a version missing, being too old or too large to keep, reads the graph afresh.
KEPT_VERSIONS = 1_000
MAX_LOGGED_TRIPLES = 100_000


class Change(NamedTuple):
    """The (s, p, o) rows that one write brought into, and took out of, the union of a graph's sources."""

    added: Ids
    removed: Ids


def log_change(connection: Connection, graph: GraphRecord, change: Change) -> None:
    version = graph.version + 1
    triples = graph.triples + len(change.added) - len(change.removed)
    connection.execute(
        "UPDATE graphs SET version = ?, triples = ? WHERE id = ?", [version, triples, graph.id]
    )
    connection.execute(
        "DELETE FROM changes WHERE graph = ? AND version <= ?", [graph.id, version - KEPT_VERSIONS]
    )
    if len(change.added) + len(change.removed) <= MAX_LOGGED_TRIPLES:
        packed = [rows.astype("<i4").tobytes() for rows in change]
        connection.execute("INSERT INTO changes VALUES (?, ?, ?, ?)", [graph.id, version, *packed])


def changes_since(connection: Connection, graph: GraphRecord, version: int) -> list[Change] | None:
    """In order, or None if the log does not hold them all."""
    query = "SELECT added, removed FROM changes WHERE graph = ? AND version > ? ORDER BY version"
    rows = connection.execute(query, [graph.id, version]).fetchall()
    if len(rows) != graph.version - version:
        return None
    return [Change(_unpack(added), _unpack(removed)) for added, removed in rows]


def _unpack(packed: bytes) -> Ids:
    return np.frombuffer(packed, "<i4").astype(np.int64).reshape(-1, 3)
