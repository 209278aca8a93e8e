"""The register of graphs, and reading what each holds."""

import re
import secrets
from typing import NamedTuple

from kg.errors import BadInput, NotFound
from kg.store.database import Connection, select_ids
from kg.terms import Ids

GRAPH_NAME_PATTERN = r"[A-Za-z0-9][A-Za-z0-9._-]{0,63}"


class GraphRecord(NamedTuple):
    id: int
    name: str
    incarnation: str
    version: int
    replacements: int
    terms: int
    triples: int


class Source(NamedTuple):
    name: str
    triples: int


def check_name(name: str) -> None:
    if not re.fullmatch(GRAPH_NAME_PATTERN, name):
        raise BadInput(
            f"{name[:80]!r} cannot name a graph. Use up to 64 ASCII letters, digits, dots, hyphens and "
            "underscores, starting with a letter or digit."
        )


def all_graphs(connection: Connection) -> list[GraphRecord]:
    return sorted(map(GraphRecord._make, connection.execute("SELECT * FROM graphs")), key=lambda g: g.name)


def find_graph(connection: Connection, name: str) -> GraphRecord:
    if re.fullmatch(GRAPH_NAME_PATTERN, name):
        for row in connection.execute("SELECT * FROM graphs WHERE name = ?", [name]).fetchall():
            return GraphRecord._make(row)
    raise NotFound(f"There is no graph named {name[:80]!r}.")


def find_or_create_graph(connection: Connection, name: str) -> GraphRecord:
    check_name(name)
    connection.execute(
        "INSERT INTO graphs VALUES ((SELECT COALESCE(MAX(id), 0) + 1 FROM graphs), ?, ?, 0, 0, 0, 0) "
        "ON CONFLICT (name) DO NOTHING",
        [name, secrets.token_hex(16)],
    )
    return find_graph(connection, name)


def delete_graph(connection: Connection, graph: GraphRecord) -> None:
    for table in ("statements", "sources", "terms", "changes", "feedback"):
        connection.execute(f"DELETE FROM {table} WHERE graph = ?", [graph.id])
    connection.execute("DELETE FROM graphs WHERE id = ?", [graph.id])


def read_triples(connection: Connection, graph: GraphRecord) -> Ids:
    """(s, p, o), once for each source and graph name that states it."""
    return select_ids(connection, 3, "SELECT s, p, o FROM statements WHERE graph = ?", [graph.id])


def read_quads(connection: Connection, graph: GraphRecord) -> Ids:
    query = "SELECT DISTINCT s, p, o, context FROM statements WHERE graph = ? ORDER BY s, p, o, context"
    return select_ids(connection, 4, query, [graph.id])


def read_sources(connection: Connection, graph: GraphRecord) -> list[Source]:
    query = """SELECT name, (SELECT COUNT(*) FROM statements
                             WHERE graph = sources.graph AND source = sources.id AND source <> 0)
               FROM sources WHERE graph = ?"""
    return sorted(map(Source._make, connection.execute(query, [graph.id])))
