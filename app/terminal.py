"""What the command line shows: results on standard output, progress on standard error."""

import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn
from rich.table import Table

from app.reply import Evidence, Node, Reply

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def progress_bar() -> Progress:
    """A bar that shows only on a terminal, and is gone when it ends."""
    console = Console(stderr=True)
    description = TextColumn("{task.description}", markup=False)
    columns = (BarColumn(), TaskProgressColumn(), TimeElapsedColumn(), description)
    return Progress(
        *columns, console=console, transient=True, redirect_stdout=False, disable=not console.is_terminal
    )


@contextmanager
def waiting(description: str) -> Iterator[None]:
    """A bar for work of unknown length."""
    with progress_bar() as bar:
        bar.add_task(description, total=None)
        yield


def complain(message: str) -> None:
    print("graphask:", inert(" ".join(message.splitlines())), file=sys.stderr)


def show_table(columns: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    table = Table(box=None, pad_edge=False)
    for column in columns:
        table.add_column(inert(column), overflow="fold")
    for row in rows:
        table.add_row(*map(inert, row))
    console = Console(markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = 10_000  # a row stays on one line for the next program
    console.print(table)


def show_reply(reply: Reply) -> None:
    if reply.columns and reply.rows:
        show_table(reply.columns, ([cell.label if cell else "" for cell in row] for row in reply.rows))
        if reply.truncated:
            print("(cut short)")
    else:
        print(inert(reply.answer))
        if any(node.label not in reply.answer for node in reply.answers):
            heading = f"Answers ({len(reply.answers):,} of {reply.total:,})"
            _show_section(heading, [node.label for node in reply.answers])
    _show_section("Near names", [node.label for node in reply.suggestions])
    _show_section(f"Read as (confidence {reply.confidence:.2f})", [reply.reading] if reply.reading else [])
    _show_section("Evidence", _evidence_lines(reply.evidence))


def _evidence_lines(evidence: Sequence[Evidence]) -> list[str]:
    numbers: dict[str, int] = {}

    def name(node: Node) -> str:
        """A blank node's long id says nothing; a small number is enough to follow it from line to line."""
        nameless = node.label == node.value and node.value.startswith("_:")
        return f"_:{numbers.setdefault(node.value, len(numbers) + 1)}" if nameless else node.label

    return [
        f"{name(t.subject)} -[{t.predicate.label}]-> {name(t.object)}{'  (inferred)' if t.inferred else ''}"
        for t in evidence
    ]


def _show_section(heading: str, lines: Sequence[str]) -> None:
    if lines:
        print(f"\n{heading}:", *(f"  {inert(line)}" for line in lines), sep="\n")


def inert(text: str) -> str:
    """A graph's text must not be able to send the terminal commands."""
    return _CONTROL_CHARACTERS.sub("\ufffd", text)
