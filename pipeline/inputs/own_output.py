"""Recognises what wordkiln itself has written, so that it is never taken for corpus.

One name proves nothing, since a user may have a run.json too. It takes a mark in a file or, where that file
is damaged or not yet written, two names that only wordkiln puts together.
"""

import re
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

# Each mark is within this many bytes of its file's start.
_MARK_BYTES = 4096
_REPORT_MARK = b'<meta name="generator" content="wordkiln">'
_PAGE_SUFFIXES = (".html", ".htm")
# The first columns of each table that a command writes. A spreadsheet keeps them when it saves the table.
_TABLE_HEADERS = (
    "word pos count kind respelling_of",
    "word shift p_value",
    "word log_ratio low high",
    "query period value",
    "left match right",
    "relation collocate",
)
_OWN_OPENING = re.compile(
    "|".join(
        [
            r'\{\s*"wordkiln_\w+":',
            *(rf"\W?{header}\b".replace(" ", r'"?[,;\t]"?') for header in _TABLE_HEADERS),
        ]
    )
)
_CONTEXTS, _CONTEXT_COUNTS = "dep.contexts", ("wv", "cv")


class OwnOutput(NamedTuple):
    kind: str
    path: Path


class _FolderKind(NamedTuple):
    name: str
    marked_file: str
    mark: bytes
    telltale_pairs: list[set[str]]


_FOLDER_KINDS = [
    _FolderKind(
        name="run",
        marked_file="run.json",
        mark=b'"wordkiln_run":',
        telltale_pairs=[
            {"driver.lock", "driver.txt"},
            {"ledger.sqlite", "driver.txt"},
            {"ledger.sqlite", "run.log"},
        ],
    ),
    _FolderKind(
        name="model",
        marked_file="model.json",
        mark=b'"wordkiln_model":',
        telltale_pairs=[{"words.json", "vectors.npy"}],
    ),
    _FolderKind(
        name="relation fit",
        marked_file="fit.json",
        mark=b'"wordkiln_relations":',
        telltale_pairs=[{"words.json", "fits.npz"}],
    ),
    _FolderKind(
        name="spaCy pipeline",
        marked_file="meta.json",
        mark=b'"spacy_version":',
        telltale_pairs=[],
    ),
]
# The files by which such folders are known.
TELLTALE_NAMES = frozenset(
    name for kind in _FOLDER_KINDS for names in [{kind.marked_file}, *kind.telltale_pairs] for name in names
)


def own_folder(folder: Path, names: Collection[str]) -> OwnOutput | None:
    """The run, model or fit that a folder with these entries is."""
    present = TELLTALE_NAMES.intersection(names)
    for kind in _FOLDER_KINDS:
        is_marked = kind.marked_file in present and _has_mark(folder / kind.marked_file, kind.mark)
        if is_marked or any(pair <= present for pair in kind.telltale_pairs):
            return OwnOutput(kind.name, folder)
    return None


def own_content(head: bytes) -> bool:
    """Whether a file that opens so is one of wordkiln's tables or JSON files."""
    return bool(_OWN_OPENING.match(head[:_MARK_BYTES].decode("utf-8-sig", errors="replace")))


def own_part(file: Path) -> OwnOutput | None:
    """The output that a file is part of, for the kinds that may share a folder with a corpus."""
    contexts = file.with_name(_CONTEXTS)
    if file.name in (_CONTEXTS, *_CONTEXT_COUNTS) and contexts.is_file():
        return OwnOutput("export of contexts", contexts)
    if file.suffix.lower() in _PAGE_SUFFIXES:
        pages = [file]
    elif file.name == "results.json":
        pages = _pages_for(file.parent)
    elif file.parent.name == "tables":
        pages = _pages_for(file.parent.parent)
    else:
        return None
    return next((OwnOutput("report", page) for page in pages if _has_mark(page, _REPORT_MARK)), None)


def _pages_for(folder: Path) -> list[Path]:
    """Where the page would be, if this folder held a report's results and tables."""
    pages = [folder / "report.html"]
    if folder.name.endswith("-files"):
        stem = folder.name.removesuffix("-files")
        pages += [folder.with_name(stem + suffix) for suffix in _PAGE_SUFFIXES]
    return pages


def _has_mark(path: Path, mark: bytes) -> bool:
    try:
        # Opening a pipe would wait for ever.
        if not path.is_file():
            return False
        with path.open("rb") as file:
            return mark in file.read(_MARK_BYTES)
    except OSError:
        return False
