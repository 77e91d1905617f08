"""Settles whether a field holds numbers, dates or text, from all of its values."""

import re
from collections.abc import Callable, Sequence
from datetime import date
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from wordkiln.formats.dates import WrittenDate, read_date

# What R, pandas, databases and spreadsheets write where there is no value.
_MISSING = ["", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NaT", "NULL", "null"]
_SPREADSHEET_ERRORS = ["#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!"]
# A longer number is an id, and a float would lose its last digits.
_WHOLE = r"0|[1-9]\d{0,14}"
_PLAIN_NUMBER = rf"^[-+]?(({_WHOLE})(\.\d*)?|\.\d+)([eE][-+]?\d\d?)?$"
# Each is the mark between thousands, and the one before decimals.
_NUMBER_STYLES = [(",", "."), (".", ","), (" ", ","), (" ", "."), ("'", ".")]
_LARGEST_EXACT_FLOAT = 2**53


class TypedColumn(NamedTuple):
    # Integers, floats, dates or strings, with null where there is no value.
    values: pa.Array
    # If they are numbers or dates that cannot be read for certain, and so stay strings: why, and the remedy.
    doubt: str = ""


def typed_column(texts: pa.Array, date_order: str | None = None) -> TypedColumn:
    """`date_order`, "dmy" or "mdy", decides only where the values leave it open."""
    trimmed = pc.utf8_trim_whitespace(texts.cast(pa.string()))
    is_missing = pc.is_in(trimmed, pa.array(_MISSING + _SPREADSHEET_ERRORS))
    encoded = pc.if_else(is_missing, pa.scalar(None, pa.string()), trimmed).dictionary_encode()
    distinct = encoded.dictionary
    typed = (_as_numbers(distinct) or _as_dates(distinct, date_order)) if len(distinct) else None
    values, doubt = typed or TypedColumn(distinct)
    return TypedColumn(values.take(encoded.indices), doubt)


def _as_numbers(texts: pa.Array) -> TypedColumn | None:
    """A value such as `007` is no number, since it would lose its zeros."""
    spaced = pc.replace_substring(pc.replace_substring_regex(texts, "[\u00a0\u202f]", " "), "\u2212", "-")
    if _all_match(spaced, _PLAIN_NUMBER):
        # Beside whole numbers, decimals that always have three places are likely to be thousands.
        has_point = pc.match_substring(spaced, ".")
        if 0 < has_point.true_count < len(spaced) and _all_match(
            spaced, r"^[-+]?(0|[1-9]\d{0,2}(\.\d{3})?)$"
        ):
            return _in_doubt(texts, ".")
        return TypedColumn(_numbers(spaced))
    readings = []
    for thousands, point in _NUMBER_STYLES:
        grouped = rf"[1-9]\d{{0,2}}({re.escape(thousands)}\d{{3}}){{1,4}}"
        if _all_match(spaced, rf"^[-+]?({_WHOLE}|{grouped})({re.escape(point)}\d+)?$"):
            readings.append(
                _numbers(pc.replace_substring(pc.replace_substring(spaced, thousands, ""), point, "."))
            )
    if not readings:
        return None
    if all(reading == readings[0] for reading in readings):
        return TypedColumn(readings[0])
    return _in_doubt(texts, ",")


def _in_doubt(texts: pa.Array, mark: str) -> TypedColumn:
    example = next(text for text in texts.to_pylist() if mark in text)
    remedy = "Write thousands with no mark, and decimals with a point and a fourth place."
    return TypedColumn(texts, f"the {mark!r} in {example!r} may mark thousands or decimals. {remedy}")


def _numbers(texts: pa.Array) -> pa.Array:
    floats = texts.cast(pa.float64())
    is_whole = pc.and_(pc.equal(floats, pc.floor(floats)), pc.less(pc.abs(floats), _LARGEST_EXACT_FLOAT))
    return floats.cast(pa.int64()) if pc.all(is_whole).as_py() else floats


def _as_dates(texts: pa.Array, date_order: str | None) -> TypedColumn | None:
    # Most fields of text end here, at their first value.
    if not read_date(texts[0].as_py()):
        return None
    written: dict[str, WrittenDate] = {}
    for text in texts.to_pylist():
        if not (found := read_date(text)):
            return None
        written[text] = found

    def first(test: Callable[[WrittenDate], object]) -> str | None:
        return next((text for text, each in written.items() if test(each)), None)

    if short := first(lambda each: each.has_short_year):
        return TypedColumn(texts, f"{short!r} does not say its century. Write its years with four digits.")
    day_first, month_first = first(lambda each: not each.month_first), first(lambda each: not each.day_first)
    if day_first and month_first:
        doubt = f"{day_first!r} has its day first, and {month_first!r} its month. Write its dates one way."
        return TypedColumn(texts, doubt)
    order = "dmy" if day_first else "mdy" if month_first else date_order
    if order is None and (unclear := first(lambda each: each.day_first != each.month_first)):
        doubt = (
            f"{unclear!r} may have its day or its month first, and no other value shows which. "
            "Give the `wordkiln run` again with --date-order dmy or mdy."
        )
        return TypedColumn(texts, doubt)
    dates: Sequence[date | None] = [
        each.month_first if order == "mdy" else each.day_first for each in written.values()
    ]
    return TypedColumn(pa.array(dates, pa.date32()))


def _all_match(texts: pa.Array, pattern: str) -> bool:
    return bool(pc.all(pc.match_substring_regex(texts, pattern)).as_py())
