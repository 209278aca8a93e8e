"""The errors that a user can cause or mend. Their text is written for that user."""
# ruff: noqa: N818


class GraphaskError(Exception):
    """Any error whose message can be shown as it is."""


class BadInput(GraphaskError):
    """The input is malformed."""


class UnsupportedFormat(GraphaskError):
    """The input may be sound, but its format is not one that can be read or written."""


class TooLarge(GraphaskError):
    """The input passes a stated limit."""


class NotFound(GraphaskError):
    """There is no such graph, source or file."""


class Busy(GraphaskError):
    """Other work holds what is needed; trying again later may succeed."""


class StorageFull(GraphaskError):
    """The disk has no room for a write, which therefore changed nothing."""


class StorageFailure(GraphaskError):
    """The data directory cannot be used: it is unreadable, damaged, or from a newer release."""
