"""Noun phrases that grow together with their readings, by a random walk over the graph."""

import random
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from kg.linking.mentions import Number
from kg.ontology import Hop
from kg.readings.execute import State, advance
from kg.readings.grammar import profile_of
from kg.readings.steps import (
    Average,
    Compare,
    Follow,
    Has,
    Keep,
    Linked,
    Measure,
    Operator,
    Others,
    Start,
    Step,
    Tally,
    Top,
)
from kg.schema import Schema, Sort
from models.generator.examples import amount, thing
from models.generator.phrasebook import Phrasebook, plural, plural_verb

MISSING = "\0"  # stands for a word that the phrasebook lacks, and rules out any wording that has it
_VAGUE_NOUNS = ("thing", "one", "item", "entry", "work", "person", "title", "place")
_OPERATORS: tuple[Operator, ...] = (">", ">", "<", "<", ">=", "<=", "=")
_COMPARISONS = {
    ">": ("over", "above", "more than", "greater than", "higher than", "exceeding"),
    "<": ("under", "below", "less than", "lower than", "smaller than"),
    ">=": ("at least", "no less than"),
    "<=": ("at most", "no more than", "up to"),
    "=": ("", "exactly"),
}
_EXTREMES = {
    True: ("highest", "largest", "greatest", "biggest", "maximum"),
    False: ("lowest", "smallest", "least"),
}
_T = TypeVar("_T")
_WIDEST = 3000  # nodes: a walk goes no further from more


class DeadEndError(Exception):
    """The walk cannot go on from here."""


@dataclass(frozen=True)
class Phrase:
    text: str
    state: State
    noun: str  # what kind of thing it names
    possesses: bool = False  # whether it can take "'s"
    predicate: str = ""  # where the text is "the <noun>s that <predicate>"


