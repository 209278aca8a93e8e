"""RDF/XML. Expat reads the XML, and pyoxigraph the RDF in a plain copy of it.

On its own pyoxigraph takes only UTF-8, expands entities without limit, stumbles on CDATA, keeps CRLF in
literals, accepts a file that was cut short, and names no lines.
"""

import re
from collections import deque
from collections.abc import Iterator
from typing import IO, cast
from xml.etree.ElementTree import ParseError, canonicalize
from xml.parsers import expat
from xml.sax.saxutils import escape, quoteattr

from pyoxigraph import Literal, NamedNode, Quad, RdfFormat, parse

from kg.errors import BadInput, TooLarge, UnsupportedFormat
from kg.rdf.formats import CONVERT_OWL
from kg.rdf.limits import MAX_ENTITY_CHARACTERS, MAX_NESTING, MAX_STATEMENT_BYTES, MAX_XML_GROWTH
from kg.rdf.turtle import describe

_ENTITY_REFERENCE = re.compile(r"&([^#;][^;]*);")
_XML_LITERAL = NamedNode("http://www.w3.org/1999/02/22-rdf-syntax-ns#XMLLiteral")
_CHUNK_BYTES = 4096


def read_rdf_xml(stream: IO[bytes], base: str) -> Iterator[Quad]:
    plain = _PlainXml(stream)
    try:
        for quad in parse(cast(IO[bytes], plain), RdfFormat.RDF_XML, base_iri=base):
            yield _with_canonical_markup(quad) if plain.has_markup_literals else quad
    except SyntaxError as error:
        raise BadInput(describe(error, RdfFormat.RDF_XML, plain.line)) from error


def _with_canonical_markup(quad: Quad) -> Quad:
    """pyoxigraph copies every namespace in scope into a `parseType="Literal"`; only those in use belong."""
    if not isinstance(quad.object, Literal) or quad.object.datatype != _XML_LITERAL:
        return quad
    try:
        markup = canonicalize(f"<x>{quad.object.value}</x>").removeprefix("<x>").removesuffix("</x>")
    except (ParseError, ValueError):
        return quad
    return Quad(quad.subject, quad.predicate, Literal(markup, datatype=_XML_LITERAL))


class _PlainXml:
    """The document as UTF-8 with no DTD, a tag at a time, so that `line` follows whoever reads it."""

    def __init__(self, stream: IO[bytes]) -> None:
        self.line = 1
        self.has_markup_literals = False
        self._stream = stream
        self._pieces: deque[tuple[int, memoryview]] = deque()
        self._finished = False
        self._depth = 0
        self._entity_sizes = dict.fromkeys(["amp", "lt", "gt", "apos", "quot"], 1)
        self._longest_entity = 1
        self._allowance = MAX_STATEMENT_BYTES
        self._since_tag = 0  # at most this much will have to be held once the current tag or text ends
        self._expat = expat.ParserCreate()
        self._expat.buffer_text = True
        self._expat.StartElementHandler = self._start
        self._expat.EndElementHandler = self._end
        self._expat.CharacterDataHandler = lambda text: self._emit(escape(text))
        self._expat.EntityDeclHandler = self._declare
        self._expat.NotStandaloneHandler = self._refuse_outside_content

    def read(self, size: int) -> bytes:
        while not self._pieces:
            if self._finished:
                return b""
            self._feed()
        self.line, piece = self._pieces.popleft()
        if len(piece) > size:
            self._pieces.appendleft((self.line, piece[size:]))
        return bytes(piece[:size])

    def _feed(self) -> None:
        chunk = self._stream.read(_CHUNK_BYTES + self._since_tag // 8)  # expat rescans an unfinished tag
        self._finished = not chunk
        self._allowance += MAX_XML_GROWTH * len(chunk)
        self._since_tag += len(chunk) + chunk.count(b"&") * self._longest_entity
        if self._since_tag > MAX_STATEMENT_BYTES:
            raise TooLarge(f"The XML tag or text at line {self._expat.CurrentLineNumber} is too long.")
        try:
            self._expat.Parse(chunk, self._finished)
        except expat.ExpatError as error:
            reason = expat.ErrorString(error.code)
            kind = TooLarge if "amplification" in reason else BadInput
            raise kind(f"Bad XML at line {error.lineno}: {reason}") from error
        except (LookupError, ValueError) as error:
            raise BadInput(f"The declared encoding cannot be read ({error}). Save it as UTF-8.") from error

    def _emit(self, markup: str) -> None:
        self._allowance -= len(markup)
        if self._allowance < 0:
            raise TooLarge(f"XML entities make the document more than {MAX_XML_GROWTH} times its size.")
        self._pieces.append((self._expat.CurrentLineNumber, memoryview(markup.encode())))

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        is_ontology = self._depth == 0 and name.rpartition(":")[2] == "Ontology"
        if is_ontology and not any(key.endswith(":about") for key in attributes):
            raise UnsupportedFormat(f"OWL/XML cannot be read. {CONVERT_OWL}")
        self._depth += 1
        if self._depth > MAX_NESTING:
            raise TooLarge(f"XML is nested more than {MAX_NESTING} deep.")
        self._since_tag = 0
        written = "".join(f" {key}={quoteattr(value)}" for key, value in attributes.items())
        self.has_markup_literals |= ':parseType="Literal"' in written
        self._emit(f"<{name}{written}>")

    def _end(self, name: str) -> None:
        self._depth -= 1
        self._emit(f"</{name}>")

    def _declare(self, name: str, is_parameter: bool, value: str | None, *_: str | None) -> None:
        if value is None or is_parameter:
            self._refuse_outside_content()
            return
        used = _ENTITY_REFERENCE.findall(value)
        if unknown := next((other for other in used if other not in self._entity_sizes), None):
            raise BadInput(f"The XML entity {name!r} uses {unknown!r}, which must be declared before it.")
        size = len(value) + sum(self._entity_sizes[other] for other in used)
        if size > MAX_ENTITY_CHARACTERS:
            raise TooLarge(f"The XML entity {name!r} expands past {MAX_ENTITY_CHARACTERS:,} characters.")
        self._entity_sizes[name] = size
        self._longest_entity = max(self._longest_entity, size)

    def _refuse_outside_content(self) -> int:
        raise BadInput(
            f"Line {self._expat.CurrentLineNumber} has an external DTD, external entity or parameter entity. "
            "These are never read: remove it, and write any text that it stands for in its place."
        )
