"""Training on the server's behalf: `graphask train --json` in a child process.

A process of its own cannot block a question, and running out of memory ends only that process.
"""

import json
import logging
import os
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock, Thread
from typing import Literal

from pydantic import BaseModel, Field, ValidationError

from app.settings import PREFIX, Settings
from kg.catalog import Graph
from kg.errors import Busy, NotFound
from models.questions import Labelled

log = logging.getLogger(__name__)
_NICENESS = 10  # questions come first


class TrainingReport(BaseModel, extra="forbid"):
    """One line of `graphask train --json`."""

    progress: dict[str, str | float] | None = Field(
        default=None,
        description="`stage`, `share` (0 to 1), `detail`.",
        examples=[{"stage": "comparing", "share": 0.95, "detail": "80 done"}],
    )
    outcome: dict[str, bool | int | float] | None = Field(
        default=None,
        description="`kept`, held-out scores `before` and `after`, `questions`, `minutes`, `resumed`.",
        examples=[
            {"kept": True, "before": 0.6, "after": 0.8, "questions": 400, "minutes": 14.6, "resumed": False}
        ],
    )


class TrainingStatus(TrainingReport):
    state: Literal["running", "finished", "failed", "cancelled"] = Field(
        default="running", examples=["finished"]
    )
    error: str | None = Field(default=None, description="Why it failed.", examples=[None])


class Training:
    def __init__(self, settings: Settings, questions: Sequence[Labelled] | None) -> None:
        self.status = TrainingStatus()
        self._cancelled = False
        self._folder = TemporaryDirectory(prefix="graphask-")
        # -P: a folder named `app` in the working directory must not stand in for ours.
        command = [sys.executable, "-P", "-m", "app", "train", "--json"]
        if questions is not None:
            file = Path(self._folder.name, "questions.jsonl")
            file.write_text("".join(json.dumps(asdict(item)) + "\n" for item in questions), encoding="utf-8")
            command += ["--questions", str(file)]
        # Should the server be killed, the child's next report meets a closed pipe, which ends it too.
        self._process = subprocess.Popen(
            command,
            env=os.environ | settings.as_environment(),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
        )
        if sys.platform != "win32":
            with suppress(OSError):
                os.setpriority(os.PRIO_PROCESS, self._process.pid, _NICENESS)
        self._watcher = Thread(target=self._watch, name="training", daemon=True)
        self._watcher.start()

    @property
    def running(self) -> bool:
        return self.status.state == "running"

    def cancel(self) -> None:
        self._cancelled = True
        self._process.terminate()
        self._watcher.join()

    def _watch(self) -> None:
        complaint = ""
        with self._folder, self._process as process:
            for line in filter(str.strip, process.stdout or ()):
                try:
                    self._update(**TrainingReport.model_validate_json(line).model_dump(exclude_none=True))
                except ValidationError:
                    complaint = line.strip().removeprefix("graphask: ")
                    log.warning("Training: %s", complaint)
        if self.status.outcome is not None:
            self._update(state="finished")
        elif self._cancelled:
            self._update(state="cancelled")
        elif process.returncode < 0:
            self._update(
                state="failed", error=f"Killed by signal {-process.returncode}; memory may be short."
            )
        else:
            self._update(state="failed", error=complaint)

    def _update(self, **changes: object) -> None:
        self.status = self.status.model_copy(update=changes)


class Trainings:
    """The latest training of each graph."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._lock = Lock()
        self._latest: dict[str, Training] = {}  # by incarnation, so a new graph of the same name has none

    def start(self, graph: Graph, questions: Sequence[Labelled] | None, minutes: float | None) -> Training:
        changes = {"graph": graph.name, "minutes": minutes or self._settings.minutes}
        with self._lock:
            running = [key for key, training in self._latest.items() if training.running]
            if graph.incarnation in running:
                raise Busy(f"The graph {graph.name!r} is already being trained.")
            if len(running) >= (limit := self._settings.max_trainings):
                raise Busy(f"This server runs at most {limit} trainings at once ({PREFIX}MAX_TRAININGS).")
            training = self._latest[graph.incarnation] = Training(
                self._settings.model_copy(update=changes), questions
            )
        return training

    def latest(self, graph: Graph) -> Training:
        if (training := self._latest.get(graph.incarnation)) is None:
            raise NotFound(f"This server has started no training of the graph {graph.name!r}.")
        return training

    def cancel(self, graph: Graph) -> None:
        if training := self._latest.get(graph.incarnation):
            training.cancel()

    def cancel_all(self) -> None:
        with self._lock:
            for training in self._latest.values():
                training.cancel()
