"""The language of readings. A reading is a pipeline of steps over one set of nodes."""

from dataclasses import dataclass
from enum import Enum
from typing import Literal

from kg.linking.mentions import Anchor, Number
from kg.ontology import Hop, Kind

Path = tuple[Hop, ...]


class Tally(Enum):
    """How the ends of a path become a figure for the node that it left."""

    VALUE = "value"  # each end by itself
    COUNT = "count"  # distinct ends
    SUM = "sum"  # over every way along the path
    MEAN = "mean"
    FREQUENCY = "frequency"  # no path: how many nodes led here in the last `Follow`


@dataclass(frozen=True)
class Measure:
    path: Path
    tally: Tally = Tally.VALUE
    dated: bool = False  # the values are dates, not numbers


@dataclass(frozen=True)
class Average:
    """The mean of the same measure over the set being filtered."""


@dataclass(frozen=True)
class Linked:
    """The path leads to the anchor. With no path, the node is the anchor."""

    path: Path
    anchor: Anchor


@dataclass(frozen=True)
class Has:
    path: Path


Operator = Literal["<", "<=", "=", ">=", ">"]
Operand = Number | Average | Anchor | Measure


@dataclass(frozen=True)
class Compare:
    """Some figure of the node compares so with the operand.

    An anchor stands for its own greatest figure (least, for < and <=), and a measure for any of the node's.
    """

    measure: Measure
    operator: Operator
    operand: Operand


Condition = Linked | Has | Compare | Kind


@dataclass(frozen=True)
class Start:
    """An anchor's nodes, a class's members, or everything that a hop leads to."""

    source: Anchor | Kind | Hop


@dataclass(frozen=True)
class Follow:
    hop: Hop


@dataclass(frozen=True)
class Others:
    """Leave out the nodes of the anchor that the reading started from."""


@dataclass(frozen=True)
class Keep:
    condition: Condition
    negated: bool = False


@dataclass(frozen=True)
class Or:
    """Widen the last `Keep` by an alternative, or the `Start` by another anchor (a pathless `Linked`)."""

    condition: Condition


@dataclass(frozen=True)
class Top:
    """Keep the nodes with the greatest or least figure, with any that tie for last place."""

    measure: Measure
    greatest: bool
    size: Number | None = None


@dataclass(frozen=True)
class Column:
    """Add a column to the table of answers. An empty path shows the node itself."""

    measure: Measure


@dataclass(frozen=True)
class Aggregate:
    """End with the sum or mean over every way along a path from the set."""

    measure: Measure


class End(Enum):
    LIST = "list"
    COUNT = "count"
    EXISTS = "exists"
    PERCENT = "percent"  # the share that passed the last `Keep`, with its alternatives
    DESCRIBE = "describe"  # an open question about the set


Step = Start | Follow | Others | Keep | Or | Top | Column | Aggregate | End
Reading = tuple[Step, ...]
