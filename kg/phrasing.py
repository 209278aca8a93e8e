"""The grammatical shape of a property's name, which tells how it reads in each direction."""

from enum import Enum, auto

PREPOSITIONS = frozenset(
    """about after against as at before by for from in into near of on over through to under with
    within""".split()  # noqa: SIM905
)


class Shape(Enum):
    """Trained weights know these by their order."""

    NOUN = auto()  # "captain", "has captain": the object is the subject's captain
    ROLE = auto()  # "captain of", "is captain of": the subject is the object's captain
    PASSIVE = auto()  # "built by"
    PHRASE = auto()  # "located in", "reports to"
    PLACED = auto()  # "in harbour"
    VERB = auto()  # "visited"
    PLURAL = auto()  # "commands", "owners": a verb or a noun


def label_shape(label: str) -> tuple[Shape, str]:
    """The shape of a lower-case name, and its words without "has", "is" or a closing "of"."""
    first, *rest = label.split() or [""]
    words = rest if rest and first in ("has", "have", "had", "is", "was", "are") else [first, *rest]
    core = " ".join(words)
    if len(words) > 1 and words[-1] in PREPOSITIONS:
        if words[-1] == "of" and not words[-2].endswith(("ed", "ade", "sts")):
            return Shape.ROLE, " ".join(words[:-1])
        return (Shape.PASSIVE if words[-1] == "by" else Shape.PHRASE), core
    if rest and first.startswith("ha") and words is rest:
        return Shape.NOUN, core
    if len(words) > 1 and words[0] in PREPOSITIONS:
        return Shape.PLACED, core
    if len(words) == 1 and core.endswith("ed") and not core.endswith("eed"):
        return Shape.VERB, core
    return (
        Shape.PLURAL if core.endswith("s") and not core.endswith(("ss", "us", "is")) else Shape.NOUN
    ), core
