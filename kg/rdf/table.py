"""CSV and TSV of subject, predicate and object, as spreadsheets save them."""

import csv
import io
from collections.abc import Iterator
from itertools import islice

from kg.errors import BadInput
from kg.rdf.plain import Row

_HEADINGS = (
    {"subject", "subj", "s", "head", "source", "src", "from", "entity", "entity1"},
    {"predicate", "pred", "p", "relation", "relationship", "rel", "property", "attribute", "edge"},
    {"object", "obj", "o", "tail", "target", "dst", "to", "value", "entity2"},
)
_SAMPLE_ROWS = 50


def table_rows(text: str, delimiters: str) -> Iterator[Row]:
    """The rows that hold data, in the order subject, predicate, object. Earlier delimiters win a tie."""
    delimiter = max(delimiters, key=lambda candidate: _fit(text, candidate))
    header_line, columns = _header(text, delimiter)
    for line, cells in _records(text, delimiter, strict=True):
        if line <= header_line:
            continue
        if any(cell for column, cell in enumerate(cells) if column not in columns):
            yield f"line {line}", cells  # too wide, which the reader of rows reports
        else:
            yield f"line {line}", [cells[column] for column in columns if column < len(cells)]


def _records(text: str, delimiter: str, strict: bool = False) -> Iterator[tuple[int, list[str]]]:
    """(first line, cells) of each row that is not empty, less the empty cells at its end."""
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=strict
    )
    line = 1
    try:
        for record in reader:
            cells = [cell.strip() for cell in record]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise BadInput(f"Bad CSV at line {line}: {error}. Check its quotation marks.") from error


def _sample(text: str, delimiter: str) -> list[tuple[int, list[str]]]:
    return list(islice(_records(text[:100_000], delimiter), _SAMPLE_ROWS))


def _fit(text: str, delimiter: str) -> tuple[bool, int, int]:
    widths = [sum(map(bool, cells)) for _, cells in _sample(text, delimiter)]
    return _header(text, delimiter)[0] > 0, widths.count(3), sum(width > 1 for width in widths)


def _header(text: str, delimiter: str) -> tuple[int, list[int]]:
    """The header's line (0 if there is none) and where it puts each column. Titles may stand above it."""
    for line, cells in _sample(text, delimiter):
        names = [cell.casefold() for cell in cells]
        columns = [i for headings in _HEADINGS for i, name in enumerate(names) if name in headings]
        if len(columns) == 3 and all(headings.intersection(names) for headings in _HEADINGS):
            return line, columns
        if sum(map(bool, cells)) >= 3:
            break
    return 0, [0, 1, 2]
