"""The subcommands that list, export, delete and copy. None of them loads PyTorch."""

import sys
from contextlib import AbstractContextManager
from pathlib import Path

from app.client import Server, open_server
from app.commands.ingest import STANDARD_STREAM, in_words
from app.commands.opening import open_catalog
from app.exports import DEFAULT_FORMAT, format_for_ending
from app.settings import Settings
from app.terminal import show_table
from kg.catalog import Catalog


def export(settings: Settings, url: str | None, file: Path | None, ending: str | None) -> None:
    ending = ending or (file.suffix if file else None)
    format = format_for_ending(ending) if ending else DEFAULT_FORMAT
    with _open_store(settings, url) as store:
        pieces = store.export(settings.graph, format)
        if file is None or file == STANDARD_STREAM:
            sys.stdout.buffer.writelines(pieces)
        else:
            with file.open("wb") as stream:
                stream.writelines(pieces)


def list_graphs(settings: Settings, url: str | None) -> None:
    rows = []
    with _open_store(settings, url) as store:
        sizes = (
            store.sizes() if isinstance(store, Server) else {n: store.graph(n).size() for n in store.names()}
        )
        for name, size in sizes.items():
            rows.append((name, f"{size:,}", ""))
            rows += [("", f"{source.triples:,}", source.name) for source in store.sources(name)]
    show_table(("graph", "triples", "source"), rows)


def delete(settings: Settings, url: str | None, source: str | None) -> None:
    with _open_store(settings, url) as store:
        if source is None:
            store.drop(settings.graph)
            print(f"Graph {settings.graph!r} dropped.")
            return
        names = {known.name for known in store.sources(settings.graph)}
        # A file's source is its absolute path, but may be given as the file was to `ingest`.
        if source not in names and (path := str(Path(source).resolve())) in names:
            source = path
        print(in_words(store.remove_source(settings.graph, source), settings.graph))


def backup(settings: Settings, folder: Path) -> None:
    with open_catalog(settings) as catalog:
        catalog.backup(folder)
    print(f"Copied {settings.data} to {folder}.")


def _open_store(settings: Settings, url: str | None) -> AbstractContextManager[Catalog | Server]:
    return open_catalog(settings) if url is None else open_server(url, settings)
