"""A graph's properties and classes as the scorer sees them: as text, vectors and a few facts of shape."""

from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from kg.ontology import Hop, Kind
from kg.phrasing import Shape, label_shape
from kg.schema import Profile, Schema, Sort
from kg.text import FUNCTION_WORDS, folded_words, stem
from models.embedder import Embedder, Vectors

Item = Hop | Kind

NAME_WORDS = 5
ITEM_TRAITS = 2 * len(Shape) + len(Sort) + 6
_YEARS = (1000, 2100)


class Entry(NamedTuple):
    """Names are given as rows of the glossary; -1 is a blank last row."""

    name: int
    kind: int  # the class of the things that it stands for or leads to
    owner: int  # the class of the things that a hop leaves
    onward: list[int]  # the hops that lead on from there
    texts: Vectors  # (3, width): its name, its kind, and examples of its things
    traits: Vectors  # (ITEM_TRAITS,)


class Glossary:
    def __init__(self, schema: Schema, embedder: Embedder) -> None:
        self.schema, self._embedder = schema, embedder
        self.items: list[Item] = [*schema.hops, *schema.kinds]
        self.rows = {item: row for row, item in enumerate(self.items)}
        names = [schema.words(item) for item in self.items]
        words = [_content_words(name) for name in names]
        self._vocabulary = sorted({word for name in words for word in name})
        place = {word: i for i, word in enumerate(self._vocabulary)}
        self.name_words = np.full((len(names) + 1, NAME_WORDS), -1)  # -1 is a blank last word
        for row, name in enumerate(words):
            self.name_words[row, : len(name)] = [place[word] for word in name]
        self.name_vectors = _with_blank(embedder.embed_cached(names))
        self._word_vectors = _with_blank(embedder.embed_cached(self._vocabulary))
        self.likeness = lru_cache(maxsize=4096)(self._likeness)
        self.entry = cache(self._entry)

    def entry_of_things(self, profile: Profile, via: int | None) -> Entry:
        """The entry of an anchor: named by the property that holds its value, if any."""
        name = -1 if via is None else self.rows.get(Hop(via), -1)
        kind = self._kind_row(profile)
        texts = self.name_vectors[[name, kind, -1]]
        return Entry(name, kind, -1, self._onward(profile), texts, np.zeros(ITEM_TRAITS, np.float32))

    def _likeness(self, word: str) -> Vectors:
        """(3, vocabulary + 1): a word against each word of the names, in meaning, stem and spelling."""
        likeness = np.zeros((3, len(self._vocabulary) + 1), np.float32)
        if word:
            likeness[0] = self._word_vectors @ self._embedder.embed_cached([word])[0]
            likeness[1, :-1] = [stem(word) == stem(other) for other in self._vocabulary]
            if word not in FUNCTION_WORDS:
                likeness[2, :-1] = [_abbreviates(word, other) for other in self._vocabulary]
        return likeness

    def _entry(self, item: Item) -> Entry:
        schema, row = self.schema, self.rows[item]
        beyond = schema.beyond(item)
        traits = np.zeros(ITEM_TRAITS, np.float32)
        kind, owner = row, -1
        if isinstance(item, Hop):
            back = schema.ontology.reverse(item)
            kind, owner = self._kind_row(beyond), self._kind_row(origin := schema.beyond(back))
            traits[label_shape(schema.words(item))[0].value - 1 + len(Shape) * item.inverse] = 1
            few = origin.sample[:: len(origin.sample) // 32 + 1]
            fan_out = sum(
                len(schema.snapshot.edges.follow(few, *arc)[0]) for arc in schema.ontology.arcs(item)
            )
            traits[-4:] = [
                fan_out <= len(few),
                item in beyond.hops,  # it can be followed again
                back == item,
                item.predicate in schema.names.name_like,
            ]
        traits[2 * len(Shape) + beyond.sort.value - 1] = 1
        examples = self._examples(beyond)
        traits[-6:-4] = [isinstance(item, Kind), not examples]
        texts = self.name_vectors[[row, kind, -1]]
        if examples:
            texts[2] = self._embedder.embed_cached([examples])[0]
        return Entry(row, kind, owner, self._onward(beyond), texts, traits)

    def _examples(self, profile: Profile) -> str:
        if profile.sort is Sort.NUMBER:
            values = self.schema.terms.numbers(profile.sample)
            are_years = _YEARS[0] < np.nanmin(values) and np.nanmax(values) < _YEARS[1]
            return "year" if are_years else "number"
        if profile.sort is Sort.DATE:
            return "date"
        nodes = profile.sample[:: len(profile.sample) // 3 + 1].tolist()
        name = self.schema.names.of if profile.sort is Sort.TEXT else self.schema.names.stated
        return ", ".join(sorted(text[:30] for node in nodes if (text := name(node))))

    def _kind_row(self, profile: Profile) -> int:
        return self.rows.get(profile.kinds[0], -1) if profile.kinds else -1

    def _onward(self, profile: Profile) -> list[int]:
        return [self.rows[hop] for hop in profile.hops] if profile.sort is Sort.THING else []


def _content_words(name: str) -> list[str]:
    words = folded_words(name)
    return ([word for word in words if word not in FUNCTION_WORDS] or words)[-NAME_WORDS:]


def _abbreviates(word: str, other: str) -> bool:
    """ "pop" for population, "wgt" for weight, "lifespan" for life."""
    short, long = sorted((word, other), key=len)
    if len(short) < 3:
        return len(other) == 2 and word[0] == other[0] and other[1] in word[1:]
    if long.startswith(short) or (len(short) > 3 and stem(short) in long):
        return True
    letters = iter(long)
    return short is other and short[0] == long[0] and len(short) < 5 and all(c in letters for c in short)


def _with_blank(vectors: Vectors) -> Vectors:
    return np.vstack([vectors, np.zeros((1, vectors.shape[1]), np.float32)])
