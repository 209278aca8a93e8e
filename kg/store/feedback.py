"""What users have said of a graph's answers, kept for its next training."""

import json
from hashlib import blake2b
from typing import NamedTuple

from kg.errors import NotFound, TooLarge
from kg.store.database import Connection
from kg.store.graphs import GraphRecord

MAX_FEEDBACK = 10_000  # questions, in one graph


class Feedback(NamedTuple):
    """That these answers, taken together, are the right or the wrong reply to a question."""

    question: str
    answers: tuple[str, ...]
    correct: bool

    @property
    def id(self) -> str:
        """The same for all feedback on one wording, so that the latest stands."""
        return wording_id(self.question)


def wording_id(question: str) -> str:
    return blake2b(" ".join(question.casefold().split()).rstrip("?. ").encode(), digest_size=8).hexdigest()


def save_feedback(connection: Connection, graph: GraphRecord, feedback: Feedback) -> None:
    query = "SELECT COUNT(*) FROM feedback WHERE graph = ? AND id <> ?"
    if connection.execute(query, [graph.id, feedback.id]).fetchone()[0] >= MAX_FEEDBACK:
        raise TooLarge(f"The graph has feedback on {MAX_FEEDBACK:,} questions already. Delete some first.")
    connection.execute(
        "INSERT INTO feedback VALUES (?, ?, ?, ?, ?) ON CONFLICT (graph, id) DO UPDATE SET "
        "question = excluded.question, answers = excluded.answers, correct = excluded.correct",
        [graph.id, feedback.id, feedback.question, json.dumps(feedback.answers), feedback.correct],
    )


def read_feedback(connection: Connection, graph: GraphRecord) -> list[Feedback]:
    query = "SELECT question, answers, correct FROM feedback WHERE graph = ? ORDER BY question"
    return [
        Feedback(question, tuple(json.loads(answers)), bool(correct))
        for question, answers, correct in connection.execute(query, [graph.id])
    ]


def delete_feedback(connection: Connection, graph: GraphRecord, id: str) -> None:
    if not connection.execute("DELETE FROM feedback WHERE graph = ? AND id = ?", [graph.id, id]).rowcount:
        raise NotFound(f"The graph {graph.name!r} has no feedback with the id {id[:80]!r}.")
