"""Keeps texts that were given in memory in the run folder, as JSON Lines, so that the run can resume."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from wordkiln.formats.atomic import draft_beside, move, published, remove
from wordkiln.formats.fingerprints import checksum
from wordkiln.formats.manifest import InputFile, parse_manifest
from wordkiln.formats.run_folder import RunFolder
from wordkiln.progress import log
from wordkiln.settings import Reading

from .given import Texts
from .searching import STORED_TEXTS


@contextmanager
def input_patterns(corpus: list[str] | Texts, folder: RunFolder, reading: Reading) -> Iterator[list[str]]:
    """The corpus as paths. Afterwards, stored texts that the run does not name are removed."""
    try:
        yield [str(_store(corpus, folder, reading))] if isinstance(corpus, Texts) else corpus
    finally:
        _remove_unused(folder)


def where_stored(file: InputFile, folder: RunFolder) -> InputFile:
    """Stored texts move with their run, unlike other inputs."""
    path = Path(file.path)
    moved = folder.root / STORED_TEXTS / path.name
    if path.parent.name == STORED_TEXTS and moved.exists():
        return file.model_copy(update={"path": str(moved.resolve())})
    return file


def _store(texts: Texts, folder: RunFolder, reading: Reading) -> Path:
    """Under a name that comes from the content, so that the same texts are the same input."""
    draft = draft_beside(folder.root / STORED_TEXTS)
    try:
        # Half of a surrogate pair comes out as JSON's own escape for it.
        with draft.open("w", encoding="utf-8", errors="backslashreplace") as file:
            count = 0
            for row in texts.rows(reading):
                file.write(json.dumps(row, ensure_ascii=False) + "\n")
                count += 1
        log.info("The inputs are %s texts, of which the run keeps a copy.", f"{count:,}")
        digest = checksum(draft)
        path = folder.root / STORED_TEXTS / f"{digest}.jsonl"
        if not path.exists() or checksum(path) != digest:
            with published(path) as place:
                move(draft, place)
        return path
    finally:
        remove(draft)


def _remove_unused(folder: RunFolder) -> None:
    manifest = parse_manifest(folder.manifest)
    if manifest is None and folder.is_run:
        # It has lost its run.json, and cannot say what it needs.
        return
    used = {Path(file.path).name for file in manifest.files} if manifest else set()
    for path in (folder.root / STORED_TEXTS).glob("*.jsonl"):
        if path.name not in used:
            remove(path)
    with suppress(OSError):
        (folder.root / STORED_TEXTS).rmdir()
