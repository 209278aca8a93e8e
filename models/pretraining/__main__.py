"""`python -m models.pretraining CORPUS` makes the shipped weights anew."""

import logging
import random
from pathlib import Path

import torch
import typer

from models.bundle import Models
from models.defaults import DEFAULT_EMBEDDER, DEFAULT_LLM
from models.pretraining.corpus import Corpus
from models.pretraining.recipe import finish, train_scorer
from models.weights import SHIPPED


def main(
    corpus: Path, out: Path = SHIPPED, scorer_minutes: float = 45, answerer_minutes: float = 10, seed: int = 0
) -> None:
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    torch.manual_seed(seed)
    models, rng = Models(DEFAULT_EMBEDDER, DEFAULT_LLM), random.Random(seed)
    data = Corpus(corpus, models.own_embedder, rng)
    trained, validation = finish(
        train_scorer(data, models, scorer_minutes, rng), data, models, answerer_minutes, rng
    )
    trained.save(out, held_out_f1=validation)
    print(validation)


if __name__ == "__main__":
    typer.run(main)
