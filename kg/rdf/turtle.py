"""Turtle, TriG, N-Triples and N-Quads."""

import io
import re
from collections.abc import Iterator
from typing import IO, cast

from pyoxigraph import Quad, RdfFormat, parse

from kg.errors import TooLarge
from kg.rdf.document import Skipped
from kg.rdf.limits import MAX_NESTING, MAX_OPEN_BRACKETS, MAX_STATEMENT_BYTES

_POSITION = re.compile(r"^Parser error (at|between) line [^:]*: ")
_CHUNK_BYTES = 4096


def read_statements(stream: IO[bytes], syntax: RdfFormat, base: str, skipped: Skipped) -> Iterator[Quad]:
    try:
        if skipped.allowed and syntax in (RdfFormat.N_TRIPLES, RdfFormat.N_QUADS):
            yield from _line_by_line(stream, syntax, skipped)
        else:
            yield from _streamed(stream, syntax, base, skipped)
    except MemoryError as error:  # how pyoxigraph says that one token has filled its buffer
        raise TooLarge(f"A literal, IRI or comment is too long to read: {error}.") from error


def describe(error: SyntaxError, syntax: RdfFormat, line: int | None) -> str:
    place = f" at line {line}" if line else ""
    return f"Bad {syntax.name}{place}: {_POSITION.sub('', error.msg)[:300]}"


def _streamed(stream: IO[bytes], syntax: RdfFormat, base: str, skipped: Skipped) -> Iterator[Quad]:
    watched = _Watched(stream)
    parser = parse(cast(IO[bytes], watched), syntax, base_iri=base)
    last_bad_line = None
    while True:
        try:
            for quad in parser:
                watched.gave_a_triple = True
                yield quad
            return
        except SyntaxError as error:  # the parser goes on from the end of the statement
            if error.lineno != last_bad_line or last_bad_line is None:
                skipped.note(describe(error, syntax, error.lineno))
            last_bad_line = error.lineno


def _line_by_line(stream: IO[bytes], syntax: RdfFormat, skipped: Skipped) -> Iterator[Quad]:
    """Left to recover by itself, the parser lets an unclosed quote swallow the good lines after it."""
    for number, line in enumerate(iter(lambda: stream.readline(MAX_STATEMENT_BYTES), b""), 1):
        if line.isspace():
            continue
        try:
            yield from list(parse(cast(IO[bytes], _Watched(io.BytesIO(line))), syntax))
        except SyntaxError as error:
            skipped.note(describe(error, syntax, number))


class _Watched:
    """Feeds the parser, and stops one that reads on and on without giving a triple.

    Deeply nested triple terms would overflow its stack and end the process; open brackets each take memory.
    """

    def __init__(self, stream: IO[bytes]) -> None:
        self.gave_a_triple = False
        self._stream = stream
        self._tail = b""
        self._bytes = self._brackets = self._triple_terms = 0

    def read(self, size: int) -> bytes:
        if self.gave_a_triple:
            self.gave_a_triple = False
            self._bytes = self._brackets = self._triple_terms = 0
        # Small chunks keep the counts close to the parser; larger ones spare it rescanning a long token.
        chunk = self._stream.read(min(size, _CHUNK_BYTES + self._bytes))
        self._bytes += len(chunk)
        self._brackets += chunk.count(b"[") + chunk.count(b"(")
        self._triple_terms += (self._tail + chunk).count(b"<<(")
        self._tail = chunk[-2:]
        if self._triple_terms > MAX_NESTING or self._brackets > MAX_OPEN_BRACKETS:
            raise TooLarge("A statement is nested too deeply.")
        if self._bytes > MAX_STATEMENT_BYTES:
            raise TooLarge(f"More than {MAX_STATEMENT_BYTES:,} bytes in a row hold no triple.")
        return chunk
