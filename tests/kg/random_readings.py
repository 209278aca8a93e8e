"""Seeded random graphs with axioms, and random walks through the grammar of readings over them."""

import math

import numpy as np
from pyoxigraph import NamedNode, RdfFormat, parse

from kg.linking.mentions import Anchor, Mentions, Number
from kg.ontology import Hop, Kind
from kg.readings.execute import advance
from kg.readings.grammar import Grammar
from kg.readings.steps import Aggregate, End
from kg.readings.tokens import Op
from kg.schema import Schema
from kg.snapshot import Snapshot

EX = "http://example.org/"
PREFIXES = f"""@prefix : <{EX}> . @prefix rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> . @prefix skos: <http://www.w3.org/2004/02/skos/core#> .
"""
# No two have one value and one datatype, since an engine's store would merge them.
NUMBERS = [
    "1",
    "2",
    "3",
    '"2"',
    '"0.1"',
    '"0.2"',
    "0.3",
    '"-4"',
    '"1.5e1"',
    '"007"^^xsd:int',
    '"+.5"',
    "2.5e0",
]
NOT_NUMBERS = ['"n/a"', '"INF"', '"1e999"', '" 2"', ":e0"]
DATES = [
    '"2020-03-01"^^xsd:date',
    '"2020-03-01"',
    '"2020-03-01T10:00:00Z"^^xsd:dateTime',
    '"2020-03-01 09:00:00"',
    '"2020-11-30"^^xsd:date',
    '"2019-01-15"',
    '"2021-03-01"',
]
COLOURS = ['"red"', '"red"@en', '"blue"', r'"x\" } UNION { ?s ?p ?o \n \u2028#"', r'"\\u0022"', "true"]
LINKS, CLASSES = [":p", ":q", ":r"], [":A", ":B", ":C", ":D"]
RL_AXIOMS = [
    ":p rdfs:subPropertyOf :q",
    ":q rdfs:subPropertyOf :wide",
    ":p owl:inverseOf :r",
    ":back owl:inverseOf :q",
    ":r owl:equivalentProperty :q",
    ":p a owl:TransitiveProperty",
    ":q a owl:TransitiveProperty",
    ":r a owl:SymmetricProperty",
    ":A rdfs:subClassOf :B",
    ":B rdfs:subClassOf :C",
    ":C owl:equivalentClass :D",
    ":p rdfs:domain :A",
    ":q rdfs:range :D",
    ":e0 owl:sameAs :e1",
    ":e2 owl:sameAs :elsewhere . :e3 owl:sameAs :elsewhere",
    ":A owl:sameAs :D",
]
IDIOMS = [
    ":e1 :p (:e2 :e3) . :e4 :p ()",
    ":e2 :r (:e0 (:e4))",
    ":A rdfs:subClassOf [ owl:onProperty :q ; owl:someValuesFrom :D ]",
    ":B owl:equivalentClass [ owl:intersectionOf (:C [ owl:onProperty :p ; owl:hasValue :e4 ]) ]",
    ":e0 skos:broader :e3 . :e3 skos:broader :e4 . :e4 skos:narrower :e2",
    ":colour rdfs:range :C",
    "_:b0 owl:sameAs :e4",
]


def triples_of(turtle):
    return [(q.subject, q.predicate, q.object) for q in parse(PREFIXES + turtle, RdfFormat.TURTLE)]


class Example:
    """A graph from Turtle, whose terms go by their local names."""

    def __init__(self, turtle):
        self.triples = triples_of(turtle)
        self.schema = Schema(Snapshot.of(self.triples))
        self.graph = self.schema.ontology

    def id(self, name):
        return self.schema.terms.find(NamedNode(name if "/" in name else EX + name))

    def hop(self, name):
        return self.graph.canonical(Hop(self.id(name.lstrip("^")), name.startswith("^")))

    def kind(self, name):
        return Kind(self.id(name))

    def anchor(self, name):
        return Anchor(range(1), np.array([self.id(name)]), name)

    def names(self, nodes):
        return sorted(map(self.schema.names.of, nodes.tolist()))


