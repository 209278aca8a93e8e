"""Loading the models, which is the first thing to import PyTorch."""

import os
from typing import TYPE_CHECKING

from app.settings import PREFIX, Settings
from kg.errors import GraphaskError

if TYPE_CHECKING:
    from models.bundle import Models


def load_models(settings: Settings) -> "Models":
    if settings.log_level != "debug":
        # The libraries read these on import. Their notices would bury an answer or a one-line error.
        os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
        os.environ.setdefault("HF_HUB_VERBOSITY", "error")
        os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    from models.bundle import Models

    try:
        return Models(settings.embedder, settings.llm, settings.device, settings.language)
    except GraphaskError:
        raise
    except Exception as error:  # the hub client and the model classes share no narrower base
        if settings.log_level == "debug":
            raise
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        raise GraphaskError(
            f"Cannot load the models {settings.embedder} and {settings.llm}: {cause} "
            f"(The first use needs huggingface.co; or point {PREFIX}EMBEDDER and {PREFIX}LLM at folders.)"
        ) from error
