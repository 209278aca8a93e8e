"""Retrieve: the subgraph around a question's best readings, and its form for the GNN and the LLM."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from kg.linking.mentions import Mentions
from kg.readings.evidence import Fact, prove
from kg.readings.wording import in_words
from kg.schema import Schema
from kg.subgraph import retrieve
from models.candidates import Candidates
from models.case import Case, Option
from models.reader import Reader

Triple = tuple[int, int, int]

_NEIGHBOURS = 5
_LONGEST_TEXT = 200  # characters


@dataclass(frozen=True)
class Retrieved:
    subgraph: list[Triple]
    proofs: list[list[Fact]]  # of each candidate


def retrieve_for(reader: Reader, mentions: Mentions, candidates: Candidates) -> Retrieved:
    schema, ranked = reader.schema, candidates.ranked
    proofs = [prove(schema, candidate.state) for candidate in ranked]
    prized = [(c.probability, [fact[:3] for fact in proof]) for c, proof in zip(ranked, proofs, strict=True)]
    similar = dict(reader.neighbours([mentions.question], _NEIGHBOURS)[0])
    return Retrieved(retrieve(schema.snapshot, prized, similar), proofs)


def plain_case(schema: Schema, question: str, triples: Sequence[Triple]) -> tuple[Case, dict[int, int]]:
    """With no options, and each node's place in it."""
    places = {node: i for i, node in enumerate(dict.fromkeys(n for triple in triples for n in triple[::2]))}
    texts = tuple(schema.names.of(node)[:_LONGEST_TEXT] for node in places)
    edges = tuple((places[s], schema.names.of(p)[:_LONGEST_TEXT], places[o]) for s, p, o in triples)
    return Case(question, texts, edges), places


def case_of(schema: Schema, question: str, candidates: Candidates, retrieved: Retrieved) -> Case:
    case, places = plain_case(schema, question, retrieved.subgraph)
    options = tuple(
        Option(
            in_words(schema, candidate.state.reading),
            math.log(candidate.probability),
            tuple({places[node] for fact in proof for node in fact[:3:2] if node in places}),
            tuple(places[node] for node in places.keys() & candidate.result.answers if isinstance(node, int)),
        )
        for candidate, proof in zip(candidates.ranked, retrieved.proofs, strict=True)
    )
    return Case(case.question, case.nodes, case.edges, options, math.log(candidates.none_probability))
