"""Numbers and dates, as questions write them."""

import math
import re
from collections.abc import Iterator
from decimal import Decimal

from kg.linking.mentions import Number
from kg.text import Word

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_SPELLED = {
    **{word: value for value, word in enumerate(_SMALL.split())},
    **{word: 10 * value for value, word in enumerate(_TENS.split(), 2)},
    **{"once": 1, "single": 1, "twice": 2, "dozen": 12},
}
_SCALES = {"hundred": 100, "thousand": 10**3, "k": 10**3, "million": 10**6, "billion": 10**9, "bn": 10**9}
_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {
    spelling: f"{number:02}"
    for number, name in enumerate(_MONTH_NAMES.split(), 1)
    for spelling in (name, name[:3])
}
_WITH_UNIT = re.compile(r"(\d[\d,]*(?:\.\d+)?)([a-z]{0,3})")
_ORDINAL = ("st", "nd", "rd", "th")
_DAY, _MONTH = r"(?P<day>[0-3]?\d)(?:st|nd|rd|th)?", f"(?P<month>{'|'.join(_MONTHS)})"
_DATES = [
    re.compile(pattern)
    for pattern in (
        r"(?P<year>\d{4})-(?P<month>\d\d)-(?P<day>\d\d)",
        rf"{_DAY} (?:of )?{_MONTH} (?:, )?(?P<year>\d{{4}})",
        rf"{_MONTH} (?:{_DAY} )?(?:, |of )?(?P<year>\d{{4}})",
    )
]


def find_numbers(words: list[Word]) -> Iterator[Number]:
    position = 0
    while position < len(words):
        number = _date_at(words, position) or _number_at(words, position)
        position = number.span.stop if number else position + 1
        if number:
            yield number


def _date_at(words: list[Word], start: int) -> Number | None:
    for stop in range(min(start + 5, len(words)), start, -1):
        text = " ".join(word.text.lower() for word in words[start:stop])
        if date := next(filter(None, (pattern.fullmatch(text) for pattern in _DATES)), None):
            day = date["day"].zfill(2) if date["day"] else ""
            digits = date["year"] + _MONTHS.get(date["month"], date["month"]) + day
            return Number(range(start, stop), math.nan, digits)
    return None


def _number_at(words: list[Word], start: int) -> Number | None:
    word, stop = words[start].folded, start + 1
    written = _WITH_UNIT.fullmatch(word) if word.isascii() else None
    if written and written[2] not in _ORDINAL:
        value = Decimal(written[1].replace(",", "")) * _SCALES.get(written[2], 1)
    elif word in _SPELLED or (word in _SCALES and len(word) > 2):
        value = Decimal(_SPELLED.get(word, _SCALES.get(word, 0)))
        units = stop + (_text_at(words, stop) == "-")
        if word in _TENS.split() and 0 < _SPELLED.get(_text_at(words, units), 0) < 10:
            value, stop = value + _SPELLED[_text_at(words, units)], units + 1
    else:
        return None
    while _text_at(words, stop) in _SCALES:
        value, stop = value * _SCALES[_text_at(words, stop)], stop + 1
    if _is_minus_sign(words, start - 1):
        value, start = -value, start - 1
    is_year = len(word) == 4 and word.isdigit() and stop == start + 1
    return Number(range(start, stop), float(value), word if is_year else "") if math.isfinite(value) else None


def _text_at(words: list[Word], position: int) -> str:
    return words[position].text.lower() if 0 <= position < len(words) else ""


def _is_minus_sign(words: list[Word], position: int) -> bool:
    """A hyphen that clings to the number after it and not to the word before."""
    if _text_at(words, position) not in ("-", "\u2212"):
        return _text_at(words, position) == "minus"
    sign = words[position]
    return sign.end == words[position + 1].start and (position == 0 or words[position - 1].end < sign.start)
