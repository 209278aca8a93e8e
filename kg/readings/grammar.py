"""Which steps may come next, offered one token at a time so that no step is built before it is wanted."""

from collections import defaultdict
from collections.abc import Callable, Collection
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from kg.linking.mentions import Anchor, Mentions, Number, overlap
from kg.ontology import Hop, Kind, Ontology
from kg.readings.execute import State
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
    Start,
    Step,
    Tally,
    Top,
)
from kg.readings.tokens import COMPARISONS, ENDS, TALLIES, Op, Token, mentions_in
from kg.schema import Profile, Schema, Sort
from kg.terms import Ids

MAX_STEPS = 9
_WIDEST_DETOUR = 20_000  # nodes: a second hop from an anchor is not tried through more
_WIDEST_VALUE_DETOUR = 1000
_LARGEST_TOP = 100


class Branch(NamedTuple):
    """Where a token leads: to a finished step, or to a further menu."""

    then: "Step | Callable[[], Menu]"
    support: float = 0.0  # the share of the set that has it; -1 if none does; 0 if that is not known


Menu = dict[Token, Branch]
_Then = Step | Callable[[], Menu]


class Grammar:
    """The readings of one question, over the hops and classes that are in play for it."""

    def __init__(self, schema: Schema, mentions: Mentions, items: Collection[Hop | Kind]) -> None:
        self.schema, self.mentions, self.items = schema, mentions, frozenset(items)
        self.routes_to = cache(self._routes)

    def menu(self, state: State | None) -> Menu:
        """The first tokens of the steps that may follow a state."""
        if state is None:
            sources: list[Anchor | Hop | Kind] = [*self.mentions.anchors, *self.items]
            return {source: Branch(Start(source)) for source in sources}
        here = _Place(self, state, mentions_in(state.reading))
        return here.table_menu() if isinstance(state.step, Column) else here.menu()

    def hops_from(self, profile: Profile) -> dict[Hop, float]:
        """The hops in play from such nodes, with their support."""
        return {hop: profile.hops.get(hop, -1.0) for hop in self.schema.expected_hops(profile) & self.items}

    def _routes(self, anchor: Anchor) -> dict[Path, Ids]:
        """The paths of up to two hops that end at an anchor, each with the nodes where it starts."""
        graph = self.schema.ontology
        routes: dict[Path, Ids] = {(): anchor.nodes}
        for last in self.hops_from(self.schema.profile(anchor.nodes)):
            middle = routes[graph.reverse(last),] = graph.reach(anchor.nodes, last)
            onward = self.schema.profile(middle) if len(middle) else self.schema.beyond(last)
            if onward.sort is Sort.THING and len(middle) <= _WIDEST_DETOUR:
                for first in onward.hops.keys() & self.items:
                    if self.schema.beyond(first).sort is Sort.THING or len(middle) <= _WIDEST_VALUE_DETOUR:
                        routes[graph.reverse(first), graph.reverse(last)] = graph.reach(middle, first)
        return routes


