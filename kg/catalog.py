"""The graphs of one data directory."""

import shutil
from collections.abc import Iterator
from pathlib import Path
from threading import Lock
from typing import Self

from kg.errors import NotFound
from kg.graph import Graph
from kg.index import Embeds
from kg.rdf.document import Document
from kg.rdf.formats import Format
from kg.store.backup import back_up
from kg.store.database import Database
from kg.store.graphs import Source, all_graphs, delete_graph, find_graph, find_or_create_graph, read_sources
from kg.store.writes import GraphWriter, Written

__all__ = ["Catalog", "Embeds", "Graph", "Source", "Written"]


class Catalog:
    """Thread-safe, and sees other processes' writes at the next call.

    Each write is all or nothing, over all its documents, and is on disk when it returns.
    """

    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self._database = Database(directory)
        self._graph_directories = directory / "graphs"
        self._lock = Lock()
        self._open: dict[str, Graph] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._database.close()

    def names(self) -> list[str]:
        with self._lock, self._database.reading() as connection:
            names = [record.name for record in all_graphs(connection)]
            self._open = {name: self._open[name] for name in names if name in self._open}
        return names

    def graph(self, name: str) -> Graph:
        """The same object until the graph is dropped. Its triples are loaded on first use."""
        with self._lock, self._database.reading() as connection:
            try:
                record = find_graph(connection, name)
            except NotFound:
                self._open.pop(name, None)
                raise
            if name not in self._open or self._open[name].incarnation != record.incarnation:
                self._open[name] = Graph(self._database, record, self._graph_directories / record.incarnation)
            return self._open[name]

    def add(self, name: str, *documents: Document, if_changed: bool = False) -> Written:
        """Create the graph if need be. A document with a source replaces what that source gave before.

        With `if_changed`, a source that gives what it gave last time is passed over, so that triples removed
        from it in the meantime stay removed.
        """
        with self._database.writing() as connection:
            return GraphWriter(connection, find_or_create_graph(connection, name)).add(documents, if_changed)

    def replace(self, name: str, *documents: Document) -> Written:
        """Make the graph hold these and nothing else. It keeps its trained weights."""
        with self._database.writing() as connection:
            return GraphWriter(connection, find_or_create_graph(connection, name)).replace(documents)

    def remove(self, name: str, *documents: Document) -> Written:
        with self._database.writing() as connection:
            return GraphWriter(connection, find_graph(connection, name)).remove(documents)

    def remove_source(self, name: str, source: str) -> Written:
        with self._database.writing() as connection:
            return GraphWriter(connection, find_graph(connection, name)).remove_source(source)

    def sources(self, name: str) -> list[Source]:
        with self._database.reading() as connection:
            return read_sources(connection, find_graph(connection, name))

    def export(self, name: str, format: Format) -> Iterator[bytes]:
        """The graph at this moment, in pieces. Any error is raised by this call, not by the iterator."""
        return self.graph(name).export(format)

    def drop(self, name: str) -> None:
        with self._database.writing() as connection:
            delete_graph(connection, find_graph(connection, name))
        with self._lock:
            self._open.pop(name, None)
        self._delete_orphaned_directories()

    def backup(self, destination: Path) -> None:
        back_up(self._database, self.directory, destination)

    def _delete_orphaned_directories(self) -> None:
        """Also those that a crash left. Listing comes first, so that a graph made meanwhile is spared."""
        directories = list(self._graph_directories.glob("[0-9a-f]" * 32))
        with self._database.reading() as connection:
            living = {record.incarnation for record in all_graphs(connection)}
        for directory in directories:
            if directory.name not in living:
                shutil.rmtree(directory, ignore_errors=True)
