"""What is measured about words, mentions and states. Trained weights know each measure by its place."""

from collections.abc import Callable
from enum import IntEnum

import numpy as np

from kg.linking.matching import stands_out
from kg.linking.mentions import Anchor, Match, Mentions, Number, overlap
from kg.readings.execute import State
from kg.readings.grammar import profile_of
from kg.schema import Schema, Sort
from kg.text import FUNCTION_WORDS
from models.embedder import Vectors

MENTION_TRAITS = len(Match) + 14
STATE_TRAITS = len(Sort) + 6


class Word(IntEnum):
    """Of one word of the question."""

    CONTENT = 0
    STANDS_OUT = 1
    RARE = 2
    MEANS_HOP = 3  # its best cosine with a word of any property's name
    SPELLS_HOP = 4
    MEANS_KIND = 5
    SPELLS_KIND = 6
    IN_NUMBER = 7
    IN_EXACT_NAME = 8
    IN_LOOSE_NAME = 9
    CONTINUES_NAME = 10
    NAME_CONTINUES = 11


class Pair(IntEnum):
    """Of one word with one candidate."""

    NEAREST_WORD = 0  # cosine with the nearest word of its name
    SAME_STEM = 1
    ABBREVIATION = 2
    WHOLE_NAME = 3  # cosine with its name
    IN_CONTEXT = 4  # the same, for the word as this question uses it
    KIND_MEANT = 5
    KIND_SPELT = 6
    OWNER = 7
    EXAMPLES = 8
    ONWARD = 9  # the best match among the hops that lead on from it
    BEHIND_BEST = 10  # NEAREST_WORD, less that of the word's best name
    IN_SPAN = 11
    JUST_BEFORE = 12
    JUST_AFTER = 13


SPELLING = [Pair.SAME_STEM, Pair.ABBREVIATION]
_SPELLS_SCHEMA = [Word.SPELLS_HOP, Word.SPELLS_KIND]


def word_traits(
    mentions: Mentions, is_common: Callable[[str], bool], by_hop: Vectors, by_kind: Vectors
) -> Vectors:
    """(words, Word). `by_hop` and `by_kind` are (words, names, Pair)."""
    words = mentions.words
    traits = np.zeros((len(words), len(Word)), np.float32)
    traits[:, Word.CONTENT] = [bool(word.folded) and word.folded not in FUNCTION_WORDS for word in words]
    traits[:, Word.STANDS_OUT] = [stands_out(words, i, is_common) for i in range(len(words))]
    traits[:, Word.RARE] = [bool(word.folded) and not is_common(word.folded) for word in words]
    for means, spells, by_name in (
        (Word.MEANS_HOP, Word.SPELLS_HOP, by_hop),
        (Word.MEANS_KIND, Word.SPELLS_KIND, by_kind),
    ):
        traits[:, means] = by_name[..., Pair.NEAREST_WORD].max(1, initial=0)
        traits[:, spells] = by_name[..., SPELLING].max((1, 2), initial=0)
    for number in mentions.numbers:
        traits[number.span, Word.IN_NUMBER] = 1
    for anchor in mentions.anchors:
        trait = Word.IN_EXACT_NAME if anchor.match is Match.EXACT else Word.IN_LOOSE_NAME
        traits[anchor.span, trait] = np.maximum(traits[anchor.span, trait], anchor.strength)
        traits[anchor.span[1:], Word.CONTINUES_NAME] = 1
        traits[anchor.span[:-1], Word.NAME_CONTINUES] = 1
    return traits


def mention_traits(
    schema: Schema, mentions: Mentions, mention: Anchor | Number, words: Vectors
) -> list[float]:
    """An anchor's measures, one that both sorts have, then a number's."""
    span = mention.span
    inside_longer = any(
        overlap(other.span, span) and len(other.span) > len(span) for other in mentions.anchors
    )
    if isinstance(mention, Number):
        of_number = [1.0, len(mention.date_digits) / 8, 0 <= mention.value <= 10, mention.value == 1]
        return [*[0.0] * (MENTION_TRAITS - 5), inside_longer, *of_number]
    # A name-like word beside it that nothing explains: this may be a piece of some other name.
    beside = [words[i] for i in (span.start - 1, span.stop) if 0 <= i < len(words)]
    explained = [*_SPELLS_SCHEMA, Word.IN_NUMBER, Word.IN_EXACT_NAME]
    ragged = any(word[Word.STANDS_OUT] and not word[explained].any() for word in beside)
    return [
        *(mention.match is match for match in Match),
        mention.strength,
        min(len(span), 4) / 4,
        len(mention.nodes) > 1,
        mention.via is None or mention.via in schema.names.name_like,
        mention.via is None,
        float(words[span, Word.STANDS_OUT].mean()),
        float(words[span, Word.RARE].max()),
        float(words[span][:, _SPELLS_SCHEMA].max(1).mean()),
        ragged,
        inside_longer,
        *[0.0] * 4,
    ]


def state_traits(schema: Schema, state: State | None, within_step: bool) -> list[float]:
    if state is None:
        return [0.0] * STATE_TRAITS
    size, sort = len(state.nodes), profile_of(schema, state).sort
    unchanged = state.previous is not None and np.array_equal(state.previous.nodes, state.nodes)
    return [*(sort is other for other in Sort), size == 0, size == 1, size > 1, unchanged, within_step, 1.0]
