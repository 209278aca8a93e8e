"""The stated triples behind one hop, or one membership of a class."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from kg.meaning.routes import Link
from kg.meaning.stated import Statement
from kg.ontology import Hop, Kind, Ontology


class Use(NamedTuple):
    """A stated triple's part in a proof."""

    statement: Statement
    inferred: bool = False
    is_axiom: bool = False


Proof = list[Use]


def hop_proof(graph: Ontology, links: list[Link], hop: Hop) -> Proof:
    statements = [statement for link in links for statement in graph.identity.statements(link)]
    if len(statements) == 1 and (links[0].arc.predicate, links[0].arc.inverse) == hop:
        return [Use(statements[0])]
    return _inference(statements, graph.properties.why(links, hop))


def alias_proof(graph: Ontology, alias: int, thing: int) -> Proof:
    return _inference(graph.identity.why_same(alias, thing), [])


def kind_proof(graph: Ontology, thing: int, kind: Kind) -> Proof:
    """Why a node is a member of a class; nothing if it is not."""
    if kind in graph.taxa:
        way = graph.route(graph.subclass).way(kind.node, np.array([thing]))
        return hop_proof(graph, way.links, graph.subclass) if way else []
    edges, is_a = graph.edges, graph.stated.type
    if edges.has(thing, is_a, kind.node):
        return [Use((thing, is_a, kind.node))]
    aliases = graph.identity.aliases(np.array([thing]))[1]
    positions, classes = edges.follow(aliases, is_a)
    for alias, stated in zip(aliases[positions].tolist(), map(Kind, classes.tolist()), strict=True):
        if kind in graph.wider_kinds([stated]):
            typed = _inference([(alias, is_a, stated.node)], graph.classes.why(stated, kind))
            return typed + alias_proof(graph, alias, thing)
    for typing in graph.typings(kind):
        for arc in graph.arcs(typing.hop):
            positions, ends = edges.follow(aliases, *arc)
            if len(ends):
                alias, end = int(aliases[positions[0]]), int(ends[0])
                statement = (end, arc.predicate, alias) if arc.inverse else (alias, arc.predicate, end)
                axioms = [*graph.properties.hierarchy.why(arc, typing.hop), typing.axiom]
                typed = _inference([statement], axioms + graph.classes.why(typing.kind, kind))
                return typed + alias_proof(graph, alias, thing)
    return []


def _inference(statements: Iterable[Statement], axioms: Iterable[Statement]) -> Proof:
    return [Use(statement, True) for statement in statements] + [Use(axiom, True, True) for axiom in axioms]
