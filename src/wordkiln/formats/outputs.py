"""The one place that decides whether a command may write a path.

No command overwrites a file unless it is told to with `force`. Even then it never overwrites its own input or
a file of a run's own, and it never deletes a folder. `-` is standard output.
"""

import os
import re
import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from wordkiln.errors import DiskFullError, InputError, is_disk_full
from wordkiln.formats.atomic import DRAFT_PATTERN, published, remove
from wordkiln.formats.output_marks import mark_output
from wordkiln.formats.run_folder import MODEL_FILES, RunFolder
from wordkiln.formats.text import compression_of, open_for_writing

_STANDARD_STREAMS = {"-": 1, "/dev/stdout": 1, "/dev/stderr": 2}
_NUMBERED_STREAM = re.compile(r"/(?:dev|proc/self)/fd/(\d+)")
_MOST_LINKS = 40
_FILES_THAT_TELL_A_KIND = 3


@dataclass(frozen=True)
class FolderKind:
    """A folder that some command writes. Whatever else a user keeps in one is left alone."""

    name: str
    files: tuple[str, ...]
    # The file that marks a folder as one of these. Without one, the files may go into any folder.
    marker: str | None = None
    # Those of the `files` that may be folders, which are replaced whole.
    subfolders: tuple[str, ...] = ()


MODEL_FOLDER = FolderKind("model", MODEL_FILES, marker="model.json")


def is_stream(path: str | Path) -> bool:
    """Whether this is standard output, another open descriptor, a pipe or a device."""
    path = Path(path).expanduser()
    return _descriptor(path) is not None or (path.exists() and not (path.is_file() or path.is_dir()))


def is_standard_output(path: str | Path) -> bool:
    """Whether a command that writes here must keep its messages off standard output."""
    return _descriptor(Path(path).expanduser()) == 1


def check_output(path: str | Path, *, force: bool, inputs: Iterable[str | Path] = ()) -> None:
    """Raise unless a file may be written at `path`. `inputs` are the files that the command reads."""
    path = Path(path).expanduser()
    if is_stream(path):
        return
    _check_place(path)
    if path.is_dir():
        raise InputError(f"{path}: is a folder, and a file is to be written. Give another path.")
    if path.exists():
        _check_not_input(path, inputs)
        if not force:
            raise _already_exists(path)


@contextmanager
def open_output(path: str | Path, *, force: bool, inputs: Sequence[str | Path] = ()) -> Iterator[IO[bytes]]:
    """Open a file that appears whole or not at all, compressed if its name says so.

    A stream is written where it stands, and never replaced or truncated. If its reader leaves, as `head`
    does, the `with` block just ends.
    """
    path = Path(path).expanduser()
    check_output(path, force=force, inputs=inputs)
    if is_stream(path):
        with _errors_named(path), suppress(BrokenPipeError), _open_stream(path) as stream:
            yield stream
        return
    with _errors_named(path), published(_real(path)) as draft:
        with open_for_writing(draft, compression_of(path)) as file:
            yield file
        # Writing can take long, and the name may have been taken meanwhile.
        check_output(path, force=force, inputs=inputs)
        if path.exists():
            shutil.copymode(path, draft)
    mark_output(_real(path))


def check_output_folder(
    path: str | Path, kind: FolderKind, *, force: bool, inputs: Sequence[str | Path] = ()
) -> None:
    """Raise unless the files of `kind` may be written in a folder at `path`."""
    path = Path(path).expanduser()
    if is_stream(path):
        raise InputError(f"{path}: is a stream, and a {kind.name} folder is to be written. Give a folder.")
    _check_place(path)
    if not path.exists():
        return
    if not path.is_dir():
        raise InputError(f"{path}: already exists, and is not a {kind.name} folder. Give another path.")
    present = [path / name for name in kind.files if os.path.lexists(path / name)]
    if kind.marker and not _is_of_kind(path, kind.marker, present) and any(path.iterdir()):
        raise InputError(f"{path}: already exists, and is not a {kind.name} folder. Give another path.")
    for file in present:
        if not (file.name in kind.subfolders and file.is_dir()):
            check_output(file, force=True, inputs=inputs)
    if present and not force:
        raise _already_exists(path if kind.marker else present[0])


