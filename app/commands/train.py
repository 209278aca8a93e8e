"""`graphask train`."""

import json
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

from app.client import open_server
from app.commands.opening import open_catalog, prepare
from app.settings import Settings
from app.terminal import inert, progress_bar
from kg.errors import GraphaskError
from models.questions import Labelled, read_questions

Fields = Mapping[str, Any]  # of a training's `Progress` or `Outcome`
Report = Callable[[Fields], None]

_LINES_IN_A_LOG = 20
_POLL_SECONDS = 1


def train(settings: Settings, url: str | None, questions_file: Path | None, as_json: bool) -> None:
    questions = read_questions(questions_file) if questions_file else None
    if url is None:
        outcome = _train_here(settings, questions, as_json)
    else:
        outcome = _train_on_server(settings, url, questions, as_json)
    print(json.dumps({"outcome": outcome}) if as_json else _in_words(outcome, settings.graph), flush=True)


def _train_here(settings: Settings, questions: list[Labelled] | None, as_json: bool) -> Fields:
    with open_catalog(settings) as catalog:
        graph = catalog.graph(settings.graph)
        models = prepare(graph, settings)
        from models.training import run  # imports PyTorch, which a wrong name or a bad file need not wait for

        with _showing_progress(as_json) as report:
            return asdict(run.train(graph, models, questions, settings.minutes, lambda p: report(asdict(p))))


def _train_on_server(settings: Settings, url: str, questions: list[Labelled] | None, as_json: bool) -> Fields:
    with open_server(url, settings) as server, _showing_progress(as_json) as report:
        status = server.start_training(settings.graph, questions, settings.minutes)
        while status.state == "running":
            time.sleep(_POLL_SECONDS)
            status = server.training(settings.graph)
            if status.progress:
                report(status.progress)
    if status.outcome is None:
        raise GraphaskError(status.error or "The training was cancelled.")
    return status.outcome


@contextmanager
def _showing_progress(as_json: bool) -> Iterator[Report]:
    """A bar on a terminal; elsewhere a line at each new stage and now and then."""
    if as_json:
        yield lambda progress: print(json.dumps({"progress": progress}), flush=True)
        return
    with progress_bar() as bar:
        task = bar.add_task("starting", total=1)
        logged: set[tuple[str, int]] = set()

        def report(progress: Fields) -> None:
            stage, share, detail = progress["stage"], progress["share"], progress["detail"]
            text = inert(f"{stage}: {detail}" if detail else stage)
            bar.update(task, completed=share, description=text)
            step = (stage, int(share * _LINES_IN_A_LOG))
            if bar.disable and step not in logged:
                logged.add(step)
                print(f"{share:4.0%} {text}", file=sys.stderr)

        yield report


def _in_words(outcome: Fields, graph: str) -> str:
    verdict = f"The graph {graph!r} now uses the new weights" if outcome["kept"] else "The old weights stay"
    trained = "Resumed, and trained" if outcome["resumed"] else "Trained"
    return (
        f"{trained} on {outcome['questions']:,} questions "
        f"for {outcome['minutes']:.1f} minutes. Held-out score: {outcome['before']:.3f} before, "
        f"{outcome['after']:.3f} after. {verdict}."
    )
