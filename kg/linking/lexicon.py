"""The text of a graph's terms, indexed by words."""

import re
from collections import defaultdict
from threading import Lock
from weakref import WeakKeyDictionary

from rapidfuzz import process
from rapidfuzz.distance import OSA

from kg.terms import Terms
from kg.text import FUNCTION_WORDS, folded_words

LONGEST_NAME = 24  # words
_LONGEST_PARTLY_NAMED = 10
_QUALIFIER = re.compile(r" \([^()]*\)$")


def singular(word: str) -> str:
    """A form that a noun shares with its regular plural. It need not be a word."""
    if len(word) < 4 or not word.isalpha():
        return word
    if word.endswith(("ies", "ie")):
        return word[: word.rindex("ie")] + "y"
    if word.endswith(("sses", "xes", "ches", "shes", "oes")):
        return word[:-2]
    return word[:-1] if word.endswith("s") and not word.endswith(("ss", "us")) else word


def unqualified(name: str) -> str:
    """ "Mercury (planet)" as "Mercury"."""
    return _QUALIFIER.sub("", name)


class Lexicon:
    """Terms are only ever added, so one lexicon serves every snapshot, and a write adds just its own.

    It therefore also holds terms that are in no triple any more.
    """

    def __init__(self) -> None:
        self._size = 0
        self._by_name: dict[str, list[int]] = defaultdict(list)
        self._by_bare_name: dict[str, list[int]] = defaultdict(list)
        self._by_word: dict[str, list[int]] = defaultdict(list)
        self._by_initials: dict[str, list[int]] = defaultdict(list)
        self._words_by_length: dict[int, list[str]] = defaultdict(list)
        self._lock = Lock()

    @staticmethod
    def of(terms: Terms) -> "Lexicon":
        lexicon = _LEXICONS.setdefault(terms, Lexicon())
        with lexicon._lock:
            for term in range(lexicon._size, size := len(terms)):
                lexicon._add(term, terms.text(term))
            lexicon._size = size
        return lexicon

    def named(self, words: list[str]) -> list[int]:
        """The terms whose text is these folded words, apart from plurals, spacing and punctuation."""
        return self._by_name.get(_key(words), [])

    def named_but_for_qualifier(self, words: list[str]) -> list[int]:
        return self._by_bare_name.get(_key(words), [])

    def containing(self, words: list[str]) -> list[int]:
        postings = sorted((self._by_word.get(singular(word), []) for word in words), key=len)
        return sorted(set(postings[0]).intersection(*postings[1:]))

    def abbreviated(self, initials: str) -> list[int]:
        return self._by_initials.get(initials, [])

    def knows(self, word: str) -> bool:
        return singular(word) in self._by_word

    def respellings(self, word: str) -> list[str]:
        """The closest words that this one may be a slip for. A code with other digits is another code."""
        if len(word) < 4 or not word.isalpha():
            return []
        word, slips = singular(word), 1 if len(word) < 9 else 2
        found = [
            (distance, candidate)
            for length in range(len(word) - slips, len(word) + slips + 1)
            for candidate, distance, _ in process.extract(
                word, self._words_by_length.get(length, []), scorer=OSA.distance, score_cutoff=slips, limit=8
            )
            if distance
        ]
        return [candidate for _, candidate in sorted(found)[:8]]

    def _add(self, term: int, text: str) -> None:
        words = folded_words(text) if len(text) < 16 * LONGEST_NAME else []
        if not 0 < len(words) <= LONGEST_NAME:
            return
        self._by_name[_key(words)].append(term)
        if text.endswith(")") and (bare := unqualified(text)) != text:
            self._by_bare_name[_key(folded_words(bare))].append(term)
        if len(words) > _LONGEST_PARTLY_NAMED:
            return
        for word in {singular(word) for word in words}:
            if word not in self._by_word and word.isalpha():
                self._words_by_length[len(word)].append(word)
            self._by_word[word].append(term)
        if len(short := initials(words)) > 1:
            self._by_initials[short].append(term)


def initials(words: list[str]) -> str:
    return "".join(word[0] for word in words if word not in FUNCTION_WORDS)


def _key(words: list[str]) -> str:
    return "".join(map(singular, words))


_LEXICONS: WeakKeyDictionary[Terms, Lexicon] = WeakKeyDictionary()
