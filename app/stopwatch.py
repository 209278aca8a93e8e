"""Timing the stages of a question."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

OnLap = Callable[[str, float], None]  # told of each stage as it ends: its name and milliseconds


@dataclass
class Stopwatch:
    on_lap: OnLap | None = None
    timings_ms: dict[str, float] = field(default_factory=dict)

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        started = time.perf_counter()
        yield
        self.timings_ms[name] = round((time.perf_counter() - started) * 1000, 2)
        if self.on_lap:
            self.on_lap(name, self.timings_ms[name])
