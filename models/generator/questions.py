"""Whole questions around generated noun phrases."""

import random
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from kg.errors import TooLarge
from kg.readings.steps import Aggregate, Column, End, Follow, Keep, Linked, Measure, Or, Reading, Tally
from kg.schema import Schema, Sort
from models.generator.examples import Example, thing
from models.generator.hierarchy import about_classes
from models.generator.noun_phrases import DeadEndError, Phrase, PhraseMaker
from models.generator.phrasebook import Phrasebook, plural, plural_verb

_Asked = tuple[str, Reading]
_TRIES = 200


def generate(schema: Schema, book: Phrasebook, rng: random.Random) -> Iterator[Example]:
    """Different questions, until the graph seems to have no more."""
    writer, seen, failures = _Writer(schema, book, rng), set[str](), 0
    while (failures := failures + 1) < _TRIES:
        with suppress(DeadEndError, TooLarge):
            text, reading = writer.question()
            if (text := " ".join(text.split())) not in seen:
                seen.add(text)
                failures = 0
                yield Example(rng.choice([text, text + "?", text[0].upper() + text[1:] + "?"]), reading)


class _Writer(PhraseMaker):
    def question(self) -> _Asked:
        forms: dict[Callable[[], _Asked], int] = {
            self._about_a_hop: 56,
            self._listing: 22,
            self._counting: 10,
            self._totalling: 3,
            self._yes_or_no: 3,
            self._table: 2,
            self._open: 3,
            partial(about_classes, self): 70 if self.schema.ontology.taxa else 5,
        }
        return self.rng.choices(list(forms), list(forms.values()))[0]()

    def _things(self, most_hops: int) -> Phrase:
        roll = self.rng.random()
        if roll < 0.25:
            phrase, most_hops = self.members(), 0
        elif roll < 0.38:
            return self.sharing(self.named())
        else:
            phrase = self.placed(self.named()) if roll < 0.42 else self.named()
        for _ in range(self.rng.randint(0, most_hops)):
            phrase = self.followed(phrase, self.hop_from(phrase, Sort.THING))
        if len(phrase.state.nodes) > 1:
            eagerness = 0.55 if roll < 0.25 else 0.12
            for refine in (self.narrowed, self.topped):
                phrase = refine(phrase) if self.rng.random() < eagerness else phrase
        return phrase

    def _several(self) -> Phrase:
        phrase = self._things(2)
        is_name = phrase.state.origin and not phrase.state.last_follow
        return self.followed(phrase, self.hop_from(phrase, Sort.THING)) if is_name else phrase

    def _about_a_hop(self) -> _Asked:
        phrase = self._things(2)
        hop = self.hop_from(phrase, *self.rng.choice([[Sort.THING], list(Sort)]))
        reading = (*phrase.state.reading, Follow(hop), End.LIST)
        if self.rng.random() < 0.45:
            return self._request(self.followed(phrase, hop).text), reading
        forward, back = self.book.hops[hop], self.book.hops[self.schema.ontology.reverse(hop)]
        x, noun, role = phrase.text, self.target_noun(hop), self.word(forward.nouns)
        verb, back_verb = self.word(forward.verbs), self.word(back.verbs)
        wh, which = self.pick("who", "what"), self.pick("which", "what")
        whats = self.pick(wh, f"{which} {noun}", f"{which} {plural(noun)}")
        first, _, rest = verb.partition(" ")
        inverted = (
            f"{first} {x} {rest}"
            if first in ("is", "was")
            else f"{self.pick('does', 'did')} {x} {plural_verb(verb)}"
        )
        text = self.pick(
            *[f"{whats} {back_verb} {x}", f"{whats} {inverted}"] * 2,
            f"{x} {self.rng.choice([verb, plural_verb(verb)])} {whats}",
            f"{which} {self.rng.choice([role, plural(role)])} {self.pick('does', 'do')} {x} have",
            f"{which} {role} {self.pick('is', 'are')} {x}",
            f"{x} is the {self.word(back.nouns)} of {whats}",
        )
        return text, reading

    def _listing(self) -> _Asked:
        phrase = self._several()
        noun = phrase.noun if phrase.predicate.startswith(("has", "is")) else plural(phrase.noun)
        direct = f"{self.pick('which', 'what')} {noun} {phrase.predicate}"
        text = direct if phrase.predicate and self.rng.random() < 0.6 else self._request(phrase.text)
        return text, (*phrase.state.reading, End.LIST)

    def _counting(self) -> _Asked:
        phrase = self._several()
        bare = phrase.text.removeprefix("the ").removeprefix("all ")
        text = self.pick(
            f"how many {bare} are there",
            f"how many {bare} do we have",
            f"count {phrase.text}",
            f"{self.pick('what is the', 'find the', 'total', '')} number of {bare}",
            *[f"how many {plural(phrase.noun)} {phrase.predicate}"] * (4 if phrase.predicate else 0),
        )
        return text, (*phrase.state.reading, End.COUNT)

    def _totalling(self) -> _Asked:
        phrase = self._several()
        hop, tally = self.hop_from(phrase, Sort.NUMBER), self.rng.choice([Tally.SUM, Tally.MEAN])
        how = (
            self.pick("total", "combined", "sum of the")
            if tally is Tally.SUM
            else self.pick("average", "mean")
        )
        text = self.pick(f"the {how} {self.word(self.book.hops[hop].nouns)} of {phrase.text}")
        return self._request(text), (*phrase.state.reading, Aggregate(Measure((hop,), tally)))

    def _yes_or_no(self) -> _Asked:
        phrase = self.named()
        hop = self.hop_from(phrase, Sort.THING)
        related = self.followed(phrase, hop)
        other = int(self.rng.choice([*related.state.nodes[:3], *self.schema.beyond(hop).sample[:3]]))
        name = self.schema.names.of(other)
        first, _, rest = self.word(self.book.hops[hop].verbs).partition(" ")
        opening = (
            f"{first} {phrase.text}" if first in ("is", "was") else f"does {phrase.text} {plural_verb(first)}"
        )
        text = self.pick(
            f"is {name} {related.text}", f"is {name} one of {related.text}", f"{opening} {rest} {name}"
        )
        return text, (*related.state.reading, Keep(Linked((), thing([other], name))), End.EXISTS)

    def _table(self) -> _Asked:
        phrase = self._things(1)
        hops = list(dict.fromkeys(self.hop_from(phrase, *Sort) for _ in range(self.rng.randint(1, 3))))
        columns = [(self.word(self.book.hops[hop].nouns), Column(Measure((hop,)))) for hop in hops]
        if len(columns) == 1 or self.rng.random() < 0.4:
            columns.insert(0, (self.pick("name", "names"), Column(Measure(()))))
        *others, last = (noun for noun, _ in columns)
        text = self.pick(f"the {', '.join(others)} and {last} of {phrase.text}")
        return self._request(text), (*phrase.state.reading, *(column for _, column in columns), End.LIST)

    def _open(self) -> _Asked:
        first, second = self.named(), self.named()
        x, y = first.text, second.text
        if self.rng.random() < 0.6 or second.state.origin is None:
            openings = (
                "tell me about",
                "describe",
                "what do you know about",
                "who is",
                "what is",
                "info on",
                "summarise",
            )
            text = self.pick(*(f"{opening} {x}" for opening in openings), x, f"give me an overview of {x}")
            return text, (*first.state.reading, End.DESCRIBE)
        text = self.pick(
            f"how are {x} and {y} {self.pick('related', 'connected', 'linked')}",
            f"how is {x} {self.pick('related', 'connected', 'linked')} to {y}",
            f"what is the {self.pick('relationship', 'connection', 'link', 'relation')} between {x} and {y}",
            f"what {self.pick('connects', 'links')} {x} {self.pick('and', 'to', 'with')} {y}",
            f"what does {x} have to do with {y}",
        )
        return text, (*first.state.reading, Or(Linked((), second.state.origin)), End.DESCRIBE)

    def _request(self, wanted: str) -> str:
        openings = (
            "what is",
            "what are",
            "what is",
            "who is",
            "who are",
            "",
            "",
            "list",
            "name",
            "show me",
            "find",
        )
        rare = ("give me", "tell me", "which are", "what was", "what is the name of", "do you know", "I need")
        return f"{self.pick(*openings, *openings, *rare)} {wanted}"
