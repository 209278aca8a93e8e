"""A document that has been read whole and found sound, ready to be written to a graph."""

from array import array
from collections.abc import Iterable
from dataclasses import dataclass, field
from hashlib import blake2b
from typing import Any, Self

import numpy as np
from pyoxigraph import BlankNode, DefaultGraph, Literal, NamedNode, Quad

from kg.errors import BadInput, TooLarge, UnsupportedFormat
from kg.rdf.limits import MAX_BODY_BYTES, MAX_IRI_CHARACTERS, MAX_LITERAL_CHARACTERS
from kg.terms import Ids, Term, Triple

DEFAULT_GRAPH = -1
_REPORTED = 20


@dataclass
class Skipped:
    """The bad lines of a document: how many there were, and what was wrong with the first few."""

    allowed: bool = False
    count: int = 0
    reasons: list[str] = field(default_factory=list)

    def note(self, reason: str) -> None:
        if not self.allowed:
            raise BadInput(reason)
        self.count += 1
        if len(self.reasons) < _REPORTED:
            self.reasons.append(reason)


@dataclass(frozen=True, eq=False)
class Document:
    terms: list[Term]
    digests: list[bytes]  # of each term
    quads: Ids  # (n, 4): subject, predicate, object and graph name, as places in terms, or DEFAULT_GRAPH
    labels: Ids  # (m, 4): the labels made for plain names, which the document did not itself state
    fingerprint: str  # the same for two documents that state the same in the same order
    source: str | None = None
    skipped: Skipped = field(default_factory=Skipped)

    @classmethod
    def of(
        cls,
        statements: Iterable[Quad | Triple],
        source: str | None = None,
        *,
        labels: Iterable[Triple] = (),
        max_characters: int = MAX_BODY_BYTES,
    ) -> Self:
        """Blank nodes are named after the fingerprint: apart from other documents', alike on a repeat."""
        places = _Places(max_characters)
        quads, label_rows = places.rows(statements), places.rows(labels)
        terms, digests = places.terms, places.digests
        fingerprint = blake2b(b"".join(digests) + quads.astype("<i4").tobytes(), digest_size=12).hexdigest()
        for number, place in enumerate(places.blanks):
            terms[place] = BlankNode(f"b{fingerprint}n{number}")
            digests[place] = _digest(_key(terms[place]))
        return cls(terms, digests, quads, label_rows, fingerprint, source)

    def triples(self) -> list[Triple]:
        """All of it, labels included, without graph names."""
        terms = self.terms
        return [(terms[s], terms[p], terms[o]) for s, p, o, _ in self.quads.tolist() + self.labels.tolist()]


def _key(term: Term) -> str:
    """What makes a term itself. Its digest is part of the stored format, so this must never change."""
    if not isinstance(term, Literal):
        return ("<" if isinstance(term, NamedNode) else "_") + term.value
    if language := term.language:
        return f"@{language}{f'--{term.direction}' if term.direction else ''} {term.value}"
    return f"^{term.datatype.value} {term.value}"


def _digest(key: str) -> bytes:
    return blake2b(key.encode(), digest_size=16).digest()


def _check_length(term: Term) -> None:
    limits = [("IRI", term.value, MAX_IRI_CHARACTERS)]
    if isinstance(term, Literal):
        tag = term.language or term.datatype.value
        limits = [("literal", term.value, MAX_LITERAL_CHARACTERS), ("datatype", tag, MAX_IRI_CHARACTERS)]
    for kind, text, limit in limits:
        if len(text) > limit:
            raise TooLarge(f"The {kind} that starts {text[:40]!r} is longer than {limit:,} characters.")


class _Places(dict[Any, int]):
    """Numbers terms as they first appear, checking each once."""

    def __init__(self, max_characters: int) -> None:
        super().__init__({DefaultGraph(): DEFAULT_GRAPH})
        self.terms: list[Term] = []
        self.digests: list[bytes] = []
        self.blanks: list[int] = []
        self._characters_left = max_characters

    def rows(self, statements: Iterable[Quad | Triple]) -> Ids:
        flat = array("q")
        for item in statements:
            if isinstance(item, Quad):
                row = [self[item.subject], self[item.predicate], self[item.object], self[item.graph_name]]
            else:
                row = [self[item[0]], self[item[1]], self[item[2]], DEFAULT_GRAPH]
            flat.fromlist(row)
        return np.frombuffer(flat, np.int64).reshape(-1, 4)

    def __missing__(self, term: object) -> int:
        if not isinstance(term, Term):
            raise UnsupportedFormat(
                "RDF 1.2 triple terms and annotations (RDF-star) cannot be read. "
                "State them with rdf:Statement or in named graphs."
            )
        key = _key(term)
        if len(key) > MAX_IRI_CHARACTERS:
            _check_length(term)
        self._characters_left -= len(key)
        if self._characters_left < 0:
            raise TooLarge("Written out in full, the document's terms pass the limit on its size.")
        place = self[term] = len(self.terms)
        self.terms.append(term)
        if isinstance(term, BlankNode):
            self.blanks.append(place)
            key = "_"  # its label means nothing, and must not sway the fingerprint
        self.digests.append(_digest(key))
        return place
