"""Whether each model gives on a device what it gives on the CPU, from the same weights."""

import random

import torch
from torch import Tensor

from app.commands.ingest import EXAMPLE
from benchmarks.stand_ins import random_case
from kg.rdf import read_file
from kg.snapshot import Snapshot
from models.answerer import Answerer, LanguageModel
from models.answerer.prompt import priors
from models.case import Case
from models.embedder import Embedder
from models.reader import Reader
from models.scorer.network import Scorer
from models.scorer.search import search
from models.weights import Manifest, Weights

TOLERANCE = 0.05  # bfloat16 keeps 8 bits, and its errors add up through the layers

_CPU = torch.device("cpu")
_QUESTION = "Which company built Gannet Rock Light?"


@torch.no_grad()
def relative_errors(llm: str, embedder: str, device: torch.device) -> dict[str, float]:
    """The device takes the cases as one padded batch, and the CPU takes them singly."""
    rng = random.Random(0)
    cases = [random_case(rng, question_words) for question_words in (4, 9, 16, 30)]
    here = Answerer.fresh(LanguageModel(llm, _CPU), Embedder(embedder, _CPU))
    # A fresh adapter is zero, and would agree even if it were never applied.
    tensors = {name: tensor + torch.randn_like(tensor) / 50 for name, tensor in here.tensors().items()}
    weights = Weights(tensors, Manifest(embedder, llm))
    here = Answerer(here.llm, here.embedder, weights)
    there = Answerer(LanguageModel(llm, device), Embedder(embedder, device), weights)
    singly = [_outputs(here, [case]) for case in cases]
    pairs = {
        part: (found, torch.cat([outputs[part] for outputs in singly]))
        for part, found in _outputs(there, cases).items()
    }
    pairs["scorer"] = _beam_scores(here.embedder, device)
    return {
        part: float((found.cpu() - expected).norm() / expected.norm())
        for part, (found, expected) in pairs.items()
    }


def _outputs(answerer: Answerer, cases: list[Case]) -> dict[str, Tensor]:
    questions = [case.question for case in cases]
    tokens = [answerer.encode(case) for case in cases]
    logits = torch.stack(answerer.logits(cases, tokens)).cpu()
    return {
        "embedder, sentences": torch.from_numpy(answerer.embedder.embed(questions)),
        "embedder, words": torch.cat(answerer.embedder.words_in_context([q.split() for q in questions])),
        "GNN": torch.cat([rows for rows in tokens if rows is not None]),
        "LLM": logits - torch.tensor([priors(case) for case in cases]),  # the priors would hide its errors
    }


def _beam_scores(embedder: Embedder, device: torch.device) -> tuple[Tensor, Tensor]:
    """Of the best readings on the device, and on the CPU."""
    reader = Reader(Snapshot.of(read_file(EXAMPLE).triples()), embedder)
    problem, scorer = reader.pose(reader.link(_QUESTION)), Scorer(embedder.width).eval()
    expected, found = (search(scorer.to(place), problem)[0].log_probability for place in (_CPU, device))
    return torch.tensor(found), torch.tensor(expected)
