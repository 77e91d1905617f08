"""A comparison's tasks. Each task reads the run and the workspace, and writes one file."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from wordkiln.analysis.compare.context_vectors import learn_context_vectors
from wordkiln.analysis.compare.documents import find_passages
from wordkiln.analysis.compare.findings import Background, Findings, examine, examine_further
from wordkiln.analysis.compare.frequencies import Frequencies, GroupedText
from wordkiln.analysis.compare.neighbors import find_neighbors
from wordkiln.arrays import Ints
from wordkiln.formats.array_files import write_table
from wordkiln.formats.atomic import published
from wordkiln.pipeline.corpus.encoded import EncodedText

_Arrays = TypeVar("_Arrays")


def save_arrays(path: Path, *arrays: Any) -> None:
    with published(path) as draft, draft.open("wb") as file:
        np.savez(file, *arrays)


def load_arrays(path: Path, build: Callable[..., _Arrays]) -> _Arrays:
    with np.load(path) as stored:
        return build(*stored.values())


@dataclass(frozen=True)
class Tasks:
    texts: list[EncodedText]
    workspace: Path

    @property
    def context_vectors(self) -> Path:
        return self.workspace / "context-vectors.npz"

    @property
    def background(self) -> Path:
        return self.workspace / "background.npz"

    @property
    def findings(self) -> Path:
        return self.workspace / "findings.npz"

    def grouped_passages(self, file: int) -> Path:
        return self.workspace / f"groups-{file:06d}.npz"

    def find_passages(self, file: int, unit_of_sentence: Ints, path: Path) -> None:
        write_table(path, find_passages(self.texts[file], unit_of_sentence))

    def learn_context_vectors(self, counts: Ints, path: Path) -> None:
        save_arrays(path, learn_context_vectors([text.ids() for text in self.texts], counts))

    def count(self, file: int, groups: int, words: int, path: Path) -> None:
        save_arrays(
            path,
            *Frequencies.of(self._text(file), groups, words, load_arrays(self.context_vectors, np.array)),
        )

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
        return load_arrays(self.grouped_passages(file), partial(GroupedText, self.texts[file].ids()))

    def _texts(self) -> Iterator[GroupedText]:
        return map(self._text, range(len(self.texts)))
