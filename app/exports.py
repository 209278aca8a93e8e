"""Choosing the format of an export, by a file's ending or by an Accept header."""

from collections.abc import Sequence

from pyoxigraph import RdfFormat

from kg.errors import UnsupportedFormat
from kg.rdf.formats import RDF_SYNTAXES, Format

# It loses nothing, and for a graph without graph names it is also valid N-Triples and Turtle.
DEFAULT_FORMAT = Format.N_QUADS


def format_for_ending(ending: str) -> Format:
    ending = ending.lower().removeprefix(".")
    wanted = RdfFormat.from_extension("rdf" if ending == "owl" else ending)
    for format, syntax in RDF_SYNTAXES.items():
        if syntax == wanted:
            return format
    endings = ", ".join(syntax.file_extension for syntax in RDF_SYNTAXES.values())
    raise UnsupportedFormat(f"A graph cannot be written as {ending!r}. Use one of {endings}.")


def negotiate(accept: str) -> Format | None:
    best = preferred(accept, [format.value for format in (DEFAULT_FORMAT, *RDF_SYNTAXES)])
    return Format(best) if best else None


def preferred(accept: str, media_types: Sequence[str]) -> str | None:
    """The first that the header ranks highest, where the most specific range decides (RFC 9110)."""
    weights = dict(map(_weighted_range, (accept or "*/*").lower().split(",")))

    def rank(media_type: str) -> tuple[float, int]:
        ranges = (media_type, media_type.split("/")[0] + "/*", "*/*")
        return next(((weights[r], -vagueness) for vagueness, r in enumerate(ranges) if r in weights), (0, 0))

    best = max(media_types, key=rank)
    return best if rank(best)[0] > 0 else None


def _weighted_range(item: str) -> tuple[str, float]:
    media_range, *parameters = (part.strip() for part in item.split(";"))
    try:
        return media_range, next((float(p[2:]) for p in parameters if p.startswith("q=")), 1.0)
    except ValueError:
        return media_range, 0.0
