"""`graphask train`."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from app.commands.opening import open_catalog, prepare
from app.settings import Settings
from app.terminal import progress_bar
from models.questions import read_questions

if TYPE_CHECKING:
    from models.training.run import Outcome, Progress

_LINES_IN_A_LOG = 20


def train(settings: Settings, questions_file: Path | None, as_json: bool) -> None:
    questions = read_questions(questions_file) if questions_file else None
    with open_catalog(settings) as catalog:
        graph = catalog.graph(settings.graph)
        models = prepare(graph, settings)
        from models.training import run  # imports PyTorch, which a wrong name or a bad file need not wait for

        if as_json:
            outcome = run.train(graph, models, questions, settings.minutes, lambda p: _emit("progress", p))
            _emit("outcome", outcome)
        else:
            with _showing_progress() as report:
                outcome = run.train(graph, models, questions, settings.minutes, report)
            print(_in_words(outcome, graph.name))


def _emit(kind: str, report: "Progress | Outcome") -> None:
    print(json.dumps({kind: asdict(report)}), flush=True)


@contextmanager
def _showing_progress() -> Iterator[Callable[["Progress"], None]]:
    """A bar on a terminal; elsewhere a line at each new stage and now and then."""
    with progress_bar() as bar:
        task = bar.add_task("starting", total=1)
        logged: set[tuple[str, int]] = set()

        def report(progress: "Progress") -> None:
            text = f"{progress.stage}: {progress.detail}" if progress.detail else progress.stage
            bar.update(task, completed=progress.share, description=text)
            step = (progress.stage, int(progress.share * _LINES_IN_A_LOG))
            if bar.disable and step not in logged:
                logged.add(step)
                print(f"{progress.share:4.0%} {text}", file=sys.stderr)

        yield report


def _in_words(outcome: "Outcome", graph: str) -> str:
    verdict = f"The graph {graph!r} now uses the new weights" if outcome.kept else "The old weights stay"
    return (
        f"{'Resumed, and trained' if outcome.resumed else 'Trained'} on {outcome.questions:,} questions "
        f"for {outcome.minutes:.1f} minutes. Held-out score: {outcome.before:.3f} before, "
        f"{outcome.after:.3f} after. {verdict}."
    )
