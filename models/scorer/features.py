"""One question against one graph, as the arrays that the network reads."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import numpy.typing as npt
import torch

from kg.linking.mentions import Anchor, Mentions, Number
from kg.linking.taxa import named_taxa
from kg.ontology import Hop
from kg.readings.grammar import Grammar
from kg.readings.tokens import Op, Token
from kg.schema import Sort
from models.embedder import Embedder, Vectors
from models.scorer.glossary import ITEM_TRAITS, Entry, Glossary, Item
from models.scorer.traits import MENTION_TRAITS, SPELLING, Pair, Word, mention_traits, word_traits

MAX_ITEMS = 120
MAX_NUMBERS = 6
TRAITS = ITEM_TRAITS + MENTION_TRAITS + 2
_SYNONYMOUS = 0.65  # cosine

Halves = npt.NDArray[np.float16]


@dataclass(frozen=True)
class Features:
    """W words, and C candidates: the properties, classes, anchors and numbers in play."""

    words: Halves  # (W, 3 * width)
    word_traits: Halves  # (W, Word)
    texts: list[Vectors]  # C of (3, width), shared between questions
    traits: Halves  # (C, TRAITS)
    pairs: Halves  # (W, C, Pair)


@dataclass(frozen=True)
class Problem:
    grammar: Grammar
    tokens: list[Token]  # the operators, then the candidates
    index: dict[Token, int]
    features: Features

    @property
    def schema_words(self) -> list[int]:
        """The words of the question that name a property or a class."""
        naming = self.features.word_traits[
            :, [Word.MEANS_HOP, Word.SPELLS_HOP, Word.MEANS_KIND, Word.SPELLS_KIND]
        ]
        return np.flatnonzero(naming.max(1) > _SYNONYMOUS).tolist()


def pose(
    glossary: Glossary,
    embedder: Embedder,
    mentions: Mentions,
    in_context: torch.Tensor,
    hidden: Collection[Item] = (),
) -> Problem:
    """`in_context` is from `Embedder.words_in_context`. Training hides items to teach giving up."""
    schema = glossary.schema
    alone = embedder.embed_cached([word.folded or word.text for word in mentions.words])
    meant = torch.nn.functional.normalize(in_context[:, embedder.width :]).numpy()
    likeness = np.stack([glossary.likeness(word.folded) for word in mentions.words])[
        :, :, glossary.name_words
    ]
    # (W, names, the first five of Pair)
    by_name = np.dstack(
        [likeness.max(3).transpose(0, 2, 1), alone @ glossary.name_vectors.T, meant @ glossary.name_vectors.T]
    )
    by_name[:, [glossary.rows[item] for item in hidden]] = 0
    words = word_traits(mentions, embedder.is_common, *np.split(by_name, [len(schema.hops)], axis=1))
    affinity = by_name[..., : Pair.WHOLE_NAME].max(2, initial=0) * words[:, [Word.CONTENT]]  # (W, names)

    items = _items_in_play(glossary, mentions, affinity.max(0), hidden)
    spoken: list[Anchor | Number] = [*mentions.anchors, *mentions.numbers[:MAX_NUMBERS]]
    entries = [glossary.entry(item) for item in items] + [_entry(glossary, mention) for mention in spoken]

    traits = np.zeros((len(entries), TRAITS), np.float32)
    for row, entry in enumerate(entries):
        traits[row, :ITEM_TRAITS] = entry.traits
    for row, mention in enumerate(spoken, len(items)):
        traits[row, ITEM_TRAITS:-2] = mention_traits(schema, mentions, mention, words)
    # How much of each name the question says, in meaning and in spelling.
    said = likeness.max(0).sum(2) / np.maximum((glossary.name_words >= 0).sum(1), 1)
    traits[:, -2:] = np.stack([said[Pair.NEAREST_WORD], said[SPELLING].max(0)], 1)[[e.name for e in entries]]

    features = Features(
        np.hstack([in_context.numpy(), alone]).astype(np.float16),
        words.astype(np.float16),
        [entry.texts for entry in entries],
        traits.astype(np.float16),
        _pairs(entries, spoken, alone, by_name, affinity).astype(np.float16),
    )
    tokens: list[Token] = [*Op, *items, *spoken]
    return Problem(
        Grammar(schema, mentions, items), tokens, {token: i for i, token in enumerate(tokens)}, features
    )


def _pairs(
    entries: list[Entry],
    spoken: Sequence[Anchor | Number],
    alone: Vectors,
    by_name: Vectors,
    affinity: Vectors,
) -> Vectors:
    """The last of the entries are those of `spoken`."""
    named, kinds = (
        by_name[:, [entry.name for entry in entries]],
        by_name[:, [entry.kind for entry in entries]],
    )
    pairs = np.zeros((len(alone), len(entries), len(Pair)), np.float32)
    pairs[..., : Pair.KIND_MEANT] = named
    pairs[..., Pair.KIND_MEANT] = kinds[..., Pair.WHOLE_NAME]
    pairs[..., Pair.KIND_SPELT] = kinds[..., SPELLING].max(2)
    pairs[..., Pair.OWNER] = affinity[:, [entry.owner for entry in entries]]
    pairs[..., Pair.BEHIND_BEST] = (
        named[..., Pair.NEAREST_WORD] - by_name[..., Pair.NEAREST_WORD].max(1)[:, None]
    )
    for column, entry in enumerate(entries):
        pairs[:, column, Pair.EXAMPLES] = alone @ entry.texts[2]
        pairs[:, column, Pair.ONWARD] = affinity[:, entry.onward].max(1, initial=0)
    positions = np.arange(len(alone))
    for column, mention in enumerate(spoken, len(entries) - len(spoken)):
        before, after = mention.span.start - positions, positions - mention.span.stop + 1
        pairs[:, column, Pair.IN_SPAN] = (before <= 0) & (after <= 0)
        pairs[:, column, Pair.JUST_BEFORE] = (before > 0) / np.maximum(before, 1)
        pairs[:, column, Pair.JUST_AFTER] = (after > 0) / np.maximum(after, 1)
    return pairs


def _items_in_play(
    glossary: Glossary, mentions: Mentions, affinity: Vectors, hidden: Collection[Item]
) -> list[Item]:
    """All of a small schema; of a large one, what the question resembles or its anchors touch."""
    schema = glossary.schema
    absent = (schema.ontology.taxa - named_taxa(schema.ontology, mentions)).union(hidden)
    items = [item for item in glossary.items if item not in absent]
    if len(items) <= MAX_ITEMS:
        return items
    touched = {hop for anchor in mentions.anchors for hop in schema.profile(anchor.nodes).hops}

    def promise(item: Item) -> float:
        own = float(affinity[glossary.rows[item]])
        if not isinstance(item, Hop):
            return own
        ends = schema.beyond(item), schema.beyond(schema.ontology.reverse(item))
        kinds = max((affinity[glossary.rows.get(end.kinds[0], -1)] for end in ends if end.kinds), default=0.0)
        joins_things = all(end.sort is Sort.THING for end in ends)
        return (
            own
            + 0.3 * (float(kinds) + joins_things + (item in touched))
            - 0.3 * (ends[1].sort is not Sort.THING)
        )

    return sorted(items, key=promise, reverse=True)[:MAX_ITEMS]


def _entry(glossary: Glossary, mention: Anchor | Number) -> Entry:
    if isinstance(mention, Anchor):
        return glossary.entry_of_things(glossary.schema.profile(mention.nodes), mention.via)
    return Entry(-1, -1, -1, [], glossary.name_vectors[[-1, -1, -1]], np.zeros(ITEM_TRAITS, np.float32))
