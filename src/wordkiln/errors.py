"""Errors that a user can act on. Each message names the file, the cause and the remedy."""

import errno
import re
import sys
from pathlib import Path


class WordkilnError(Exception):
    """An expected failure; the command line shows it without a traceback."""


class InputError(WordkilnError):
    """A corpus, benchmark or vector file cannot be read."""


class NotCorpusError(InputError):
    """A file holds something other than a corpus. In a folder or an archive, it is left out."""

    def __init__(self, path: Path, reason: str, remedy: str) -> None:
        super().__init__(path, reason, remedy)
        self.path, self.reason, self.remedy = path, reason, remedy

    def __str__(self) -> str:
        return f"{self.path}: {self.reason}. {self.remedy}"


class MissingFieldError(InputError):
    """A table lacks the field that an option names."""

    def __init__(self, where: str, problem: str, option: str) -> None:
        super().__init__(where, problem, option)
        self.where, self.problem, self.option = where, problem, option

    def __str__(self) -> str:
        return f"{self.where}: {self.problem}. Choose with {self.option}."


class SettingsError(WordkilnError):
    """A setting is unknown, out of range, or at odds with another."""


class QueryError(WordkilnError):
    """A query cannot be read, or asks for what the run does not have."""


class RunFolderError(WordkilnError):
    """The run folder cannot be used as asked."""


class DamagedRunError(RunFolderError):
    """A run's ledger or run.json cannot be read."""


class ResourceError(WordkilnError):
    """A parser or WordNet is neither installed nor downloadable."""


class WorkerError(WordkilnError):
    """The cluster could not finish a shard."""


class ParserError(WordkilnError):
    """The parser fails whatever it is given."""


class DiskFullError(WordkilnError):
    """There is no room for the run's files."""


class TrainingError(WordkilnError):
    """Training cannot start, or went wrong."""


def require_supported_platform() -> None:
    """Runs need POSIX's signals, locks, process groups and `fork`."""
    if sys.platform in ("win32", "cygwin", "emscripten", "wasi"):
        raise WordkilnError(
            f"wordkiln needs a system like Linux, and this is {sys.platform}. On Windows, use WSL."
        )


def is_disk_full(error: BaseException) -> bool:
    is_out_of_room = isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    return is_out_of_room or isinstance(error, DiskFullError)


def summary_of(error: BaseException) -> str:
    """An unexpected error's type and message, in one short line."""
    # numba's messages come with the terminal's codes for bold.
    words = re.sub(r"\x1b\[[0-9;]*m", "", str(error)).split()
    return f"{type(error).__name__}: {' '.join(words)[:300]}".removesuffix(": ")


def encodable(text: str) -> str:
    """A file's name may hold bytes that are not UTF-8. They become escapes, as Python prints them."""
    return text.encode("utf-8", "backslashreplace").decode("utf-8")


def printable(text: str) -> str:
    """Someone's text must not be able to send the terminal a control sequence."""
    return text if text.isprintable() else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
