"""A folder as a stored graph and a sample of its questions, with all that is prepared off the clock."""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from types import SimpleNamespace
from typing import NamedTuple
from unittest.mock import patch

from benchmarks.solvers import Instance
from kg import pcst
from kg.catalog import Catalog
from kg.errors import BadInput
from kg.linking.mentions import Anchor
from kg.rdf import read_file
from kg.readings.steps import Reading, Start
from kg.schema import Schema
from models.bundle import Models
from models.candidates import read
from models.cases import retrieve_for
from models.questions import read_questions
from models.reader import Reader

_WARM_UP = 3  # questions
_BATCH = 4096  # texts


class Question(NamedTuple):
    text: str
    entity: list[int]  # where its best reading starts; empty if that is at no named thing
    instance: Instance  # what it hands to the PCST solver


@dataclass(frozen=True)
class Workload:
    name: str
    graph: str  # its name in the catalog
    schema: Schema
    warm_up: list[Question]
    questions: list[Question]
    passed_over: int  # questions with no reading: they never reach the LLM, and would flatter us


def inputs(folder: Path) -> tuple[list[Path], list[str]]:
    """The graph's files, and the distinct questions in a fixed random order."""
    graphs, files = sorted(folder.glob("graph*")), sorted(folder.glob("dev*.jsonl"))
    if not (graphs and files):
        raise BadInput(f"{folder} must hold graph* files and dev*.jsonl files.")
    texts = sorted({labelled.question for file in files for labelled in read_questions(file)})
    return graphs, random.Random(0).sample(texts, len(texts))


def prepare(folder: Path, count: int, catalog: Catalog, models: Models) -> Workload:
    files, texts = inputs(folder)
    name = f"set{len(catalog.names())}"
    catalog.add(name, *map(read_file, files))
    graph = catalog.graph(name)
    # Through the cache, where the peer then finds the same names.
    caching = SimpleNamespace(name=models.embedder.name, embed=models.embedder.embed_cached)
    while graph.embed_pending(caching, _BATCH):
        pass
    reader = models.reader(graph)
    chosen = list(islice(_rehearsed(reader, models, texts), _WARM_UP + count))
    if len(chosen) <= _WARM_UP:
        raise BadInput(f"{folder} needs over {_WARM_UP} questions that have a reading.")
    passed_over = texts.index(chosen[-1].text) + 1 - len(chosen)
    title = folder.resolve().name
    return Workload(title, name, reader.schema, chosen[:_WARM_UP], chosen[_WARM_UP:], passed_over)


def _rehearsed(reader: Reader, models: Models, texts: list[str]) -> Iterator[Question]:
    """In this process, so that none of the server's caches gets to see a question early."""
    for text in texts:
        mentions = reader.link(text)
        candidates = read(models.shipped.scorer, reader.pose(mentions))
        if not candidates.ranked:
            continue
        with patch.object(pcst, "solve", wraps=pcst.solve) as solve:
            retrieve_for(reader, mentions, candidates)
        yield Question(text, _entity(candidates.ranked[0].state.reading), Instance(*solve.call_args.args[:2]))


def _entity(reading: Reading) -> list[int]:
    match reading:
        case (Start(Anchor(nodes=nodes)), *_):
            return list(nodes.tolist())
    return []
