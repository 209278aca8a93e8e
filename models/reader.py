"""All that is derived from one snapshot in order to link and read questions about it."""

from collections.abc import Callable, Sequence
from copy import copy
from functools import cached_property

import faiss
import numpy as np

from kg.linking.linker import Linker
from kg.linking.mentions import Mentions
from kg.readings.definitions import Definition, with_defined_words
from kg.schema import Schema
from kg.snapshot import Snapshot
from kg.text import split
from models.embedder import Embedder
from models.scorer.features import Problem, pose
from models.scorer.glossary import Glossary

Neighbours = Callable[[Sequence[str], int], list[list[tuple[int, float]]]]  # texts, k to (term, cosine)


class Reader:
    def __init__(
        self,
        snapshot: Snapshot,
        embedder: Embedder,
        neighbours: Neighbours | None = None,
        language: str = "en",
    ) -> None:
        """A stored graph brings `neighbours` from its index. Any other is indexed here when needed."""
        self.schema = Schema(snapshot, language)
        self.embedder = embedder
        self._neighbours = neighbours or self._own_neighbours
        self.linker = Linker(self.schema, embedder.is_common)
        self.definitions: Sequence[Definition] = ()
        self.glossary = Glossary(self.schema, embedder)

    def link(self, question: str) -> Mentions:
        self.warm([question])
        mentions = self.linker.link(question, lambda texts: self.neighbours(texts, 2))
        return with_defined_words(self.schema, mentions, self.definitions)

    def defining(self, definitions: Sequence[Definition]) -> "Reader":
        """One that shares all of this one's work, and knows these words as well."""
        reader = copy(self)
        reader.definitions = definitions
        return reader

    def neighbours(self, texts: Sequence[str], count: int) -> list[list[tuple[int, float]]]:
        """The terms nearest each text, less those that the index has gained since this snapshot."""
        found = self._neighbours(texts, count) if texts else []
        edges = self.schema.snapshot.edges
        known = edges.predicates().keys()
        return [[(t, c) for t, c in near if t in known or edges.degrees(np.array([t]))[0]] for near in found]

    def pose(self, mentions: Mentions) -> Problem:
        [context] = self.embedder.words_in_context([[word.text for word in mentions.words]])
        return pose(self.glossary, self.embedder, mentions, context)

    def warm(self, questions: Sequence[str]) -> None:
        """Embed the words of questions in one batch, ahead of the steps that want them one by one."""
        self.embedder.embed_cached(
            [word.folded or word.text for question in questions for word in split(question)]
        )

    def _own_neighbours(self, texts: Sequence[str], count: int) -> list[list[tuple[int, float]]]:
        terms, index = self._own_index
        cosines, rows = index.search(self.embedder.embed_cached(texts), count)
        return [
            [(terms[row], float(cosine)) for row, cosine in zip(*found, strict=True) if row >= 0]
            for found in zip(rows, cosines, strict=True)
        ]

    @cached_property
    def _own_index(self) -> tuple[list[int], faiss.Index]:
        terms = self.schema.terms
        texts = np.flatnonzero(terms.is_text(np.arange(len(terms)))).tolist()
        index = faiss.IndexFlatIP(self.embedder.width)
        index.add(self.embedder.embed_cached([terms.text(term) for term in texts]))
        return texts, index