class _Place:
    """The menus at one state."""

    def __init__(self, grammar: Grammar, state: State, used: list[Anchor | Number]) -> None:
        self._grammar, self._schema, self._state = grammar, grammar.schema, state
        self._profile = profile_of(self._schema, state)
        self._hops = grammar.hops_from(self._profile)
        if self._profile.sort in (Sort.NUMBER, Sort.DATE) and (followed := state.last_follow):
            # Equal numbers under different properties are a coincidence, not a link.
            self._hops = {hop: s for hop, s in self._hops.items() if hop.predicate == followed[1].predicate}
        graph = self._schema.ontology
        if (
            isinstance(state.step, Start)
            and isinstance(kind := state.step.source, Kind)
            and kind in graph.taxa
        ):
            self._hops.pop(graph.subclass, None)  # its members are its subclasses already
        if not len(state.nodes):
            self._hops = dict.fromkeys(self._hops, 0.0)
        # Words mean one thing only, though a name may serve twice: "built or repaired by X".
        self._anchors = [
            a
            for a in grammar.mentions.anchors
            if not any(overlap(a.span, m.span) for m in used if m is not a)
        ]
        self._numbers = [
            n for n in grammar.mentions.numbers if not any(overlap(n.span, m.span) for m in used)
        ]

    def menu(self) -> Menu:
        state, menu = self._state, self._endings()
        if len(state.reading) >= MAX_STEPS - 1:
            return menu
        menu |= {hop: Branch(Follow(hop), support) for hop, support in self._hops.items()}
        menu |= self.conditions(Keep)
        menu[Op.NOT] = Branch(partial(self.conditions, partial(Keep, negated=True)))
        menu[Op.MAX], menu[Op.MIN] = Branch(partial(self._tops, True)), Branch(partial(self._tops, False))
        menu[Op.COLUMN] = Branch(self._columns)
        origin = state.origin
        if origin and isinstance(state.step, Follow) and np.isin(origin.nodes, state.nodes).any():
            menu[Op.OTHERS] = Branch(Others(), 1.0 if len(state.nodes) > len(origin.nodes) else -1.0)
        if before := state.unfiltered:
            menu[Op.OR] = Branch(partial(self._alternatives, before))
        elif self._is_only_named():
            menu[Op.OR] = Branch(
                lambda: {a: Branch(Or(Linked((), a))) for a in self._anchors if a is not origin}
            )
        return menu

    def table_menu(self) -> Menu:
        columns = sum(isinstance(step, Column) for step in self._state.reading)
        menu: Menu = {Op.STOP: Branch(End.LIST)} if columns > 1 else {}
        return menu | ({Op.COLUMN: Branch(self._columns)} if columns < 6 else {})

    def _is_only_named(self) -> bool:
        return self._state.origin is not None and all(isinstance(s, Or) for s in self._state.reading[1:])

    def _endings(self) -> Menu:
        state, origin = self._state, self._state.origin
        ends = {End.LIST, End.COUNT, End.EXISTS} | ({End.PERCENT} if state.unfiltered else set())
        if origin and self._is_only_named():
            # To hand back the name that the question gave is no answer.
            echoes = origin.via is None and len(origin.nodes) == 1
            ends = {End.DESCRIBE} if echoes else ends | {End.DESCRIBE}
        menu: Menu = {ENDS[end]: Branch(end) for end in ends}
        for op, tally in ((Op.TOTAL, Tally.SUM), (Op.MEAN, Tally.MEAN)):
            menu[op] = Branch(partial(self._tallied, tally, Aggregate))
        return menu

    def _alternatives(self, before: State) -> Menu:
        return _Place(self._grammar, before, mentions_in(self._state.reading)).conditions(Or)

    def conditions(self, step: Callable[[Condition], Step]) -> Menu:
        menu: Menu = {anchor: Branch(partial(self._links, anchor, step)) for anchor in self._anchors}
        menu[Op.HAS] = Branch(lambda: _path_menu(self._paths(set(Sort)), lambda path: step(Has(path))))
        for operator, op in COMPARISONS.items():
            menu[op] = Branch(partial(self._comparisons, operator, step))
        graph, nodes = self._schema.ontology, self._state.nodes
        if len(nodes):
            family = graph.wider_kinds(self._profile.kinds).union(
                *map(graph.narrower_kinds, self._profile.kinds), self._taxa()
            )
            for kind in (kind for kind in family if kind in self._grammar.items):
                if (share := float(graph.are_members(nodes, kind).mean())) < 1 or self._is_only_named():
                    menu[kind] = Branch(step(kind), share or -1.0)
        return menu

    def _taxa(self) -> set[Kind]:
        """Where the things are classes, the taxa whose names are yet to be used."""
        graph = self._schema.ontology
        if not graph.taxa or graph.reverse(graph.subclass) not in self._profile.hops:
            return set()
        unused = (anchor for anchor in self._anchors if anchor is not self._state.origin)
        return graph.taxa.intersection(Kind(int(anchor.nodes[0])) for anchor in unused)

    def _links(self, anchor: Anchor, step: Callable[[Condition], Step]) -> Menu:
        paths: dict[Path, float] = {}
        for path, starts in self._grammar.routes_to(anchor).items():
            if path and path[0] not in self._hops:
                continue
            shared = int(np.isin(self._state.nodes, starts, assume_unique=True).sum())
            if (
                shared
                or path
                or _alike(self._schema.ontology, self._profile, self._schema.profile(anchor.nodes))
            ):
                paths[path] = shared / len(self._state.nodes) if shared else -1.0
        return _path_menu(paths, lambda path: step(Linked(path, anchor)))

    def _comparisons(self, operator: Operator, step: Callable[[Condition], Step]) -> Menu:
        def against(operand: Operand) -> Menu:
            return self._measures(
                lambda m: step(Compare(m, operator, operand)), _comparable_sorts(operand), operand
            )

        operands: list[Number | Anchor] = [*self._numbers, *self._anchors]
        menu: Menu = {operand: Branch(partial(against, operand)) for operand in operands}
        menu[Op.AVERAGE] = Branch(partial(against, Average()))
        menu[Op.VERSUS] = Branch(
            lambda: self._values(lambda other: partial(against, other), {Sort.NUMBER, Sort.DATE})
        )
        return menu

    def _tops(self, greatest: bool, size: Number | None = None) -> Menu:
        menu = self._measures(lambda measure: Top(measure, greatest, size), {Sort.NUMBER, Sort.DATE})
        for number in () if size else self._numbers:
            if 1 <= number.value <= _LARGEST_TOP and number.value.is_integer():
                menu[number] = Branch(partial(self._tops, greatest, number))
        return menu

    def _columns(self) -> Menu:
        shown = {step.measure for step in self._state.reading if isinstance(step, Column)}
        paths = {
            path: s for path, s in {(): 1.0, **self._paths(set(Sort))}.items() if Measure(path) not in shown
        }
        return self._measures(Column, {Sort.NUMBER}) | _path_menu(paths, lambda path: Column(Measure(path)))

    def _measures(
        self, then: Callable[[Measure], _Then], sorts: set[Sort], operand: Operand | None = None
    ) -> Menu:
        menu = self._values(then, sorts, operand)
        if Sort.NUMBER in sorts:
            for tally in (Tally.COUNT, Tally.SUM, Tally.MEAN):
                menu[TALLIES[tally]] = Branch(partial(self._tallied, tally, then))
            if not isinstance(operand, Anchor) and self._state.last_follow:
                menu[Op.FREQUENCY] = Branch(then(Measure((), Tally.FREQUENCY)))
        return menu

    def _values(
        self, then: Callable[[Measure], _Then], sorts: set[Sort], operand: Operand | None = None
    ) -> Menu:
        def valued(path: Path) -> _Then:
            return then(Measure(path, dated=self._schema.beyond(path[-1]).sort is Sort.DATE))

        paths = self._paths(sorts)
        if isinstance(operand, Number):
            paths |= {path: -1.0 for path in paths if self._is_far_from(path[-1], operand.value)}
        return _path_menu(paths, valued)

    def _is_far_from(self, hop: Hop, value: float) -> bool:
        """1994 is no age, and 35 no year."""
        values = self._schema.terms.numbers(self._schema.beyond(hop).sample)
        if not len(values := values[np.isfinite(values)]):
            return False
        reach = 3 * np.ptp(values) + 0.2 * np.abs(values).max()
        return bool(value < values.min() - reach or value > values.max() + reach)

    def _tallied(self, tally: Tally, then: Callable[[Measure], _Then]) -> Menu:
        sorts = {Sort.THING, Sort.TEXT} if tally is Tally.COUNT else {Sort.NUMBER}
        return _path_menu(self._paths(sorts), lambda path: then(Measure(path, tally)))

    def _paths(self, sorts: set[Sort]) -> dict[Path, float]:
        """The paths of one or two hops that end in these sorts of node."""
        schema, paths = self._schema, dict[Path, float]()
        for first, support in self._hops.items():
            middle = schema.beyond(first)
            found: list[Path] = [(first,)]
            if middle.sort is Sort.THING:
                back = schema.ontology.reverse(first)
                found += [(first, hop) for hop in middle.hops if hop in self._grammar.items and hop != back]
            paths |= {path: support for path in found if schema.beyond(path[-1]).sort in sorts}
        return paths


