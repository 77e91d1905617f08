"""Takes a comparison through its steps. No result depends on how the work is cut into jobs."""

from functools import partial
from typing import NamedTuple

import numpy as np

from wordkiln.analysis.compare.collocates import NOTHING
from wordkiln.analysis.compare.confounds import CONFOUND_ROUND, without_confounded
from wordkiln.analysis.compare.documents import EncodedDocuments, Units
from wordkiln.analysis.compare.findings import Background, Findings
from wordkiln.analysis.compare.frequencies import LEAST_DOCUMENTS_OF_A_WORD, Frequencies
from wordkiln.analysis.compare.group_sizes import measure_groups
from wordkiln.analysis.compare.p_values import Tallies, settled
from wordkiln.analysis.compare.results import Group, WordShift
from wordkiln.analysis.compare.rows import Example, describe
from wordkiln.analysis.compare.stretches import count_stretches, cut_into_stretches
from wordkiln.analysis.compare.tasks import Tasks, load_arrays, save_arrays
from wordkiln.analysis.compare.uses import OFFSET_BITS
from wordkiln.analysis.runner import Runner, Task
from wordkiln.arrays import Ints, ceil_div
from wordkiln.errors import InputError
from wordkiln.formats.array_files import read_table
from wordkiln.normalization import is_punctuation
from wordkiln.pipeline.corpus.groups import NO_GROUP, Groups
from wordkiln.pipeline.corpus.reader import Corpus
from wordkiln.progress import log

# Either is a second or two of work.
_WORDS_PER_JOB = 2500
_PERMUTED_DOCUMENTS_PER_JOB = 300_000_000


class Request(NamedTuple):
    groups: Groups
    # The one that the groups go by, unless they go by files.
    field: str | None
    min_count: int


