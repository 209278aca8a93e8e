"""What a running server holds: the store at once, the models when they have loaded."""

import logging
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from contextvars import copy_context
from functools import partial
from threading import Event, Thread
from typing import TYPE_CHECKING, TypeVar

from app.loading import load_models
from app.settings import Settings
from app.trainings import Trainings
from kg.catalog import Catalog, Embeds, Written
from kg.errors import Busy, GraphaskError, NotFound
from kg.rdf.document import Document
from kg.vectors import Vectors

if TYPE_CHECKING:
    from models.bundle import Models

T = TypeVar("T")
log = logging.getLogger(__name__)

_BATCH = 256  # texts; small, so that a question never competes with embedding for long
_IDLE_SECONDS = 0.25  # other processes write too, so there is no signal to wait for
_RETRY_SECONDS = 10


class _ComingEmbedder:
    """Its name is known before it has loaded, and that is enough to count the texts that wait for it."""

    def __init__(self, name: str) -> None:
        self.name = name

    def embed(self, texts: Sequence[str]) -> Vectors:
        raise Busy("The models are loading.")


class Service:
    def __init__(self, settings: Settings, catalog: Catalog) -> None:
        self.settings = settings
        self.catalog = catalog
        self.trainings = Trainings(settings)
        self.files_are_in = True
        self.models: Models | None = None
        self.failure: GraphaskError | None = None  # why the models will never come
        self._stopping = Event()
        self._model_threads = ThreadPoolExecutor(settings.question_workers, "model")

    @property
    def embedder(self) -> Embeds:
        return self.models.embedder if self.models else _ComingEmbedder(self.settings.embedder)

    def run_models(self, work: Callable[[], T]) -> T:
        """Always on the same threads: OpenMP runs at half speed while several each hold a team."""
        return self._model_threads.submit(copy_context().run, work).result()

    def replace(self, name: str, documents: Sequence[Document]) -> Written:
        written = self.catalog.replace(name, *documents)
        with suppress(NotFound):  # dropped meanwhile
            self.trainings.cancel(self.catalog.graph(name))
        return written

    def drop(self, name: str) -> None:
        self.trainings.cancel(self.catalog.graph(name))
        self.catalog.drop(name)

    def start_up(self, ingest_files: Callable[[], None]) -> None:
        self.files_are_in = False
        ingest_files()
        self.files_are_in = True
        log.info(
            "Loading %s and %s; the first start downloads them.", self.settings.embedder, self.settings.llm
        )
        try:
            models = load_models(self.settings)
        except GraphaskError as error:
            self.failure = error
            raise
        self._embed_a_batch_of_each_graph(models)  # so that a small graph is whole for the first question
        self.models = models

    def keep_embedding(self) -> None:
        """In a new thread, so that the one which loaded the models can end."""
        Thread(target=self._embed_until_stopped, name="embedding", daemon=True).start()

    def _embed_until_stopped(self) -> None:
        pause = 0.0
        while self.models and not self._stopping.wait(pause):
            pause = self._embed_a_batch_of_each_graph(self.models)

    def stop(self) -> None:
        self._stopping.set()
        self.trainings.cancel_all()
        self._model_threads.shutdown(cancel_futures=True)

    def _embed_a_batch_of_each_graph(self, models: "Models") -> float:
        """Returns the seconds to wait before the next round."""
        try:
            waiting = [
                self.run_models(partial(self._embed_a_batch, name, models)) for name in self.catalog.names()
            ]
        except Exception:  # a full disk, say: names still match meanwhile, so the server goes on
            if not self._stopping.is_set():
                log.exception("Embedding failed, and will be tried again.")
            return _RETRY_SECONDS
        return 0 if any(waiting) else _IDLE_SECONDS

    def _embed_a_batch(self, name: str, models: "Models") -> int:
        try:
            return self.catalog.graph(name).embed_pending(models.embedder, _BATCH)
        except NotFound:  # dropped meanwhile
            return 0
