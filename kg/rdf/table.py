"""CSV and TSV of subject, predicate and object, as spreadsheets save them."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from kg.errors import BadInput
from kg.rdf.plain import Row

_HEADINGS = (
    ("subject", "subj", "s", "head", "source", "src", "from", "entity", "entity1"),
    ("predicate", "pred", "p", "relation", "relationship", "rel", "property", "attribute", "edge"),
    ("object", "obj", "o", "tail", "target", "dst", "to", "value", "entity2"),
)
_SAMPLE_ROWS = 50
_QUOTED = re.compile(r'"((?:[^"]|"")*+)"')
_WITH_DECIMAL_POINT = re.compile(r"[+-]?([1-9][0-9]{0,2}(,[0-9]{3})+|[0-9]+)(\.[0-9]+)?")
_WITH_DECIMAL_COMMA = re.compile(r"[+-]?([1-9][0-9]{0,2}(\.[0-9]{3})+|[0-9]+)(,[0-9]+)?")

_Record = tuple[int, list[str]]  # the line that a row starts on, and its cells


class _Header(NamedTuple):
    line: int = 0
    width: int = 3
    columns: tuple[int, ...] = (0, 1, 2)  # of the subject, predicate and object


def table_rows(text: str, delimiters: str) -> list[Row]:
    """The rows that hold data, as subject, predicate and object. Earlier delimiters win a tie."""
    delimiter = max(delimiters, key=lambda candidate: _fit(text, candidate))
    header = _header(text, delimiter)
    records = [
        # A row that is too wide is left so, for the reader of rows to report.
        (line, cells if len(cells) > header.width else [cells[i] for i in header.columns if i < len(cells)])
        for line, cells in _records(text, delimiter, strict=True)
        if line > header.line
    ]
    _standardize_numbers([record for record in records if len(record[1]) == 3], delimiter)
    return [(f"line {line}", cells) for line, cells in records]


def _records(text: str, delimiter: str, strict: bool = False) -> Iterator[_Record]:
    """Each row that is not empty, less the empty cells at its end."""
    # Tab-separated dumps do not quote, and a cell may be `"Weird Al" Yankovic`; spreadsheets do quote.
    tabs = delimiter == "\t"
    reader = csv.reader(
        io.StringIO(text, newline=""),
        delimiter=delimiter,
        quoting=csv.QUOTE_NONE if tabs else csv.QUOTE_MINIMAL,
        skipinitialspace=True,
        strict=strict,
    )
    line = 1
    try:
        for record in reader:
            cells = [(_unquoted(cell) if tabs else cell).strip() for cell in record]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise BadInput(f"Bad CSV at line {line}: {error}. Check its quotation marks.") from error


def _unquoted(cell: str) -> str:
    quoted = _QUOTED.fullmatch(cell)
    return quoted[1].replace('""', '"') if quoted else cell


def _sample(text: str, delimiter: str) -> list[_Record]:
    return list(islice(_records(text[:100_000], delimiter), _SAMPLE_ROWS))


def _fit(text: str, delimiter: str) -> tuple[bool, int, int]:
    widths = [sum(map(bool, cells)) for _, cells in _sample(text, delimiter)]
    return _header(text, delimiter).line > 0, widths.count(3), sum(width > 1 for width in widths)


def _header(text: str, delimiter: str) -> _Header:
    """The first row of three or more cells, if it names the columns. Titles may stand above it."""
    for line, cells in _sample(text, delimiter):
        names = [cell.casefold() for cell in cells]
        found = [[names.index(heading) for heading in headings if heading in names] for headings in _HEADINGS]
        if all(found):
            return _Header(line, len(cells), tuple(columns[0] for columns in found))
        if sum(map(bool, cells)) >= 3:
            break
    return _Header()


def _standardize_numbers(records: list[_Record], delimiter: str) -> None:
    """Rewrite objects such as `1.234,5` and `1,234.5` as `1234.5`, going by the table's other numbers."""
    subjects = {cells[0] for _, cells in records}
    values = {cells[2] for _, cells in records} - subjects
    with_point = set(filter(_WITH_DECIMAL_POINT.fullmatch, values))
    with_comma = set(filter(_WITH_DECIMAL_COMMA.fullmatch, values))
    if not any("," in value for value in with_point | with_comma):
        return
    uses_point, uses_comma = bool(with_point - with_comma), bool(with_comma - with_point)
    undecided = uses_point == uses_comma and (uses_point or delimiter != ",")
    for line, cells in records:
        value = cells[2]
        if undecided and "," in value and value in with_point and value in with_comma:
            raise BadInput(
                f"At line {line}, {value!r} may mean {value.replace(',', '')} or {value.replace(',', '.')}. "
                "Write it as one of those."
            )
        if value in with_comma and (value not in with_point or (uses_comma and not uses_point)):
            cells[2] = value.replace(".", "").replace(",", ".")
        elif value in with_point:
            cells[2] = value.replace(",", "")
