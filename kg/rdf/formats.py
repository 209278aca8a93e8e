"""The formats, and telling which one a document is in."""

import re
from contextlib import suppress
from enum import Enum
from pathlib import PurePath

from pyoxigraph import DefaultGraph, RdfFormat, parse

from kg.errors import UnsupportedFormat


class Format(Enum):
    """Each value is the format's media type."""

    TURTLE = "text/turtle"
    N_TRIPLES = "application/n-triples"
    N_QUADS = "application/n-quads"
    TRIG = "application/trig"
    RDF_XML = "application/rdf+xml"
    JSON_LD = "application/ld+json"
    JSON = "application/json"
    CSV = "text/csv"
    TSV = "text/tab-separated-values"


RDF_SYNTAXES = {
    Format.TURTLE: RdfFormat.TURTLE,
    Format.N_TRIPLES: RdfFormat.N_TRIPLES,
    Format.N_QUADS: RdfFormat.N_QUADS,
    Format.TRIG: RdfFormat.TRIG,
    Format.RDF_XML: RdfFormat.RDF_XML,
    Format.JSON_LD: RdfFormat.JSON_LD,
}

# None stands for an ending or type that is used for several formats, so that the content has to tell.
_ENDINGS: dict[str, Format | None] = {
    ".ttl": Format.TURTLE,
    ".n3": Format.TURTLE,
    ".nt": Format.N_TRIPLES,
    ".nq": Format.N_QUADS,
    ".trig": Format.TRIG,
    ".jsonld": Format.JSON_LD,
    ".json": Format.JSON,
    ".csv": Format.CSV,
    ".tsv": Format.TSV,
    **dict.fromkeys([".owl", ".rdf", ".rdfs", ".xml", ".owx", ".omn", ".ofn", ".obo"]),
}
_MEDIA_TYPES: dict[str, Format | None] = {
    **{format.value: format for format in Format},
    "application/x-turtle": Format.TURTLE,
    "text/n3": Format.TURTLE,
    "text/x-nquads": Format.N_QUADS,
    "application/x-trig": Format.TRIG,
    **dict.fromkeys(["", "text/plain", "application/octet-stream", "application/x-www-form-urlencoded"]),
    **dict.fromkeys(["application/gzip", "application/x-gzip", "application/vnd.ms-excel"]),
    **dict.fromkeys(["application/rdf+xml", "application/owl+xml", "application/xml", "text/xml"]),
}

CONVERT_OWL = (
    "Convert it with `robot convert --input FILE --output FILE.ttl`, or save it from Protégé as Turtle."
)
_UNREADABLE = {
    rb"(Prefix|Ontology):\s": f"OWL Manchester syntax cannot be read. {CONVERT_OWL}",
    rb"(Prefix|Ontology)\s*\(": f"OWL functional syntax cannot be read. {CONVERT_OWL}",
    rb"format-version:": f"The OBO format cannot be read. {CONVERT_OWL}",
    rb"PK\x03\x04": "A zip archive or workbook cannot be read. Unpack it, or save the sheet as CSV.",
    rb"BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd": "Of compressed files only gzip can be read. Unpack it first.",
    rb"(?i:<!doctype html|<html[\s>])": "This is a web page, not RDF. Download the raw file instead.",
}
_LEADING_COMMENTS = re.compile(rb"(?:\s++|#[^\r\n]*+)*+")
_XML = re.compile(rb"<(\?xml|!|[\w.-]+(:[\w.-]+)?\s)")
_UTF16_XML = (b"\xff\xfe<\x00", b"\xfe\xff\x00<")
_JSON = re.compile(rb'\{\s*["}]|\[\s*([\[{]|\]\s*$)')
_TURTLE = re.compile(rb"[<@\[({]|_:|(?i:prefix|base|graph|version)\s|$")


def _ending(filename: str) -> str:
    return PurePath(filename.lower().removesuffix(".gz")).suffix


def has_known_ending(filename: str) -> bool:
    return _ending(filename) in _ENDINGS


def detect(head: bytes, media_type: str | None, filename: str | None) -> Format:
    """The format of a document that starts with `head`: by its file name, else its type, else its content."""
    start = _LEADING_COMMENTS.sub(b"", head, count=1)
    for signature, advice in _UNREADABLE.items():
        if re.match(signature, start):
            raise UnsupportedFormat(advice)
    if filename and has_known_ending(filename):
        return _ENDINGS[_ending(filename)] or _sniff(start)
    essence = (media_type or "").partition(";")[0].strip().lower()
    if essence not in _MEDIA_TYPES:
        readable = ", ".join(format.value for format in Format)
        raise UnsupportedFormat(f"The media type {essence!r} cannot be read. Use one of {readable}.")
    return _MEDIA_TYPES[essence] or _sniff(start)


def _sniff(start: bytes) -> Format:
    if _XML.match(start) or start.startswith(_UTF16_XML):
        return Format.RDF_XML
    if _JSON.match(start):
        return Format.JSON
    if not _TURTLE.match(start) and any(start.count(delimiter) >= 2 for delimiter in b",;\t"):
        return Format.CSV
    with suppress(SyntaxError):
        if any(not isinstance(quad.graph_name, DefaultGraph) for quad in parse(start, RdfFormat.N_QUADS)):
            return Format.N_QUADS
    return Format.TRIG  # which takes in Turtle and N-Triples
