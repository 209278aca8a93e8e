"""`python -m benchmarks.recall FOLDER...` compares the approximate index with exact search."""

from pathlib import Path
from statistics import fmean

import faiss
import numpy as np
import torch
import typer

from benchmarks.timing import figure, print_table, side_by_side, timed
from benchmarks.workload import inputs
from kg.index import searchable
from kg.rdf import read_file
from kg.snapshot import Snapshot
from kg.vectors import VectorIndex
from models.defaults import DEFAULT_EMBEDDER
from models.embedder import Embedder

_QUESTIONS, _NEIGHBOURS = 200, 10


def main(folders: list[Path]) -> None:
    """Each folder holds graph* and dev*.jsonl files. The questions are the queries."""
    embedder = Embedder(DEFAULT_EMBEDDER, torch.device("cpu"))
    print_table("The index against exact search", [_compare(folder, embedder) for folder in folders])


def _compare(folder: Path, embedder: Embedder) -> dict[str, str]:
    files, questions = inputs(folder)
    snapshot = Snapshot.of(triple for file in files for triple in read_file(file).triples())
    terms = searchable(snapshot, np.arange(len(snapshot.terms))).tolist()
    vectors = embedder.embed(list(dict.fromkeys(map(snapshot.terms.text, terms))))
    ours, exact = VectorIndex(embedder.width), faiss.IndexFlatIP(embedder.width)
    ours.add(list(range(len(vectors))), vectors)
    exact.add(vectors)
    queries = embedder.embed(questions[:_QUESTIONS])[:, None]
    found, our_ms = zip(*(timed(ours.search, query, _NEIGHBOURS, set()) for query in queries), strict=True)
    best, exact_ms = zip(*(timed(exact.search, query, _NEIGHBOURS) for query in queries), strict=True)
    recall = fmean(row in dict(near) for [near], (_, [rows]) in zip(found, best, strict=True) for row in rows)
    return {
        "set": folder.resolve().name,
        "vectors": f"{len(vectors):,}",
        f"recall@{_NEIGHBOURS}": figure(recall),
        **side_by_side(our_ms, exact_ms),
    }


if __name__ == "__main__":
    typer.run(main)
