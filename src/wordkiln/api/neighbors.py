"""`neighbors`: each model's nearest words, and for a dependency model, why they are near."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING

from wordkiln.api.sources import Source, listed, named, opened
from wordkiln.errors import SettingsError
from wordkiln.formats.notebook import html_notes, html_table
from wordkiln.models.close_spellings import close_spellings
from wordkiln.models.marks import footnote, mark_of, marked
from wordkiln.models.queries import terms_in
from wordkiln.models.training.kinds import MODEL_KINDS
from wordkiln.models.vectors import Vectors
from wordkiln.models.word_lookup import RARE_COUNT, Match
from wordkiln.progress import log

if TYPE_CHECKING:
    from wordkiln.analysis.explain import Explanation

_EXPLAINED_NEIGHBORS = 3
_SHOWN_APART = 12

# A word's nearest words and their cosines, or None if the model lacks the word.
Nearest = list[tuple[str, float]] | None


@dataclass(frozen=True)
class Notes:
    """What to know of one model's answer for one word or sum.

    Attributes:
        matches: For the word, or each word of the sum, where its vector is from, or None if it has none.
        rare: The counts of the neighbours that are rare.
        inflections: The word's other forms and their cosines, if they were set apart from its neighbours.
        terms: The near terms that contain the word and their cosines, if they were set apart too.
    """

    matches: dict[str, Match | None]
    rare: dict[str, int]
    inflections: list[tuple[str, float]]
    terms: list[tuple[str, float]] = field(default_factory=list)

    def remarks(self) -> list[str]:
        remarks = []
        for word, match in self.matches.items():
            if match is None and len(self.matches) > 1:
                remarks.append(f"{word} is unknown")
            elif match and match.remark:
                remarks.append(f"{word} is {match.remark}")
        if self.inflections:
            whose = "its" if len(self.matches) == 1 else "the words'"
            remarks.append(f"{whose} inflections are set apart: {_first_words(self.inflections)}")
        if self.terms:
            remarks.append(f"terms that contain it are set apart: {_first_words(self.terms)}")
        return remarks


def _first_words(ranked: list[tuple[str, float]]) -> str:
    more = len(ranked) - _SHOWN_APART
    return ", ".join(word for word, _ in ranked[:_SHOWN_APART]) + (f" and {more} more" if more > 0 else "")


# Without its own equality, it equals a dictionary of the same items, as any mapping does.
@dataclass(frozen=True, eq=False)
class Neighbors(Mapping[str, dict[str, Nearest]]):
    """What `neighbors` found. It is also a mapping, with the items of `nearest`.

    Attributes:
        nearest: By word and then model, the nearest words and their cosines, or None for an unknown word.
        suggestions: For each word that some model lacks, close spellings that it has.
        explanations: With `explain`, by model, the contexts that pairs of words share.
        refined: By refined model, what it was refined with.
        notes: By word and then model, answers through a lemma or n-grams, rare words and those set apart.
    """

    nearest: dict[str, dict[str, Nearest]]
    suggestions: dict[str, list[str]]
    explanations: "dict[str, list[Explanation]]"
    refined: dict[str, str] = field(default_factory=dict)
    notes: dict[str, dict[str, Notes]] = field(default_factory=dict)

    def table(self, word: str) -> tuple[str, list[str], list[tuple[str, ...]]]:
        """The title, header and rows in which a word's neighbours are shown."""
        columns = []
        for name, nearest in self.nearest[word].items():
            rare = {other: f" ({count}×)" for other, count in self.notes[word][name].rare.items()}
            cells = [f"{cosine:.2f} {other}{rare.get(other, '')}" for other, cosine in nearest or ()]
            columns.append(["(unknown word)"] if nearest is None else cells)
        close = self.suggestions.get(word)
        title = f"{word} (close spellings: {', '.join(close)})" if close else word
        header = [marked(name, self.refined.get(name)) for name in self.nearest[word]]
        return title, header, list(zip_longest(*columns, fillvalue=""))

    def remarks(self, word: str) -> list[str]:
        """A word's `notes`, as sentences."""
        return [
            f"In {name}, {remark}." for name, notes in self.notes[word].items() for remark in notes.remarks()
        ]

    def footnotes(self) -> list[str]:
        lines = [footnote(name, mark) for name, mark in self.refined.items()]
        if any(notes.rare for by_model in self.notes.values() for notes in by_model.values()):
            lines.append(f"A word that training saw fewer than {RARE_COUNT} times has its count beside it.")
        return lines

    def _repr_html_(self) -> str:
        tables = (html_table(*self.table(word)) + html_notes(self.remarks(word)) for word in self)
        return "".join(tables) + html_notes(self.footnotes())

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
    inflections: bool = False,
    explain: bool = False,
    run: str | Path | None = None,
    where: str | Sequence[str] | None = None,
) -> Neighbors:
    """Find each word's nearest words in each model, by cosine.

    Args:
        vectors: One model or several: a `Vectors`, gensim's `KeyedVectors`, a model folder, a vector file or
            `spacy:NAME`.
        word: One word or several. Each may be a phrase, or a sum such as `king - man + woman`.
        top: How many neighbours to give.
        limit: Read only each model's first rows.
        inflections: Rank a word's own forms, and terms that contain it, among its neighbours.
        explain: For a dependency model, also find the contexts that each word shares with its first
            neighbours and with the other words.
        run: For `explain`, the run that a model came from, if the model is not inside it.
        where: For `explain`, conditions that the documents must meet, such as "year>=1945".

    Returns:
        The neighbours by word and then by the model's name.

    Example:
        >>> found = wordkiln.neighbors("runs/first/models/deps-100", "king", top=3)
        >>> for other, cosine in found["king"]["deps-100"]:
        ...     print(other, cosine)
    """
    if top < 1:
        raise SettingsError(f"top = {top}: give 1 or more.")
    if where and not explain:
        raise SettingsError("--where selects the documents that --explain reads. Give --explain too.")
    found = Neighbors(nearest={each: {} for each in listed(word)}, suggestions={}, explanations={})
    for name, source in named(vectors).items():
        model = opened(source, limit)
        if mark := mark_of(model.provenance):
            found.refined[name] = mark
        if model.lacks_lemma_table:
            log.warning(
                "%s: has lemmas and no table of their forms. Ask for lemmas, or train it again.", name
            )
        for each, by_model in found.items():
            by_model[name], notes = _answer(model, each, top, inflections)
            found.notes.setdefault(each, {})[name] = notes
            unseen = [term for term, match in notes.matches.items() if not match or match.source == "n-grams"]
            if unseen and not found.suggestions.get(each):
                found.suggestions[each] = close_spellings(unseen[0], model.words)
        if explain and _learned_from_pairs(model):
            nearest = {each: by_model[name] or [] for each, by_model in found.items()}
            found.explanations[name] = _explain(name, model, nearest, Path(run or _run_of(source)), where)
    if explain and not found.explanations:
        raise SettingsError("--explain shows dependency contexts, so it needs a `deps` model's folder.")
    return found


