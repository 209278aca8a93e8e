"""What the things of a graph are called."""

import re
from functools import lru_cache

import numpy as np
from pyoxigraph import Literal, NamedNode

from kg.snapshot import Snapshot
from kg.text import folded_words
from kg.vocabulary import LABELS, SYNONYMS

_GIVEN_NAME = re.compile(r"\b(first|given|fore|f) ?name$")
_FAMILY_NAME = re.compile(r"\b(last|family|sur|l) ?name$")
_NAME_LIKE = re.compile(r"(name|title|label)$")


class Names:
    def __init__(self, snapshot: Snapshot, language: str = "en") -> None:
        self._terms, self._edges, self._language = snapshot.terms, snapshot.edges, language
        self.labels = self._present(LABELS)
        self.standard = frozenset(self.labels + self._present(SYNONYMS))
        self.of = lru_cache(maxsize=1 << 16)(self._of)
        own = {
            predicate: " ".join(folded_words(self._stated(predicate, self.labels) or self._terms.text(predicate)))
            for predicate in self._edges.predicates()
            if predicate not in self.standard
        }
        self._given = [predicate for predicate, words in own.items() if _GIVEN_NAME.search(words)]
        self._family = [predicate for predicate, words in own.items() if _FAMILY_NAME.search(words)]
        self.name_like = sorted(
            (predicate for predicate, words in own.items() if _NAME_LIKE.search(words)),
            key=lambda predicate: (not own[predicate].endswith("name"), len(own[predicate])),
        )
        self._whole = [p for p in self.name_like if p not in self._given + self._family]

    def stated(self, node: int) -> str:
        """The name that the graph gives a node, or "" if it has only its IRI."""
        if name := self._stated(node, self.labels):
            return name
        full_name = f"{self._stated(node, self._given)} {self._stated(node, self._family)}".strip()
        return full_name or self._stated(node, self._whole)

    def _of(self, node: int) -> str:
        """The best name of any term."""
        if isinstance(self._terms[node], Literal):
            return self._terms.value(node)
        return self.stated(node) or self._terms.text(node) or self._terms.value(node)

    def _stated(self, node: int, predicates: list[int]) -> str:
        for predicate in predicates:
            terms = [self._terms[t] for t in self._edges.follow(np.array([node]), predicate)[1].tolist()]
            if literals := [term for term in terms if isinstance(term, Literal)]:
                return min(literals, key=self._preference).value
        return ""

    def _preference(self, name: Literal) -> tuple[int, str]:
        language = (name.language or "").partition("-")[0]
        return {self._language: 0, "": 1, "en": 2}.get(language, 3), name.language or ""

    def _present(self, iris: tuple[str, ...]) -> list[int]:
        found = (self._terms.find(NamedNode(iri)) for iri in iris)
        return [term for term in found if term is not None and term in self._edges.predicates()]
