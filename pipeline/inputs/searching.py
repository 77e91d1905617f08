"""Expands globs and walks folders.

The standard `glob` will not do: it passes over what it cannot read, and follows links round in circles.
"""

import fnmatch
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from wordkiln.errors import InputError
from wordkiln.progress import log

from .own_output import TELLTALE_NAMES, OwnOutput, own_folder, own_part

# What systems, editors and downloads leave beside a corpus.
_STRAY = re.compile(
    r"""
      \..* | ~\$.* | .*~                        # ".DS_Store", "~$notes.txt", "notes.txt~"
    | thumbs\.db | desktop\.ini | .*:zone\.identifier
    | __macosx | icon\r
    | _success                                  # Spark's and Hadoop's
    | .*multistream-index.*
    | .*(md5|sha1|sha256)sums(\.txt)?
    """,
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)
_WILDCARD = re.compile(r"[*?[]")
_ANY_DEPTH = "**"
# At the top of a volume, and only for root to read.
_LOST_AND_FOUND = "lost+found"
# The folder in a run that holds the texts which were given in memory.
STORED_TEXTS = "given-texts"
_TOKENS = "tokens"
_REMEDY = "Give corpus files, folders or a quoted glob."


def is_stray(name: str) -> bool:
    return bool(_STRAY.fullmatch(name))


class FileSearch:
    """Finds files, and leaves out wordkiln's own output. What cannot be read raises `OSError`."""

    def __init__(self, outside: Path) -> None:
        self._outside = outside.resolve()
        # Output that has been left out, with how often it was met.
        self._left_out: Counter[Path] = Counter()

    def find(self, inputs: Sequence[str]) -> list[Path]:
        paths = {given: Path(given).expanduser() for given in inputs}
        # A shell has already expanded its globs, so each of their matches is an input.
        swept_by_shell = _swept(paths.values())
        # By each file's real path, the one that it is read by.
        found: dict[Path, Path] = {}
        for given, path in paths.items():
            matches = [path] if path.exists() else self._glob(path)
            swept = swept_by_shell if matches == [path] else _swept(matches)
            left_out_before = self._left_out.total()
            files = [file for match in matches for file in self._files_under(match, swept)]
            if not files and self._left_out.total() == left_out_before:
                problem = "holds no regular files" if path.exists() else "no such file, folder or match"
                raise InputError(f"{given}: {problem}. {_REMEDY}")
            for file in files:
                if file.resolve() not in found or not file.is_symlink():
                    found[file.resolve()] = file
        if inputs and not found:
            raise InputError(f"{inputs[0]}: has nothing but wordkiln's own output. {_REMEDY}")
        return list(found.values())

    def _glob(self, pattern: Path) -> list[Path]:
        if pattern.name == _ANY_DEPTH:
            # Folders are walked anyway.
            pattern = pattern.with_name("*")
        matches = sorted(self._expand(Path(), pattern.parts, set()), key=str)
        return [path for path in matches if not is_stray(path.name)]

    def _files_under(self, path: Path, swept: list[OwnOutput]) -> list[Path]:
        for output in swept:
            if path.exists() and path.resolve().is_relative_to(output.path):
                self._leave_out(output)
                return []
        if path.is_file() and path.parent.resolve() == self._outside / STORED_TEXTS:
            return [path.resolve()]
        files = map(_with_own_name, self._walk(path, set()))
        return [file for file in files if not file.resolve().is_relative_to(self._outside)]

    def _walk(self, path: Path, visited: set[Path]) -> Iterator[Path]:
        if path.is_file():
            if output := own_part(path):
                self._leave_out(output)
            else:
                yield path
        elif path.is_dir() and path.resolve() not in visited:
            visited.add(path.resolve())
            names = _names_in(path)
            if not self._is_left_out(path, names):
                for name in names:
                    if not is_stray(name):
                        yield from self._walk(path / name, visited)

    def _expand(
        self, folder: Path, parts: tuple[str, ...], visited: set[tuple[Path, int]], is_named: bool = True
    ) -> Iterator[Path]:
        """What the rest of a pattern matches under `folder`, which a wildcard gave unless `is_named`.

        No wildcard looks into output that another wildcard gave. So `corp/**/*` leaves out a run, while
        `RUN/*.txt` and `runs/*/sentences/*` name their way into one.
        """
        if not parts:
            yield folder
            return
        part, rest = parts[0], parts[1:]
        if not _WILDCARD.search(part):
            if (folder / part).exists():
                yield from self._expand(folder / part, rest, visited)
            return
        if not folder.is_dir() or (folder.resolve(), len(parts)) in visited:
            return
        visited.add((folder.resolve(), len(parts)))
        names = _names_in(folder)
        if part == _ANY_DEPTH:
            # It may stand for no folder at all.
            yield from self._expand(folder, rest, visited, is_named)
            rest = parts
        if is_named or not self._is_left_out(folder, names):
            shown = names if part.startswith(".") else [name for name in names if not name.startswith(".")]
            for name in fnmatch.filter(shown, part):
                yield from self._expand(folder / name, rest, visited, is_named=False)

    def _is_left_out(self, folder: Path, names: list[str]) -> bool:
        if output := own_folder(folder, names):
            self._leave_out(output)
            return True
        if folder.resolve() == self._outside:
            # It is about to become a run.
            self._left_out[self._outside] += 1
            return True
        return False

    def _leave_out(self, output: OwnOutput) -> None:
        path = output.path.resolve()
        if path not in self._left_out:
            log.info("%s: is a wordkiln %s, so it is left out of the corpus.", path, output.kind)
        self._left_out[path] += 1


def _swept(paths: Collection[Path]) -> list[OwnOutput]:
    """The output that a wildcard has swept through: nobody means a run's run.json or tokens as corpus."""
    telltales = [path for path in paths if path.name in TELLTALE_NAMES]
    telltales += {path.parent for path in paths if path.parent.name == _TOKENS and path.suffix == ".parquet"}
    stored = [path.parent for path in paths if path.parent.name == STORED_TEXTS]
    if len(stored) < len(paths):
        # Alone they are meant, but among other files they are what `**/*.jsonl` has picked up.
        telltales += stored
    folders = {path.parent.resolve() for path in telltales if path.exists()}
    outputs = (own_folder(folder, _names_in(folder)) for folder in sorted(folders))
    return [output for output in outputs if output]


def _with_own_name(file: Path) -> Path:
    """A link keeps a name that has a suffix, since caches link such names to files named by a hash."""
    return file.parent.resolve() / file.name if file.suffix and file.is_symlink() else file.resolve()


def _names_in(folder: Path) -> list[str]:
    return sorted(entry.name for entry in folder.iterdir() if entry.name != _LOST_AND_FOUND)
