"""Learning from answers alone: the search for the readings that give a question's known answers."""

from collections.abc import Iterable
from math import inf

from kg.readings.results import Cell, result_of
from kg.readings.tokens import Op, Token
from kg.schema import Schema
from kg.terms import Ids
from models.questions import answer_key
from models.scorer.drafts import Draft
from models.scorer.features import Problem
from models.scorer.lessons import Lesson, lesson_of, replay
from models.scorer.network import Scorer
from models.scorer.search import search

_MOST_READINGS = 3
_WIDTHS = (4, 32)  # the wide beam is only for what the narrow one misses
_MARGIN = 4.0
_ARRIVAL_BONUS = 20.0


class Gold:
    """A question's right answers, as a guide for the search."""

    def __init__(self, schema: Schema, answers: Iterable[str]) -> None:
        self._schema = schema
        self._keys = frozenset(map(answer_key, answers))
        self._is_figure = len(self._keys) == 1 and all(key.lstrip("-")[:1].isdigit() for key in self._keys)

    def f1(self, answers: tuple[Cell, ...]) -> float:
        if not answers or not self._keys:
            return float(len(answers) == len(self._keys))
        names = {frozenset(self._keys_of(cell)) for cell in answers}
        precision = sum(not self._keys.isdisjoint(keys) for keys in names) / len(names)
        recall = len(self._keys & frozenset().union(*names)) / len(self._keys)
        return 2 * precision * recall / (precision + recall) if precision else 0.0

    def includes(self, cell: Cell) -> bool:
        return not self._keys.isdisjoint(self._keys_of(cell))

    def is_within(self, nodes: Ids) -> bool:
        """Whether nearly all the right answers are among the nodes."""
        found = self._keys.intersection(key for node in nodes.tolist() for key in self._keys_of(node))
        return len(found) > 0.9 * len(self._keys)

    def accepts(self, draft: Draft) -> bool:
        return draft.state is not None and self._equals(result_of(self._schema.ontology, draft.state).answers)

    def bonuses(self, draft: Draft) -> dict[Token, float]:
        barred = [
            Op.GIVE_UP,
            Op.DESCRIBE,
            Op.COLUMN,
            *([] if self._is_figure else [Op.TOTAL, Op.MEAN, Op.PERCENT]),
        ]
        bonuses: dict[Token, float] = dict.fromkeys(barred, -inf)
        if draft.state is not None and not draft.within_step:
            size = len(draft.state.nodes)
            if not size:
                bonuses = dict.fromkeys(draft.problem.tokens, -inf)
            ends: dict[Token, tuple[Cell, ...]] = {
                Op.STOP: tuple(draft.state.nodes[: 3 * len(self._keys) + 9].tolist()),
                Op.COUNT: (str(size),),
                Op.EXISTS: ("true" if size else "false",),
            }
            bonuses |= {op: _ARRIVAL_BONUS if self._equals(cells) else -inf for op, cells in ends.items()}
        return bonuses

    def _equals(self, answers: tuple[Cell, ...]) -> bool:
        if len(answers) < len(self._keys) or not all(map(self.includes, answers)):
            return False
        return self.f1(answers) == 1

    def _keys_of(self, cell: Cell) -> set[str]:
        if isinstance(cell, str):
            return {answer_key(cell), *{"true": ["yes"], "false": ["no"]}.get(cell, [])}
        return {answer_key(self._schema.terms.value(cell)), answer_key(self._schema.names.of(cell))}


def lesson_for(scorer: Scorer, problem: Problem, gold: Gold) -> Lesson | None:
    """The likeliest readings that give the gold answers, if the search finds any."""
    for width in _WIDTHS:
        if found := search(scorer, problem, width, _MARGIN, gold):
            return lesson_of([replay(problem, one.draft.tokens) for one in found[:_MOST_READINGS]])
    return None
