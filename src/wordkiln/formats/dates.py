"""Reads one date as people and spreadsheets write it, without guessing whether its day or month is first."""

import re
from datetime import date
from typing import Literal, NamedTuple

# Not the `calendar` module's, which follow the locale.
_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_NAME = r"(?P<name>[a-z]{3,9})\.?"
_YEAR = r"(?P<year>\d{4})"
_ANY_YEAR = r"(?P<year>\d{4}|\d\d)"
_TIME = r"(?:(?:T|,? )\d\d?:\d\d[\d:.,]* ?(?:[ap]m)? ?(?:Z|UTC|GMT|[-+]\d\d:?(?:\d\d)?)?)?"
_FORMS = [
    re.compile(form, re.IGNORECASE | re.ASCII)
    for form in (
        rf"{_YEAR}[-/.](?P<month>\d\d?)[-/.]{_DAY}{_TIME}",  # 1901-01-28
        rf"(?P<either>\d\d?)[-/.] ?{_DAY}[-/.] ?{_ANY_YEAR}{_TIME}",  # 28.01.1901 or 1/28/1901
        rf"(?:[a-z]+, )?{_DAY}[-/. ]*{_NAME}[-/, ]*{_ANY_YEAR}{_TIME}",  # 10Apr2007 or Tue, 10 April 2007
        rf"(?:[a-z]+, )?{_NAME}[- ]{_DAY}[-, ]+{_ANY_YEAR}{_TIME}",  # April 10, 2007
        rf"{_YEAR}[-/](?P<month>\d\d)",  # 2007-04
        rf"(?P<month>\d\d?)/{_YEAR}",  # 04/2007
        rf"{_NAME}[-, ]*{_YEAR}",  # April 2007
        _YEAR,
    )
]


class WrittenDate(NamedTuple):
    """A month or a year stands as its first day. A time of day is left out."""

    # The two differ only for a form such as 01/02/2020. For 28/01/2020, the second is None.
    day_first: date | None
    month_first: date | None
    unit: Literal["day", "month", "year"]
    # Whether the year has two digits, so that its century is not known.
    has_short_year: bool


def read_date(text: str) -> WrittenDate | None:
    parts = next((match.groupdict() for form in _FORMS if (match := form.fullmatch(text))), None)
    if parts is None:
        return None
    has_short_year = len(parts["year"]) == 2
    year, day = int(parts["year"]) + 2000 * has_short_year, int(parts.get("day", 1))
    if "either" in parts:
        day_first, month_first = (
            _date(year, day, int(parts["either"])),
            _date(year, int(parts["either"]), day),
        )
    else:
        month = _month_named(parts["name"]) if "name" in parts else int(parts.get("month", 1))
        day_first = month_first = _date(year, month, day)
    if not (day_first or month_first):
        return None
    if "day" in parts:
        return WrittenDate(day_first, month_first, "day", has_short_year)
    return WrittenDate(day_first, month_first, "month" if len(parts) > 1 else "year", has_short_year)


def _month_named(name: str) -> int:
    return next((number for number, month in enumerate(_MONTHS, 1) if month.startswith(name.lower())), 0)


def _date(year: int, month: int, day: int) -> date | None:
    try:
        return date(year, month, day)
    except ValueError:
        return None