class PhraseMaker:
    def __init__(self, schema: Schema, book: Phrasebook, rng: random.Random) -> None:
        self.schema, self.book, self.rng = schema, book, rng
        self._links = [
            hop for hop in schema.hops if self._says(hop) and schema.beyond(hop).sort is Sort.THING
        ]

    def pick(self, *texts: str) -> str:
        """One of the texts that has nothing missing. Repeat one to make it likelier."""
        if not (whole := [text for text in texts if MISSING not in text]):
            raise DeadEndError
        return self.rng.choice(whole)

    def word(self, choices: list[str]) -> str:
        return self.rng.choice(choices) if choices else MISSING

    def named(self) -> Phrase:
        """A thing by its name."""
        hop = self._one_of(self._links)
        node = int(self.rng.choice(self.schema.beyond(hop).sample))
        name, noun = self.schema.names.of(node), self.word(self.book.hops[hop].targets)
        if not self.schema.names.stated(node) and ("=" in name or name.startswith("_:")):
            raise DeadEndError
        text = self.pick(*[name] * 14, f"the {noun} {name}", f"the {name} {noun}", f"the {noun} named {name}")
        return Phrase(text, self._after(None, Start(thing([node], name))), noun.strip(MISSING) or "one", True)

    def placed(self, phrase: Phrase) -> Phrase:
        """A name with a neighbour's beside it, as people tell namesakes apart."""
        hop = self.hop_from(phrase, Sort.THING)
        other = self._one_of(self.schema.ontology.reach(phrase.state.nodes, hop).tolist())
        if hop.inverse or not (name := self.schema.names.stated(other)):
            raise DeadEndError
        state = self._after(phrase.state, Keep(Linked((hop,), thing([other], name))))
        return Phrase(phrase.text + self.pick(" ", ", ", " in ") + name, state, phrase.noun)

    def members(self) -> Phrase:
        kind = self._one_of(list(self.book.kinds))
        noun = self.word(self.book.kinds[kind])
        text = self.pick(plural(noun), f"the {plural(noun)}", f"all {plural(noun)}")
        return Phrase(text, self._after(None, Start(kind)), noun)

    def hop_from(self, phrase: Phrase, *sorts: Sort) -> Hop:
        """Mostly one that the things have, and now and then one that they lack."""
        profile = profile_of(self.schema, phrase.state)
        hops = self.schema.expected_hops(profile) if self.rng.random() < 0.08 else profile.hops
        if len(phrase.state.nodes) > _WIDEST:
            raise DeadEndError
        return self._one_of(sorted(h for h in hops if self._says(h) and self.schema.beyond(h).sort in sorts))

    def followed(self, phrase: Phrase, hop: Hop) -> Phrase:
        forward, back = self.book.hops[hop], self.book.hops[self.schema.ontology.reverse(hop)]
        x, noun, role = phrase.text, self.target_noun(hop), self.word(forward.nouns)
        role, nouns = self.rng.choice([role, role, plural(role)]), self.pick(noun, plural(noun), plural(noun))
        verb, back_verb, back_role = self.word(forward.verbs), self.word(back.verbs), self.word(back.nouns)
        passive = back_verb.partition(" ")[2] if back_verb.startswith(("is ", "was ")) else MISSING
        participle = passive.removesuffix(" by") if passive.endswith(" by") else MISSING
        owner = x if phrase.possesses else MISSING
        possessive = f"{owner}'s {role}"
        text = self.pick(
            *[f"the {role} of {x}", possessive] * 3,
            f"{role} of {x}",
            f"{owner} {role}",
            f"the {nouns} {self.pick('that ', 'which ', '')}{x} {verb}",
            f"the {nouns} that {back_verb if nouns == noun else plural_verb(back_verb)} {x}",
            *[f"the {nouns} {passive} {x}"] * 2,
            f"{owner} {participle} {nouns}",
            f"the {nouns} whose {back_role} is {x}",
            f"the {nouns} with {x} as {back_role}",
        )
        return Phrase(text, self._after(phrase.state, Follow(hop)), noun, text == possessive)

    def sharing(self, phrase: Phrase) -> Phrase:
        """The other things that have something in common with a named one."""
        hop = self.hop_from(phrase, Sort.THING, Sort.TEXT)
        back = self.schema.ontology.reverse(hop)
        x, noun, role = phrase.text, self.target_noun(back), self.word(self.book.hops[hop].nouns)
        verb, back_verb = self.word(self.book.hops[hop].verbs), self.word(self.book.hops[back].verbs)
        whom = self.pick(role, role, self.target_noun(hop))
        predicate = self.pick(
            f"share {self.rng.choice([plural(role), f'a {role}', f'the same {role}'])} with {x}",
            f"have the same {role} as {x}",
            f"have {self.pick(plural(whom), f'a {whom}')} in common with {x}",
            f"{plural_verb(verb)} the same {whom} {self.pick('as', 'as', 'of')} {x}",
        )
        nouns = self.pick(plural(noun), plural(noun), f"other {plural(noun)}")
        agent = self.rng.choice([f"{role} also {back_verb}", f"{plural(role)} also {plural_verb(back_verb)}"])
        also = f"the {nouns} whose {agent} {x}"
        text = self.pick(*[f"the {nouns} that {predicate}"] * 2, also, f"{nouns} with the same {role} as {x}")
        state = self._after(self._after(self._after(phrase.state, Follow(hop)), Follow(back)), Others())
        return Phrase(text, state, noun, predicate=predicate)

    def narrowed(self, phrase: Phrase) -> Phrase:
        """With one more condition."""
        negated = self.rng.random() < 0.2
        make = self.rng.choice([self._linked, self._linked, self._compared, self._compared, self._having])
        step, predicate = make(phrase, negated)
        joint = (
            self.pick("and", "and that", "and also")
            if " that " in phrase.text
            else self.pick("that", "which")
        )
        bare = predicate if len(phrase.state.reading) == 1 else ""
        text = f"{phrase.text} {joint} {predicate}"
        text = (
            self.pick(text, text.replace(f" {joint} have ", " with ")) if joint in ("that", "which") else text
        )
        return Phrase(text, self._after(phrase.state, step), phrase.noun, predicate=bare)

    def topped(self, phrase: Phrase) -> Phrase:
        """The greatest or least of them."""
        greatest = self.rng.random() < 0.65
        if len(phrase.state.nodes) < 2:
            raise DeadEndError
        hop = self.hop_from(
            phrase, *self.rng.choice([[Sort.NUMBER], [Sort.NUMBER], [Sort.DATE], [Sort.THING]])
        )
        sort, words = self.schema.beyond(hop).sort, self.book.hops[hop]
        if sort is Sort.THING:
            extreme = self.pick("most", "largest number of") if greatest else self.pick("fewest", "least")
            predicate, measure = self._relating(hop, f"the {extreme}"), Measure((hop,), Tally.COUNT)
        else:
            extremes = _EXTREMES[greatest] if sort is Sort.NUMBER else ("latest" if greatest else "earliest",)
            predicate = self.pick(f"has the {self.pick(*extremes)} {self.word(words.nouns)}")
            measure = Measure((hop,), dated=sort is Sort.DATE)
        adjective = self.word(words.greatest if greatest else words.least)
        base = (
            phrase.text.removeprefix("the ").removeprefix("all ").replace(plural(phrase.noun), phrase.noun, 1)
        )
        before = (
            f"the {adjective} {base}" if base.startswith(phrase.noun) else f"the {adjective} of {phrase.text}"
        )
        after = f"the {base} that {predicate}"
        text = self.pick(before, before, after, after.replace(" that has the ", " with the "))
        bare = predicate if len(phrase.state.reading) == 1 else ""
        return Phrase(text, self._after(phrase.state, Top(measure, greatest)), phrase.noun, predicate=bare)

    def target_noun(self, hop: Hop) -> str:
        words = self.book.hops[hop]
        return self.rng.choice(words.targets or words.nouns or _VAGUE_NOUNS)

    def _linked(self, phrase: Phrase, negated: bool) -> tuple[Step, str]:
        hop = self.hop_from(phrase, Sort.THING, Sort.TEXT)
        graph, words = self.schema.ontology, self.book.hops[hop]
        end = self._one_of(graph.reach(phrase.state.nodes, hop).tolist())
        name = self.schema.names.of(end)
        if self.schema.beyond(hop).sort is Sort.THING:
            condition = Linked((hop,), thing([end], name))
        else:
            condition = Linked(
                (), thing(graph.reach(np.array([end]), graph.reverse(hop)), name, hop.predicate)
            )
        role = self.word(words.nouns)
        verb = self.pick(
            *[f"{plural_verb(self.word(words.verbs))} {name}"] * 2,
            f"have {role} {name}",
            f"have {name} as {role}",
        )
        return Keep(condition, negated), _negated(verb) if negated else verb

    def _compared(self, phrase: Phrase, negated: bool) -> tuple[Step, str]:
        hop = self.hop_from(phrase, Sort.NUMBER)
        words, operator = self.book.hops[hop], self.rng.choice(_OPERATORS)
        ends = self.schema.ontology.reach(phrase.state.nodes, hop)
        value = self._one_of([v for v in self.schema.terms.numbers(ends).tolist() if np.isfinite(v)])
        operand: Number | Average = amount(round(value, 2))
        said = f"{round(value, 2):.12g}"
        if operator in "<>" and self.rng.random() < 0.15:
            operand, said = Average(), self.pick("average", "the average")
        adjective = self.word({">": words.greater, "<": words.lesser}.get(operator, []))
        role, sign = self.word(words.nouns), self.pick(*_COMPARISONS[operator])
        predicate = self.pick(
            f"have a {role} {sign} {said}", f"have a {role} of {sign} {said}", f"are {adjective} than {said}"
        )
        return Keep(Compare(Measure((hop,)), operator, operand)), predicate

    def _having(self, phrase: Phrase, negated: bool) -> tuple[Step, str]:
        hop = self.hop_from(phrase, Sort.THING)
        if self.rng.random() < 0.5:
            negated = self.rng.random() < 0.7
            predicate = plural_verb(self._relating(hop, "no" if negated else self.pick("any", "some")))
            return Keep(Has((hop,)), negated), predicate
        operator, count = self.rng.choice(_OPERATORS), self.rng.randint(2, 4)
        sign = {">": "more than", ">=": "at least", "<": "fewer than", "<=": "at most", "=": "exactly"}[
            operator
        ]
        said = self.pick(str(count), ("two", "three", "four")[count - 2])
        step = Keep(Compare(Measure((hop,), Tally.COUNT), operator, amount(count)))
        return step, plural_verb(self._relating(hop, f"{sign} {said}"))

    def _relating(self, hop: Hop, quantity: str) -> str:
        """ "has the most owners", "commands no vessels"."""
        words = self.book.hops[hop]
        role, noun = plural(self.word(words.nouns)), plural(self.word(words.targets))
        return self.pick(f"has {quantity} {role}", f"{self.word(words.verbs)} {quantity} {noun}")

    def _says(self, hop: Hop) -> bool:
        both = self.book.hops[hop], self.book.hops[self.schema.ontology.reverse(hop)]
        return (
            any(words.nouns or words.verbs for words in both)
            and hop.predicate not in self.schema.names.name_like
        )

    def _after(self, state: State | None, step: Step) -> State:
        return advance(self.schema.ontology, state, step)

    def _one_of(self, choices: list[_T]) -> _T:
        if not choices:
            raise DeadEndError
        return self.rng.choice(choices)


def _negated(predicate: str) -> str:
    first, _, rest = predicate.partition(" ")
    return f"{first} not {rest}" if first in ("are", "were") else f"do not {predicate}"
