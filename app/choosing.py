"""Answering from a request's own choices."""

from collections.abc import Sequence
from dataclasses import replace

from app.presenting import evidence_of
from app.reply import Node, Reply
from kg.readings.evidence import Fact
from kg.schema import Schema
from models.answerer import Answerer
from models.case import Option
from models.cases import plain_case
from models.questions import answer_key

_MOST_TRIPLES = 40
_SAME = {"yes": "true", "no": "false"}


def choose_among(
    choices: Sequence[str], reply: Reply, schema: Schema, answerer: Answerer, question: str
) -> Reply:
    """The choice that a reading gave, with its proof; failing that, the one that the LLM prefers."""
    found = {answer_key(text) for node in reply.answers for text in (node.value, node.label)}
    proved = [choice for choice in choices if found & {answer_key(choice), _SAME.get(answer_key(choice))}]
    if not (proved and reply.sparql):
        stated = schema.snapshot.edges.triples().tolist()
        triples = [(s, p, o) for s, p, o in stated if p not in schema.names.standard][:_MOST_TRIPLES]
        case = replace(plain_case(schema, question, triples)[0], options=tuple(map(Option, choices)))
        probability, choice = max(zip(answerer.choose(case, answerer.encode(case)), choices, strict=True))
        evidence = evidence_of(schema, (Fact(*triple, False) for triple in triples))
        proved = [choice]
        guess = {"confidence": probability, "evidence": evidence, "sparql": None, "suggestions": []}
        reply = reply.model_copy(
            update=guess | {"reading": "the LLM's choice, which no query of the graph proves"}
        )
    answers = [Node(value=proved[0], label=proved[0])]
    chosen = {"status": "answered", "answer": proved[0], "answers": answers, "total": 1, "truncated": False}
    return reply.model_copy(update=chosen | {"columns": None, "rows": None})
