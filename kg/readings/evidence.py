"""The stated triples that prove a reading's first answers."""

from collections.abc import Iterator
from typing import NamedTuple

from kg.meaning.proofs import Proof
from kg.meaning.stated import Statement
from kg.readings.execute import State
from kg.readings.prover import Prover
from kg.readings.results import ranked_nodes
from kg.readings.steps import Aggregate, Column, Keep, Or, Tally
from kg.schema import Schema

_NEAR_MISSES = 3


class Fact(NamedTuple):
    subject: int
    predicate: int
    object: int
    inferred: bool = False  # something was inferred through this triple, rather than read from it


def prove(schema: Schema, state: State, budget: int = 40) -> list[Fact]:
    """Whole proofs of as many answers as fit. Only a first that is itself over budget is cut short."""
    chosen: dict[Statement, bool] = {}
    for proof in _proofs(schema, state, budget):
        fresh = {use.statement for use in proof if not use.is_axiom} - chosen.keys()
        if chosen and len(chosen) + len(fresh) > budget:
            break
        for statement, inferred, _ in sorted(proof, key=lambda use: use.is_axiom):
            if statement in chosen or len(chosen) < budget:
                chosen[statement] = inferred or chosen.get(statement, False)
        if len(chosen) >= budget:
            break
    return [Fact(*statement, inferred) for statement, inferred in chosen.items()]


def _proofs(schema: Schema, state: State, budget: int) -> Iterator[Proof]:
    graph, reading = schema.ontology, state.reading
    prover = Prover(graph)
    if not len(state.nodes):
        yield from _near_misses(schema, prover, state)
        return
    nodes = ranked_nodes(graph, state)
    if isinstance(state.step, Aggregate):
        nodes = prover.having_figures(state, state.step.measure, nodes)
    for node in nodes[:budget].tolist():
        proof = prover.membership(state, node)
        for step in reading:
            if isinstance(step, Column) and step.measure.tally is Tally.VALUE:
                proof = proof + prover.ends(node, step.measure.path, budget)
            elif isinstance(step, Aggregate):
                proof = proof + prover.figure(state, step.measure, node, limit=budget)
            elif isinstance(step, Column):
                proof = proof + prover.figure(state, step.measure, node)
        yield proof


def _near_misses(schema: Schema, prover: Prover, state: State) -> Iterator[Proof]:
    """For an empty set: the last nodes that there were, and what holds of them instead."""
    history = list(state.history())
    last = next((earlier for earlier in history if len(earlier.nodes)), None)
    if last is None:
        return
    failed = [
        s.step.condition for s in history[::-1] if isinstance(s.step, Keep | Or) and s.unfiltered is last
    ]
    for node in ranked_nodes(schema.ontology, last)[:_NEAR_MISSES].tolist():
        yield prover.membership(last, node) + [use for c in failed for use in prover.condition(last, c, node)]
