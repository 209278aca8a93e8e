"""The reply to a question, as the API and the command line give it."""

from typing import TYPE_CHECKING, Literal

from pydantic import BaseModel, Field

if TYPE_CHECKING:
    from kg.schema import Schema


class Node(BaseModel):
    value: str = Field(description="An IRI, a blank node's id or a literal's value.")
    label: str

    @classmethod
    def of(cls, schema: "Schema", cell: int | str) -> "Node":
        """A term of the graph by its id, or a computed figure."""
        if isinstance(cell, str):
            return cls(value=cell, label=cell)
        return cls(value=schema.terms.value(cell), label=schema.names.of(cell))


class Evidence(BaseModel):
    subject: Node
    predicate: Node
    object: Node
    inferred: bool = False


class Turn(BaseModel):
    """An earlier question of the same conversation."""

    question: str
    answers: list[Node] | None = Field(
        default=None, description="Its reply's answers. If left out, it is asked again."
    )


class Alternative(BaseModel):
    """Another way to read the question. Send its text as `reading` to be answered by it."""

    reading: str
    confidence: float


class Reply(BaseModel):
    status: Literal["answered", "empty", "abstained"]
    answer: str = Field(description="The answer as text, or why there is none.")
    answers: list[Node] = []
    total: int = Field(default=0, description="How many answers there are, cut or not.")
    truncated: bool = False
    columns: list[str] | None = None
    rows: list[list[Node | None]] | None = None
    confidence: float = 0.0
    reading: str | None = Field(default=None, description="How the question was read, in words.")
    alternatives: list[Alternative] = Field(default=[], description="The other readings, likeliest first.")
    evidence: list[Evidence] = []
    sparql: str | None = None
    suggestions: list[Node] = Field(default=[], description="Near names, when a name was not found.")
    graph_tokens: bool = Field(default=False, description="Whether the LLM read the GNN's graph tokens.")
    lora: bool = Field(default=False, description="Whether the LLM ran with a LoRA adapter.")
    timings_ms: dict[str, float] = {}


class Subgraph(BaseModel):
    triples: list[Evidence] = Field(description="Connected, and the most relevant first.")
    reading: str | None = Field(description="The likeliest reading of the question, in words.")
    confidence: float = Field(description="In that reading, before the LLM has had its say.")
    timings_ms: dict[str, float]
