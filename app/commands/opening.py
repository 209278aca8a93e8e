"""Opening the data directory, and making a graph ready for questions."""

from typing import TYPE_CHECKING

from app.loading import load_models
from app.settings import Settings
from app.terminal import progress_bar
from kg.catalog import Catalog, Graph
from kg.errors import NotFound
from kg.store.database import FILENAME

if TYPE_CHECKING:
    from models.bundle import Models

_BATCH = 2048  # texts


def open_catalog(settings: Settings, create: bool = False) -> Catalog:
    """A command that only reads must not leave a data directory wherever it was mistakenly run."""
    if not create and not (settings.data / FILENAME).exists():
        raise NotFound(
            f"There is no data in {settings.data}. Run `graphask ingest FILE` first, or give --data."
        )
    return Catalog(settings.data)


def prepare(graph: Graph, settings: Settings) -> "Models":
    """Loads the models, and embeds all that the graph has waiting."""
    with progress_bar() as bar:
        task = bar.add_task("loading the models", total=None)
        models = load_models(settings)
        waiting = total = graph.pending_embeddings(models.embedder)
        while waiting:
            bar.update(task, description="embedding", total=total, completed=total - waiting)
            waiting = graph.embed_pending(models.embedder, _BATCH)
    return models