def _answer(model: Vectors, word: str, top: int, with_inflections: bool) -> tuple[Nearest, Notes]:
    if not isinstance(word, str):
        raise SettingsError(f"word = {word!r}: give a string. For a vector, use `Vectors.nearest`.")
    terms = terms_in(model.finder, word)
    matches = {term.word: model.find(term.word) for term in terms}
    if None in matches.values():
        return None, Notes(matches, rare={}, inflections=[])
    [around] = model.neighborhoods([word], top, inflections=with_inflections or None)
    counts = {other: model.count_at(model.row(other)) for other, _ in around.nearest}
    rare = {other: count for other, count in counts.items() if count and count < RARE_COUNT}
    return around.nearest, Notes(matches, rare, around.inflections, around.terms)


def _learned_from_pairs(model: Vectors) -> bool:
    kind = MODEL_KINDS.get(model.provenance.get("training", {}).get("model"))
    return kind is not None and kind.has_words_of_pairs


def _run_of(source: str | Path | Vectors) -> Path:
    return Path() if isinstance(source, Vectors) else Path(source).expanduser().resolve().parent.parent


def _explain(
    name: str,
    model: Vectors,
    nearest: dict[str, list[tuple[str, float]]],
    run: Path,
    where: str | Sequence[str] | None,
) -> "list[Explanation]":
    from wordkiln.analysis.explain import explain_pairs
    from wordkiln.api.open import open as open_corpus
    from wordkiln.formats.run_folder import RunFolder
    from wordkiln.workers.graph.products import contexts_name

    if not RunFolder(run).is_run:
        raise SettingsError(f"{name}: is not inside a run, and --explain needs its parses. Give --run RUN.")
    corpus, trained_on = open_corpus(run, where=where), model.provenance["corpus"]
    if trained_on.get("lemmas", corpus.settings.lemmas) != corpus.settings.lemmas:
        raise SettingsError(
            f"{name}: and the contexts of {run} differ in --lemmas, so they cannot explain it."
        )
    own = {word: match.word for word in nearest if (match := model.find(word))}
    pairs = [(own[word], other) for word in own for other, _ in nearest[word][:_EXPLAINED_NEIGHBORS]]
    asked = list(own.values())
    pairs += [(word, other) for at, word in enumerate(asked) for other in asked[at + 1 :] if other != word]
    contexts = contexts_name(corpus.settings, trained_on.get("recipe"))
    return explain_pairs(corpus, contexts, list(dict.fromkeys(pairs)))
