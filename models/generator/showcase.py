"""A few questions to show a newcomer what a graph can answer.

The training questions try every wording, clumsy ones too. These keep to labels whose grammar is plain.
"""

import random
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, takewhile

import numpy as np

from kg.errors import TooLarge
from kg.ontology import Hop
from kg.phrasing import PREPOSITIONS, Shape, label_shape
from kg.readings.execute import run
from kg.readings.results import result_of
from kg.readings.steps import End, Follow, Measure, Start, Top
from kg.schema import Profile, Schema, Sort
from kg.typical import typical_kind, typical_noun
from kg.vocabulary import OWL, RDF, RDFS
from models.candidates import read
from models.generator.examples import Example, thing
from models.generator.phrasebook import plural, plural_verb
from models.reader import Reader
from models.scorer.network import Scorer

_MOST_TRIED = 30
_MOST_SECONDS = 4  # real questions wait meanwhile
_MOST_RELATIONS = 12
_LEAST_CONFIDENCE = 0.7
_MOST_ANSWERS = 50
_LONGEST_LABEL = 3  # words
_LONGEST_NAME = 40  # characters
_PEOPLE = frozenset({"person", "human", "employee", "member"})


def example_questions(reader: Reader, scorer: Scorer, count: int) -> list[str]:
    """Only those that the scorer reads confidently, and as they were meant."""
    deadline = time.monotonic() + _MOST_SECONDS
    drafts = takewhile(lambda _: time.monotonic() < deadline, islice(_varied(reader.schema), _MOST_TRIED))
    return list(islice((one.question for one in drafts if _is_understood(reader, scorer, one)), count))


def _is_understood(reader: Reader, scorer: Scorer, example: Example) -> bool:
    graph = reader.schema.ontology
    with suppress(TooLarge):
        if 0 < len(meant := result_of(graph, run(graph, example.reading)).answers) <= _MOST_ANSWERS:
            for best in read(scorer, reader.pose(reader.link(example.question))).ranked[:1]:
                return best.probability >= _LEAST_CONFIDENCE and set(best.result.answers) == set(meant)
    return False


def _varied(schema: Schema) -> Iterator[Example]:
    """Each is of the form, and about the relation, that has been used least so far."""
    counts, rng = schema.snapshot.edges.predicates(), random.Random(0)
    hops = [hop for hop in schema.hops if not hop.inverse and _is_plain(schema, hop)]
    hops = sorted(hops, key=lambda hop: -counts.get(hop.predicate, 0))[:_MOST_RELATIONS]
    relations = [_Relation(schema, hop, rng) for hop in hops]
    drafts = [(form, relation, one) for relation in relations for form, one in relation.questions()]
    drafts += [("open", relation, one) for relation in relations[-1:] for one in relation.open_questions()]
    used: list[object] = []
    while drafts:
        draft = min(drafts, key=lambda draft: 2 * used.count(draft[0]) + used.count(draft[1]))
        drafts.remove(draft)
        used += draft[:2]
        yield draft[2]


def _is_plain(schema: Schema, hop: Hop) -> bool:
    words = schema.words(hop).split()
    is_name = hop.predicate in schema.names.standard or hop.predicate in schema.names.name_like
    is_built_in = schema.terms.value(hop.predicate).startswith((RDF, RDFS, OWL))
    return 0 < len(words) <= _LONGEST_LABEL and "".join(words).isalpha() and not is_name and not is_built_in


