"""Opening the data directory, and making a graph ready for questions."""

from typing import TYPE_CHECKING

from app.loading import import_libraries, load_models
from app.settings import Settings
from app.terminal import progress_bar, waiting
from kg.catalog import Catalog, Graph
from kg.errors import NotFound
from kg.store.database import FILENAME

if TYPE_CHECKING:
    from models.bundle import Models

_BATCH = 1024  # texts


def open_catalog(settings: Settings, create: bool = False) -> Catalog:
    """A command that only reads must not leave a data directory wherever it was mistakenly run."""
    if not create and not (settings.data / FILENAME).exists():
        raise NotFound(
            f"There is no data in {settings.data}. Run `graphask ingest FILE` first, or give --data."
        )
    return Catalog(settings.data)


def prepare(graph: Graph, settings: Settings) -> "Models":
    """Loads the models, and embeds all that the graph has waiting."""
    models = open_models(settings)
    with progress_bar() as bar:
        left = total = graph.pending_embeddings(models.embedder)
        task = bar.add_task(f"embedding {total:,} names", total=total)
        while left:
            left = graph.embed_pending(models.embedder, _BATCH)
            bar.update(task, completed=total - left)
    return models


def open_models(settings: Settings) -> "Models":
    with waiting("loading the models"):
        import_libraries(settings)
    return load_models(settings)  # outside our bar, since a download draws its own
