"""A training's time, shared out among its stages."""

import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import TypeVar

_T = TypeVar("_T")
_REPORT_EVERY = 0.5  # seconds


@dataclass(frozen=True)
class Progress:
    stage: str
    share: float  # of the time
    detail: str = ""


class Clock:
    def __init__(self, seconds: float, report: Callable[[Progress], None], spent: float = 0.0) -> None:
        """`report` may raise, to end the training."""
        self.seconds, self._report = seconds, report
        self._started, self._reported = time.monotonic() - spent, -_REPORT_EVERY

    @property
    def spent(self) -> float:
        return time.monotonic() - self._started

    def left(self, share: float) -> float:
        """The seconds until that share of the whole time is spent."""
        return max(0.0, share * self.seconds - self.spent)

    def tell(self, stage: str, detail: str = "") -> None:
        if self.spent - self._reported >= _REPORT_EVERY:
            self._reported = self.spent
            self._report(Progress(stage, min(1.0, self.spent / self.seconds), detail))

    def losses(self, stage: str) -> Callable[[float, float], None]:
        return lambda _, loss: self.tell(stage, f"loss {loss:.2f}")

    def within(self, seconds: float, stage: str, items: Iterable[_T]) -> Iterator[_T]:
        """The items for which there is time, and always the first."""
        deadline = self.spent + seconds
        for count, item in enumerate(items, 1):
            yield item
            self.tell(stage, f"{count:,} done")
            if self.spent >= deadline:
                return
