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
        terms: list[Term] = list(places)[1:]
        blanks = [place for place, term in enumerate(terms) if isinstance(term, BlankNode)]
        digests = [b"_" if isinstance(term, BlankNode) else _digest(term) for term in terms]
        fingerprint = blake2b(b"".join(digests) + quads.astype("<i4").tobytes(), digest_size=12).hexdigest()
        for number, place in enumerate(blanks):
            terms[place] = BlankNode(f"b{fingerprint}n{number}")
            digests[place] = _digest(terms[place])
        return cls(terms, digests, quads, label_rows, fingerprint, source)

    def triples(self) -> list[Triple]:
        """All of it, labels included, without graph names."""
        terms = self.terms
        return [(terms[s], terms[p], terms[o]) for s, p, o, _ in self.quads.tolist() + self.labels.tolist()]


def _digest(term: Term) -> bytes:
    """A term's identity in the store. This is part of the stored format, and must never change."""
    if not isinstance(term, Literal):
        key = ("<" if isinstance(term, NamedNode) else "_") + term.value
    elif language := term.language:
        key = f"@{language}{f'--{term.direction}' if term.direction else ''} {term.value}"
    else:
        key = f"^{term.datatype.value} {term.value}"
    return blake2b(key.encode(), digest_size=16).digest()


class _Places(dict[Any, int]):
    """Numbers terms as they first appear, checking each once."""

    def __init__(self, max_characters: int) -> None:
        super().__init__({DefaultGraph(): DEFAULT_GRAPH})
        self._characters_left = max_characters

    def rows(self, statements: Iterable[Quad | Triple]) -> Ids:
        flat = array("q")
        for item in statements:
            if isinstance(item, Quad):
                row = self[item.subject], self[item.predicate], self[item.object], self[item.graph_name]
            else:
                row = self[item[0]], self[item[1]], self[item[2]], DEFAULT_GRAPH
            flat.extend(row)
        return np.frombuffer(flat, np.int64).reshape(-1, 4)

    def __missing__(self, term: object) -> int:
        if isinstance(term, Literal):
            self._spend(term.value, MAX_LITERAL_CHARACTERS, "literal")
            self._spend(term.language or term.datatype.value, MAX_IRI_CHARACTERS, "datatype or language")
        elif isinstance(term, NamedNode | BlankNode):
            self._spend(term.value, MAX_IRI_CHARACTERS, "IRI")
        else:
            raise UnsupportedFormat(
                "RDF 1.2 triple terms and annotations (RDF-star) cannot be read. "
                "State them with rdf:Statement or in named graphs."
            )
        place = self[term] = len(self) - 1
        return place

    def _spend(self, text: str, limit: int, kind: str) -> None:
        if len(text) > limit:
            raise TooLarge(f"The {kind} that starts {text[:40]!r} is longer than {limit:,} characters.")
        self._characters_left -= len(text)
        if self._characters_left < 0:
            raise TooLarge("Written out in full, the document's terms pass the limit on its size.")
