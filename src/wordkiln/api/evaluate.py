"""`evaluate`: any models against any benchmarks."""

import os
from collections.abc import Sequence
from pathlib import Path

from wordkiln.api.sources import Source, files_of, language_of, listed, named, opened
from wordkiln.errors import SettingsError
from wordkiln.models.evaluation.analogy_methods import ANALOGY_METHODS, analogy_method_names
from wordkiln.models.evaluation.baselines import Baseline, open_baseline
from wordkiln.models.evaluation.look_up import common_words
from wordkiln.models.evaluation.results import Evaluation, compare, measure, words_to_show
from wordkiln.models.evaluation.suite import Suite
from wordkiln.models.evaluation.summary import summarize
from wordkiln.models.evaluation.wordnet_similarity import PREFIX
from wordkiln.models.vectors import Vectors
from wordkiln.resources.benchmarks import default_benchmarks, split_column
from wordkiln.resources.encoders import NO_VOCABULARY, is_encoder


def evaluate(
    vectors: Source | Sequence[Source],
    benchmark: str | Path | Sequence[str | Path] = (),
    *,
    lang: str | None = None,
    method: str | Sequence[str] = (),
    limit: int | None = None,
    skip_shared_synsets: bool = False,
    report: str | Path | None = None,
    force: bool = False,
) -> Evaluation:
    """Score models on word pairs, analogies, sentence pairs and labelled or rated items, and compare them.

    Args:
        vectors: One model or several: a `Vectors`, a model folder, a vector file, `spacy:NAME`,
            `hf:NAME`, `wordnet:path` or `wordnet:wup`. The last three are scored on word pairs only.
        benchmark: Names such as `simlex999` or `stsb-en`, files, or BATS folders. `FILE:COLUMN` says which
            column has the labels or ratings. The default is the language's own.
        lang: The models' language. The default is that of their run, or else English.
        method: For analogies: `3cosadd`, `3cosmul` or `pairdistance`. The default is all three.
        limit: Read only each model's first rows.
        skip_shared_synsets: For WordNet, ignore a synset that both words have, as Berlitz et al. did.
        report: Also write a report: an .html file, or a folder.
        force: Replace the report's files if they exist.

    Returns:
        The scores, by benchmark and then model. Their attributes are the keys of `--json`.

    Example:
        >>> for score in wordkiln.evaluate(["a.vec", "b.vec"], "simlex999").similarity:
        ...     print(score.model, score.spearman, score.is_best)
    """
    sources = named(vectors)
    benchmarks = listed(benchmark)
    methods = analogy_method_names(listed(method) or ANALOGY_METHODS)
    wordnets = {name for name, source in sources.items() if _is_wordnet(source)}
    needs_language = lang or not benchmarks or wordnets or report
    suite = Suite(language_of(sources.values(), lang) if needs_language else "")
    if report:
        from wordkiln.reporting.embedded import compressed_vocabulary
        from wordkiln.reporting.files import ReportFiles

        inputs = [*files_of(sources.values()), *(Path(split_column(each)[0]) for each in benchmarks)]
        files = ReportFiles.claim(Path(report).expanduser(), force=force, inputs=inputs)
    if benchmarks:
        suite.add_benchmarks(benchmarks, must_fetch=True)
    else:
        suite.add_benchmarks(default_benchmarks(suite.lang, for_report=bool(report)), must_fetch=False)
    if not (suite.names or report):
        raise SettingsError(f"No benchmark for {suite.lang!r} is at hand. Give --benchmark FILE.")
    if wordnets == sources.keys() and not suite.similarity:
        raise SettingsError("WordNet scores pairs of words, and cannot answer analogies or other tasks.")
    encoders = [name for name, source in sources.items() if is_encoder(source)]
    if {*wordnets, *encoders} == sources.keys() and not suite.similarity:
        raise SettingsError(f"{encoders[0]}: {NO_VOCABULARY}")
    # Before any model is measured, so that a wrong name fails at once.
    baselines = {
        name: open_baseline(str(sources[name]), suite.lang, skip_shared_synsets)
        for name in (*wordnets, *encoders)
    }
    if report:
        suite.add_relations()
        compared = [source for name, source in sources.items() if name not in baselines]
        suite.share_words((opened(source, limit) for source in compared), len(compared))
    suite.note_encoders(encoders)

    # Similarity alone needs only the benchmarks' words, and so not the whole of a large file.
    needed_words = None
    if not (suite.analogies or suite.tasks or report):
        needed_words = {word for each in suite.similarity for word in each.firsts + each.seconds}
    by_model = {}
    shown_words: list[str] = []
    vocabulary = ""
    for name, source in sources.items():
        model: Vectors | Baseline
        if name in baselines:
            model = baselines.pop(name)
        else:
            model = opened(source, limit, needed_words)
            if report and not shown_words:
                shown_words = words_to_show(model, suite.lang)
                suite.common_words = common_words(model, len(sources))
                vocabulary = compressed_vocabulary(model.words)
        by_model[name] = measure(name, model, suite, shown_words, analogy_methods=methods)
        # Only one is in memory at a time.
        del model
    evaluation = compare(suite, by_model)
    if report:
        results = summarize(suite, by_model, evaluation, load=lambda name: opened(sources[name], limit))
        results["paths"] = {name: _path_from(files.page, source) for name, source in sources.items()}
        options = {"limit": limit, "skip-shared-synsets": skip_shared_synsets or None}
        files.write(
            results,
            {"lang": suite.lang, "benchmark": list(results["benchmarks"]), **options},
            vocabulary=vocabulary,
        )
    return evaluation


def _path_from(page: Path, source: Source) -> str | None:
    """Relative, since a report is shared. A name such as `spacy:NAME` stands as it is."""
    if not isinstance(source, str | Path):
        return None
    path = Path(source).expanduser()
    return os.path.relpath(path, page.parent) if path.exists() else str(source)


def _is_wordnet(source: Source) -> bool:
    return isinstance(source, str) and source.startswith(PREFIX)
