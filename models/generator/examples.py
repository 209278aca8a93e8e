"""A question whose reading is known, and how it becomes a lesson once the linker has had its say."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from kg.linking.mentions import Anchor, Mentions, Number, overlap
from kg.ontology import Hop, Kind
from kg.readings.execute import State, advance
from kg.readings.steps import End, Keep, Others, Reading
from kg.readings.tokens import Op, Token, spell
from kg.schema import Schema
from kg.terms import Ids
from models.reader import Reader
from models.scorer.drafts import Draft
from models.scorer.features import Problem, pose
from models.scorer.lessons import Lesson, lesson_of, replay

_NOWHERE = range(0)
_BATCH = 20


@dataclass(frozen=True)
class Example:
    """Its anchors and numbers stand for whichever the linker finds for the same nodes and values."""

    question: str
    reading: Reading  # empty for a question about something else
    answerable: bool = True
    hidden: frozenset[Hop] = frozenset()  # to be treated as not in the graph


def thing(nodes: Ids | list[int], text: str, via: int | None = None) -> Anchor:
    return Anchor(_NOWHERE, np.unique(np.array(nodes, dtype=np.int64)), text, via=via)


def amount(value: float) -> Number:
    return Number(_NOWHERE, value, f"{value:.0f}" if 1000 <= value < 10_000 else "")


def replayed(reader: Reader, examples: Sequence[Example]) -> Iterator[tuple[Example, list[Draft]]]:
    """The examples that the linker and the grammar can express, each spelt out."""
    by_length = sorted(examples, key=lambda example: len(example.question))
    reader.warm([example.question for example in examples])
    for start in range(0, len(by_length), _BATCH):
        batch = by_length[start : start + _BATCH]
        linked = [_without(reader.link(example.question), example.hidden) for example in batch]
        contexts = reader.embedder.words_in_context([[word.text for word in m.words] for m in linked])
        for example, mentions, context in zip(batch, linked, contexts, strict=True):
            problem = pose(reader.glossary, reader.embedder, mentions, context, example.hidden)
            drafts = replay(problem, _grounded(problem, _needed_steps(reader.schema, example.reading)))
            if drafts[-1].given_up != example.answerable:
                yield example, drafts


def lessons_from(reader: Reader, examples: Sequence[Example]) -> list[Lesson]:
    return [lesson_of([drafts]) for _, drafts in replayed(reader, examples)]


def _without(mentions: Mentions, hidden: frozenset[Hop]) -> Mentions:
    predicates = {hop.predicate for hop in hidden}
    return replace(mentions, anchors=[anchor for anchor in mentions.anchors if anchor.via not in predicates])


def _needed_steps(schema: Schema, reading: Reading) -> Reading:
    """Without the class filters and exclusions that change nothing here, which the grammar does not offer."""
    state: State | None = None
    for position, step in enumerate(reading):
        after = advance(schema.ontology, state, step)
        optional = isinstance(step, Others) or (
            isinstance(step, Keep) and isinstance(step.condition, Kind) and not step.negated
        )
        asked = position == 1 and reading[-1] is End.EXISTS and len(reading) == 3
        if not (optional and state and len(after.nodes) == len(state.nodes)) or asked:
            state = after
    return state.reading if state else ()


def _grounded(problem: Problem, reading: Reading) -> list[Token]:
    mentions, tokens = problem.grammar.mentions, []
    used: list[Anchor | Number] = []
    for token in spell(reading):
        if isinstance(token, Anchor | Number):
            found = _candidates(mentions, token)
            free = [m for m in found if not any(overlap(m.span, earlier.span) for earlier in used)]
            if not (free := free or [m for m in found if m in used]):
                break
            used.append(token := free[0])
        tokens.append(token)
    return [*tokens, Op.GIVE_UP]


def _candidates(mentions: Mentions, wanted: Anchor | Number) -> Sequence[Anchor | Number]:
    if isinstance(wanted, Number):
        return [number for number in mentions.numbers if number.value == wanted.value]
    holding = [a for a in mentions.anchors if len(wanted.nodes) and np.isin(wanted.nodes, a.nodes).all()]
    named = [a for a in holding if wanted.via is None or a.via == wanted.via]
    return sorted(
        named, key=lambda a: (a.text.casefold() != wanted.text.casefold(), -len(a.span), len(a.nodes))
    )
