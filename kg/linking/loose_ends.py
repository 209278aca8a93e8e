"""The names and numbers of a question that a reading leaves out, which would be to drop a condition."""

from collections.abc import Iterable
from itertools import groupby

from kg.linking.mentions import Anchor, Mentions, Number
from kg.text import FUNCTION_WORDS, Word, folded_words

_TITLES = frozenset({"mr", "mrs", "ms", "miss", "dr", "prof", "sir", "mt", "st"})
_OPENING_QUOTES = "\"'\u201c\u2018"


def is_marked(words: list[Word], position: int) -> bool:
    """Whether the writer marked a word as a name: by a capital in mid-sentence, or by a quotation mark."""
    word, before = words[position], words[position - 1]
    if not position or not word.folded:
        return False
    starts_sentence = before.text in ".?!:" and not (position > 1 and words[position - 2].folded in _TITLES)
    quoted = before.text in _OPENING_QUOTES and before.end == word.start
    return quoted or (word.text[0].isupper() and word.text != "I" and not starts_sentence)


def loose_ends(mentions: Mentions, used: Iterable[Anchor | Number], explained: Iterable[int]) -> list[range]:
    """The spans that look like names or figures, less those used and the words `explained` otherwise."""
    words, used = mentions.words, list(used)
    plain = [word for word in words[1:] if word.folded in FUNCTION_WORDS]
    capitals_count = len(plain) < 2 or any(
        word.text.islower() for word in plain
    )  # not Title Case or ALL CAPS
    settled = {*explained, *(i for mention in used for i in mention.span)}
    harmless = _TITLES.union(FUNCTION_WORDS, *(folded_words(m.text) for m in used if isinstance(m, Anchor)))

    def is_loose(i: int) -> bool:
        name_like = (capitals_count and is_marked(words, i)) or (
            words[i].text[0].isdigit() and words[i].text != "1"
        )
        return name_like and i not in settled and words[i].folded not in harmless

    runs = (list(run) for loose, run in groupby(range(len(words)), is_loose) if loose)
    return [range(run[0], run[-1] + 1) for run in runs]
