"""Taking times, and printing them as Markdown tables."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from statistics import median
from typing import ParamSpec, TypeVar

import numpy as np

P = ParamSpec("P")
T = TypeVar("T")


def timed(work: Callable[P, T], *arguments: P.args, **options: P.kwargs) -> tuple[T, float]:
    """The result, and the milliseconds that it took."""
    began = time.perf_counter()
    result = work(*arguments, **options)
    return result, (time.perf_counter() - began) * 1000


def within(seconds: float, items: Iterable[T], least: int) -> Iterator[T]:
    """The first items: as many as the caller gets through in that time, but no fewer than `least`."""
    deadline = time.monotonic() + seconds
    for taken, item in enumerate(items):
        if taken >= least and time.monotonic() >= deadline:
            return
        yield item


def p95(values: Sequence[float]) -> float:
    return float(np.percentile(values, 95))


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def spread(values: Sequence[float]) -> str:
    """The median, with the 95th percentile in brackets."""
    return f"{figure(median(values))} ({figure(p95(values))})"


def side_by_side(ours: Sequence[float], peers: Sequence[float]) -> dict[str, str]:
    """Of times for the same inputs."""
    ratio = median(peers) / median(ours)
    return {"ours, ms": spread(ours), "peer, ms": spread(peers), "peer / ours": figure(ratio)}


def print_table(title: str, rows: Sequence[dict[str, str]]) -> None:
    if not rows:
        return
    lines = [list(rows[0]), ["---"] * len(rows[0]), *(list(row.values()) for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    print(f"\n### {title}\n")
    for line in lines:
        print(f"| {' | '.join(map(str.ljust, line, widths))} |", flush=True)
