"""One field of a corpus's documents, as analyses use it: its distinct values in order, and who has which."""

import calendar
from dataclasses import dataclass, replace
from datetime import date
from itertools import compress
from typing import Any, Literal, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wordkiln.arrays import Doubles, Flags, Ints
from wordkiln.errors import SettingsError
from wordkiln.formats.tables import as_number, is_number

NO_VALUE = -1
PERIODS = ("month", "year", "decade")


@dataclass(frozen=True)
class Field:
    """A field of a corpus's documents.

    Attributes:
        name: As it was asked for, such as "year" or "date:month".
        kind: "number", "date" or "text". A month is the date of its first day, and a year or a decade is a
            number, such as 1990.
        values: The distinct ones in their order, as ints, floats, dates or strings.
        labels: Each of those as text, such as "1995", "2020-03" or "1990s".
        of_document: For each document, its place in `values`, or -1 if it has none or is not selected.
    """

    name: str
    kind: Literal["number", "date", "text"]
    values: list[Any]
    labels: list[str]
    of_document: Ints

    @classmethod
    def of(cls, name: str, column: pa.Array) -> Self:
        distinct = pc.unique(column).drop_null()
        if pa.types.is_string(column.type):
            values = sorted(distinct.to_pylist(), key=_numbers_first)
        else:
            values = distinct.sort().to_pylist()
        places = pc.index_in(column, pa.array(values, column.type)).fill_null(NO_VALUE).to_numpy()
        if pa.types.is_string(column.type):
            return cls(name, "text", values, values, places)
        if pa.types.is_date(column.type):
            return cls(name, "date", values, list(map(str, values)), places)
        return cls(name, "number", values, [str(value).removesuffix(".0") for value in values], places)

    @property
    def is_numeric(self) -> bool:
        return self.kind == "number"

    @property
    def is_date(self) -> bool:
        return self.kind == "date"

    @property
    def is_ordered(self) -> bool:
        """Whether its values are numbers or dates, and so have `numbers`."""
        return self.kind != "text"

    @property
    def numbers(self) -> Doubles:
        """The values as floats. Dates are in years, so 2 July 2020 is 2020.5."""
        if not self.is_ordered:
            raise SettingsError(f"The field {self.name!r} holds neither numbers nor dates. {self.sample}")
        return np.array(list(map(_in_years, self.values)) if self.is_date else self.values, np.float64)

    @property
    def sample(self) -> str:
        """A sentence for errors, which shows what the values look like."""
        if not self.labels:
            return "No document has a value for it."
        return f"Its values go from {self.labels[0][:40]!r} to {self.labels[-1][:40]!r}."

    def documents_with(self, is_wanted: Flags) -> Flags:
        """For each document, whether its value is one of those flagged."""
        return np.append(is_wanted, False)[self.of_document]

    def only(self, selection: Flags) -> Self:
        """With the values of the selected documents alone."""
        places = np.where(selection, self.of_document, NO_VALUE)
        is_used = np.bincount(places[places != NO_VALUE], minlength=len(self.values)) > 0
        return replace(
            self,
            values=list(compress(self.values, is_used)),
            labels=list(compress(self.labels, is_used)),
            of_document=np.append(is_used.cumsum() - 1, NO_VALUE)[places],
        )

    def by_period(self, period: str) -> "Field":
        """Its dates by month, year or decade, or its years by decade."""
        name, has_years = f"{self.name}:{period}", all(isinstance(value, int) for value in self.values)
        if not (self.is_date or (has_years and period != "month")):
            raise SettingsError(f"{name}: the field {self.name!r} does not hold dates. {self.sample}")
        if period == "month":
            starts = pa.array([value.replace(day=1) for value in self.values], pa.date32())
        else:
            years = [value.year for value in self.values] if self.is_date else self.values
            starts = pa.array(
                [year - year % 10 for year in years] if period == "decade" else years, pa.int64()
            )
        field = Field.of(name, starts.take(pa.array(self.of_document, mask=self.of_document == NO_VALUE)))
        if period == "month":
            return replace(field, labels=[label.removesuffix("-01") for label in field.labels])
        return replace(field, labels=[f"{label}s" for label in field.labels]) if period == "decade" else field


def _numbers_first(text: str) -> tuple[float, str]:
    return as_number(text) if is_number(text) else np.inf, text


def _in_years(day: date) -> float:
    return day.year + (day.timetuple().tm_yday - 1) / (365 + calendar.isleap(day.year))
