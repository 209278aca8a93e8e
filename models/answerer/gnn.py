"""The graph encoder: a question-conditioned graph transformer, and the projector into the LLM's space."""

from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor, nn
from torch_geometric.nn import TransformerConv

from models.answerer.prompt import priors
from models.case import Case
from models.embedder import Embedder

_WIDTH, _LAYERS, _HEADS = 128, 4, 4


@dataclass(frozen=True)
class GraphInput:
    """A case as tensors. A group is what one token stands for: each option, then the whole subgraph."""

    question: Tensor  # (d,)
    nodes: Tensor  # (nodes, d)
    relations: Tensor  # (edges, d)
    ends: Tensor  # (2, edges)
    texts: Tensor  # (groups, d)
    members: Tensor  # (groups, 2, nodes): 1 for a node of the proof; 1 for an answer
    priors: Tensor  # (groups, 1), as probabilities

    @classmethod
    def of(cls, case: Case, embedder: Embedder, device: torch.device) -> Self:
        texts = [
            [case.question],
            list(case.nodes),
            [relation for _, relation, _ in case.edges],
            [*(option.text for option in case.options), case.question],
        ]
        vectors = torch.from_numpy(embedder.embed_cached([text for part in texts for text in part]))
        question, nodes, relations, groups = torch.split(vectors.to(device), [len(part) for part in texts])
        members = torch.zeros(len(groups), 2, len(nodes))
        for i, option in enumerate(case.options):
            members[i, 0, list(option.nodes)] = 1
            members[i, 1, list(option.answers)] = 1
        members[-1, 0] = 1
        shares = torch.zeros(len(groups), 1)
        shares[: len(priors(case)), 0] = torch.tensor(priors(case)).softmax(0)
        ends = torch.tensor([(s, o) for s, _, o in case.edges], dtype=torch.long).reshape(-1, 2).T
        return cls(
            question[0], nodes, relations, ends.to(device), groups, members.to(device), shares.to(device)
        )


class _SeenFromQuestion(nn.Module):
    """A text's vector in the light of the question: itself, their product and their cosine."""

    def __init__(self, text_width: int) -> None:
        super().__init__()
        self.mix = nn.Linear(2 * text_width, _WIDTH)
        self.cosine = nn.Linear(1, _WIDTH)

    def forward(self, texts: Tensor, question: Tensor) -> Tensor:
        scale = len(question) ** 0.5  # brings the parts of a unit vector to about 1
        product = texts * question
        seen: Tensor = self.mix(torch.cat([texts * scale, product * scale**2 / 2], -1))
        likeness: Tensor = self.cosine(2 * product.sum(-1, keepdim=True))
        return seen + likeness


class GraphEncoder(nn.Module):
    def __init__(self, text_width: int, llm_width: int) -> None:
        super().__init__()
        self.node, self.relation, self.text = (_SeenFromQuestion(text_width) for _ in range(3))
        self.direction = nn.Parameter(torch.randn(2, 1, _WIDTH) / 2)
        self.norms = nn.ModuleList(nn.LayerNorm(_WIDTH) for _ in range(_LAYERS))
        self.layers = nn.ModuleList(
            TransformerConv(_WIDTH, _WIDTH // _HEADS, heads=_HEADS, edge_dim=_WIDTH) for _ in range(_LAYERS)
        )
        self.final_norm = nn.LayerNorm(_WIDTH)
        self.scalars = nn.Linear(3, _WIDTH)
        self.projector = nn.Sequential(
            nn.Linear(4 * _WIDTH, 2 * _WIDTH), nn.GELU(), nn.Linear(2 * _WIDTH, llm_width)
        )

    def forward(self, graph: GraphInput) -> Tensor:
        """(groups, llm_width)."""
        nodes = self.node(graph.nodes, graph.question)  # (nodes, width)
        # Messages pass both ways along an edge, and know which way they go.
        ends = torch.cat([graph.ends, graph.ends.flip(0)], 1)
        edges = (self.relation(graph.relations, graph.question) + self.direction).flatten(0, 1)
        for norm, layer in zip(self.norms, self.layers, strict=True):
            nodes = nodes + nn.functional.gelu(layer(norm(nodes), ends, edges))
        sizes = graph.members.sum(-1)  # (groups, 2)
        pooled = graph.members @ self.final_norm(nodes) / sizes.clamp(min=1)[..., None]  # (groups, 2, width)
        scalars = self.scalars(torch.cat([sizes.log1p() / 2, 2 * graph.priors], -1))
        groups = torch.cat([pooled.flatten(1), self.text(graph.texts, graph.question), scalars], -1)
        tokens: Tensor = self.projector(groups)
        return tokens
