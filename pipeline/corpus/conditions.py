"""Which values of a field a condition takes, as `--where` and `--group` write them."""

import calendar
import re
from datetime import date
from fnmatch import fnmatchcase
from typing import Any, NamedTuple, Self

import numpy as np
import pyarrow as pa

from wordkiln.arrays import Flags
from wordkiln.errors import SettingsError
from wordkiln.formats.dates import read_date
from wordkiln.formats.tables import as_number, is_number

from .field_types import typed_column
from .fields import Field

_CONDITION = re.compile(r"(?P<field>[^<>=]+?)\s*(?P<operator>!=|<=|>=|==?|<|>)\s*(?P<pattern>[^<>=\s].*)")
_YEARS = re.compile(r"(\d{4})[-–](\d{4})")
_DECADE = re.compile(r"\d{3}0s")
_QUOTED = re.compile(r"""(["'])(.*)\1""")


class Condition(NamedTuple):
    field: str
    operator: str
    pattern: str

    @classmethod
    def of(cls, text: str) -> Self:
        match = _CONDITION.fullmatch(text.strip())
        if match is None:
            raise SettingsError(
                f"--where {text}: give a field, one of = != < <= > >=, and a value, all in quotes, "
                "as in --where 'year>=1945'."
            )
        quoted = _QUOTED.fullmatch(match["pattern"])
        return cls(match["field"], match["operator"], quoted[2] if quoted else match["pattern"])

    def takes(self, field: Field) -> Flags:
        """A flag for each of the field's values."""
        if self.operator in ("=", "==", "!="):
            is_matched = matching(field, self.pattern)
            return ~is_matched if self.operator == "!=" else is_matched
        low, high = (self.pattern, "") if self.operator[0] == ">" else ("", self.pattern)
        is_within = _between(field, low, high)
        if self.operator in ("<", ">"):
            is_within &= ~_between(field, self.pattern, self.pattern)
        return is_within


def matching(field: Field, pattern: str) -> Flags:
    """A flag for each value. The pattern is one value, or values, globs and ranges with commas."""
    if pattern in field.labels:
        return _flags([label == pattern for label in field.labels])
    # A date such as `April 10, 2007` has a comma of its own.
    parts = [pattern] if field.is_date and read_date(pattern) else pattern.split(",")
    is_matched = np.zeros(len(field.values), np.bool_)
    for part in filter(None, map(str.strip, parts)):
        is_matched |= _matching_one(field, part)
    return is_matched


def _matching_one(field: Field, pattern: str) -> Flags:
    is_named = _flags([label == pattern or fnmatchcase(label, pattern) for label in field.labels])
    if is_named.any() or any(mark in pattern for mark in "*?["):
        return is_named
    if years := _YEARS.fullmatch(pattern):
        return _between(field, *years.groups())
    low, dots, high = (part.strip() for part in pattern.partition(".."))
    if dots:
        return _between(field, low, high)
    if field.is_ordered or read_date(pattern):
        return _between(field, pattern, pattern)
    return _flags([label.casefold() == pattern.casefold() for label in field.labels])


def _between(field: Field, low: str, high: str) -> Flags:
    """With both ends, of which one may be "". A year or a month stands for all of its days."""
    if not field.is_ordered:
        return _between_texts(field, low, high)
    span_of = _span_of_date if field.is_date else _span_of_number
    is_within = np.ones(len(field.values), np.bool_)
    if low:
        first, _ = span_of(field, low)
        is_within &= _flags([value >= first for value in field.values])
    if high:
        _, last = span_of(field, high)
        is_within &= _flags([value <= last for value in field.values])
    return is_within


def _between_texts(field: Field, low: str, high: str) -> Flags:
    """In a field that also has values such as `unknown`, numbers and dates are still compared as such."""
    bounds = list(filter(None, (low, high)))
    are_numbers, are_dates = all(map(is_number, bounds)), all(map(read_date, bounds))
    if not (are_numbers or are_dates):
        return _flags([low <= text and (not high or text <= high) for text in field.labels])
    is_within = np.zeros(len(field.values), np.bool_)
    if are_numbers:
        numbers = [as_number(text) if is_number(text) else None for text in field.labels]
        among = Field.of(field.name, pa.array(numbers, pa.float64()))
        is_within |= among.documents_with(_between(among, low, high))
    if are_dates:
        dates = typed_column(
            pa.array([text if read_date(text) else None for text in field.labels], pa.string())
        )
        if dates.doubt:
            raise SettingsError(f"The field {field.name!r} has text among its dates, and {dates.doubt}")
        among = Field.of(field.name, dates.values)
        if among.is_date:
            is_within |= among.documents_with(_between(among, low, high))
    return is_within


def _span_of_number(field: Field, text: str) -> tuple[Any, Any]:
    if _DECADE.fullmatch(text):
        return int(text[:-1]), int(text[:-1]) + 9
    if not is_number(text):
        raise SettingsError(
            f"{text!r} is not a number, and the field {field.name!r} holds numbers. {field.sample}"
        )
    return as_number(text), as_number(text)


def _span_of_date(field: Field, text: str) -> tuple[Any, Any]:
    if _DECADE.fullmatch(text):
        return _span_of_date(field, text[:4])[0], _span_of_date(field, f"{text[:3]}9")[1]
    written = read_date(text)
    days = (
        {written.day_first, written.month_first} - {None} if written and not written.has_short_year else set()
    )
    if written is None or len(days) != 1:
        raise SettingsError(
            f"{text!r} is not clearly a date, and the field {field.name!r} holds dates. "
            "Write it as 2020-01-31, or give a month or a year, as in 2020-01 or 2020."
        )
    first = days.pop()
    assert first is not None
    if written.unit == "day":
        return first, first
    month = first.month if written.unit == "month" else 12
    return first, date(first.year, month, calendar.monthrange(first.year, month)[1])


def _flags(tests: list[bool]) -> Flags:
    return np.array(tests, np.bool_)