class _Relation:
    """The questions around one relation from subjects to objects, each with the name of its form."""

    def __init__(self, schema: Schema, hop: Hop, rng: random.Random) -> None:
        self._schema, self._hop, self._rng = schema, hop, rng
        self._back = schema.ontology.reverse(hop)
        self._subjects, self._objects = schema.beyond(self._back), schema.beyond(hop)
        self._subject_noun, self._object_noun = self._noun(self._subjects), self._noun(self._objects)
        self._label = schema.words(hop)
        self._shape, self._core = label_shape(self._label)
        if self._shape is Shape.NOUN:  # "which ship has the greatest ship length" stammers
            self._core = self._core.removeprefix(f"{self._subject_noun} ")

    def questions(self) -> Iterator[tuple[str, Example]]:
        for name, start in self._named(self._subjects):
            if question := self._about_subject(name):
                yield "subject", Example(question, (start, Follow(self._hop), End.LIST))
        for form, opening, end in (("object", "Which", End.LIST), ("count", "How many", End.COUNT)):
            for name, start in self._named(self._objects):
                if self._subject_noun and (predicate := self._predicate(name)):
                    question = f"{opening} {plural(self._subject_noun)} {predicate}?"
                    yield form, Example(question, (start, Follow(self._back), end))
                elif self._shape is Shape.PASSIVE and end is End.LIST:
                    yield form, Example(f"What was {self._core} {name}?", (start, Follow(self._back), end))
        kind = typical_kind(self._schema, self._subjects)
        if kind and self._subject_noun and self._is_noun() and self._objects.sort is Sort.NUMBER:
            reading = Start(kind), Top(Measure((self._hop,)), True), End.LIST
            yield "top", Example(f"Which {self._subject_noun} has the greatest {self._core}?", reading)

    def open_questions(self) -> Iterator[Example]:
        for name, start in self._named(self._subjects):
            yield Example(f"Tell me about {name}.", (start, End.DESCRIBE))

    def _about_subject(self, name: str) -> str:
        first, _, rest = self._core.partition(" ")
        is_person = self._object_noun in _PEOPLE
        what = "Who" if is_person else f"Which {self._object_noun}" if self._object_noun else "What"
        if self._is_noun():
            return f"{'Who' if is_person else 'What'} is the {self._core} of {name}?"
        if self._shape is Shape.PASSIVE and first.endswith("ed") and rest == "by":
            return f"{what if self._object_noun else 'Who'} {first} {name}?"
        if self._shape is Shape.VERB and self._objects.sort is Sort.DATE:
            return f"When was {name} {self._core}?"
        if self._shape is Shape.PHRASE and self._objects.sort is Sort.THING:
            verb = (
                f"does {name} {plural_verb(self._core)}"
                if _is_inflected(first)
                else f"is {name} {self._core}"
            )
            return f"{what} {verb}?"
        return ""

    def _predicate(self, name: str) -> str:
        """What several subjects do to the named object."""
        if self._shape is Shape.PASSIVE:
            return f"were {self._core} {name}"
        if self._shape is Shape.PHRASE:
            is_verb = _is_inflected(self._core.split()[0])
            return f"{plural_verb(self._core)} {name}" if is_verb else f"are {self._core} {name}"
        return f"have the {self._core} {name}" if self._is_noun() else ""

    def _is_noun(self) -> bool:
        """Not "uses tool", "starred actors" or "first lit", which have a noun's shape too."""
        first, last = self._core.split()[0], self._core.split()[-1]
        is_event = self._objects.sort is Sort.DATE and last not in ("date", "day", "time", "year")
        has_verb = _is_inflected(first) or _is_inflected(last) or first.endswith("ed") or last.endswith("ed")
        is_flag = self._label.startswith(("is ", "was ", "can "))
        is_clause = not PREPOSITIONS.isdisjoint(set(self._core.split()) - {"of"})
        return self._shape is Shape.NOUN and not (is_event or has_verb or is_flag or is_clause)

    def _noun(self, profile: Profile) -> str:
        noun = typical_noun(self._schema, profile)
        is_plain = noun.replace(" ", "").isalpha() and len(noun.split()) <= _LONGEST_LABEL
        return noun if is_plain and not _is_inflected(noun) else ""

    def _named(self, profile: Profile) -> Iterator[tuple[str, Start]]:
        """One of the better known of these things, if any has a name fit to show."""
        degrees = self._schema.snapshot.edges.degrees(profile.sample)
        known = profile.sample[np.argsort(-degrees, kind="stable")[:8]].tolist()
        for node in self._rng.sample(known, len(known)) if profile.sort is Sort.THING else ():
            name = self._schema.names.of(node)
            is_code = not self._schema.names.stated(node) and not name.replace(" ", "").isalpha()
            if len(name) <= _LONGEST_NAME and not is_code:
                yield name, Start(thing([node], name))
                return


def _is_inflected(word: str) -> bool:
    """A plural, or a verb in the third person."""
    return word.endswith("s") and not word.endswith(("ss", "us", "is"))
