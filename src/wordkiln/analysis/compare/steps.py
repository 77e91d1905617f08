"""Takes a comparison of all words through its steps. No result depends on how the work is cut into jobs."""

from functools import cached_property, partial

import numpy as np

from wordkiln.analysis.compare.collocates import NOTHING
from wordkiln.analysis.compare.confounds import CONFOUND_ROUND, without_confounded
from wordkiln.analysis.compare.findings import Findings
from wordkiln.analysis.compare.frequencies import Frequencies
from wordkiln.analysis.compare.material import Material
from wordkiln.analysis.compare.p_values import Tallies, q_values, settled
from wordkiln.analysis.compare.results import Group, UntestedWord, WordShift
from wordkiln.analysis.compare.rows import Verdicts, describe, untested_word
from wordkiln.analysis.compare.tasks import Tasks, load_arrays, save_arrays
from wordkiln.analysis.runner import Runner, Task
from wordkiln.arrays import Ints, ceil_div
from wordkiln.errors import InputError
from wordkiln.formats.counts import Vocabulary
from wordkiln.normalization import is_punctuation

# Either is a few seconds of work.
_WORDS_PER_JOB = 2500
_PERMUTED_UNITS_PER_JOB = 1_000_000_000


class Steps:
    def __init__(self, material: Material, runner: Runner) -> None:
        self._material, self._runner = material, runner
        self._tasks = Tasks([text.ids for text in material.texts], runner.root)
        self._files = range(len(material.texts))
        for file, text in enumerate(material.texts):
            save_arrays(self._tasks.grouped_passages(file), *text[1:])

    def groups(self) -> list[Group]:
        tasks: dict[str, Task] = {
            f"hashes-{file:06d}.npz": partial(self._tasks.hash_passages, file) for file in self._files
        }
        return self._material.groups(
            [load_arrays(path, np.array) for path in self._runner.make("copies", tasks)]
        )

    def test(self) -> tuple[Findings, Verdicts]:
        """The words that two groups have enough of, and which of them differ."""
        tested = self._findings.tested()
        if not len(tested.words):
            raise self._no_word_to_test()
        further = partial(self._permute, tested)
        p_values, is_bound, confounders = without_confounded(
            tested, settled(tested.tallies, further), further, partial(self._test_confounded, tested)
        )
        return tested, Verdicts(p_values, is_bound, q_values(p_values), confounders)

    def rows(self) -> list[WordShift]:
        tested, verdicts = self.test()
        save_arrays(self._tasks.findings, *self._findings)
        tasks: dict[str, Task] = {
            f"neighbors-{group}.npz": partial(self._tasks.find_neighbors, group, counts)
            for group, counts in enumerate(self._frequencies.uses)
        }
        neighbors = [load_arrays(path, np.array) for path in self._runner.make("neighbors", tasks)]
        return describe(self._material, tested, verdicts, self._frequencies.uses[:, tested.words], neighbors)

    def words_of_one_group(self) -> list[UntestedWord]:
        """Those whose frequency sets that group most apart come first."""
        material, frequencies = self._material, self._frequencies
        is_attested = material.is_attested(frequencies)
        words = self._words[is_attested[:, self._words].sum(axis=0) == 1]
        sizes, owners = frequencies.uses.sum(axis=1), is_attested[:, words].argmax(axis=0)
        own = frequencies.uses[owners, words]
        elsewhere = (frequencies.uses[:, words].sum(axis=0) - own + 0.5) / (sizes.sum() - sizes[owners])
        order = np.argsort(-own * np.log(own / sizes[owners] / elsewhere), kind="stable")
        return [
            untested_word(material, material.words[word], frequencies, word) for word in words[order].tolist()
        ]

    def vocabulary(self) -> Vocabulary:
        """With each word's uses in all the groups together."""
        return Vocabulary(self._material.words, self._frequencies.uses.sum(axis=0))

    @cached_property
    def _frequencies(self) -> Frequencies:
        shape = len(self._material.design.names), len(self._material.words)
        tasks: dict[str, Task] = {
            f"frequencies-{file:06d}.npz": partial(self._tasks.count, file, *shape) for file in self._files
        }
        return Frequencies.total(
            load_arrays(path, Frequencies) for path in self._runner.make("counts", tasks)
        )

    @cached_property
    def _words(self) -> Ints:
        """Those to examine. One that a single group has is not tested, but may be another's neighbour."""
        attested = np.flatnonzero(self._material.is_attested(self._frequencies).any(axis=0))
        return attested[[not is_punctuation(self._material.words[word]) for word in attested.tolist()]]

    @cached_property
    def _findings(self) -> Findings:
        material, words = self._material, self._words
        if not len(words):
            raise self._no_word_to_test()
        save_arrays(
            self._tasks.background, *material.background(np.arange(len(material.words)), self._frequencies)
        )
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
        permuted = int(tested.units[places].sum()) * more
        jobs = max(ceil_div(permuted, _PERMUTED_UNITS_PER_JOB), ceil_div(len(places), _WORDS_PER_JOB))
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
        tallies = Tallies.empty(len(places))
        for job, path in enumerate(self._runner.make(step, tasks)):
            for column, part in zip(tallies, load_arrays(path, Tallies), strict=True):
                column[job::jobs] = part
        return tallies

    def _no_word_to_test(self) -> InputError:
        return InputError(
            f"The groups have too little text in common: no word has {self._material.min_count} uses, in "
            "several comparable units, in two of them. Give larger groups, or a lower --min-count."
        )
