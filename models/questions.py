"""Question files: one JSON object a line, with a question and its gold answers."""

from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from math import isfinite
from pathlib import Path
from typing import Annotated
from unicodedata import normalize

from pydantic import BeforeValidator, StringConstraints, TypeAdapter, ValidationError

from kg.errors import BadInput

PlainTriple = tuple[str | int | float, str, str | bool | int | float]


def _as_text(answer: object) -> object:
    """A gold number or yes/no may be written without quotes."""
    return str(answer).lower() if isinstance(answer, int | float) else answer


@dataclass(frozen=True)
class Labelled:
    """A question and its gold answers, each an IRI, a label or a literal's value."""

    question: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
    answers: tuple[Annotated[str, BeforeValidator(_as_text)], ...]
    triples: tuple[PlainTriple, ...] = ()  # a graph of the question's own
    choices: tuple[str, ...] = ()


def read_questions(path: Path) -> list[Labelled]:
    try:
        lines = path.read_text(encoding="utf-8-sig").split("\n")
    except OSError as error:
        raise BadInput(f"Cannot read {path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise BadInput(f"{path} is not UTF-8 text: {error.reason} at byte {error.start}") from error
    adapter = TypeAdapter(Labelled)
    questions = []
    for number, line in enumerate(lines, start=1):
        if not line.strip():
            continue
        try:
            questions.append(adapter.validate_json(line))
        except ValidationError as error:
            first = error.errors()[0]
            field = "".join(f"{name}: " for name in first["loc"][:1])
            cause = first["msg"].replace("line 1 column", "column")
            form = "" if field else ". Each line must be one JSON object, with `question` and `answers`."
            raise BadInput(f"{path}, line {number}: {field}{cause}{form}") from error
    if not questions:
        raise BadInput(f"{path} holds no questions")
    return questions


def answer_key(text: str) -> str:
    """The form in which a gold answer is compared with a value or a label.

    Case, spaces and the encoding of accents are folded.
    Whole numbers stay exact, and others keep 6 significant figures.
    """
    with suppress(ValueError, ArithmeticError):
        if isfinite(float(text)):
            number = Decimal(text)
            return str(int(number)) if number == number.to_integral_value() else f"{float(number):.6g}"
    return " ".join(normalize("NFC", text.casefold()).split())