@contextmanager
def output_folder(
    path: str | Path, kind: FolderKind, *, force: bool, inputs: Sequence[str | Path] = ()
) -> Iterator[Path]:
    """Yield an empty folder to write in. On success, its files replace those of `kind` at `path`."""
    path = Path(path).expanduser()
    check_output_folder(path, kind, force=force, inputs=inputs)
    with _errors_named(path):
        if not path.exists():
            with published(_real(path)) as draft:
                draft.mkdir()
                yield draft
                check_output_folder(path, kind, force=force, inputs=inputs)
            return
        # Inside, since the folder may be a mount point, or its parent read-only.
        staged = path / DRAFT_PATTERN.replace("*", f"{kind.name}-{os.getpid()}")
        try:
            with published(staged) as draft:
                draft.mkdir()
                yield draft
            _move_files(staged, path, kind)
        finally:
            remove(staged)


def _move_files(source: Path, folder: Path, kind: FolderKind) -> None:
    """The kind's first files go first and come last, so no mix of old and new ever passes for whole."""
    for name in kind.files:
        if name in kind.subfolders:
            remove(folder / name)
        elif name != kind.marker:
            (folder / name).unlink(missing_ok=True)
    if kind.marker:
        (source / kind.marker).replace(folder / kind.marker)
    for name in reversed(kind.files):
        if (source / name).exists():
            (source / name).replace(folder / name)


def _is_of_kind(folder: Path, marker: str, present: list[Path]) -> bool:
    """Other tools have a model.json too. Ours names wordkiln or, if damaged, has its files around it."""
    if not (folder / marker).is_file():
        return False
    with (folder / marker).open("rb") as file:
        return b'"wordkiln_' in file.read(1 << 16) or len(present) >= _FILES_THAT_TELL_A_KIND


def _check_place(path: Path) -> None:
    # By both names, since a link may lead into a run, and a run may link a folder of its own to another disk.
    for name in (_real(path), Path(os.path.normpath(path.absolute()))):
        for run in map(RunFolder, [name, *name.parents]):
            if (run.manifest.is_file() or run.ledger.is_file()) and run.owns(name):
                raise InputError(f"{path}: belongs to the run in {run.root}. Give another path.")
    nearest = next(parent for parent in _real(path).parents if parent.exists())
    if not nearest.is_dir():
        raise InputError(f"{path}: cannot be written, since {nearest} is not a folder. Give another path.")


def _check_not_input(path: Path, inputs: Iterable[str | Path]) -> None:
    for each in inputs:
        source = Path(each).expanduser()
        if source.exists() and source.samefile(path):
            raise InputError(f"{path}: is an input of this command. Give another path.")


def _already_exists(path: Path) -> InputError:
    return InputError(f"{path}: already exists. Give --force to replace it, or give another path.")


def _real(path: Path) -> Path:
    # Unlike Path.resolve, this does not raise for a loop of links.
    return Path(os.path.realpath(path))


def _descriptor(path: Path) -> int | None:
    """The open descriptor that the path names. Opening it again by name would truncate a file behind it."""
    for _ in range(_MOST_LINKS):
        name = os.path.normpath(path)
        if name in _STANDARD_STREAMS:
            return _STANDARD_STREAMS[name]
        if numbered := _NUMBERED_STREAM.fullmatch(name):
            return int(numbered[1])
        if not path.is_symlink():
            break
        path = _real(path.parent) / path.readlink()
    return None


def _open_stream(path: Path) -> IO[bytes]:
    descriptor = _descriptor(path)
    if descriptor is None:
        return open_for_writing(path, compression_of(path))
    sys.stdout.flush()
    return os.fdopen(descriptor, "wb", closefd=False)


@contextmanager
def _errors_named(path: Path) -> Iterator[None]:
    """The system names no file for a failed write, and names the hidden draft for a failed open."""
    try:
        yield
    except OSError as error:
        cause = f"{path}: cannot be written: {error.strerror or error}."
        if is_disk_full(error):
            raise DiskFullError(f"{cause} Make room, or give a path on another disk.") from error
        is_about_another_file = isinstance(error.filename, str) and not (
            _real(path).is_relative_to(error.filename) or DRAFT_PATTERN.rpartition("*")[2] in error.filename
        )
        if is_about_another_file:
            raise
        raise InputError(f"{cause} Give another path.") from error
