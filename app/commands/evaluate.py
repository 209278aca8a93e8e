"""`graphask eval`."""

import json
import sys
import time
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from app.commands.opening import open_catalog, open_models, prepare
from app.evaluation import Figures, Verdict, judge, summarise
from app.settings import Settings
from app.terminal import inert, progress_bar, show_table
from kg.catalog import Graph
from kg.rdf.plain import plain_triples
from models.questions import Labelled, read_questions

if TYPE_CHECKING:
    from models.bundle import Models

_COLUMNS = ("file", "questions", "Hit@1", "F1", "answered", "evidence recall", "size", "p50 ms", "p95 ms")
_ANSWERS_SHOWN = 5


def evaluate(settings: Settings, files: Sequence[Path], misses: bool, as_json: bool) -> None:
    questions = {str(file): read_questions(file) for file in files}
    if all(item.triples for items in questions.values() for item in items):
        verdicts = _judge_all(open_models(settings), None, questions, misses)
    else:
        with open_catalog(settings) as catalog:
            graph = catalog.graph(settings.graph)
            verdicts = _judge_all(prepare(graph, settings), graph, questions, misses)
    figures = {file: summarise(of_file) for file, of_file in verdicts.items()}
    overall = summarise([verdict for of_file in verdicts.values() for verdict in of_file])
    if as_json:
        print(json.dumps(asdict(overall) | {"files": {file: asdict(f) for file, f in figures.items()}}))
    else:
        rows = [*figures.items(), ("all", overall)] if len(figures) > 1 else figures.items()
        show_table(_COLUMNS, [(name, *_cells(f)) for name, f in rows])


def _judge_all(
    models: "Models", graph: Graph | None, questions: dict[str, list[Labelled]], misses: bool
) -> dict[str, list[Verdict]]:
    with progress_bar() as bar:
        return {
            file: [_judge(models, graph, item, misses) for item in bar.track(items, description=file)]
            for file, items in questions.items()
        }


def _judge(models: "Models", graph: Graph | None, item: Labelled, misses: bool) -> Verdict:
    from app.pipeline import ask, ask_inline

    start = time.perf_counter()
    if item.triples or graph is None:
        reply = ask_inline(models, item.question, plain_triples(item.triples), item.choices)
    else:
        reply = ask(models, graph, item.question)
    verdict = judge(item.answers, reply, (time.perf_counter() - start) * 1000)
    if misses and verdict.f1 < 1:
        gold = list(item.answers[:_ANSWERS_SHOWN])
        got = [node.label for node in reply.answers[:_ANSWERS_SHOWN]] or reply.answer
        print(
            inert(f"{item.question}\n  gold: {gold}\n  got:  {got}\n  read: {reply.reading}"), file=sys.stderr
        )
    return verdict


def _cells(f: Figures) -> tuple[str, ...]:
    shares = (f"{share:.3f}" for share in (f.hit1, f.f1, f.answered, f.evidence_recall))
    return (str(f.questions), *shares, f"{f.evidence_triples:.1f}", f"{f.p50_ms:.0f}", f"{f.p95_ms:.0f}")
