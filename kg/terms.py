"""A graph's RDF terms and their integer ids."""

import math
import re
from collections.abc import Iterable

import numpy as np
import numpy.typing as npt
from pyoxigraph import BlankNode, Literal, NamedNode

from kg.text import iri_words

Ids = npt.NDArray[np.int64]
Term = NamedNode | BlankNode | Literal
Triple = tuple[Term, Term, Term]

RDFS_LABEL = NamedNode("http://www.w3.org/2000/01/rdf-schema#label")
NUMBER_PATTERN = r"[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]+)?"
DATE_PATTERN = r"[0-9]{4}-[0-9]{2}-[0-9]{2}"

_NUMBER = re.compile(NUMBER_PATTERN)
_MOMENT = re.compile(DATE_PATTERN + r"([T ][0-9]{2}:[0-9]{2}:[0-9]{2})?")
_SEPARATORS = str.maketrans("", "", "-T :")
_IRI, _BLANK, _TEXT, _NUMERIC, _DATED = range(5)


class Terms:
    """Append-only, with dense ids from 0, so that every snapshot of a graph shares one.

    One thread may extend it while others read: an id is published only once all about it is in place.
    """

    def __init__(self, terms: Iterable[Term] = ()) -> None:
        self._terms: list[Term] = []
        self._ids: dict[Term, int] = {}
        self._kinds = np.empty(0, np.int8)
        self._magnitudes = np.empty(0, np.float64)
        self.extend(terms)

    def __len__(self) -> int:
        return len(self._terms)

    def __getitem__(self, id: int) -> Term:
        return self._terms[id]

    def find(self, term: Term) -> int | None:
        """The id of a term that the graph holds or once held."""
        return self._ids.get(term)

    def value(self, id: int) -> str:
        """The IRI, the lexical form, or `_:x`."""
        term = self._terms[id]
        return str(term) if isinstance(term, BlankNode) else term.value

    def text(self, id: int) -> str:
        """The words that the term itself carries."""
        term = self._terms[id]
        if isinstance(term, NamedNode):
            return iri_words(term.value)
        return term.value if isinstance(term, Literal) else ""

    def is_literal(self, ids: Ids) -> npt.NDArray[np.bool_]:
        return self._kinds[ids] >= _TEXT

    def is_blank(self, ids: Ids) -> npt.NDArray[np.bool_]:
        return np.equal(self._kinds[ids], _BLANK)

    def is_text(self, ids: Ids) -> npt.NDArray[np.bool_]:
        """Which are literals other than numbers and dates."""
        return np.equal(self._kinds[ids], _TEXT)

    def numbers(self, ids: Ids) -> npt.NDArray[np.float64]:
        """The value of each literal that is written as a finite number, whatever its datatype; else NaN."""
        return np.where(self._kinds[ids] == _NUMERIC, self._magnitudes[ids], np.nan)

    def dates(self, ids: Ids) -> npt.NDArray[np.float64]:
        """YYYYMMDDhhmmss for each literal that starts with a date, ignoring time zones; else NaN."""
        return np.where(self._kinds[ids] == _DATED, self._magnitudes[ids], np.nan)

    def extend(self, terms: Iterable[Term]) -> None:
        """Give the next ids to terms that are distinct and new."""
        new = list(terms)
        if not new:
            return
        start, end = len(self), len(self) + len(new)
        if end > len(self._kinds):
            capacity = max(end, 2 * start)
            self._kinds = np.resize(self._kinds, capacity)
            self._magnitudes = np.resize(self._magnitudes, capacity)
        self._kinds[start:end], self._magnitudes[start:end] = zip(*map(_classify, new), strict=True)
        self._terms.extend(new)
        self._ids.update(zip(new, range(start, end), strict=True))


def _classify(term: Term) -> tuple[int, float]:
    if not isinstance(term, Literal):
        return (_BLANK if isinstance(term, BlankNode) else _IRI), math.nan
    written = term.value
    # Unlike fullmatch, match cannot backtrack quadratically over a long run of digits.
    if (number := _NUMBER.match(written)) and number.end() == len(written) and math.isfinite(float(written)):
        return _NUMERIC, float(written)
    if moment := _MOMENT.match(written):
        return _DATED, float(moment[0].translate(_SEPARATORS).ljust(14, "0"))
    return _TEXT, math.nan