def profile_of(schema: Schema, state: State) -> Profile:
    """What the state's nodes look like, or would look like if there were any."""
    for earlier in state.history():
        if len(earlier.nodes):
            break
        if isinstance(earlier.step, Follow):
            return schema.beyond(earlier.step.hop)
    return schema.profile(earlier.nodes)


def _comparable_sorts(operand: Operand) -> set[Sort]:
    match operand:
        case Number(value=value, date_digits=digits) if digits:
            return {Sort.DATE} if np.isnan(value) else {Sort.DATE, Sort.NUMBER}
        case Measure(dated=True):
            return {Sort.DATE}
        case Anchor():
            return {Sort.DATE, Sort.NUMBER}
    return {Sort.NUMBER}


def _alike(graph: Ontology, first: Profile, second: Profile) -> bool:
    if first.kinds and second.kinds:
        return not graph.wider_kinds(first.kinds).isdisjoint(graph.wider_kinds(second.kinds))
    return not first.hops.keys().isdisjoint(second.hops)


def _path_menu(paths: dict[Path, float], then: Callable[[Path], _Then], chosen: Path = ()) -> Menu:
    """A path is spelt from its far end, which is the part that a question names."""
    menu: Menu = {Op.DONE: Branch(then(chosen), paths[chosen])} if chosen in paths else {}
    longer: dict[Hop, dict[Path, float]] = defaultdict(dict)
    for path, support in paths.items():
        if len(path) > len(chosen):
            longer[path[-len(chosen) - 1]][path] = support
    for hop, group in longer.items():
        menu[hop] = Branch(partial(_path_menu, group, then, (hop, *chosen)), max(group.values()))
    return menu
