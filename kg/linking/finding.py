"""Finding things from a few typed words, of which the last may be unfinished."""

from collections.abc import Collection, Iterator, Sequence
from heapq import nsmallest
from threading import Lock
from weakref import WeakKeyDictionary

import numpy as np

from kg.linking.lexicon import Lexicon
from kg.schema import Schema
from kg.terms import Terms
from kg.text import folded_words

_LONGEST_NAME = 200  # characters
_MOST_TEXTS = 200  # of one sort of match
_MOST_HOLDERS = 50  # of one text

_SPELLINGS: WeakKeyDictionary[Terms, list[str]] = WeakKeyDictionary()
_SPELLINGS_LOCK = Lock()


def by_name(schema: Schema, text: str) -> Iterator[tuple[int, int]]:
    """(thing, the term that names it): the whole name, then its beginning, its words, and misspellings."""
    if not (words := folded_words(text)):
        return
    lexicon = Lexicon.of(schema.terms)
    yield from by_whole_name(schema, text)
    yield from by_beginning(schema, text)
    yield from _named(schema, lexicon.containing(words)[:_MOST_TEXTS])
    if len(unknown := [word for word in words if not lexicon.knows(word)]) == 1:
        for respelling in lexicon.respellings(unknown[0]):
            mended = [respelling if word in unknown else word for word in words]
            yield from _named(schema, lexicon.containing(mended)[:_MOST_TEXTS])


def by_whole_name(schema: Schema, text: str) -> Iterator[tuple[int, int]]:
    return _named(schema, Lexicon.of(schema.terms).named(folded_words(text)))


def by_beginning(schema: Schema, text: str) -> Iterator[tuple[int, int]]:
    """Names that begin so, then names with a later word that does; the shortest first."""
    typed = _spelling(text)
    places = [
        (not spelling.startswith(typed), len(spelling), term)
        for term, spelling in enumerate(_spellings(schema.terms) if typed else ())
        if typed in spelling
    ]
    return _named(schema, [term for *_, term in nsmallest(_MOST_TEXTS, places)])


def things_behind(schema: Schema, term: int, predicates: Collection[int] | None = None) -> list[int]:
    """An IRI's own thing, or the things that have a literal; by the given predicates only, if any are."""
    edges, here = schema.snapshot.edges, np.array([term])
    if schema.terms.is_literal(here)[0]:
        triples = edges.around(here, _MOST_HOLDERS).tolist()
        things = [subject for subject, p, _ in triples if predicates is None or p in predicates]
    else:
        things = [term] if edges.degrees(here)[0] else []
    chosen = schema.ontology.identity.chosen(np.array(things, np.int64))
    return list(chosen[np.argsort(-edges.degrees(chosen), kind="stable")].tolist())


def _named(schema: Schema, terms: Sequence[int]) -> Iterator[tuple[int, int]]:
    naming = schema.names.standard.union(schema.names.name_like)
    return ((thing, term) for term in terms for thing in things_behind(schema, term, naming))


def _spellings(terms: Terms) -> list[str]:
    """Of every term, by id. Terms are only ever added, so a write costs just its own."""
    with _SPELLINGS_LOCK:
        spellings = _SPELLINGS.setdefault(terms, [])
        spellings += [_spelling(terms.text(term)) for term in range(len(spellings), len(terms))]
        return spellings


def _spelling(text: str) -> str:
    """A space before each word, so that a substring can match only from the start of one."""
    return "".join(f" {word}" for word in folded_words(text)) if len(text) <= _LONGEST_NAME else ""
