"""One question against one graph, as the arrays that the network reads."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import numpy.typing as npt
import torch

from kg.linking.matching import stands_out
from kg.linking.mentions import Anchor, Match, Mentions, Number, overlap
from kg.ontology import Hop
from kg.readings.execute import State
from kg.readings.grammar import Grammar, profile_of
from kg.readings.tokens import Op, Token
from kg.schema import Schema, Sort
from kg.text import FUNCTION_WORDS
from models.embedder import Embedder, Vectors
from models.scorer.glossary import ITEM_TRAITS, Entry, Glossary, Item

MAX_ITEMS = 120
MAX_NUMBERS = 6
WORD_TRAITS = 12
PAIR_TRAITS = 14
MENTION_TRAITS = len(Match) + 14
TRAITS = ITEM_TRAITS + MENTION_TRAITS + 2
STATE_TRAITS = len(Sort) + 6

_SYNONYMOUS = 0.65  # cosine

Halves = npt.NDArray[np.float16]


@dataclass(frozen=True)
class Features:
    """W words, and C candidates: the properties, classes, anchors and numbers in play."""

    words: Halves  # (W, 3 * width)
    word_traits: Halves  # (W, WORD_TRAITS)
    texts: list[Vectors]  # C of (3, width), shared between questions
    traits: Halves  # (C, TRAITS)
    pairs: Halves  # (W, C, PAIR_TRAITS)


@dataclass(frozen=True)
class Problem:
    grammar: Grammar
    tokens: list[Token]  # the operators, then the candidates
    index: dict[Token, int]
    features: Features

    @property
    def schema_words(self) -> list[int]:
        """The words of the question that name a property or a class."""
        traits = self.features.word_traits
        return np.flatnonzero(traits[:, [3, 4, 5, 6]].max(1) > _SYNONYMOUS).tolist()


def pose(
    glossary: Glossary,
    embedder: Embedder,
    mentions: Mentions,
    in_context: torch.Tensor,
    hidden: Collection[Item] = (),
) -> Problem:
    """`in_context` is `Embedder.words_in_context` of the question. Training hides items to teach giving up."""
    schema, words = glossary.schema, mentions.words
    alone = embedder.embed_cached([word.folded or word.text for word in words])
    meaning = torch.nn.functional.normalize(in_context[:, embedder.width :]).numpy()

    # Each word against each name of the glossary: (W, names, 5).
    likeness = np.stack([glossary.likeness(word.folded) for word in words])[:, :, glossary.name_words]
    by_name = np.dstack(
        [likeness.max(3).transpose(0, 2, 1), alone @ glossary.name_vectors.T, meaning @ glossary.name_vectors.T]
    )
    by_name[:, [glossary.rows[item] for item in hidden]] = 0
    is_content = np.array([bool(word.folded) and word.folded not in FUNCTION_WORDS for word in words])
    affinity = by_name[..., :3].max(2, where=is_content[:, None, None], initial=0)  # (W, names)

    items = _items_in_play(glossary, mentions, affinity.max(0), hidden)
    spoken: list[Anchor | Number] = [*mentions.anchors, *mentions.numbers[:MAX_NUMBERS]]
    entries = [glossary.entry(item) for item in items] + [_entry(glossary, mention) for mention in spoken]
    names, kinds, owners = (np.array([entry[i] for entry in entries], dtype=int) for i in range(3))
    texts = [entry.texts for entry in entries]
    onward = np.zeros((len(entries), affinity.shape[1]), dtype=bool)
    for row, entry in enumerate(entries):
        onward[row, entry.onward] = True

    pairs = np.zeros((len(words), len(entries), PAIR_TRAITS), np.float32)
    pairs[..., :5] = by_name[:, names]
    pairs[..., 5:7] = np.dstack([by_name[:, kinds, 3], by_name[:, kinds, 1:3].max(2)])
    pairs[..., 7] = affinity[:, owners]
    pairs[..., 8] = alone @ np.array([text[2] for text in texts]).reshape(-1, embedder.width).T
    pairs[..., 9] = (affinity[:, None, :] * onward).max(2)
    pairs[..., 10] = by_name[:, names, 0] - by_name[..., 0].max(1, keepdims=True)
    positions = np.arange(len(words))
    for column, mention in enumerate(spoken, len(items)):
        before, after = mention.span.start - positions, positions - mention.span.stop + 1
        pairs[:, column, 11] = (before <= 0) & (after <= 0)
        pairs[:, column, 12] = (before > 0) / np.maximum(before, 1)
        pairs[:, column, 13] = (after > 0) / np.maximum(after, 1)

    word_traits = _word_traits(embedder, mentions, is_content, by_name[:, : len(schema.hops)], by_name[:, len(schema.hops) :])
    traits = np.zeros((len(entries), TRAITS), np.float32)
    traits[:, :ITEM_TRAITS] = np.array([entry.traits for entry in entries]).reshape(-1, ITEM_TRAITS)
    # How much of each name the question says, in meaning and in spelling.
    said = likeness.max(0)[:, names].sum(2) / np.maximum((glossary.name_words[names] >= 0).sum(1), 1)
    traits[:, -2:] = np.stack([said[0], said[1:].max(0)], axis=1)
    for row, mention in enumerate(spoken, len(items)):
        traits[row, ITEM_TRAITS:-2] = _mention_traits(schema, mentions, mention, word_traits)

    tokens: list[Token] = [*Op, *items, *spoken]
    features = Features(
        np.hstack([in_context.numpy(), alone]).astype(np.float16),
        word_traits.astype(np.float16),
        texts,
        traits.astype(np.float16),
        pairs.astype(np.float16),
    )
    return Problem(Grammar(schema, mentions, items), tokens, {token: i for i, token in enumerate(tokens)}, features)


def state_traits(schema: Schema, state: State | None, within_step: bool) -> list[float]:
    if state is None:
        return [0.0] * STATE_TRAITS
    size, sort = len(state.nodes), profile_of(schema, state).sort
    unchanged = state.previous is not None and np.array_equal(state.previous.nodes, state.nodes)
    return [*(sort is other for other in Sort), size == 0, size == 1, size > 1, unchanged, within_step, 1.0]


def _items_in_play(glossary: Glossary, mentions: Mentions, affinity: Vectors, hidden: Collection[Item]) -> list[Item]:
    """All of a small schema; of a large one, what the question resembles or its anchors touch."""
    items = [item for item in glossary.items if item not in hidden]
    if len(items) <= MAX_ITEMS:
        return items
    schema = glossary.schema
    touched = {hop for anchor in mentions.anchors for hop in schema.profile(anchor.nodes).hops}

    def promise(item: Item) -> float:
        own = float(affinity[glossary.rows[item]])
        if not isinstance(item, Hop):
            return own
        ends = schema.beyond(item), schema.beyond(schema.ontology.reverse(item))
        kinds = max((affinity[glossary.rows.get(end.kinds[0], -1)] for end in ends if end.kinds), default=0.0)
        joins_things = all(end.sort is Sort.THING for end in ends)
        return own + 0.3 * (float(kinds) + joins_things + (item in touched)) - 0.3 * (ends[1].sort is not Sort.THING)

    return sorted(items, key=promise, reverse=True)[:MAX_ITEMS]


def _entry(glossary: Glossary, mention: Anchor | Number) -> Entry:
    if isinstance(mention, Anchor):
        return glossary.entry_of_things(glossary.schema.profile(mention.nodes), mention.via)
    return Entry(-1, -1, -1, [], glossary.name_vectors[[-1, -1, -1]], np.zeros(ITEM_TRAITS, np.float32))


def _word_traits(
    embedder: Embedder, mentions: Mentions, is_content: npt.NDArray[np.bool_], by_hop: Vectors, by_kind: Vectors
) -> Vectors:
    words = mentions.words
    traits = np.zeros((len(words), WORD_TRAITS), np.float32)
    traits[:, 0] = is_content
    traits[:, 1] = [stands_out(words, i, embedder.is_common) for i in range(len(words))]
    traits[:, 2] = [bool(word.folded) and not embedder.is_common(word.folded) for word in words]
    for column, by_name in ((3, by_hop), (5, by_kind)):
        traits[:, column] = by_name[..., 0].max(1, initial=0)
        traits[:, column + 1] = by_name[..., 1:3].max((1, 2), initial=0)
    for number in mentions.numbers:
        traits[number.span, 7] = 1
    for anchor in mentions.anchors:
        column = 8 if anchor.match is Match.EXACT else 9
        traits[anchor.span, column] = np.maximum(traits[anchor.span, column], anchor.strength)
        traits[anchor.span[1:], 10] = 1
        traits[anchor.span[:-1], 11] = 1
    return traits


def _mention_traits(schema: Schema, mentions: Mentions, mention: Anchor | Number, word_traits: Vectors) -> list[float]:
    span = mention.span
    others = [anchor.span for anchor in mentions.anchors if overlap(anchor.span, span)]
    inside_longer = any(len(other) > len(span) for other in others)
    if isinstance(mention, Number):
        small = 0 <= mention.value <= 10
        return [0.0] * (MENTION_TRAITS - 5) + [inside_longer, 1.0, len(mention.date_digits) / 8, small, mention.value == 1]
    # A name-like word beside it that nothing explains: this may be a piece of some other name.
    beside = [i for i in (span.start - 1, span.stop) if 0 <= i < len(word_traits)]
    ragged = any(word_traits[i, 1] and not word_traits[i, [4, 6, 7, 8]].any() for i in beside)
    return [
        *(mention.match is match for match in Match),
        mention.strength,
        min(len(span), 4) / 4,
        len(mention.nodes) > 1,
        mention.via is None or mention.via in schema.names.name_like,
        mention.via is None,
        float(word_traits[span, 1].mean()),
        float(word_traits[span, 2].max()),
        float(word_traits[span][:, [4, 6]].max(1).mean()),
        ragged,
        inside_longer,
        *[0.0] * 4,
    ]
