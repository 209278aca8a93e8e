"""The ways in which a run of a question's words can match the text of terms."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

from kg.linking.lexicon import LONGEST_NAME, Lexicon, initials
from kg.linking.loose_ends import is_marked
from kg.linking.mentions import Match
from kg.text import FUNCTION_WORDS, Word

Nearest = Callable[[Sequence[str]], list[list[tuple[int, float]]]]  # texts to (term, cosine), best first

_MOST_PARTIAL_MATCHES = 500
_SYNONYM_COSINE = 0.8
_DERIVATION_COSINE = 0.6
_DERIVED_ENDINGS = ("an", "ans", "ish", "ese", "ch", "ic", "al", "i", "iss", "ed", "ing", "ly")
_CODES = {
    **dict.fromkeys(("female", "females", "woman", "women", "girl", "girls"), ("f", "female")),
    **dict.fromkeys(("male", "males", "man", "men", "boy", "boys"), ("m", "male")),
}


class Hit(NamedTuple):
    span: range
    terms: list[int]
    match: Match
    strength: float = 1.0


@dataclass(frozen=True)
class Matcher:
    lexicon: Lexicon
    words: list[Word]
    is_common: Callable[[str], bool]

    def whole_names(self) -> Iterator[Hit]:
        for span, folded in self._runs(LONGEST_NAME):
            if terms := self.lexicon.named(folded):
                yield Hit(span, terms, Match.EXACT)
            if terms := self.lexicon.named_but_for_qualifier(folded):
                yield Hit(span, terms, Match.INFLECTED)

    def misspelt_names(self, free: set[int]) -> Iterator[Hit]:
        """Names with one word misspelt. A word that the graph has is doubted only inside a longer name."""
        doubted = {
            i: self.lexicon.respellings(word.folded)
            for i, word in enumerate(self.words)
            if word.folded not in FUNCTION_WORDS
            and (not self.lexicon.knows(word.folded) or not self.is_common(word.folded))
        }
        for span, _ in self._runs(8):
            if free.isdisjoint(span) and len(span) == 1:
                continue
            for slip in span:
                if len(span) == 1 and self.is_common(self.words[slip].folded):
                    continue
                for respelling in doubted.get(slip, ()):
                    mended = [respelling if i == slip else self.words[i].folded for i in span]
                    if terms := self.lexicon.named([word for word in mended if word]):
                        yield Hit(span, terms, Match.TYPO)

    def partial_names(self, free: set[int]) -> Iterator[Hit]:
        """Longest first, so that a word is taken alone only if it matches nothing with its neighbours."""
        taken: set[int] = set()
        for span, folded in sorted(self._runs(5), key=lambda run: -len(run[1])):
            if free.isdisjoint(span) or taken.issuperset(span) or FUNCTION_WORDS & {folded[0], folded[-1]}:
                continue
            terms = self.lexicon.containing(folded)
            ordinary = len(folded) == 1 and not stands_out(self.words, span.start, self.is_common)
            if 0 < len(terms) <= (4 if ordinary else _MOST_PARTIAL_MATCHES) and not "".join(folded).isdigit():
                taken.update(span)
                yield Hit(span, terms, Match.PARTIAL)

    def codes(self, free: set[int]) -> Iterator[Hit]:
        """Initials for a name or a name for its initials, and the usual codes for sex."""
        for span, folded in self._runs(4):
            written = [self.words[i].text for i in span]
            terms = []
            if len(span) == 1 and folded[0] in _CODES:
                terms = [term for code in _CODES[folded[0]] for term in self.lexicon.named([code])]
            elif len(span) == 1 and written[0].isupper() and span.start in free:
                terms = self.lexicon.abbreviated(folded[0])[:20]
            elif len(short := initials(folded)) > 1 and written[0].istitle() and written[-1].istitle():
                terms = self.lexicon.named([short]) if free.issuperset(span) else []
            if terms:
                yield Hit(span, terms, Match.CODE)

    def similar_names(self, free: set[int], nearest: Nearest, text: Callable[[int], str]) -> Iterator[Hit]:
        """Neighbours in meaning: synonyms, and words such as "Danish" for Denmark.

        Things of one kind lie close together too, so a lesser cosine needs the spelling to agree.
        """
        runs = [
            (span, said)
            for span, (said,) in self._runs(1)
            if span.start in free and said.isalpha() and self.is_common(said)
        ]
        for (span, said), neighbours in zip(runs, nearest([said for _, said in runs]), strict=True):
            for term, cosine in neighbours:
                name = text(term).lower()
                derived = said.endswith(_DERIVED_ENDINGS) and said[0] == name[:1]
                if cosine >= (_DERIVATION_COSINE if derived else _SYNONYM_COSINE):
                    yield Hit(span, [term], Match.SIMILAR, cosine)

    def _runs(self, longest: int) -> Iterator[tuple[range, list[str]]]:
        """Each span that starts and ends on a word, with its folded words."""
        solid = [i for i, word in enumerate(self.words) if word.folded]
        for first, length in product(range(len(solid)), range(1, longest + 1)):
            if len(run := solid[first : first + length]) == length:
                yield range(run[0], run[-1] + 1), [self.words[i].folded for i in run]


def stands_out(words: list[Word], position: int, is_common: Callable[[str], bool]) -> bool:
    """Whether a word looks like part of a name: capitalised in mid-sentence, quoted, or rare."""
    folded = words[position].folded
    return bool(folded) and (is_marked(words, position) or not is_common(folded))
