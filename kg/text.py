"""Words: how questions, names and IRIs are cut up so that they can be compared."""

import re
import unicodedata
from functools import lru_cache
from threading import Lock
from typing import NamedTuple
from urllib.parse import unquote

import snowballstemmer

_WORD = re.compile(r"\d{4}-\d\d-\d\d|\d+(?:,\d{3})*(?:\.\d+)?(?![^\W_])|['\u2019]s\b|[^\W_]+|\S")
_CASE_CHANGE = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_STEMMER = snowballstemmer.stemmer("english")
_STEMMER_LOCK = Lock()  # a stemmer keeps the word that it is working on

FUNCTION_WORDS = frozenset(
    """a about all also an and any are as at be been both but by can could did do does each either every for
    from give had has have he her his how i if in into is it its least less list many me more most much my no
    not of on one or other our please s same she show some tell than that the their them there these they this
    those to was we were what when where which who whom whose why will with would you your""".split()  # noqa: SIM905
)


class Word(NamedTuple):
    text: str
    start: int
    end: int
    folded: str  # empty for punctuation


def fold(text: str) -> str:
    """Drop case and accents."""
    if text.isascii():
        return text.lower()
    return "".join(c for c in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(c))


def split(text: str) -> list[Word]:
    """The words and punctuation marks of a text, which should be in Unicode's composed form."""
    return [Word(m[0], m.start(), m.end(), _folded(m[0])) for m in _WORD.finditer(text)]


def folded_words(text: str) -> list[str]:
    return [folded for word in _WORD.findall(unicodedata.normalize("NFC", text)) if (folded := _folded(word))]


def _folded(word: str) -> str:
    return fold(word.lstrip("'\u2019")) if word[-1].isalnum() else ""


@lru_cache(maxsize=1 << 17)
def stem(word: str) -> str:
    with _STEMMER_LOCK:
        return str(_STEMMER.stemWord(word))


def identifier_words(identifier: str) -> str:
    """`hasPart_number` as `has Part number`."""
    return " ".join(_CASE_CHANGE.sub(" ", identifier).replace("_", " ").split())


def iri_words(iri: str) -> str:
    """The last part of an IRI, as words."""
    local = re.split(r"[/#:]", iri.rstrip("/#"))[-1]
    return identifier_words(unquote(local)) or iri
