"""From a question to its anchors and numbers. Several candidates are kept, for the scorer to choose among."""

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import product

import numpy as np

from kg.linking.lexicon import Lexicon, singular, unqualified
from kg.linking.matching import Hit, Matcher, Nearest
from kg.linking.mentions import Anchor, Match, Mentions
from kg.linking.numbers import find_numbers
from kg.linking.taxa import ABOUT_CLASSES
from kg.ontology import Hop, Kind
from kg.schema import Schema
from kg.terms import Ids
from kg.text import FUNCTION_WORDS, Word, folded_words, split, stem

MAX_ANCHORS = 16
_MOST_COMPARED = 12
_YES, _NO = {"true", "yes", "y", "t", "1"}, {"false", "no", "n", "f", "0"}


class Linker:
    def __init__(self, schema: Schema, is_common: Callable[[str], bool]) -> None:
        self._schema, self._is_common = schema, is_common
        self._terms, self._edges = schema.terms, schema.snapshot.edges
        self._lexicon = Lexicon.of(schema.terms)
        items: list[Hop | Kind] = [*schema.hops, *(set(schema.kinds) - schema.ontology.taxa)]
        self._schema_terms = np.array([item[0] for item in items], dtype=np.int64)
        self.schema_stems = {stem(word) for item in items for word in folded_words(schema.words(item))}

    def link(self, question: str, nearest: Nearest) -> Mentions:
        question = unicodedata.normalize("NFC", question)
        words = split(question)
        matcher = Matcher(self._lexicon, words, self._is_common)
        anchors = [anchor for hit in matcher.whole_names() for anchor in self._graded(hit, words)]
        anchors += self._full_names(anchors)
        free = {
            i
            for i, word in enumerate(words)
            if word.folded and word.folded not in FUNCTION_WORDS
            if stem(word.folded) not in self.schema_stems or (i and word.text.istitle())
        }.difference(*(anchor.span for anchor in anchors))
        loose = [
            *matcher.misspelt_names(free),
            *matcher.partial_names(free),
            *matcher.codes(free),
            *matcher.similar_names(free, nearest, self._terms.text),
        ]
        whole = [anchor.span for anchor in anchors]
        for hit in loose:
            if hit.match is Match.CODE or not any(_within(hit.span, span) for span in whole):
                anchors += self._anchors(hit)
        anchors += self._flags(words)
        if ABOUT_CLASSES.search(question):
            anchors += self._classes(matcher.whole_names())
        return Mentions(question, words, _best(anchors), list(find_numbers(words)))

    def _graded(self, hit: Hit, words: list[Word]) -> Iterator[Anchor]:
        """Anchors for a whole name, weaker where its case or its endings differ from the question's."""
        written = [words[i].text for i in hit.span if words[i].folded]
        said = [words[i].folded for i in hit.span if words[i].folded]
        for anchor in self._anchors(hit):
            name = anchor.text if hit.match is Match.EXACT else unqualified(anchor.text)
            same_case = written == [word.text for word in split(name) if word.folded]
            same_words = "".join(said) == "".join(folded_words(name))
            marked = not written[0].islower() and hit.span.start > 0
            if FUNCTION_WORDS.issuperset(said) and len(said) < 3 and not (marked and same_words):
                continue
            respaced = list(map(singular, said)) != list(map(singular, folded_words(name)))
            if respaced and len(said) > 1 and FUNCTION_WORDS & {said[0], said[-1]}:
                continue  # "a long" is not "Along"
            yield replace(
                anchor,
                match=hit.match if same_words else Match.INFLECTED,
                strength=1.0 if same_case else 0.7,
            )

    def _anchors(self, hit: Hit) -> Iterator[Anchor]:
        terms = np.array(hit.terms, dtype=np.int64)
        is_literal = self._terms.is_literal(terms)
        literals, names = terms[is_literal], self._schema.names
        positions, predicates = self._edges.roles_at(literals, inverse=True)
        named = [(iri, iri) for iri in terms[~is_literal].tolist() if self._goes_by_iri(iri, hit)]
        for predicate in np.unique(predicates).tolist():
            values = literals[positions[predicates == predicate]]
            if predicate not in names.standard and predicate not in names.name_like:
                values = values[self._terms.is_text(values)]  # numbers and dates are compared, not linked
            held, holders = self._edges.follow(values, predicate, inverse=True)
            pairs = zip(holders.tolist(), values[held].tolist(), strict=True)
            if predicate in names.standard or (predicate in names.name_like and self._are_unlike(holders)):
                named += pairs
            elif len(holders := np.setdiff1d(holders, self._schema_terms)):
                yield self._anchor(hit, holders, int(values[0]), predicate, tuple(values.tolist()))
        for nodes, term in self._namesakes(named, hit):
            yield self._anchor(hit, nodes, term)

    def _anchor(
        self, hit: Hit, nodes: Ids, term: int, via: int | None = None, values: tuple[int, ...] = ()
    ) -> Anchor:
        text = self._terms.text(term)
        share = min(1.0, len(hit.span) / max(1, len(folded_words(text))))
        strength = share if hit.match is Match.PARTIAL else hit.strength
        return Anchor(
            hit.span, self._schema.ontology.identity.things(nodes), text, hit.match, strength, via, values
        )

    def _goes_by_iri(self, node: int, hit: Hit) -> bool:
        """Whether the IRI's words count as a name: where there is no better, or they are a whole code."""
        if not self._edges.degrees(np.array([node]))[0]:
            return False
        text, names = self._terms.text(node), self._schema.names
        if not names.stated(node) or names.of(node) == text != names.stated(node):
            return hit.match is Match.EXACT or "=" not in text
        return hit.match is Match.EXACT and not text.isdigit()

    def _namesakes(self, named: Iterable[tuple[int, int]], hit: Hit) -> Iterator[tuple[Ids, int]]:
        """Things of one kind that share a name make one anchor, so that a reply lists them all."""
        groups: dict[object, dict[int, int]] = defaultdict(dict)
        partial = hit.match is Match.PARTIAL
        for node, term in named:
            if node not in self._schema_terms:
                groups[self._root_kinds(node) or ("" if partial else self._terms.text(term))][node] = term
        for group in groups.values():
            yield np.array(sorted(group), dtype=np.int64), next(iter(group.values()))

    def _full_names(self, anchors: list[Anchor]) -> list[Anchor]:
        """A given and a family name, held in two properties and said side by side."""
        parts = [anchor for anchor in anchors if anchor.via in self._schema.names.name_parts]
        return [
            Anchor(range(a.span.start, b.span.stop), nodes, f"{a.text.strip()} {b.text.strip()}")
            for a, b in product(parts, parts)
            if a.span.stop == b.span.start and a.via != b.via
            if len(nodes := np.intersect1d(a.nodes, b.nodes))
        ]

    def _are_unlike(self, nodes: Ids) -> bool:
        return len({self._root_kinds(node) for node in nodes[:_MOST_COMPARED].tolist()}) > 1

    def _root_kinds(self, node: int) -> frozenset[Kind]:
        ontology = self._schema.ontology
        kinds = ontology.wider_kinds(ontology.stated_kinds(np.array([node])))
        return frozenset(kind for kind in kinds if len(ontology.wider_kinds([kind])) == 1)

    def _classes(self, hits: Iterable[Hit]) -> Iterator[Anchor]:
        """A class with members usually stands for them. In a question about classes it is a thing itself."""
        classes = self._schema.ontology.classes.items()
        for hit in hits:
            terms = np.array(hit.terms, dtype=np.int64)
            labelled = [self._edges.follow(terms, p, inverse=True)[1] for p in self._schema.names.standard]
            for node in np.unique(np.concatenate([terms, *labelled])).tolist():
                if node in self._schema_terms and Kind(node) in classes:
                    yield Anchor(hit.span, np.array([node]), self._schema.names.of(node))

    def _flags(self, words: list[Word]) -> Iterator[Anchor]:
        """ "Certified growers" are those whose yes-or-no property "is certified" says yes."""
        for i, word in enumerate(words):
            for predicate, values in self._flag_values.get(stem(word.folded), ()):
                holders = self._edges.follow(values, predicate, inverse=True)[1]
                hit = Hit(range(i, i + 1), [], Match.FLAG)
                yield self._anchor(hit, np.unique(holders), int(values[0]), predicate, tuple(values.tolist()))

    @cached_property
    def _flag_values(self) -> dict[str, list[tuple[int, Ids]]]:
        flags = defaultdict(list)
        for hop in self._schema.hops:
            if hop.inverse or len(ends := self._schema.beyond(hop).sample) > 4:
                continue
            texts = [self._terms.value(end).lower() for end in ends.tolist()]
            if (_YES | _NO).issuperset(texts) and len(yes := ends[[text in _YES for text in texts]]):
                for word in set(folded_words(self._schema.words(hop))) - FUNCTION_WORDS:
                    for form in {word, word.removeprefix("is"), word.removeprefix("has")}:
                        flags[stem(form)].append((hop.predicate, yes))
        return flags


def _within(inner: range, outer: range) -> bool:
    return outer.start <= inner.start and inner.stop <= outer.stop


def _best(anchors: list[Anchor]) -> list[Anchor]:
    """The longest and surest, without repeats, and without pieces of a name that is there word for word."""
    exact = [anchor.span for anchor in anchors if anchor.match is Match.EXACT and anchor.strength == 1]
    distinct: dict[tuple[range, bytes], Anchor] = {}
    for anchor in sorted(
        anchors, key=lambda a: (-len(a.span), a.match.value, -a.strength, a.via is not None)
    ):
        if not any(_within(anchor.span, span) and len(span) > len(anchor.span) + 1 for span in exact):
            distinct.setdefault((anchor.span, anchor.nodes.tobytes()), anchor)
    return list(distinct.values())[:MAX_ANCHORS]
