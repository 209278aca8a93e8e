"""A graph at one moment. A question reads one snapshot from start to end."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

from kg.adjacency import Adjacency
from kg.terms import Term, Terms, Triple


@dataclass(frozen=True, eq=False)
class Snapshot:
    """Compared by identity and weakly referenceable, so that what is derived from one can be cached on it."""

    terms: Terms
    edges: Adjacency

    @classmethod
    def of(cls, triples: Iterable[Triple]) -> Self:
        """A graph held in memory only."""
        ids: dict[Term, int] = {}
        rows = [ids.setdefault(term, len(ids)) for triple in triples for term in triple]
        return cls(Terms(ids), Adjacency.of(np.array(rows, np.int64).reshape(-1, 3)))
