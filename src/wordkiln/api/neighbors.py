"""`neighbors`: each model's nearest words, and for a dependency model, why they are near."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from wordkiln.api.sources import Source, listed, named, opened
from wordkiln.errors import SettingsError
from wordkiln.models.marks import mark_of
from wordkiln.models.training.kinds import MODEL_KINDS, PAIRS
from wordkiln.models.vectors import UNKNOWN, Vectors

if TYPE_CHECKING:
    from wordkiln.pipeline.explaining import Explanation

_EXPLAINED_NEIGHBORS = 3
_SUGGESTIONS = 5

# A word's nearest words and their cosines, or None if the model lacks the word.
Nearest = list[tuple[str, float]] | None


# Without its own equality, it equals a dictionary of the same items, as any mapping does.
@dataclass(frozen=True, eq=False)
class Neighbors(Mapping[str, dict[str, Nearest]]):
    """What `neighbors` found. It is also a mapping, with the items of `nearest`.

    Attributes:
        nearest: By word and then model, the nearest words and their cosines, or None for an unknown word.
        suggestions: For each word that some model lacks, close spellings that it has.
        explanations: With `explain`, by model, the contexts that pairs of words share.
        refined: By refined model, what it was refined with.
    """

    nearest: dict[str, dict[str, Nearest]]
    suggestions: dict[str, list[str]]
    explanations: "dict[str, list[Explanation]]"
    refined: dict[str, str] = field(default_factory=dict)

    def __getitem__(self, word: str) -> dict[str, Nearest]:
        return self.nearest[word]

    def __iter__(self) -> Iterator[str]:
        return iter(self.nearest)

    def __len__(self) -> int:
        return len(self.nearest)


def neighbors(
    vectors: Source | Sequence[Source],
    word: str | Sequence[str],
    *,
    top: int = 10,
    limit: int | None = None,
    explain: bool = False,
    run: str | Path | None = None,
) -> Neighbors:
    """Find each word's nearest words in each model, by cosine.

    Args:
        vectors: One model or several: a `Vectors`, a model folder, a vector file or `spacy:NAME`.
        word: One word or several.
        top: How many neighbours to give.
        limit: Read only each model's first rows.
        explain: For a dependency model, also find the contexts that each word shares with its first
            neighbours and with the other words.
        run: For `explain`, the run that a model came from, if the model is not inside it.

    Returns:
        The neighbours by word and then by the model's name.

    Example:
        >>> found = wordkiln.neighbors("runs/first/models/deps-100", "king", top=3)
        >>> for other, cosine in found["king"]["deps-100"]:
        ...     print(other, cosine)
    """
    if top < 1:
        raise SettingsError(f"top = {top}: give 1 or more.")
    found = Neighbors(nearest={each: {} for each in listed(word)}, suggestions={}, explanations={})
    for name, source in named(vectors).items():
        model = opened(source, limit)
        if mark := mark_of(model.provenance):
            found.refined[name] = mark
        for each, by_model in found.items():
            by_model[name] = model.nearest(each, top) if each in model else None
            if model.row(each) == UNKNOWN and not found.suggestions.get(each):
                found.suggestions[each] = _close_spellings(each, model.words)
        if explain and _learned_from_pairs(model):
            nearest = {each: by_model[name] or [] for each, by_model in found.items()}
            found.explanations[name] = _explain(name, model, nearest, Path(run or _run_of(source)))
    if explain and not found.explanations:
        raise SettingsError("--explain shows dependency contexts, so it needs a `deps` model's folder.")
    return found


def _close_spellings(word: str, vocabulary: list[str]) -> list[str]:
    """The fewest edits first, and among equals the most frequent."""
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    edits = min(1 + len(word) // 4, 3)
    matches = process.extract(
        word.lower(), vocabulary, scorer=OSA.distance, score_cutoff=edits, limit=_SUGGESTIONS
    )
    return [match for match, _, _ in matches]


def _learned_from_pairs(model: Vectors) -> bool:
    kind = MODEL_KINDS.get(model.provenance.get("training", {}).get("model"))
    return kind is not None and PAIRS in kind.reads


def _run_of(source: Source) -> Path:
    return Path() if isinstance(source, Vectors) else Path(source).expanduser().resolve().parent.parent


def _explain(
    name: str, model: Vectors, nearest: dict[str, list[tuple[str, float]]], run: Path
) -> "list[Explanation]":
    from wordkiln.formats.run_folder import RunFolder
    from wordkiln.pipeline.explaining import explain_pairs
    from wordkiln.pipeline.recipes import PairSettings
    from wordkiln.workers.stages.products import contexts_name
    from wordkiln.workers.state.reading import open_catalog

    if not RunFolder(run).is_run:
        raise SettingsError(f"{name}: is not inside a run, and --explain needs its parses. Give --run RUN.")
    catalog, corpus = open_catalog(run), model.provenance["corpus"]
    contexts = catalog.require(contexts_name(catalog.manifest.settings, corpus.get("recipe")), verify=False)
    settings = PairSettings.of(contexts.settings)
    if corpus.get("lemmas", settings.lemmas) != settings.lemmas:
        raise SettingsError(
            f"{name}: and the contexts of {run} differ in --lemmas, so they cannot explain it."
        )
    own = {word: model.words[model.row(word)] for word in nearest if word in model}
    pairs = [(own[word], other) for word in own for other, _ in nearest[word][:_EXPLAINED_NEIGHBORS]]
    asked = list(own.values())
    pairs += [(word, other) for at, word in enumerate(asked) for other in asked[at + 1 :] if other != word]
    shards = [job.name for job in catalog.jobs(catalog.manifest.parsing_stage)]
    counts = catalog.folder.counts(contexts.name)
    return explain_pairs(catalog.folder, counts, shards, list(dict.fromkeys(pairs)), settings)