class Steps:
    def __init__(self, corpus: Corpus, request: Request, runner: Runner) -> None:
        self._corpus, self._request, self._runner = corpus, request, runner
        self._tasks = Tasks(corpus.encoded(), runner.root)
        self._vocabulary = corpus.vocabulary()
        self._words = self._vocabulary.names

    def assign_documents(self) -> list[Group]:
        groups, field = self._request.groups, self._request.field
        units = Units.of(self._corpus, field, groups.of_document)
        tasks: dict[str, Task] = {}
        for file, text in enumerate(self._tasks.texts):
            sentences = np.arange(text.sentence_starts[0], text.sentence_starts[-1])
            unit_of_sentence = units.of_document[self._corpus.documents.of_sentences(sentences)]
            tasks[f"passages-{file:06d}.parquet"] = partial(self._tasks.find_passages, file, unit_of_sentence)
        documents = EncodedDocuments.of(units, list(map(read_table, self._runner.make("documents", tasks))))
        if field is None:
            documents = self._with_long_files_cut(documents)
        measured = measure_groups(groups.names, documents, has_field=field is not None)
        if left_out := int((documents.groups == NO_GROUP).sum()):
            log.info("%s of %s documents are in no group.", f"{left_out:,}", f"{len(documents.tokens):,}")
        for file, (starts, own) in enumerate(
            zip(documents.passage_starts, documents.passage_documents, strict=True)
        ):
            save_arrays(self._tasks.grouped_passages(file), starts, own, documents.groups[own])
        return measured

    def _with_long_files_cut(self, documents: EncodedDocuments) -> EncodedDocuments:
        stretches = count_stretches(documents)
        if not (is_cut := stretches > 1).any():
            return documents
        log.info(
            "A group has too few files, so the longest are cut into %s stretches of about %s tokens, "
            "each of which counts as a document.",
            f"{stretches[is_cut].sum():,}",
            f"{round(int(documents.tokens[is_cut].sum() / stretches[is_cut].sum()), -3):,}",
        )
        return cut_into_stretches(documents, stretches)

    def compare_words(self, groups: list[Group]) -> list[WordShift]:
        frequencies, background = self._count(groups)
        findings = self._examine(background)
        tested = findings.tested()
        if not len(tested.words):
            raise self._no_word_to_test()
        further = partial(self._permute, tested)
        tallies = settled(Tallies(tested.permutations, tested.as_large), further)
        p_values, confounders = without_confounded(
            tested, tallies, further, partial(self._test_confounded, tested)
        )
        neighbors, examples = self._illustrate(findings, frequencies)
        return describe(
            tested,
            p_values,
            confounders,
            group_names=[group.name for group in groups],
            word_names=self._words,
            counts=frequencies.uses,
            neighbors=neighbors,
            examples=examples,
        )

    def _count(self, groups: list[Group]) -> tuple[Frequencies, Background]:
        tasks, make = self._tasks, self._runner.make
        learn = partial(tasks.learn_context_vectors, self._vocabulary.counts)
        [vectors] = make("contexts", {tasks.context_vectors.name: learn})
        counting: dict[str, Task] = {
            f"frequencies-{file:06d}.npz": partial(tasks.count, file, len(groups), len(self._words))
            for file in range(len(tasks.texts))
        }
        frequencies = Frequencies.total(load_arrays(path, Frequencies) for path in make("counts", counting))
        # Rows that share an id are one document in many passages, and must not seem to be many to draw from.
        np.minimum(frequencies.passages, [[group.documents] for group in groups], out=frequencies.passages)
        is_word = np.array([not is_punctuation(word) for word in self._words])
        background = Background.of(
            frequencies, load_arrays(vectors, np.array), is_word, self._request.min_count
        )
        save_arrays(tasks.background, *background)
        return frequencies, background

    def _examine(self, background: Background) -> Findings:
        words = background.words
        if not len(words):
            raise self._no_word_to_test()
        jobs = ceil_div(len(words), _WORDS_PER_JOB)
        # The words are in order of frequency, so taking them in turn gives jobs of like size.
        tasks: dict[str, Task] = {
            f"findings-{job:06d}.npz": partial(self._tasks.examine, words[job::jobs]) for job in range(jobs)
        }
        return Findings.joined(load_arrays(path, Findings) for path in self._runner.make("words", tasks))

    def _test_confounded(self, tested: Findings, places: Ints, without: Ints, permutations: int) -> Tallies:
        return self._permute(tested, CONFOUND_ROUND, places, np.zeros_like(places), permutations, without)

    def _permute(
        self,
        tested: Findings,
        number: int,
        places: Ints,
        as_large: Ints,
        more: int,
        without: Ints | None = None,
    ) -> Tallies:
        step = f"permutations {number}" if without is None else "confounds"
        without = np.full(len(places), NOTHING) if without is None else without
        permuted = int(tested.documents[places].sum()) * more
        jobs = max(ceil_div(permuted, _PERMUTED_DOCUMENTS_PER_JOB), ceil_div(len(places), _WORDS_PER_JOB))
        jobs = min(jobs, len(places))
        words = tested.words[places]
        tasks: dict[str, Task] = {
            f"tallies-{number}-{job:06d}.npz": partial(
                self._tasks.examine_further,
                words[job::jobs],
                number,
                as_large[job::jobs],
                more,
                without[job::jobs],
            )
            for job in range(jobs)
        }
        tallies = Tallies(np.zeros_like(places), np.zeros_like(places))
        for job, path in enumerate(self._runner.make(step, tasks)):
            tallies.permutations[job::jobs], tallies.as_large[job::jobs] = load_arrays(path, Tallies)
        return tallies

    def _illustrate(
        self, findings: Findings, frequencies: Frequencies
    ) -> tuple[list[Ints], dict[int, Example]]:
        """Each group's neighbours, and the example sentences by their places."""
        save_arrays(self._tasks.findings, *findings)
        tasks: dict[str, Task] = {
            f"neighbors-{group}.npz": partial(self._tasks.find_neighbors, group, counts)
            for group, counts in enumerate(frequencies.uses)
        }
        neighbors = [load_arrays(path, np.array) for path in self._runner.make("neighbors", tasks)]
        places = np.unique(findings.examples[findings.examples != NOTHING])
        files, offsets = np.divmod(places, 1 << OFFSET_BITS)
        sentences = np.zeros_like(places)
        for file in np.unique(files).tolist():
            numbers, ends = self._tasks.texts[file].sentences()
            sentences[files == file] = numbers[np.searchsorted(ends, offsets[files == file])]
        documents = self._corpus.documents
        names = map(documents.name, documents.of_sentences(sentences).tolist())
        return neighbors, dict(
            zip(places.tolist(), map(Example, self._corpus.texts(sentences), names), strict=True)
        )

    def _no_word_to_test(self) -> InputError:
        return InputError(
            f"The groups have too little text in common: no word has {self._request.min_count} uses, in "
            f"{LEAST_DOCUMENTS_OF_A_WORD} different documents, in two of them. Give larger groups, or a "
            "lower --min-count."
        )
