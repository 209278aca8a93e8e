"""A chosen reading as a reply: its answers, its proof and its query."""

from collections.abc import Iterable

from app.reply import Evidence, Node, Reply
from kg.description import surroundings
from kg.readings.evidence import Fact
from kg.readings.sparql import to_sparql
from kg.readings.steps import Column
from kg.readings.wording import column_title, in_words
from kg.schema import Schema
from models.answerer import Answerer, write_prose
from models.candidates import Candidate
from models.cases import plain_case

_NAMED_IN_TEXT = 20


def present(schema: Schema, candidate: Candidate, proof: list[Fact], confidence: float, limit: int) -> Reply:
    result, reading = candidate.result, candidate.state.reading
    words = in_words(schema, reading)
    reply = Reply(
        status="answered" if result.answers else "empty",
        answer=f"Nothing in the graph matches: {words}.",
        answers=[Node.of(schema, cell) for cell in result.answers[:limit]],
        total=len(result.answers),
        truncated=len(result.answers) > limit or result.rows_cut,
        confidence=confidence,
        reading=words,
        evidence=evidence_of(schema, proof),
        sparql=to_sparql(schema, reading),
    )
    if result.rows is not None:
        reply.columns = [
            column_title(schema, candidate.state, s.measure) for s in reading if isinstance(s, Column)
        ]
        reply.rows = [[None if c is None else Node.of(schema, c) for c in row] for row in result.rows[:limit]]
        reply.truncated |= len(result.rows) > limit
    if reply.rows:
        lines = [
            ", ".join(cell.label if cell else "-" for cell in row) for row in reply.rows[:_NAMED_IN_TEXT]
        ]
        reply.answer = _listed(lines, len(result.rows or ()), "; ")
    elif reply.answers:
        reply.answer = _listed([node.label for node in reply.answers[:_NAMED_IN_TEXT]], reply.total, ", ")
    return reply


def describe(
    schema: Schema, answerer: Answerer, question: str, candidate: Candidate, confidence: float
) -> Reply:
    """The reply to an open question: prose over a subgraph, which is also its evidence."""
    facts, topics = surroundings(schema, candidate.state.nodes), candidate.result.answers
    triples = [fact[:3] for fact in facts]
    prose = write_prose(answerer, plain_case(schema, question, triples)[0]).text
    shown = {node for triple in triples for node in triple[::2]}
    if missing := [
        node for node in candidate.state.nodes[:4].tolist() if node not in shown and len(topics) > 1
    ]:
        prose = f"No short path connects this with {', '.join(map(schema.names.of, missing))}. {prose}"
    return Reply(
        status="answered" if triples else "empty",
        answer=prose or "The graph holds nothing about this but its name.",
        answers=[Node.of(schema, node) for node in topics if node in shown],
        total=len(shown.intersection(topics)),
        confidence=confidence,
        reading=in_words(schema, candidate.state.reading),
        evidence=evidence_of(schema, facts),
    )


def evidence_of(schema: Schema, facts: Iterable[Fact]) -> list[Evidence]:
    return [
        Evidence(
            subject=Node.of(schema, s),
            predicate=Node.of(schema, p),
            object=Node.of(schema, o),
            inferred=inferred,
        )
        for s, p, o, inferred in facts
    ]


def _listed(texts: list[str], total: int, separator: str) -> str:
    return separator.join(texts) + (f" and {total - len(texts):,} more" if total > len(texts) else "")
