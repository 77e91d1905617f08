"""Trials of `compare` on a run's token ids, with new labels for its documents and with planted changes."""

from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

import wordkiln
from wordkiln.analysis.compare.context_vectors import learn_context_vectors
from wordkiln.analysis.compare.material import Material
from wordkiln.analysis.compare.prepared import prepare
from wordkiln.analysis.compare.rows import shifts_of
from wordkiln.analysis.compare.steps import Steps
from wordkiln.analysis.compare.texts import WordIds
from wordkiln.analysis.design.design import design_of
from wordkiln.analysis.runner import Runner, Task
from wordkiln.api.index import open_indexed
from wordkiln.formats.counts import SENTENCE_END, Vocabulary
from wordkiln.pipeline.corpus.groups import Groups

PLANTED, MIN_COUNT = 50, 20


class Change(NamedTuple):
    """In group 1, the word takes over as many of the donor's uses as it has there itself."""

    word: int
    donor: int
    uses: int


class Corpus(NamedTuple):
    """As one file of ids."""

    vocabulary: Vocabulary
    ids: np.ndarray
    starts: np.ndarray
    documents: np.ndarray
    sentence_files: list[Path]
    run: Path

    @classmethod
    def read(cls, run: Path) -> "Corpus":
        corpus = wordkiln.open(run)
        texts, documents = corpus.encoded(), corpus.documents
        ids = np.concatenate([text.ids() for text in texts])
        ends = np.flatnonzero(ids == SENTENCE_END)
        starts = np.append(0, ends + 1)[documents.passage_starts]
        paths = [corpus.folder.sentences(shard.name) for shard in corpus.shards()]
        return cls(corpus.vocabulary(), ids, starts, documents.passage_documents, paths, run)

    def random_groups(self, share: float, generator: np.random.Generator) -> np.ndarray:
        """For each passage, 1 for this share of the documents and 0 for the others."""
        order = generator.permutation(self.documents.max() + 1)
        return (order < share * len(order)).astype(np.int64)[self.documents]

    def draw_changes(
        self, groups: np.ndarray, generator: np.random.Generator, least_uses: int
    ) -> list[Change]:
        """Words are drawn evenly from those with `least_uses` in the corpus, so most are rare.

        A word's donor has up to three times the uses that are taken from it.
        """
        uses = np.bincount(self.ids[self._places_in(groups == 1)], minlength=len(self.vocabulary.names))
        is_free = np.array([name.isalpha() for name in self.vocabulary.names])
        is_free &= self.vocabulary.counts >= least_uses
        changes = []
        for word in generator.permutation(np.flatnonzero(is_free)).tolist():
            fitting = is_free & (uses > uses[word]) & (uses <= 3 * uses[word])
            if is_free[word] and fitting.any():
                changes.append(Change(word, int(generator.choice(np.flatnonzero(fitting))), int(uses[word])))
                is_free[[word, changes[-1].donor]] = False
            if len(changes) == PLANTED:
                break
        return changes

    def planted(self, changes: list[Change], groups: np.ndarray, generator: np.random.Generator) -> "Corpus":
        places = self._places_in(groups == 1)
        own, ids = self.ids[places], self.ids.copy()
        for change in changes:
            ids[generator.choice(places[own == change.donor], change.uses, replace=False)] = change.word
        return self._replace(ids=ids)

    def of_tokens(self, of_passages: np.ndarray) -> np.ndarray:
        return np.repeat(of_passages, np.diff(self.starts))

    def _places_in(self, passages: np.ndarray) -> np.ndarray:
        return np.flatnonzero(self.of_tokens(passages) & (self.ids >= 0))


class Verdict(NamedTuple):
    words: np.ndarray
    p_values: np.ndarray
    significant: set[int]
    # The low end of each word's interval.
    lows: np.ndarray


class _RunnerHere(Runner):
    def __init__(self, root: Path) -> None:
        self.root = root

    def make(self, step: str, tasks: Mapping[str, Task]) -> list[Path]:
        for name, task in tasks.items():
            task(self.root / name)
        return [self.root / name for name in tasks]


def run_test(material: Material) -> Verdict:
    """The steps of `wordkiln compare` up to its verdicts, in this process."""
    with TemporaryDirectory() as folder, threadpool_limits(1):
        tested, verdicts = Steps(material, _RunnerHere(Path(folder))).test()
    significant = set(tested.words[verdicts.is_significant].tolist())
    lows = shifts_of(tested, material.prepared.scale)[:, -1, 1]
    return Verdict(tested.words, verdicts.p_values, significant, lows)


def compare(corpus: Corpus, groups: np.ndarray) -> Verdict:
    """With the corpus's changed ids in place of its run's. `groups` has each passage's."""
    stored, index = open_indexed(corpus.run)
    of_document = np.zeros(len(stored.documents), np.int64)
    of_document[corpus.documents] = groups
    design, prepared = design_of(stored, index, Groups(["a", "b"], of_document, False)), prepare([stored])
    with TemporaryDirectory() as folder:
        parts = np.split(corpus.ids, np.cumsum([file.offsets[-1] for file in prepared.files])[:-1])
        ids = [WordIds(Path(folder) / f"{number}.npy") for number in range(len(parts))]
        for own, part in zip(ids, parts, strict=True):
            np.save(own.path, part)
        with threadpool_limits(1):
            vectors, scale = learn_context_vectors(ids, corpus.vocabulary.counts)
        files = [file._replace(ids=own) for file, own in zip(prepared.files, ids, strict=True)]
        prepared = prepared._replace(files=files, context_vectors=vectors, scale=scale)
        return run_test(Material(design, prepared, MIN_COUNT))
