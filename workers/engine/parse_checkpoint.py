"""The trees and failures found so far in one shard, saved often enough that a slow parser loses little."""

import json
import time
from pathlib import Path

import numpy as np

from wordkiln.formats import shard_files
from wordkiln.formats.atomic import draft_beside, remove, write_json
from wordkiln.formats.fingerprints import checksum
from wordkiln.formats.run_folder import RunFolder
from wordkiln.formats.shards import Trees

_SECONDS_BETWEEN_SAVES = 5


class ParseCheckpoint:
    """Each file is named by its checksum, so a damaged one is noticed and two writers cannot clash."""

    def __init__(self, run: RunFolder, shard: str, fingerprint: str) -> None:
        self._folder = run.unfinished("parse") / f"{shard}-{fingerprint}"
        # An earlier attempt began this shard, and something stopped it.
        self.was_begun = self._folder.exists()
        self._folder.mkdir(parents=True, exist_ok=True)
        self._saved = [shard_files.read_trees(path) for path in self._intact("*.parquet")]
        self._unsaved: list[Trees] = []
        self._saved_at = time.monotonic()
        self._parsed = {number for part in self._saved for number in _numbers(part)}
        self._failures: dict[int, str] = dict(
            json.loads(path.read_bytes()) for path in self._intact("*.json")
        )

    def __len__(self) -> int:
        return len(self._parsed) + len(self.failures)

    def __contains__(self, number: int) -> bool:
        return number in self._parsed or number in self._failures

    @property
    def failures(self) -> dict[int, str]:
        return {n: reason for n, reason in sorted(self._failures.items()) if n not in self._parsed}

    def trees(self) -> Trees:
        return shard_files.merge_trees([part for part in self._saved + self._unsaved if len(part.tokens)])

    def add_trees(self, trees: Trees) -> None:
        self._unsaved.append(trees)
        self._parsed.update(_numbers(trees))
        if time.monotonic() - self._saved_at > _SECONDS_BETWEEN_SAVES:
            self.save()

    def add_failure(self, number: int, reason: str) -> None:
        self._failures[number] = reason
        write_json(draft := draft_beside(self._folder), [number, reason])
        self._keep(draft, ".json")

    def save(self) -> None:
        if self._unsaved:
            part = shard_files.merge_trees(self._unsaved)
            shard_files.write_trees(draft := draft_beside(self._folder), part)
            self._keep(draft, ".parquet")
            self._saved, self._unsaved = [*self._saved, part], []
        self._saved_at = time.monotonic()

    def _keep(self, draft: Path, suffix: str) -> None:
        draft.replace(self._folder / f"{checksum(draft)}{suffix}")

    def _intact(self, pattern: str) -> list[Path]:
        return [path for path in sorted(self._folder.glob(pattern)) if checksum(path) == path.stem]


def forget_failures(run: RunFolder) -> None:
    for path in list(run.unfinished("parse").glob("*/*.json")):
        remove(path)


def _numbers(trees: Trees) -> list[int]:
    numbers: list[int] = np.flatnonzero(trees.tokens.lengths).tolist()
    return numbers
