"""`evaluate` and `neighbors`: questions to put to any vectors."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from wordkiln.errors import SettingsError
from wordkiln.models.evaluation.benchmarks import read_benchmark
from wordkiln.models.evaluation.similarity import SimilarityScore, score_similarity
from wordkiln.models.files.selection import Selection
from wordkiln.models.storage import load_vectors
from wordkiln.models.vectors import Vectors
from wordkiln.resources.samples import default_benchmarks
from wordkiln.settings import language_code

Source = str | Path | Vectors


def evaluate(
    vectors: Source | Sequence[Source],
    benchmark: str | Path | Sequence[str | Path] = (),
    *,
    lang: str | None = None,
    limit: int | None = None,
) -> list[SimilarityScore]:
    """Score each model on each similarity benchmark. With none given, the language's built-in ones."""
    given = [benchmark] if isinstance(benchmark, str | Path) else benchmark
    benchmarks = [read_benchmark(str(name)) for name in given]
    scores = []
    # A file, unlike a model folder, has no language of its own, so it is asked for no other words.
    for_files = benchmarks or map(read_benchmark, default_benchmarks(language_code(lang or "en")))
    needed = {word for each in for_files for word in each.firsts + each.seconds}
    for name, model in loaded_models(vectors, limit, needed):
        chosen = benchmarks or list(map(read_benchmark, default_benchmarks(language_of(model, lang))))
        if not chosen:
            raise SettingsError(
                f"No benchmark is built in for {language_of(model, lang)!r}. Give --benchmark FILE."
            )
        scores += [score_similarity(name, model, each) for each in chosen]
    return scores


def neighbors(
    vectors: Source | Sequence[Source], word: str | Sequence[str], *, top: int = 10, limit: int | None = None
) -> dict[str, dict[str, list[tuple[str, float]] | None]]:
    """For each word, by model, its nearest words and their cosines; None where the model lacks the word."""
    if top < 1:
        raise SettingsError(f"top = {top}: give 1 or more.")
    found: dict[str, dict[str, list[tuple[str, float]] | None]] = {
        each: {} for each in ([word] if isinstance(word, str) else word)
    }
    for name, model in loaded_models(vectors, limit):
        for each, by_model in found.items():
            by_model[name] = model.nearest(each, top) if each in model else None
    return found


def loaded_models(
    given: Source | Sequence[Source], limit: int | None = None, needed: Iterable[str] | None = None
) -> Iterator[tuple[str, Vectors]]:
    """Each model under its last name, or its whole path where two share that.

    Of a file, only the `needed` words are loaded. A model folder is mapped, and so costs little whole.
    """
    sources = [given] if isinstance(given, str | Path | Vectors) else given
    names = [
        f"vectors {n}" if isinstance(s, Vectors) else Path(s).absolute().name
        for n, s in enumerate(sources, 1)
    ]
    uses = Counter(names)
    for name, source in zip(names, sources, strict=True):
        if isinstance(source, Vectors):
            model = Selection.of(limit, None).apply(source)
        else:
            model = load_vectors(source, limit=limit, words=None if Path(source).is_dir() else needed)
        yield name if uses[name] == 1 else str(source), model


def language_of(model: Vectors, given: str | None) -> str:
    return language_code(given or model.provenance.get("corpus", {}).get("lang", "en"))
