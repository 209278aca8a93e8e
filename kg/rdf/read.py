"""Files, folders and request bodies, read into documents."""

import codecs
import gzip
import io
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import IO, cast
from urllib.parse import quote

from pyoxigraph import Quad

from kg.errors import BadInput, GraphaskError, NotFound, TooLarge
from kg.rdf.document import Document, Skipped
from kg.rdf.formats import RDF_SYNTAXES, Format, detect, has_known_ending
from kg.rdf.json_ld import load_json, read_json_ld
from kg.rdf.limits import MAX_BODY_BYTES, MAX_FILE_BYTES, MAX_STATEMENT_BYTES, MAX_UNSTREAMED_BYTES
from kg.rdf.plain import BASE_IRI, number_rows, read_rows
from kg.rdf.rdf_xml import read_rdf_xml
from kg.rdf.table import table_rows
from kg.rdf.turtle import read_statements

_GZIP_MAGIC = b"\x1f\x8b"
_HEAD_BYTES = 1 << 16


def find_files(paths: Iterable[Path]) -> list[Path]:
    """The files themselves, and within each folder those with a known ending that are not hidden."""
    found: list[Path] = []
    for path in paths:
        if not path.is_dir():
            found.append(path)
            continue
        inside = [
            file
            for file in sorted(path.rglob("*"))
            if has_known_ending(file.name)
            and file.is_file()
            and not any(part.startswith(".") for part in file.relative_to(path).parts)
        ]
        if not inside:
            raise NotFound(f"The folder {path} holds no RDF, JSON, CSV or TSV file.")
        found += inside
    return list(dict.fromkeys(found))


def read_file(
    path: Path,
    *,
    source: str | None = None,
    skip_bad_lines: bool = False,
    base_iri: str | None = None,
    max_bytes: int = MAX_FILE_BYTES,
) -> Document:
    """A file as a document, whose source is by default the file's absolute path. Errors name the file."""
    try:
        with path.open("rb") as stream:
            return read_body(
                stream,
                filename=path.name,
                source=source or (str(path.resolve()) if path.is_file() else None),
                skip_bad_lines=skip_bad_lines,
                base_iri=base_iri,
                max_bytes=max_bytes,
            )
    except GraphaskError as error:
        raise type(error)(f"{path}: {error}") from error
    except FileNotFoundError as error:
        raise NotFound(f"There is no file {path}.") from error
    except OSError as error:
        raise BadInput(f"{path} cannot be read: {error.strerror}.") from error


def read_body(
    data: bytes | IO[bytes],
    media_type: str | None = None,
    gzip: bool = False,
    *,
    filename: str | None = None,
    source: str | None = None,
    skip_bad_lines: bool = False,
    base_iri: str | None = None,
    max_bytes: int = MAX_BODY_BYTES,
) -> Document:
    """A body, an upload or standard input as a document. Gzip is noticed whether or not it is declared."""
    stream = _unpacked(data, gzip, max_bytes)
    head = stream.read(_HEAD_BYTES)
    stream.seek(len(codecs.BOM_UTF8) if head.startswith(codecs.BOM_UTF8) else 0)
    format = detect(head.removeprefix(codecs.BOM_UTF8), media_type, filename)
    base = base_iri or BASE_IRI + quote((filename or "").removesuffix(".gz"), safe="", errors="replace")
    skipped = Skipped(allowed=skip_bad_lines)
    document = _read(stream, format, base, skipped, max_bytes)
    # Otherwise a file in the wrong format would quietly empty the source or graph that it replaces.
    if skipped.count and not len(document.quads):
        raise BadInput(f"No line could be read. {skipped.reasons[0]}")
    return replace(document, source=source, skipped=skipped)


def _read(stream: IO[bytes], format: Format, base: str, skipped: Skipped, max_bytes: int) -> Document:
    quads: Iterator[Quad]
    match format:
        case Format.CSV | Format.TSV:
            return read_rows(table_rows(_text(stream), "\t,;" if format is Format.TSV else ",;\t"), skipped)
        case Format.JSON | Format.JSON_LD:
            tree = load_json(_text(stream))
            if isinstance(tree, list) and not any(isinstance(item, dict) for item in tree[:1]):
                return read_rows(number_rows(tree), skipped)
            quads = read_json_ld(tree, base, skipped)
        case Format.RDF_XML:
            quads = read_rdf_xml(stream, base)
        case _:
            quads = read_statements(stream, RDF_SYNTAXES[format], base, skipped)
    return Document.of(quads, max_characters=max(max_bytes, MAX_STATEMENT_BYTES))


def _unpacked(data: bytes | IO[bytes], declared_gzip: bool, max_bytes: int) -> IO[bytes]:
    """A seekable stream, measured before any parsing so that an oversized one is refused quickly."""
    if not isinstance(data, bytes) and not data.seekable():
        data = data.read()
    stream = io.BytesIO(data) if isinstance(data, bytes) else data
    stream.seek(0)
    if stream.read(2) == _GZIP_MAGIC or declared_gzip:
        stream.seek(0)
        stream = cast(IO[bytes], gzip.GzipFile(fileobj=stream, mode="rb"))
    stream.seek(0)
    size = 0
    try:
        while size <= max_bytes and (chunk := stream.read(1 << 20)):
            size += len(chunk)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise BadInput(f"The gzip data is damaged or cut short: {error}.") from error
    if size > max_bytes:
        raise TooLarge(f"The document is larger than {max_bytes:,} bytes, uncompressed.")
    stream.seek(0)
    return stream


def _text(stream: IO[bytes]) -> str:
    data = stream.read(MAX_UNSTREAMED_BYTES + 1)
    if len(data) > MAX_UNSTREAMED_BYTES:
        raise TooLarge(
            f"JSON, CSV and TSV are limited to {MAX_UNSTREAMED_BYTES:,} bytes. Split it, or use N-Triples."
        )
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise BadInput(f"The text at line {line} is not UTF-8. Save the file as UTF-8.") from error
