"""`graphask pull`."""

from app.commands.opening import open_models
from app.settings import Settings


def pull(settings: Settings) -> None:
    """Loading fetches just the files that are used, and shows that they work."""
    models = open_models(settings)
    from huggingface_hub.constants import HF_HUB_CACHE

    names = dict.fromkeys([models.embedder.name, models.own_embedder.name, models.llm.name])
    print(f"Ready for offline use: {', '.join(names)}. Downloads are kept in {HF_HUB_CACHE}.")
