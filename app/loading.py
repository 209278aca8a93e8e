"""Loading the models, which is the first thing to import PyTorch."""

import os
from importlib import import_module
from typing import TYPE_CHECKING

from app.settings import PREFIX, Settings
from kg.errors import GraphaskError

if TYPE_CHECKING:
    from models.bundle import Models

_HUB_PATIENCE_SECONDS = 5


def import_libraries(settings: Settings) -> None:
    """Most of the time that loading takes."""
    if settings.log_level != "debug":
        # The libraries read these on import. Their notices would bury an answer or a one-line error.
        os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
        os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    import_module("models.bundle")
    from transformers.utils.logging import set_tqdm_hook

    # No bar for reading weights from disk. The hub's bars for downloads stay, and show only on a terminal.
    set_tqdm_hook(lambda bar, arguments, options: bar(*arguments, **options | {"disable": True}))


def load_models(settings: Settings) -> "Models":
    import_libraries(settings)
    from models.bundle import Models

    offline = _go_offline_if_cut_off()
    try:
        return Models(settings.embedder, settings.llm, settings.device, settings.language)
    except GraphaskError:
        raise
    except Exception as error:  # the hub client and the model classes share no narrower base
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        if offline and isinstance(error, OSError):
            advice = f"run `graphask pull` while online, or point {PREFIX}EMBEDDER and {PREFIX}LLM at folders"
            cause = f"one is not on this machine, and {offline}. To work offline, {advice}."
        raise GraphaskError(
            f"Cannot load the models {settings.embedder} and {settings.llm}: {cause}"
        ) from error


def _go_offline_if_cut_off() -> str | None:
    """Why nothing can be downloaded, if so. Left alone, the hub's client retries each file, cached or not."""
    from httpx2 import TransportError
    from huggingface_hub import constants, get_session

    if constants.HF_HUB_OFFLINE:
        return "HF_HUB_OFFLINE is set"
    try:
        get_session().head(constants.ENDPOINT, timeout=_HUB_PATIENCE_SECONDS, follow_redirects=False)
    except TransportError:
        constants.HF_HUB_OFFLINE = True
        return f"{constants.ENDPOINT} cannot be reached"
    return None
