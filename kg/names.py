"""What the things of a graph are called."""

import re
from functools import lru_cache

import numpy as np
from pyoxigraph import Literal, NamedNode

from kg.meaning import wikibase
from kg.meaning.identity import Identity
from kg.snapshot import Snapshot
from kg.text import folded_words
from kg.vocabulary import LABELS, OWL, RDFS, SYNONYMS

_GIVEN_NAME = re.compile(r"\b(first|given|fore|f) ?name$")
_FAMILY_NAME = re.compile(r"\b(last|family|sur|l) ?name$")
_NAME_LIKE = re.compile(r"(name|title|label)$")
_MOST_ALIASES = 50
_FOREIGN = 3  # the rank of any other language


class Names:
    def __init__(self, snapshot: Snapshot, identity: Identity, language: str = "en") -> None:
        self._identity = identity
        self._terms, self._edges, self._language = snapshot.terms, snapshot.edges, language
        self.labels = self._present(LABELS)
        self.standard = frozenset(self.labels + self._present(SYNONYMS))
        self._defining = self._present((RDFS + "subClassOf", OWL + "equivalentClass"))
        self.of = lru_cache(maxsize=1 << 16)(self._of)
        self._mislabelled = self._with_others_labels()
        own = {
            predicate: " ".join(folded_words(self._label_of_property(predicate)))
            for predicate in self._edges.predicates()
            if predicate not in self.standard
        }
        self._given = [predicate for predicate, words in own.items() if _GIVEN_NAME.search(words)]
        self._family = [predicate for predicate, words in own.items() if _FAMILY_NAME.search(words)]
        self.name_like = sorted(
            (predicate for predicate, words in own.items() if _NAME_LIKE.search(words)),
            key=lambda predicate: (not own[predicate].endswith("name"), len(own[predicate])),
        )
        self.name_parts = self._given + self._family
        self._whole = [p for p in self.name_like if p not in self.name_parts]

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
        if node in self._mislabelled or self._is_clearer_by_iri(node):
            return self._terms.text(node)
        return self.stated(node) or self._borrowed(node) or self._terms.text(node) or self._terms.value(node)

    def _label_of_property(self, predicate: int) -> str:
        label = "" if predicate in self._mislabelled else self._stated(predicate, self.labels)
        return label or self._terms.text(predicate)

    def _with_others_labels(self) -> set[int]:
        """Properties that carry the label of a neighbour, as happens when a definition is copied."""
        labels = {p: self._stated(p, self.labels).lower() for p in self._edges.predicates()}
        texts = {p: self._terms.text(p).lower() for p in labels}
        owned = {label for p, label in labels.items() if label == texts[p]}
        return {
            p
            for p, label in labels.items()
            if label in owned and label not in texts[p] and texts[p].replace(" ", "").isalpha()
        }

    def _is_clearer_by_iri(self, node: int) -> bool:
        """Ontologies often leave a class's English name to its IRI, and label only the translations."""
        here = np.array([node])
        if not any(len(self._edges.follow(here, predicate)[1]) for predicate in self._defining):
            return False
        labels = [self._terms[t] for p in self.labels for t in self._edges.follow(here, p)[1].tolist()]
        foreign = all(
            self._preference(label)[0] == _FOREIGN for label in labels if isinstance(label, Literal)
        )
        return bool(labels) and foreign and self._terms.text(node).replace(" ", "").isalpha()

    def _borrowed(self, node: int) -> str:
        """The name of an alias, of a Wikibase property's entity, or of a Wikibase statement's value."""
        iri = self._terms.value(node)
        if claim := wikibase.property_of(iri):
            entity = self._terms.find(NamedNode(claim.entity))
            name = ("" if entity is None else self.stated(entity)) or claim.code
            is_secondary = claim.role != wikibase.DIRECT and self._present((claim.iri(wikibase.DIRECT),))
            return f"{name} {wikibase.ROLE_WORDS[claim.role]}" if is_secondary else name
        if wikibase.is_statement(iri):
            for _, predicate, value in self._edges.around(np.array([node]), 1).tolist():
                claim = wikibase.property_of(self._terms.value(predicate))
                if (
                    claim
                    and claim.role == wikibase.VALUE
                    and not wikibase.is_statement(self._terms.value(value))
                ):
                    return self.of(value)
        aliases = self._identity.aliases(np.array([node]))[1][:_MOST_ALIASES].tolist()
        return next(filter(None, (self.stated(alias) for alias in aliases if alias != node)), "")

    def _stated(self, node: int, predicates: list[int]) -> str:
        for predicate in predicates:
            terms = [self._terms[t] for t in self._edges.follow(np.array([node]), predicate)[1].tolist()]
            if literals := [term for term in terms if isinstance(term, Literal)]:
                return min(literals, key=self._preference).value
        return ""

    def _preference(self, name: Literal) -> tuple[int, str]:
        language = (name.language or "").partition("-")[0]
        return {self._language: 0, "": 1, "en": 2}.get(language, _FOREIGN), name.language or ""

    def _present(self, iris: tuple[str, ...]) -> list[int]:
        found = (self._terms.find(NamedNode(iri)) for iri in iris)
        return [term for term in found if term is not None and term in self._edges.predicates()]
