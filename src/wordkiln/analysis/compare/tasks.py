"""A comparison's tasks. Each task reads the run and the workspace, and writes one file."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from wordkiln.analysis.compare.findings import Background, Findings, examine, examine_further
from wordkiln.analysis.compare.frequencies import Frequencies
from wordkiln.analysis.compare.neighbors import find_neighbors
from wordkiln.analysis.compare.texts import GroupedText, WordIds
from wordkiln.analysis.compare.uses import scrambled
from wordkiln.arrays import Ints
from wordkiln.formats.atomic import published

_Arrays = TypeVar("_Arrays")


def save_arrays(path: Path, *arrays: Any) -> None:
    with published(path) as draft, draft.open("wb") as file:
        np.savez(file, *arrays)


def load_arrays(path: Path, build: Callable[..., _Arrays]) -> _Arrays:
    with np.load(path) as stored:
        return build(*stored.values())


@dataclass(frozen=True)
class Tasks:
    ids: list[WordIds]
    workspace: Path

    @property
    def background(self) -> Path:
        return self.workspace / "background.npz"

    @property
    def findings(self) -> Path:
        return self.workspace / "findings.npz"

    def grouped_passages(self, file: int) -> Path:
        return self.workspace / f"groups-{file:06d}.npz"

    def hash_passages(self, file: int, path: Path) -> None:
        """Sums over pairs of words, so that a document's hash does not depend on where shards cut it."""
        text = self._text(file)
        ids = text.ids.own.astype(np.uint64)
        sums = np.append(np.uint64(0), np.cumsum(scrambled((ids << np.uint64(32)) + np.roll(ids, 1))))
        save_arrays(path, np.diff(sums[text.starts]))

    def count(self, file: int, groups: int, words: int, path: Path) -> None:
        save_arrays(path, *Frequencies.of(self._text(file), groups, np.arange(words)))

    def examine(self, words: Ints, path: Path) -> None:
        save_arrays(path, *examine(self._texts(), load_arrays(self.background, Background), words))

    def examine_further(
        self, words: Ints, number: int, as_large: Ints, permutations: int, without: Ints, path: Path
    ) -> None:
        background = load_arrays(self.background, Background)
        tallies = examine_further(
            self._texts(),
            background,
            words,
            round_number=number,
            as_large=as_large,
            permutations=permutations,
            without=without,
        )
        save_arrays(path, *tallies)

    def find_neighbors(self, group: int, counts: Ints, path: Path) -> None:
        save_arrays(path, find_neighbors(load_arrays(self.findings, Findings), group, counts))

    def _text(self, file: int) -> GroupedText:
        return load_arrays(self.grouped_passages(file), partial(GroupedText, self.ids[file]))

    def _texts(self) -> list[GroupedText]:
        return list(map(self._text, range(len(self.ids))))
