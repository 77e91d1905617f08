"""What models are measured against, read before any model is."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from wordkiln.errors import InputError, ResourceError
from wordkiln.progress import log
from wordkiln.resources.benchmarks import CATALOGUE, benchmark_path, listed_name, split_column
from wordkiln.resources.fetching import FetchError

from ..relations.candidates import shared_vocabulary
from ..relations.pair_files import PairSet, read_pair_sets
from ..vectors import Vectors
from ..wordnet.lexicon import Lexicon, load_lexicon
from .analogy_files import AnalogySet, is_analogy_set, read_analogies
from .benchmarks import Benchmark, read_benchmark
from .task_files import read_task
from .tasks import Task


@dataclass
class Suite:
    lang: str
    similarity: list[Benchmark] = field(default_factory=list)
    analogies: list[AnalogySet] = field(default_factory=list)
    tasks: list[Task] = field(default_factory=list)
    # With a lexicon, relations are fitted too: on the question files, or else on questions drawn from it.
    lexicon: Lexicon | None = None
    questions: list[PairSet] = field(default_factory=list)
    # If models are compared, the words that they all have: the only questions and candidates of verdicts.
    shared_words: frozenset[str] | None = None
    # The words that a report can look up.
    common_words: list[str] = field(default_factory=list)
    # What could not be measured, and how to add it.
    gaps: list[str] = field(default_factory=list)

    @property
    def names(self) -> list[str]:
        """Those of its benchmarks, of every kind."""
        return [each.name for kind in (self.similarity, self.tasks, self.analogies) for each in kind]

    def add_benchmarks(self, given: Iterable[str | Path], must_fetch: bool) -> None:
        """Unless it `must_fetch`, a name that cannot be downloaded becomes a gap."""
        for each, path in self._located(given, must_fetch):
            name = listed_name(each) if not Path(each).exists() or each in CATALOGUE else None
            read = _read(path, split_column(each)[1], is_published=name is not None)
            name = name or read.name
            if name in self.names:
                name = f"{path.parent.name}/{path.name}"
            if isinstance(read, Benchmark):
                self.similarity.append(replace(read, name=name))
            elif isinstance(read, Task):
                self.tasks.append(replace(read, name=name))
            else:
                self.analogies.append(replace(read, name=name))

    def add_relations(self, questions: Iterable[str | Path] = ()) -> None:
        self.questions = read_pair_sets(path for _, path in self._located(questions, must_fetch=False))
        try:
            self.lexicon = load_lexicon(self.lang)
        except ResourceError as error:
            self.note_gap(f"WordNet is left out, and its relations are not fitted. {error}")

    def share_words(self, models: Iterable[Vectors], count: int) -> None:
        """Give these `count` models the same questions and candidates, wherever a verdict rests on them."""
        if count > 1:
            self.shared_words = shared_vocabulary(models)

    def note_encoders(self, names: list[str]) -> None:
        if names and (self.analogies or self.tasks or self.lexicon):
            self.note_gap(
                "Scored on word similarity only, since an encoder has no vocabulary to search: "
                f"{', '.join(names)}."
            )

    def note_gap(self, gap: str) -> None:
        self.gaps.append(gap)
        log.warning(gap)

    def _located(self, given: Iterable[str | Path], must_fetch: bool) -> list[tuple[str | Path, Path]]:
        found, missing, reasons = [], [], set()
        for each in dict.fromkeys(given):
            try:
                found.append((each, benchmark_path(split_column(each)[0])))
            except ResourceError as error:
                if must_fetch:
                    raise
                reasons.add(error.reasons if isinstance(error, FetchError) else str(error))
                missing.append(str(each))
        if missing:
            self.note_gap(
                f"Not available, since they could not be downloaded: {', '.join(missing)}. When online, give "
                "the same command again; or give their files with --benchmark."
            )
            # Not in the gap, which goes into a report that others read.
            log.warning("The download failed: %s", "; ".join(sorted(reasons)))
        for each, path in found:
            if not path.exists():
                raise InputError(f"{each}: no such benchmark. Give a file, or one of {', '.join(CATALOGUE)}.")
        return found


def _read(path: Path, column: str | None, is_published: bool) -> Benchmark | Task | AnalogySet:
    if path.is_file() and (task := read_task(path, column, is_published)):
        return task
    return read_analogies(path) if is_analogy_set(path) else read_benchmark(path)
