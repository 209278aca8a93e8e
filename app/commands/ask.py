"""`graphask ask`: one question, or a conversation."""

import sys
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from app.client import open_server
from app.commands.ingest import read_paths
from app.commands.opening import open_catalog, prepare
from app.queries import MAX_TURNS, check_question
from app.reply import Reply, Turn
from app.settings import Settings
from app.terminal import complain, show_reply
from kg.errors import GraphaskError

Asker = Callable[[str, Sequence[Turn]], Reply]

_GREETING = "Ask a question, then follow it up. An empty line starts afresh; Ctrl-D leaves."


def ask(
    settings: Settings, url: str | None, question: str | None, files: Sequence[Path], as_json: bool
) -> None:
    if question is not None:
        check_question(question, settings)
    with _local(settings, files) if url is None else _remote(settings, url) as asker:
        if question is None:
            _converse(asker, settings, as_json)
        elif as_json:
            print(asker(question, ()).model_dump_json(indent=2))
        else:
            show_reply(asker(question, ()))


@contextmanager
def _local(settings: Settings, files: Sequence[Path]) -> Iterator[Asker]:
    with TemporaryDirectory(prefix="graphask-") as scratch:
        if files:
            settings = settings.model_copy(update={"data": Path(scratch)})
        with open_catalog(settings, create=bool(files)) as catalog:
            if files:
                catalog.add(settings.graph, *read_paths(files))
            graph = catalog.graph(settings.graph)
            models = prepare(graph, settings)
            from app import pipeline  # imports PyTorch, which a wrong name or a bad file need not wait for

            yield partial(pipeline.ask, models, graph)


@contextmanager
def _remote(settings: Settings, url: str) -> Iterator[Asker]:
    with open_server(url, settings) as server:
        yield partial(server.ask, settings.graph)


def _converse(asker: Asker, settings: Settings, as_json: bool) -> None:
    history: deque[Turn] = deque(maxlen=MAX_TURNS)
    for line in _typed_lines():
        if not (question := line.strip()):
            history.clear()
            continue
        try:
            check_question(question, settings)
            reply = asker(question, list(history))
        except GraphaskError as error:
            if not sys.stdin.isatty():  # a script's replies must not fall out of step with its questions
                raise
            complain(str(error))
            continue
        history.append(Turn(question=question, answers=reply.answers))
        if as_json:
            print(reply.model_dump_json(), flush=True)
        else:
            show_reply(reply)
            print(flush=True)


def _typed_lines() -> Iterator[str]:
    if not sys.stdin.isatty():
        yield from sys.stdin
        return
    with suppress(ImportError):
        import_module("readline")  # gives `input` line editing and the up arrow; Windows has its own
    print(_GREETING, file=sys.stderr)
    with suppress(EOFError):
        while True:
            yield input("> " if sys.stdout.isatty() else "")
    print(file=sys.stderr)
