"""The server's log: one line an event on standard error, as text or JSON, with the request's id."""

import logging

import structlog
from structlog.typing import Processor

from app.settings import Settings


def configure_logs(settings: Settings) -> None:
    """Modules use `logging` as usual, and give an event's fields in `extra`."""
    renderer: Processor = (
        structlog.processors.JSONRenderer()
        if settings.log_format == "json"
        # Values are quoted, so that no text of a user's can pass for a line of the log.
        else structlog.dev.ConsoleRenderer(
            colors=False, pad_event_to=0, pad_level=False, repr_native_str=True, sort_keys=False
        )
    )
    handler = logging.StreamHandler()
    handler.setFormatter(
        structlog.stdlib.ProcessorFormatter(
            foreign_pre_chain=[
                structlog.processors.TimeStamper(fmt="iso"),
                structlog.stdlib.add_log_level,
                structlog.stdlib.ExtraAdder(),
                structlog.contextvars.merge_contextvars,
                structlog.processors.format_exc_info,  # without local variables, which hold questions
            ],
            processor=renderer,
        )
    )
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.getLogger("app").setLevel(settings.log_level.upper())
