"""`relations`: fit semantic relations to any vectors, then score, save, question or draw the fit."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from wordkiln.api.sources import Source, files_of, language_of, listed, named, opened
from wordkiln.errors import InputError
from wordkiln.formats.fingerprints import checksum
from wordkiln.formats.outputs import check_output_folder, output_folder
from wordkiln.models.marks import has_seen_wordnet
from wordkiln.models.relations.candidates import shared_vocabulary
from wordkiln.models.relations.fit import RelationFit, fit_all_pairs
from wordkiln.models.relations.fit_cache import cached, fit_key
from wordkiln.models.relations.fit_folder import FIT_FOLDER, load_fit, save_fit
from wordkiln.models.relations.method_table import (
    DEFAULT_FIT_METHODS,
    DEFAULT_METHODS,
    DEFAULT_PLAIN_METHODS,
    joint_methods,
    method_names,
)
from wordkiln.models.relations.options import FEWEST_RANKER_WORDS, CandidateWords, RelationOptions, TrainOn
from wordkiln.models.relations.pair_files import PairSet, read_pair_sets
from wordkiln.models.relations.results import RelationScore
from wordkiln.models.relations.scoring import score_relations
from wordkiln.models.relations.training_pairs import TrainingPairs
from wordkiln.models.vectors import UNKNOWN, Vectors
from wordkiln.models.wordnet.lexicon import Lexicon, load_lexicon, wordnet_file
from wordkiln.progress import log
from wordkiln.resources.benchmarks import benchmark_path

Names = str | Sequence[str]
Paths = str | Path | Sequence[str | Path]


def relations(
    vectors: Source | Sequence[Source],
    method: Names = (),
    *,
    questions: Paths = (),
    train: TrainOn = RelationOptions.train,
    sample: int = RelationOptions.sample,
    lang: str | None = None,
    pairs: Paths = (),
    relation: Names = (),
    candidates: CandidateWords = RelationOptions.candidates,
    transitive: bool = False,
    like_vecto: bool = False,
    seed: int = RelationOptions.seed,
    top: int = RelationOptions.top,
    answers: bool = False,
) -> list[RelationScore]:
    """Test how well each method finds a word's targets, from fits that leave that word out.

    Args:
        vectors: A `Vectors`, a model folder, a vector file or `spacy:NAME`. Several are compared: they get
            the same questions and candidates, from the words that they all have.
        method: Methods such as `lrcos`, `3cosweight:3` or `ranker`. The default is those of Kafe (2019).
        questions: `bats`, `bats-pt`, or BATS files or folders. The default is words drawn from each relation.
        train: `questions` learns from each question file's own pairs, and not from the relation in its name.
            `both` learns from that relation, and tunes the ranker to the file's other pairs.
        sample: How many questions to draw from each relation.
        lang: The vectors' language. The default is that of their run, or else English.
        pairs: Files of your own pairs, each a relation named after its file, in place of WordNet's.
        relation: Only these relations, such as `hypernym`.
        candidates: The words that may be answers: `wordnet`, `all` for the whole vocabulary, or `paper` for
            WordNet's and the test's own. The default is `wordnet` for WordNet's relations, and else `all`.
        transitive: Take hypernyms and hyponyms at any distance.
        like_vecto: Replicate Kafe (2019): `paper` candidates, and LRCos also learns from half-known pairs.
        seed: The seed of drawn questions, and of methods that use random numbers.
        top: The k of precision at k, and the number of answers to keep.
        answers: Keep each question's answers.

    Returns:
        A score for each model, test and method. Its attributes are the keys of `--json`.

    Example:
        >>> for score in wordkiln.relations("spacy:en_core_web_lg", "lrcos", relation="antonym"):
        ...     print(score.test, score.precision)
    """
    methods = method_names(listed(method) or DEFAULT_METHODS)
    options = RelationOptions(
        relations=tuple(listed(relation)),
        candidates=candidates,
        transitive=transitive,
        like_vecto=like_vecto,
        seed=seed,
        train=train,
        sample=sample,
        top=top,
        answers=answers,
    )
    sources = named(vectors)
    if len(sources) == 1:
        sources = {name: opened(source) for name, source in sources.items()}
    given = _read_inputs(list(sources.values()), options, lang=lang, questions=questions, pairs=pairs)
    shared = shared_vocabulary(map(opened, sources.values())) if len(sources) > 1 else None
    scores = []
    for name, source in sources.items():
        rows = score_relations(
            opened(source), given.lexicon, methods, given.questions, given.pairs, options, shared_words=shared
        )
        scores += [replace(row, model=name) for row in rows]
    return scores


def fit_relations(
    vectors: Source,
    method: Names = (),
    *,
    save: str | Path | None = None,
    force: bool = False,
    lang: str | None = None,
    pairs: Paths = (),
    relation: Names = (),
    candidates: CandidateWords = RelationOptions.candidates,
    transitive: bool = False,
    like_vecto: bool = False,
    seed: int = RelationOptions.seed,
) -> RelationFit:
    """Fit the relations on all their pairs, to ask about any word that the vectors have.

    Args:
        vectors: A `Vectors`, a model folder, a vector file or `spacy:NAME`.
        method: The methods to fit, besides the offsets, which every fit has. The default is `ranker` and
            `lrcos`, or with `pairs` only `lrcos`. A fit with the ranker is cached, and so made only once.
        save: A folder to save the fit in.
        force: Replace a fit that is in that folder.
        lang, pairs, relation, candidates, transitive, like_vecto, seed: As for `relations`.

    Returns:
        The fit, whose `targets` answers questions.

    Example:
        >>> fit = wordkiln.fit_relations("spacy:en_core_web_lg", "ranker", save="fit")
        >>> best, score = fit.targets("labradoodle", "hypernym")[0]
    """
    methods = method_names(listed(method))
    options = RelationOptions(
        relations=tuple(listed(relation)),
        candidates=candidates,
        transitive=transitive,
        like_vecto=like_vecto,
        seed=seed,
    )
    if save:
        check_output_folder(save, FIT_FOLDER, force=force, inputs=files_of([vectors]))
    model = opened(vectors)
    given = _read_inputs([model], options, lang=lang, questions=(), pairs=pairs)
    methods = methods or _default_fit_methods(model, given)
    fit = _fitted(model, given, methods, options)
    if save:
        save_fit(fit, Path(save), force)
    return fit


def load_relations(vectors: Source, fit: str | Path) -> RelationFit:
    """Open a saved fit.

    Args:
        vectors: The vectors that it was fitted to. Others are refused.
        fit: The folder that `fit_relations` saved it in.

    Returns:
        The fit, which answers as it did before it was saved.

    Example:
        >>> fit = wordkiln.load_relations("spacy:en_core_web_lg", "fit")
        >>> best, score = fit.targets("unfollow", "antonym")[0]
    """
    return load_fit(Path(fit).expanduser(), opened(vectors))


def draw_relations(
    vectors: Source,
    figures: str | Path | None = None,
    *,
    force: bool = False,
    questions: Paths = (),
    train: TrainOn = RelationOptions.train,
    sample: int = RelationOptions.sample,
    lang: str | None = None,
    pairs: Paths = (),
    relation: Names = (),
    candidates: CandidateWords = RelationOptions.candidates,
    transitive: bool = False,
    like_vecto: bool = False,
    seed: int = RelationOptions.seed,
) -> dict[str, str]:
    """Draw the three figures of Kafe (2019): words and relation vectors on their principal components.

    Args:
        vectors: A `Vectors`, a model folder, a vector file or `spacy:NAME`.
        figures: A folder in which to write each figure as NAME.svg.
        force: Replace figures that are in that folder.
        questions, train, sample: As for `relations`. The pairs shown come from these tests.
        lang, pairs, relation, candidates, transitive, like_vecto, seed: As for `relations`.

    Returns:
        SVG text by name: `analogies`, `relation-pairs` and `relation-vectors`. A figure for which the vectors
        have no words is left out.

    Example:
        >>> svg = wordkiln.draw_relations("spacy:en_core_web_lg")["relation-vectors"]
    """
    from wordkiln.models.relations.figures import FIGURES_FOLDER, draw_figures

    options = RelationOptions(
        relations=tuple(listed(relation)),
        candidates=candidates,
        transitive=transitive,
        like_vecto=like_vecto,
        seed=seed,
        train=train,
        sample=sample,
    )
    if figures:
        check_output_folder(figures, FIGURES_FOLDER, force=force)
    model = opened(vectors)
    given = _read_inputs([model], options, lang=lang, questions=questions, pairs=pairs)
    drawn = draw_figures(
        model,
        given.lexicon,
        given.lang,
        questions=given.questions,
        pairs=given.pairs,
        options=options,
    )
    if not drawn:
        raise InputError("The vectors have no pair of related words to draw. Is --lang their language?")
    if figures:
        with output_folder(figures, FIGURES_FOLDER, force=force) as draft:
            for name, svg in drawn.items():
                (draft / f"{name}.svg").write_text(svg, encoding="utf-8")
    return drawn


@dataclass(frozen=True)
class _Inputs:
    lang: str
    lexicon: Lexicon
    questions: list[PairSet]
    pairs: list[PairSet]


def _read_inputs(
    sources: list[Source], options: RelationOptions, *, lang: str | None, questions: Paths, pairs: Paths
) -> _Inputs:
    question_sets = read_pair_sets(map(benchmark_path, listed(questions)))
    own_pairs = read_pair_sets(listed(pairs))
    lang = language_of(sources, lang)
    # This is how a language that has no wordnet is fitted.
    is_self_sufficient = options.candidates == "all" and (own_pairs or options.train == "questions")
    lexicon = Lexicon("", [], {}) if is_self_sufficient else load_lexicon(lang)
    return _Inputs(lang, lexicon, question_sets, own_pairs)


def _default_fit_methods(model: Vectors, given: _Inputs) -> list[str]:
    if given.pairs or (model.rows(given.lexicon.words) != UNKNOWN).sum() < FEWEST_RANKER_WORDS:
        return list(DEFAULT_PLAIN_METHODS)
    if has_seen_wordnet(model.provenance):
        log.warning("The ranker is left out, since vectors that were refined with WordNet mislead it.")
        return list(DEFAULT_PLAIN_METHODS)
    return list(DEFAULT_FIT_METHODS)


def _fitted(model: Vectors, given: _Inputs, methods: list[str], options: RelationOptions) -> RelationFit:
    def fit() -> RelationFit:
        return fit_all_pairs(TrainingPairs(model, given.lexicon, options, given.pairs), methods)

    # The others take seconds.
    slow_methods = list(joint_methods(methods).values())
    if not slow_methods:
        return fit()
    code = [method.train.load().__module__ for method in slow_methods]
    wordnet = checksum(wordnet_file(given.lang)) if given.lexicon.wordnet else None
    key = fit_key(
        model,
        [__name__, *code],
        wordnet,
        given.pairs,
        has_seen_wordnet(model.provenance),
        sorted(methods),
        options,
    )
    return cached(key, fit, save_fit, lambda folder: load_fit(folder, model))
