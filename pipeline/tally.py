"""What a split job has read and dropped."""

from collections import Counter
from enum import StrEnum
from typing import NamedTuple

_OPENING_CHARACTERS = 200
KEPT_CHARACTERS, LOST_CHARACTERS = "characters.kept", "characters.lost"
# The text that the language identifier saw. What it found in another language is counted by that one's code.
CHECKED_CHARACTERS, FOREIGN_CHARACTERS = "characters.checked", "characters.foreign"
DUPLICATES, DUPLICATE_TOKENS = "dropped.sentences.duplicate", "tokens.duplicate"
# Those that give no text at all, such as scans. Each has an `Overlong` with no opening.
UNREADABLE_FILES = "files.unreadable"


class Loss(StrEnum):
    """Why text, as opposed to markup, was dropped."""

    SHORT = "short"
    SHORT_FOREIGN = "short and foreign"
    BRACKETS = "brackets"
    UNBROKEN = "unbroken"
    OVERLONG = "overlong"


class Overlong(NamedTuple):
    """A record that is past a limit, and where to find it."""

    source: str
    # None in a Parquet file or a multistream dump.
    line: int | None
    document: str
    reason: str
    opening: str


class Tally(Counter[str]):
    """Counts, among which each drop has the key `dropped.<kind>.<reason>`."""

    def __init__(self) -> None:
        super().__init__()
        self.overlong: list[Overlong] = []

    def lose(self, loss: Loss, characters: int) -> None:
        self[f"{LOST_CHARACTERS}.{loss}"] += characters

    def drop_overlong(self, kind: str, record: Overlong) -> None:
        self[f"dropped.{kind}.{record.reason}"] += 1
        self.overlong.append(record._replace(opening=record.opening[:_OPENING_CHARACTERS]))
