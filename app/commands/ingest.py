"""`graphask ingest`."""

import sys
from collections.abc import Sequence
from contextlib import ExitStack
from io import BytesIO
from pathlib import Path
from typing import IO

from app.client import open_server
from app.commands.opening import open_catalog, prepare
from app.settings import Settings
from app.terminal import inert, progress_bar, waiting
from app.triple_store import copy_from_endpoint
from kg.catalog import Written
from kg.rdf.document import Document, Skipped
from kg.rdf.read import find_files, read_body, read_file

STANDARD_STREAM = Path("-")
EXAMPLE = Path(__file__).parent.parent / "example.ttl"


def ingest(settings: Settings, documents: Sequence[Document], embed: bool) -> None:
    with open_catalog(settings, create=True) as catalog:
        with waiting(f"writing {sum(len(document.quads) for document in documents):,} statements"):
            written = catalog.add(settings.graph, *documents)
        print(in_words(written, settings.graph))
        if embed:
            prepare(catalog.graph(settings.graph), settings)


def upload(
    settings: Settings, url: str, paths: Sequence[Path], source: str | None, skip_bad_lines: bool
) -> None:
    with open_server(url, settings) as server, progress_bar() as bar, ExitStack() as opened:
        files: list[tuple[str, IO[bytes]]] = [
            ("standard input", BytesIO(sys.stdin.buffer.read()))
            if file == STANDARD_STREAM
            else (file.name, opened.enter_context(bar.open(file, "rb", description=inert(file.name))))
            for file in find_files(paths)
        ]
        written, skipped = server.upload(settings.graph, files, source, skip_bad_lines)
    _warn_of(skipped, "The upload")
    print(in_words(written, settings.graph))


def read_paths(
    paths: Sequence[Path], source: str | None = None, skip_bad_lines: bool = False
) -> list[Document]:
    """Every file is read before any is written, so that one bad file changes nothing."""
    files, documents = find_files(paths), []
    with progress_bar() as bar:
        task = bar.add_task("reading", total=len(files) if len(files) > 1 else None)
        for done, file in enumerate(files):
            bar.update(task, completed=done, description=inert(f"reading {file}"))
            if file == STANDARD_STREAM:
                document = read_body(sys.stdin.buffer, source=source, skip_bad_lines=skip_bad_lines)
            else:
                document = read_file(file, source=source, skip_bad_lines=skip_bad_lines)
            _warn_of(document.skipped, str(file))
            documents.append(document)
    return documents


def read_endpoint(url: str, graphs: Sequence[str], page_size: int | None, source: str | None) -> Document:
    with progress_bar() as bar:
        task = bar.add_task("counting the endpoint's triples", total=None)

        def report(copied: int, total: int) -> None:
            bar.update(task, completed=copied, total=total, description=f"copying {total:,} triples")

        return copy_from_endpoint(url, graphs, page_size, source, report)


def in_words(written: Written, graph: str) -> str:
    return (
        f"Graph {graph!r}: {written.added:,} added, {written.removed:,} removed, {written.triples:,} triples."
    )


def _warn_of(skipped: Skipped, where: str) -> None:
    if skipped.count:
        lines = [f"{where}: bad lines skipped: {skipped.count:,}", *skipped.reasons]
        print(inert("\n  ".join(lines)), file=sys.stderr)
