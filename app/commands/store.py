"""The subcommands that need only the store, and so never load PyTorch unless asked to embed."""

import sys
from collections.abc import Sequence
from pathlib import Path

from app.commands.opening import open_catalog, prepare
from app.exports import DEFAULT_FORMAT, format_for_ending
from app.settings import Settings
from app.terminal import inert, progress_bar, show_table
from kg.catalog import Written
from kg.rdf.document import Document
from kg.rdf.read import find_files, read_body, read_file
from kg.store.graphs import check_name

_STANDARD_STREAM = Path("-")


def ingest(
    settings: Settings, paths: Sequence[Path], source: str | None, skip_bad_lines: bool, embed: bool
) -> None:
    check_name(settings.graph)
    documents = read_paths(paths, source, skip_bad_lines)
    with open_catalog(settings, create=True) as catalog:
        with progress_bar() as bar:
            bar.add_task("writing", total=None)
            written = catalog.add(settings.graph, *documents)
        print(in_words(written, settings.graph))
        if embed:
            prepare(catalog.graph(settings.graph), settings)


def read_paths(
    paths: Sequence[Path], source: str | None = None, skip_bad_lines: bool = False
) -> list[Document]:
    """Every file is read before any is written, so that one bad file changes nothing."""
    documents = []
    with progress_bar() as bar:
        for file in bar.track(find_files(paths), description="reading"):
            if file == _STANDARD_STREAM:
                document = read_body(sys.stdin.buffer, source=source, skip_bad_lines=skip_bad_lines)
            else:
                document = read_file(file, source=source, skip_bad_lines=skip_bad_lines)
            if skipped := document.skipped.count:
                lines = [f"{file}: bad lines skipped: {skipped:,}", *document.skipped.reasons]
                print(inert("\n  ".join(lines)), file=sys.stderr)
            documents.append(document)
    return documents


def in_words(written: Written, graph: str) -> str:
    return (
        f"Graph {graph!r}: {written.added:,} added, {written.removed:,} removed, {written.triples:,} triples."
    )


def export(settings: Settings, file: Path | None, ending: str | None) -> None:
    ending = ending or (file.suffix if file else None)
    format = format_for_ending(ending) if ending else DEFAULT_FORMAT
    with open_catalog(settings) as catalog:
        pieces = catalog.export(settings.graph, format)
        if file is None or file == _STANDARD_STREAM:
            sys.stdout.buffer.writelines(pieces)
        else:
            with file.open("wb") as stream:
                stream.writelines(pieces)


def list_graphs(settings: Settings) -> None:
    rows = []
    with open_catalog(settings) as catalog:
        for name in catalog.names():
            rows.append((name, f"{catalog.graph(name).size():,}", ""))
            rows += [("", f"{source.triples:,}", source.name) for source in catalog.sources(name)]
    show_table(("graph", "triples", "source"), rows)


def delete(settings: Settings, source: str | None) -> None:
    with open_catalog(settings) as catalog:
        if source is None:
            catalog.drop(settings.graph)
            print(f"Graph {settings.graph!r} dropped.")
            return
        names = {known.name for known in catalog.sources(settings.graph)}
        # A file's source is its absolute path, but may be given as the file was to `ingest`.
        if source not in names and (path := str(Path(source).resolve())) in names:
            source = path
        print(in_words(catalog.remove_source(settings.graph, source), settings.graph))


def backup(settings: Settings, folder: Path) -> None:
    with open_catalog(settings) as catalog:
        catalog.backup(folder)
    print(f"Copied {settings.data} to {folder}.")
