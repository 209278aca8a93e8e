"""A domain's model-written questions, filled in with the things of one world."""

import random
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import cast

import numpy as np

from kg.linking.mentions import Anchor, Number
from kg.ontology import Hop
from kg.readings.execute import run
from kg.readings.steps import (
    Aggregate,
    Average,
    Column,
    Compare,
    Condition,
    End,
    Follow,
    Has,
    Keep,
    Linked,
    Measure,
    Operand,
    Operator,
    Or,
    Others,
    Path,
    Reading,
    Start,
    Step,
    Tally,
    Top,
)
from kg.schema import Schema, Sort
from models.generator.examples import Example, amount, thing
from models.generator.made_up import as_typed
from models.pretraining.world import World

_PLACEHOLDER = re.compile(r"\{(\w+)\}")
_COMPARISON = re.compile(r"(\S+) (<=|>=|<|>|=) (\S+)")
_TALLIES = {
    "count": Tally.COUNT,
    "sum": Tally.SUM,
    "avg": Tally.MEAN,
    "total": Tally.SUM,
    "average": Tally.MEAN,
}
_ENDS = {"count": End.COUNT, "exists": End.EXISTS, "percent": End.PERCENT}
_TRIES = 4  # to find things for which the answer is not empty


class InexpressibleError(Exception):
    """The question needs something that this world does not have, such as a class in an untyped one."""


def written_examples(world: World, schema: Schema, rng: random.Random) -> Iterator[Example]:
    for line in world.domain["questions"].strip().splitlines():
        question, _, reading = line.rpartition(" => ")
        with suppress(InexpressibleError):
            for _ in range(_TRIES):
                example = _Filling(world, schema, rng).example(question, reading)
                if len(run(schema.ontology, example.reading).nodes):
                    break
            yield example


