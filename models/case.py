"""What the GNN and the LLM are shown: text and structure, with no ids of any graph."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Option:
    """One thing that the LLM may name: a reading, or one of a request's choices."""

    text: str
    prior: float = 0.0  # the scorer's log-probability
    nodes: tuple[int, ...] = ()  # positions in `Case.nodes` of its proof
    answers: tuple[int, ...] = ()  # positions in `Case.nodes` of its answers


@dataclass(frozen=True)
class Case:
    question: str
    nodes: tuple[str, ...]
    edges: tuple[tuple[int, str, int], ...]
    options: tuple[Option, ...] = ()
    none_prior: float | None = None  # log-probability that no option is right; None if one must be named