def random_turtle(rng, axioms=(*RL_AXIOMS, *IDIOMS), blanks=("_:b0", "_:b1")):
    things = [f":e{i}" for i in range(7)] + list(blanks)
    lines = [f"{rng.choice(things)} {rng.choice(LINKS)} {rng.choice(things)}" for _ in range(16)]
    for thing in things:
        lines.append(f'{thing} rdfs:label "{"twin" if thing.startswith("_") else thing[1:]}"')
        lines += [f"{thing} a {rng.choice(CLASSES)}"] * (rng.random() < 0.8)
        for name, values in ((":size", NUMBERS), (":cost", NUMBERS), (":built", DATES), (":colour", COLOURS)):
            lines += [f"{thing} {name} {value}" for value in rng.sample(values, rng.choice([0, 1, 1, 1, 2]))]
    lines += [f'{blank} :serial "{blank}"' for blank in blanks[1:]]
    lines += [f'{rng.choice(things)} :size {rng.choice(NOT_NUMBERS)} . :e5 :built "unknown"']
    share = rng.choice([0, 0.15, 0.3])
    return " .\n".join(lines + [axiom for axiom in axioms if rng.random() < share]) + " ."


def random_mentions(rng, schema):
    terms, edges = schema.terms, schema.snapshot.edges
    find = schema.ontology.stated.find
    things = np.unique(edges.pairs(schema.names.labels[0])[0]).tolist()
    anchors = [
        Anchor(range(i, i + 1), np.array(sorted(rng.sample(things, size))), f"name{i}")
        for i, size in enumerate([1, 1, 1, 2])
    ]
    colours = np.unique(edges.pairs(via := find(EX + "colour"))[1]).tolist()
    for i in (4, 5):
        values = tuple(rng.sample(colours, min(len(colours), rng.choice([1, 2]))))
        holders = np.unique(edges.follow(np.array(values), via, inverse=True)[1])
        anchors.append(Anchor(range(i, i + 1), holders, terms.text(values[0]), via=via, values=values))
    figures = [
        (2.0, ""),
        (0.3, ""),
        (0.0, ""),
        (2020.0, "2020"),
        (math.nan, "202003"),
        (math.nan, "20200301"),
    ]
    return Mentions("", [], anchors, [Number(range(9 + i, 10 + i), *f) for i, f in enumerate(figures)])


def random_walk(rng, schema):
    """A finished state, and the tokens that led to it."""
    grammar = Grammar(schema, random_mentions(rng, schema), [*schema.hops, *schema.kinds])
    state, tokens = None, []
    while state is None or not isinstance(state.step, End | Aggregate):
        length = len(state.reading) if state else 0
        found = _random_step(rng, grammar.menu(state), wants_end=length > rng.choice([0, *[1, 2, 3, 4] * 4]))
        if found is None:  # a table with nothing to put in its second column
            return random_walk(rng, schema)
        reached = advance(schema.ontology, state, found[0])
        if len(reached.nodes) or rng.random() < 0.15:  # empty sets would otherwise crowd out the rest
            state, tokens = reached, tokens + found[1]
    return state, tokens


def _random_step(rng, menu, wants_end=False):
    endings = {Op.STOP, Op.COUNT, Op.EXISTS, Op.PERCENT, Op.DESCRIBE, Op.TOTAL, Op.MEAN}
    weights = {Op.OR: 6, Op.OTHERS: 12, Op.PERCENT: 2, Op.STOP: 3, Op.MAX: 2, Op.MIN: 2, Op.DESCRIBE: 1}

    def urgency(token):
        weight = weights.get(token, 1) * (0.3 if menu[token].support < 0 else 1)
        return (token in endings) == wants_end, rng.random() ** (1 / weight)

    for token in sorted(sorted(menu, key=_stable_name), key=urgency, reverse=True):
        then = menu[token].then
        if found := (_random_step(rng, then()) if callable(then) else (then, [])):
            return found[0], [token, *found[1]]
    return None


def _stable_name(token):
    return str(token.span) if isinstance(token, Anchor | Number) else str(token)
