"""Triples of plain values, as JSON lists and spreadsheets hold them."""

import math
import re
import unicodedata
from collections.abc import Iterable
from urllib.parse import quote

from pyoxigraph import Literal, NamedNode

from kg.rdf.document import Document, Skipped
from kg.terms import DATE_PATTERN, NUMBER_PATTERN, RDFS_LABEL, Term, Triple

BASE_IRI = "https://graphask.invalid/"  # of plain names and relative IRIs; .invalid is reserved, RFC 2606

Row = tuple[str, object]  # where it stands ("line 3"), and its cells

_XSD = "http://www.w3.org/2001/XMLSchema#"
_PREFIXES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "owl": "http://www.w3.org/2002/07/owl#",
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "xsd": _XSD,
}
_IRI = re.compile(r"<([a-zA-Z][\w+.-]*:\S*)>|([a-zA-Z][\w+.-]*://\S+|(?:urn|mailto|tag|did|doi):\S+)")
_DATATYPES = [
    (re.compile(r"[+-]?[0-9]+"), "integer"),
    (re.compile(r"[+-]?[0-9]*+\.[0-9]+"), "decimal"),
    (re.compile(f"(?>{NUMBER_PATTERN})"), "double"),
    (re.compile(r"true|false"), "boolean"),
    (re.compile(DATE_PATTERN), "date"),
    (re.compile(DATE_PATTERN + r"T[0-9]{2}:[0-9]{2}:[0-9]{2}(\.[0-9]+)?(Z|[+-][0-9:]{5})?"), "dateTime"),
    (re.compile(DATE_PATTERN + r"[T ][0-9]{2}:[0-9]{2}(:[0-9]{2})?"), "string"),
]
_TEXT_PROPERTIES = {
    RDFS_LABEL,
    NamedNode(_PREFIXES["rdfs"] + "comment"),
    *(NamedNode(_PREFIXES["skos"] + name) for name in ("prefLabel", "altLabel", "definition")),
}
_LONGEST_NAME = 200


def plain_triples(rows: Iterable[object]) -> list[Triple]:
    """Term triples for `[[s, p, o], ...]`, followed by a label for each plain name."""
    return read_rows(number_rows(rows), Skipped()).triples()


def number_rows(rows: Iterable[object]) -> Iterable[Row]:
    return ((f"triple {number}", row) for number, row in enumerate(rows, 1))


def read_rows(rows: Iterable[Row], skipped: Skipped) -> Document:
    """Names become labelled IRIs. An object that is a number, date or long text becomes a literal."""
    sound = []
    for place, row in rows:
        try:
            sound.append(_cells(row))
        except ValueError as error:
            skipped.note(f"Bad row at {place}: {error}")
    subjects = {subject for subject, _, _ in sound}  # "1984" is a thing if anything is said about it
    nodes: dict[str, NamedNode] = {}
    labels: list[Triple] = []

    def node(cell: str) -> NamedNode:
        if cell not in nodes:
            iri = _iri(cell)
            nodes[cell] = iri or NamedNode(BASE_IRI + quote(_spelling(cell), safe=""))
            if iri is None:
                labels.append((nodes[cell], RDFS_LABEL, Literal(cell)))
        return nodes[cell]

    def value(predicate: str, cell: str) -> Term:
        if node(predicate) in _TEXT_PROPERTIES:
            return Literal(cell)
        return node(cell) if cell in subjects else _literal(cell) or node(cell)

    triples = [(node(s), node(p), value(p, o)) for s, p, o in sound]
    return Document.of(triples, labels=labels)


def _cells(row: object) -> tuple[str, str, str]:
    if not isinstance(row, list | tuple):
        raise ValueError("it should be a list of subject, predicate and object")
    if len(row) != 3:
        raise ValueError(f"it should have 3 values (subject, predicate, object), but has {len(row)}")
    return _cell(row[0], "subject"), _cell(row[1], "predicate"), _cell(row[2], "object")


def _cell(cell: object, role: str) -> str:
    if isinstance(cell, int) or (isinstance(cell, float) and math.isfinite(cell)):
        return str(cell).lower()
    if not isinstance(cell, str):
        raise ValueError(f"the {role} should be text, a finite number, true or false")
    if not cell.strip():
        raise ValueError(f"the {role} is empty")
    cell.encode()  # JSON can spell half of a surrogate pair, which is no character
    return cell.strip()


def _spelling(name: str) -> str:
    """One form for names that look the same."""
    return " ".join(unicodedata.normalize("NFC", name).split())


def _iri(cell: str) -> NamedNode | None:
    prefix, _, local = cell.partition(":")
    if prefix in _PREFIXES and local:
        cell = _PREFIXES[prefix] + local
    match = _IRI.fullmatch(cell)
    try:
        return NamedNode(match[1] or match[2]) if match else None
    except ValueError:
        return None


def _literal(cell: str) -> Literal | None:
    for pattern, datatype in _DATATYPES:
        if pattern.fullmatch(cell):
            return Literal(cell, datatype=NamedNode(_XSD + datatype))
    return Literal(cell) if len(cell) > _LONGEST_NAME and _iri(cell) is None else None
