"""A reading that is part spelt, and what may be added to it."""

from dataclasses import dataclass

import numpy as np

from kg.readings.execute import State, advance
from kg.readings.grammar import Menu
from kg.readings.steps import Aggregate, End
from kg.readings.tokens import Op, Token
from models.scorer.features import Halves, Problem
from models.scorer.traits import state_traits


@dataclass(frozen=True)
class Draft:
    problem: Problem
    tokens: tuple[Token, ...]
    state: State | None  # after the last whole step
    menu: Menu | None  # None once the reading is finished or given up
    within_step: bool = False

    @classmethod
    def blank(cls, problem: Problem) -> "Draft":
        return cls(problem, (), None, problem.grammar.menu(None))

    @property
    def given_up(self) -> bool:
        return self.tokens[-1:] == (Op.GIVE_UP,)

    def offers(self, token: Token) -> bool:
        return token is Op.GIVE_UP or (token in (self.menu or ()) and token in self.problem.index)

    def support(self) -> Halves:
        """For each of the problem's tokens, the graph's support for it here, or NaN if it is not on offer."""
        index = self.problem.index
        support = np.full(len(index), np.nan, np.float16)
        support[index[Op.GIVE_UP]] = 0
        for token, branch in (self.menu or {}).items():
            if token in index:
                support[index[token]] = branch.support
        return support

    def traits(self) -> list[float]:
        return state_traits(self.problem.grammar.schema, self.state, self.within_step)

    def extended(self, token: Token) -> "Draft":
        grammar, tokens = self.problem.grammar, (*self.tokens, token)
        if token is Op.GIVE_UP or self.menu is None:
            return Draft(self.problem, tokens, self.state, None)
        then = self.menu[token].then
        if callable(then):
            return Draft(self.problem, tokens, self.state, then(), within_step=True)
        state = advance(grammar.schema.ontology, self.state, then)
        return Draft(
            self.problem, tokens, state, None if isinstance(then, End | Aggregate) else grammar.menu(state)
        )
