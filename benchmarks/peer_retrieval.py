"""The peer's retrieval: PyG's `retrieval_via_pcst` at the paper's settings."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from pandas import DataFrame
from torch_geometric.data import Data
from torch_geometric.llm.utils.backend_utils import retrieval_via_pcst

from benchmarks.peer_model import Retrieved
from kg.schema import Schema
from kg.terms import Ids
from models.embedder import Embedder

_TOP_NODES, _TOP_EDGES, _EDGE_COST = 3, 5, 0.5


@dataclass(frozen=True)
class PeerGraph:
    """Triples as the peer takes them, already embedded."""

    data: Data
    nodes: DataFrame
    edges: DataFrame
    embedder: Embedder

    @classmethod
    def of(cls, triples: Ids, schema: Schema, embedder: Embedder) -> Self:
        nodes, ends = np.unique(triples[:, ::2], return_inverse=True)
        predicates, relation_of = np.unique(triples[:, 1], return_inverse=True)
        names, relations = ([schema.names.of(term) for term in ids.tolist()] for ids in (nodes, predicates))
        sources, targets = ends.reshape(-1, 2).T
        data = Data(
            x=torch.from_numpy(embedder.embed_cached(names)),
            edge_index=torch.from_numpy(np.stack([sources, targets])),
            edge_attr=torch.from_numpy(embedder.embed_cached(relations)[relation_of]),
            node_idx=np.arange(len(nodes)),
            edge_idx=np.arange(len(triples)),
        )
        node_table = DataFrame({"node_id": data.node_idx, "node_attr": names})
        edge_table = DataFrame(
            {"src": sources, "edge_attr": np.array(relations)[relation_of], "dst": targets}
        )
        return cls(data, node_table, edge_table, embedder)

    def retrieve(self, question: str) -> Retrieved:
        vector = torch.from_numpy(self.embedder.embed([question]))
        subgraph, text = retrieval_via_pcst(
            self.data, vector, self.nodes, self.edges, topk=_TOP_NODES, topk_e=_TOP_EDGES, cost_e=_EDGE_COST
        )
        return Retrieved(question, subgraph, text)


def facts(schema: Schema) -> Ids:
    """The stated triples less the labels, which the peer gets as its nodes' text and need not search."""
    triples = schema.snapshot.edges.triples()
    return triples[~np.isin(triples[:, 1], list(schema.names.standard))]


def two_hops(triples: Ids, entity: list[int]) -> Ids:
    """The triples on paths of one or two edges from the entity, in either direction."""
    first = triples[np.isin(triples[:, ::2], entity).any(axis=1)]
    return triples[np.isin(triples[:, ::2], first[:, ::2]).any(axis=1)]
