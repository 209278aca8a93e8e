"""How readings are spelt for the scorer: as operators, and as pointers to the graph and the question."""

from enum import Enum, auto

from kg.linking.mentions import Anchor, Number
from kg.ontology import Hop, Kind
from kg.readings.steps import (
    Aggregate,
    Average,
    Column,
    Compare,
    Condition,
    End,
    Follow,
    Has,
    Keep,
    Linked,
    Measure,
    Operand,
    Operator,
    Or,
    Others,
    Path,
    Reading,
    Start,
    Step,
    Tally,
    Top,
)


class Op(Enum):
    """Trained weights know these by their order."""

    BEGIN = auto()
    GIVE_UP = auto()  # what the question asks for next is not on offer
    DONE = auto()  # ends a path
    STOP = auto()
    COUNT = auto()
    EXISTS = auto()
    PERCENT = auto()
    DESCRIBE = auto()
    TOTAL = auto()
    MEAN = auto()
    OTHERS = auto()
    NOT = auto()
    OR = auto()
    HAS = auto()
    BELOW = auto()
    AT_MOST = auto()
    EQUAL = auto()
    AT_LEAST = auto()
    ABOVE = auto()
    AVERAGE = auto()
    VERSUS = auto()
    MAX = auto()
    MIN = auto()
    COUNT_OF = auto()
    SUM_OF = auto()
    MEAN_OF = auto()
    FREQUENCY = auto()
    COLUMN = auto()


Token = Op | Hop | Kind | Anchor | Number

ENDS = {
    End.LIST: Op.STOP,
    End.COUNT: Op.COUNT,
    End.EXISTS: Op.EXISTS,
    End.PERCENT: Op.PERCENT,
    End.DESCRIBE: Op.DESCRIBE,
}
COMPARISONS: dict[Operator, Op] = {
    "<": Op.BELOW,
    "<=": Op.AT_MOST,
    "=": Op.EQUAL,
    ">=": Op.AT_LEAST,
    ">": Op.ABOVE,
}
TALLIES = {Tally.COUNT: Op.COUNT_OF, Tally.SUM: Op.SUM_OF, Tally.MEAN: Op.MEAN_OF}


def spell(reading: Reading) -> list[Token]:
    return [token for position, step in enumerate(reading) for token in _step(step, reading[:position])]


def mentions_in(reading: Reading) -> list[Anchor | Number]:
    return [token for token in spell(reading) if isinstance(token, Anchor | Number)]


def _step(step: Step, before: Reading) -> list[Token]:
    match step:
        case Start(source) | Follow(source):
            return [source]
        case Others():
            return [Op.OTHERS]
        case Keep(condition, negated):
            return [Op.NOT, *_condition(condition)] if negated else _condition(condition)
        case Or(Linked(anchor=anchor)) if all(isinstance(earlier, Start | Or) for earlier in before):
            return [Op.OR, anchor]
        case Or(condition):
            return [Op.OR, *_condition(condition)]
        case Top(measure, greatest, size):
            return [Op.MAX if greatest else Op.MIN, *([size] if size else []), *_measure(measure)]
        case Column(measure):
            return [Op.COLUMN, *_measure(measure)]
        case Aggregate(measure):
            return [Op.TOTAL if measure.tally is Tally.SUM else Op.MEAN, *_path(measure.path)]
        case End():
            return [ENDS[step]]


def _condition(condition: Condition) -> list[Token]:
    match condition:
        case Kind():
            return [condition]
        case Linked(path, anchor):
            return [anchor, *_path(path)]
        case Has(path):
            return [Op.HAS, *_path(path)]
        case Compare(measure, operator, operand):
            return [COMPARISONS[operator], *_operand(operand), *_measure(measure)]


def _operand(operand: Operand) -> list[Token]:
    if isinstance(operand, Measure):
        return [Op.VERSUS, *_measure(operand)]
    return [Op.AVERAGE if isinstance(operand, Average) else operand]


def _measure(measure: Measure) -> list[Token]:
    if measure.tally is Tally.FREQUENCY:
        return [Op.FREQUENCY]
    return (
        _path(measure.path)
        if measure.tally is Tally.VALUE
        else [TALLIES[measure.tally], *_path(measure.path)]
    )


def _path(path: Path) -> list[Token]:
    return [*path[::-1], Op.DONE]