class _Filling:
    def __init__(self, world: World, schema: Schema, rng: random.Random) -> None:
        self._world, self._schema, self._rng = world, schema, rng
        self._filled: dict[str, tuple[Anchor | Number, str]] = {}

    def example(self, question: str, notation: str) -> Example:
        question = _PLACEHOLDER.sub(lambda found: self._fill(found[0])[1], question)
        parts = [part.strip() for part in notation.split("|")]
        reading = [*self._start(parts[0], parts[1:])]
        for part in parts[1:]:
            reading += self._steps(part)
        ended = isinstance(reading[-1], End | Aggregate)
        return Example(question, tuple(reading) if ended else (*reading, End.LIST))

    def _start(self, first: str, rest: list[str]) -> Reading:
        if not first.startswith("{"):
            if kind := self._world.kind(first):
                return (Start(kind),)
            # With no classes, the things meant are those that have the property which comes next.
            keys = [key for key in re.findall(r"\^?\w+", rest[0] if rest else "") if self._is_key(key)]
            if not keys or rest[0].startswith("not") or "within" in self._world.domain["kinds"][first]:
                raise InexpressibleError
            return (Start(self._schema.ontology.reverse(self._path(keys[0])[0])),)
        if isinstance(mention := self._fill(first)[0], Anchor):
            return (Start(mention),)
        key = self._key(first)
        owner = self._world.kind(self._world.domain["values"][key]["of"]) or self._path(f"^{key}")[0]
        return Start(owner), Keep(Compare(self._measure(key), "=", mention))

    def _steps(self, part: str) -> list[Step]:
        word, _, rest = part.partition(" ")
        match word:
            case "others":
                return [Others()]
            case "only":
                return [Keep(self._condition(part))]
            case "where" | "not":
                return [Keep(self._condition(rest), word == "not")]
            case "or":
                return [Or(self._condition(rest))]
            case "max" | "min":
                measure, _, size = rest.partition(" ")
                return [Top(self._measure(measure), word == "max", amount(float(size)) if size else None)]
            case "total" | "average" if rest:
                return [Aggregate(Measure(self._path(rest), _TALLIES[word]))]
            case "columns":
                return [Column(self._column(column.strip())) for column in rest.split(",")]
            case _ if part in _ENDS:
                return [_ENDS[part]]
        return [step for key in part.split("/") for step in self._follow(key)]

    def _follow(self, key: str) -> list[Step]:
        """With the class that the link leads to, for worlds where one property serves several links."""
        domain, name = self._world.domain, key.lstrip("^")
        if name in domain["links"]:
            target = domain["links"][name]["from" if key != name else "to"]
        else:
            target = domain["values"][name]["of"] if key != name else None
        kind = self._world.kind(target) if target else None
        return [Follow(self._path(key)[0]), *([Keep(kind)] if kind else [])]

    def _condition(self, text: str) -> Condition:
        if found := _COMPARISON.fullmatch(text):
            left, operator, right = found.groups()
            operand = self._operand(right)
            if isinstance(operand, Anchor) and operand.via is not None:
                return Linked(self._path(left)[:-1], operand)
            return Compare(self._measure(left), cast(Operator, operator), operand)
        head, _, last = text.rpartition(" ")
        if head == "has":
            return Has(self._path(last))
        if head == "only":
            if kind := self._world.kind(last):
                return kind
            raise InexpressibleError
        mention, key = self._fill(last)[0], self._key(last)
        path = "/".join(hop for hop in head.split("/") if hop != key)
        if isinstance(mention, Number):
            return Compare(self._measure(f"{path}/{key}".lstrip("/")), "=", mention)
        return Linked(self._path(path), mention)

    def _operand(self, text: str) -> Operand:
        if text.startswith("{"):
            return self._fill(text)[0]
        if text == "avg":
            return Average()
        return amount(float(text)) if re.fullmatch(r"-?[\d.]+", text) else self._measure(text)

    def _column(self, text: str) -> Measure:
        measure = Measure(()) if text == "self" else self._measure(text)
        return Measure(measure.path, measure.tally)

    def _measure(self, text: str) -> Measure:
        if text == "frequency":
            return Measure((), Tally.FREQUENCY)
        if found := re.fullmatch(r"(\w+)\((.+)\)", text):
            return Measure(self._path(found[2]), _TALLIES[found[1]])
        path = self._path(text)
        return Measure(path, dated=self._schema.beyond(path[-1]).sort is Sort.DATE)

    def _path(self, text: str) -> Path:
        return tuple(self._world.hop(self._schema, key) for key in text.split("/") if key)

    def _is_key(self, key: str) -> bool:
        return any(key.lstrip("^") in self._world.domain[table] for table in ("links", "values"))

    def _key(self, placeholder: str) -> str:
        key = placeholder.strip("{}")
        return key if self._is_key(key) else key.rstrip("23")

    def _fill(self, placeholder: str) -> tuple[Anchor | Number, str]:
        if placeholder not in self._filled:
            key = self._key(placeholder)
            self._filled[placeholder] = self._value(key) if self._is_key(key) else self._name(key)
        return self._filled[placeholder]

    def _name(self, kind: str) -> tuple[Anchor, str]:
        node, name = self._unused(self._world.named_things(kind))
        return thing([node], name), as_typed(name, "person" in self._world.domain["kinds"][kind], self._rng)

    def _value(self, key: str) -> tuple[Anchor | Number, str]:
        schema, hop = self._schema, self._world.hop(self._schema, key)
        profile = schema.beyond(hop)
        value, text = self._unused({end: schema.terms.value(end) for end in profile.sample.tolist()})
        if schema.terms.is_text(np.array([value]))[0]:
            holders = schema.ontology.reach(np.array([value]), Hop(hop.predicate, True))
            said = self._rng.choice([text, text, text, text.lower(), text.title(), f"'{text}'"])
            return thing(holders, text, hop.predicate), said
        number = float(text[:4] if np.isfinite(schema.terms.dates(np.array([value]))[0]) else text)
        number = float(f"{number:.2g}") if number > 2100 and self._rng.random() < 0.7 else number
        return amount(
            number
        ), f"{number:,.12g}" if number > 9999 and self._rng.random() < 0.3 else f"{number:.12g}"

    def _unused(self, choices: dict[int, str]) -> tuple[int, str]:
        used = {mention.text for mention, _ in self._filled.values() if isinstance(mention, Anchor)}
        if not (fresh := [choice for choice in choices.items() if choice[1] not in used]):
            raise InexpressibleError
        return self._rng.choice(fresh)
