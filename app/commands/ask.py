"""`graphask ask`."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from app.commands.opening import open_catalog, prepare
from app.commands.store import read_paths
from app.queries import check_question
from app.settings import Settings
from app.terminal import show_reply


def ask(settings: Settings, question: str, files: Sequence[Path], as_json: bool) -> None:
    check_question(question, settings)
    with TemporaryDirectory(prefix="graphask-") as scratch:
        if files:
            settings = settings.model_copy(update={"data": Path(scratch)})
        with open_catalog(settings, create=bool(files)) as catalog:
            if files:
                catalog.add(settings.graph, *read_paths(files))
            graph = catalog.graph(settings.graph)
            models = prepare(graph, settings)
            from app import pipeline  # imports PyTorch, which a wrong name or a bad file need not wait for

            reply = pipeline.ask(models, graph, question)
    if as_json:
        print(reply.model_dump_json(indent=2))
    else:
        show_reply(reply)
