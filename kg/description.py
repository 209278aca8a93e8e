"""The facts that answer an open question: what is known of one thing, or how several are connected."""

import numpy as np

from kg.adjacency import NO_TRIPLES
from kg.readings.evidence import Fact
from kg.schema import Schema
from kg.subgraph import retrieve
from kg.terms import Ids
from kg.vocabulary import OWL, RDFS

_MOST_TOPICS = 5
_MOST_IMPLIED = 8  # of each relation


def surroundings(schema: Schema, topics: Ids) -> list[Fact]:
    implied = seen_through(schema, int(topics[0]), _MOST_IMPLIED).tolist() if len(topics) == 1 else []
    stated = retrieve(schema.snapshot, [], dict.fromkeys(topics[:_MOST_TOPICS].tolist(), 1.0))
    return [Fact(s, p, o, inferred=True) for s, p, o in implied] + [Fact(*triple) for triple in stated]


def seen_through(schema: Schema, thing: int, limit: int) -> Ids:
    """The triples that restrictions and lists stand for. As stated, they are a thicket of blank nodes."""
    graph, found = schema.ontology, [NO_TRIPLES]
    for hop in sorted(graph.properties.indirect):
        if not hop.inverse and not schema.terms.value(hop.predicate).startswith((RDFS, OWL)):
            ends = graph.reach(np.array([thing]), hop)[:limit]
            triples = np.column_stack(np.broadcast_arrays(thing, hop.predicate, ends))
            found.append(triples[~graph.edges.holds(triples)])
    return np.concatenate(found)
