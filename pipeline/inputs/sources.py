"""Input files as a run knows them: their checksums, whether they have changed, and how they share shards."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from wordkiln.errors import InputError
from wordkiln.formats.fingerprints import checksum
from wordkiln.formats.manifest import FileFormat, InputFile
from wordkiln.formats.text import compression_of

_TYPICAL_COMPRESSION = 3.5
_PACKED_SUFFIXES = (".parquet", ".zip", ".tgz", ".tbz2", ".txz")


def describe(path: Path, format: FileFormat | None = None) -> InputFile:
    status = path.stat()
    file = InputFile(
        path=str(path),
        size=status.st_size,
        modified_ns=status.st_mtime_ns,
        changed_ns=status.st_ctime_ns,
        checksum=checksum(path),
        format=format,
    )
    require_untouched([file])
    return file


def if_unchanged(file: InputFile) -> InputFile | None:
    """The file with the time stamps that it has now, or None if it is gone or has other content."""
    path = Path(file.path)
    if _is_untouched(file):
        return file
    if not path.is_file() or path.stat().st_size != file.size:
        return None
    now = describe(path, file.format)
    return now if now.checksum == file.checksum else None


def require_untouched(files: Iterable[InputFile]) -> None:
    """By time stamps, since a checksum cannot tell that a file was changed and then put back."""
    for file in files:
        if not _is_untouched(file):
            raise InputError(
                f"{file.path}: changed while it was being read, so that reading is not used.\n"
                "Put it back and resume, or give `wordkiln run` again with --redo once it is final."
            )


@contextmanager
def untouched_while_read(files: Sequence[InputFile]) -> Iterator[None]:
    """A change also explains any error that the reading ran into, such as a truncated record."""
    try:
        yield
    except Exception:
        require_untouched(files)
        raise
    require_untouched(files)


def text_size(file: InputFile) -> float:
    """A guess, without opening it, at the characters in a file."""
    path = Path(file.path)
    is_compressed = compression_of(path) or path.suffix in _PACKED_SUFFIXES
    return file.size * _TYPICAL_COMPRESSION if is_compressed else file.size


def is_large(file: InputFile, shard_size: int) -> bool:
    """A large file is cut into many shards. Smaller ones are read whole, several to a shard."""
    return text_size(file) > 1.5 * shard_size


def group_files(files: Iterable[InputFile], shard_size: int) -> list[list[InputFile]]:
    groups: list[list[InputFile]] = []
    room = 0.0
    for file in files:
        if not groups or text_size(file) > room:
            groups.append([])
            room = 1.2 * shard_size
        groups[-1].append(file)
        room -= text_size(file)
    return groups


def _is_untouched(file: InputFile) -> bool:
    try:
        status = Path(file.path).stat()
    except (FileNotFoundError, NotADirectoryError):
        return False
    return (status.st_size, status.st_mtime_ns, status.st_ctime_ns) == (
        file.size,
        file.modified_ns,
        file.changed_ns,
    )
