"""What linking finds in a question."""

from dataclasses import dataclass
from enum import Enum, auto

from kg.terms import Ids
from kg.text import Word


class Match(Enum):
    """How the words were matched to the graph's text, surest first."""

    EXACT = auto()
    INFLECTED = auto()
    TYPO = auto()
    PARTIAL = auto()
    CODE = auto()
    SIMILAR = auto()
    FLAG = auto()


@dataclass(frozen=True, eq=False)
class Anchor:
    """The things that some words of the question may name, or that hold a value which they name."""

    span: range  # of the question's words
    nodes: Ids  # sorted and distinct
    text: str  # as the graph has it
    match: Match = Match.EXACT
    strength: float = 1.0
    via: int | None = None  # the property that holds the value; None for a name
    values: tuple[int, ...] = ()  # the literals of `via` that matched
    bound: tuple[bool, float] | None = None  # for a defined word: whether `via` is above, and the threshold


@dataclass(frozen=True)
class Number:
    """A number or a date."""

    span: range
    value: float  # NaN for a date that is more than a year
    date_digits: str = ""  # YYYY, YYYYMM or YYYYMMDD, if it can be a date


@dataclass(frozen=True)
class Mentions:
    question: str
    words: list[Word]
    anchors: list[Anchor]
    numbers: list[Number]

    def text(self, span: range) -> str:
        return self.question[self.words[span.start].start : self.words[span.stop - 1].end]


def overlap(first: range, second: range) -> bool:
    return first.start < second.stop and second.start < first.stop
