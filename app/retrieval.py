"""The first three stages alone, for callers who bring their own model."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from app.follow_ups import link_in_context
from app.presenting import evidence_of
from app.reply import Subgraph, Turn
from app.stopwatch import Stopwatch
from kg.description import surroundings
from kg.graph import Graph
from kg.rdf.document import DEFAULT_GRAPH
from kg.rdf.formats import Format
from kg.rdf.write import write
from kg.readings.evidence import Fact
from kg.readings.steps import End
from kg.readings.wording import in_words
from kg.schema import Schema
from models.bundle import Models
from models.candidates import read
from models.cases import retrieve_for

_LONGEST_TEXT = 1000  # characters of a name or value in a prompt


@dataclass(frozen=True)
class Retrieval:
    schema: Schema
    facts: list[Fact]
    reading: str | None
    confidence: float
    timings_ms: dict[str, float]

    def as_subgraph(self) -> Subgraph:
        return Subgraph(
            triples=evidence_of(self.schema, self.facts),
            reading=self.reading,
            confidence=self.confidence,
            timings_ms=self.timings_ms,
        )

    def as_text(self) -> str:
        """A JSON array of names on each line, so that no name can pose as a triple or as the prompt."""
        rows = ([self._short_name(term) for term in fact[:3]] for fact in self.facts)
        return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)

    def as_turtle(self) -> bytes:
        """With the stated labels that replies use, since an IRI alone may tell nothing."""
        schema, triples = self.schema, [fact[:3] for fact in self.facts]
        terms = np.unique(np.array(triples, np.int64))
        for label in schema.names.labels:
            places, texts = schema.snapshot.edges.follow(terms, label)
            for term, text in zip(terms[places].tolist(), texts.tolist(), strict=True):
                if schema.terms.value(text) == schema.names.of(term):
                    triples.append((term, label, text))
        quads = np.array([(*triple, DEFAULT_GRAPH) for triple in triples], np.int64).reshape(-1, 4)
        return b"".join(write(schema.terms, quads, Format.TURTLE))

    def _short_name(self, term: int) -> str:
        name = self.schema.names.of(term)
        return " ".join(name[:_LONGEST_TEXT].split()) + ("…" if len(name) > _LONGEST_TEXT else "")


def retrieve(models: Models, graph: Graph, question: str, history: Sequence[Turn] = ()) -> Retrieval:
    trained, watch = models.trained(graph), Stopwatch()
    reader = models.reader(graph).defining(trained.definitions)
    with watch.stage("link"):
        mentions = link_in_context(reader, trained.scorer, question, history)
    with watch.stage("read"):
        candidates = read(trained.scorer, reader.pose(mentions))
    with watch.stage("retrieve"):
        best = next(iter(candidates.ranked), None)
        if best and best.state.step is End.DESCRIBE:
            facts = surroundings(reader.schema, best.state.nodes)
        else:
            retrieved = retrieve_for(reader, mentions, candidates)
            inferred = {fact[:3] for proof in retrieved.proofs for fact in proof if fact.inferred}
            facts = [Fact(*triple, triple in inferred) for triple in retrieved.subgraph]
    reading = in_words(reader.schema, best.state.reading) if best else None
    return Retrieval(reader.schema, facts, reading, best.probability if best else 0.0, watch.timings_ms)
