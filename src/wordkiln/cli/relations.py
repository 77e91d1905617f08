"""The `relations` command."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Context

import wordkiln
from wordkiln.cli import display, options
from wordkiln.cli.options import flag, value
from wordkiln.cli.relations_tables import show_scores, show_targets
from wordkiln.errors import SettingsError
from wordkiln.models.relations.method_table import (
    DEFAULT_FIT_METHODS,
    describe_methods,
    method_names,
)
from wordkiln.models.relations.options import MIN_PROBABILITY, RelationOptions

if TYPE_CHECKING:
    from wordkiln.models.vectors import Vectors

_TESTING = "1. Test the methods (the default)"
_ASKING = "2. Ask about words"
_WRITING = "3. Save the fit, or 4. draw it"
_FITTING = "What to fit, for all four"
_REPLICATING = "Only to replicate the paper (Kafe 2019)"
_FOR_FITTING = ("lang", "pairs", "relation", "transitive", "candidates", "like_vecto", "seed")
_FOR_TESTING = ("questions", "train", "sample")
_METHOD_HELP = (
    f"Repeatable: {describe_methods()}. --word uses {DEFAULT_FIT_METHODS[0]}, and a test all of the others."
)


_TRAIN_HELP = (
    "With `questions`, learn from each question file's own pairs, not from WordNet. "
    "With `both`, learn from WordNet and also tune the ranker to the file's other pairs."
)
_CANDIDATES_HELP = "Which words may be answers: wordnet (the default for WordNet's relations) or all."
_LIKE_VECTO_HELP = (
    "LRCos also learns from pairs with one unknown word, and the test's own words are candidates. "
    "--candidates paper does only the second."
)


def relations(
    context: Context,
    vectors: Annotated[
        list[str], Argument(help="A model folder, a vector file or spacy:NAME. A test may compare several.")
    ],
    top: Annotated[
        int,
        value(f"How many answers to list, and the k of precision at k (default {RelationOptions.top}).", "K"),
    ] = RelationOptions.top,
    lang: options.ModelLang = None,
    as_json: options.AsJson = False,
    questions: Annotated[
        list[str] | None,
        value(
            "bats, or a file or folder like it (default: drawn from WordNet). Repeatable.", "PATH", _TESTING
        ),
    ] = None,
    sample: Annotated[
        int | None,
        value(
            f"How many questions to draw for each relation (default {RelationOptions.sample}).", "N", _TESTING
        ),
    ] = None,
    details: Annotated[
        bool,
        flag("--details", "Also show 95% intervals, precision at k and mean reciprocal rank.", _TESTING),
    ] = False,
    answers: Annotated[bool, flag("--answers", "Show each question's answers.", _TESTING)] = False,
    word: Annotated[
        list[str] | None,
        value("List this word's likely hypernyms, synonyms and so on. Repeatable.", "WORD", _ASKING),
    ] = None,
    min_probability: Annotated[
        float | None,
        value(
            f"Give no answer if the best is less likely than this (default {MIN_PROBABILITY}).", "P", _ASKING
        ),
    ] = None,
    fit: Annotated[Path | None, value("Answer from a fit that --save wrote.", "DIR", _ASKING)] = None,
    save: Annotated[Path | None, value("Save the fit in this folder.", "DIR", _WRITING)] = None,
    figures: Annotated[
        Path | None, value("Draw the relations as SVG files in this folder.", "DIR", _WRITING)
    ] = None,
    force: Annotated[bool, flag("--force", "Replace an earlier fit or figures.", _WRITING)] = False,
    method: Annotated[list[str] | None, value(_METHOD_HELP, "NAME", _FITTING)] = None,
    relation: Annotated[
        list[str] | None, value("Only this relation, such as hypernym. Repeatable.", "NAME", _FITTING)
    ] = None,
    pairs: Annotated[
        list[str] | None,
        value("Learn your own relation from a file of word pairs. Repeatable.", "PATH", _FITTING),
    ] = None,
    transitive: Annotated[
        bool, flag("--transitive", "Count indirect hypernyms and hyponyms too.", _FITTING)
    ] = False,
    candidates: Annotated[str | None, value(_CANDIDATES_HELP, "WORDS", _FITTING)] = None,
    seed: Annotated[
        int | None, value(f"The random seed (default {RelationOptions.seed}).", "N", _FITTING)
    ] = None,
    like_vecto: Annotated[bool, flag("--like-vecto", _LIKE_VECTO_HELP, _REPLICATING)] = False,
    train: Annotated[
        str | None,
        value(_TRAIN_HELP, "SOURCE", _REPLICATING),
    ] = None,
) -> None:
    """Learn WordNet's relations, such as hypernym (poodle, dog), from vectors.

    What is learned is called a fit. You can test it, ask it about words, save it or draw it:

    \b
    1. wordkiln relations VECTORS               test on held-out words
    2. wordkiln relations VECTORS --word WORD   a word's hypernyms and so on
    3. wordkiln relations VECTORS --save DIR    keep the fit, for --fit DIR
    4. wordkiln relations VECTORS --figures DIR draw the relations
    """

    def given(*names: str) -> dict[str, Any]:
        values = {name: context.params[name] for name in names}
        return {name: each for name, each in values.items() if each is not False and each not in (None, ())}

    fitting, testing = given(*_FOR_FITTING), given(*_FOR_TESTING)
    if fit and (not word or save or figures or testing or fitting.keys() - {"relation"}):
        raise SettingsError(
            "--fit answers --word. Of the options for fitting, it takes --relation and --method."
        )
    if min_probability is not None and not (word and 0 <= min_probability <= 1):
        raise SettingsError("--min-probability is for --word, and takes a number from 0 to 1.")
    if top < 1:
        raise SettingsError(f"top = {top}: give 1 or more.")
    if not (word or save or figures):
        scores = wordkiln.relations(vectors, method or (), top=top, answers=answers, **fitting, **testing)
        if as_json:
            display.show_json(scores)
        else:
            show_scores(scores, answers=answers, details=details)
        return

    if len(vectors) > 1:
        raise SettingsError("Only a test compares models. Give one with --word, --save or --figures.")
    [source] = vectors
    unused = list(given("details", "answers"))
    if not figures:
        unused += testing
    if unused:
        raise SettingsError(
            f"--{unused[0]} is for testing. Test in a command without --word, --save or --figures."
        )
    _check_outputs(source, save, figures, force)
    model = wordkiln.load_vectors(source)
    word = _known_words(word or [], model, source)
    written = []
    if fit:
        fitted = wordkiln.load_relations(model, fit)
    elif word or save:
        fitted = wordkiln.fit_relations(model, method or (), save=save, force=force, **fitting)
    # After the fit, which wants a folder to itself, so that the figures may go into that folder too.
    if figures:
        drawn = wordkiln.draw_relations(model, figures, force=force, **fitting, **testing)
        written += [figures / f"{name}.svg" for name in drawn]
    if save:
        written.append(save)
    if word:
        least = MIN_PROBABILITY if min_probability is None else min_probability
        found = [
            {
                "word": each,
                "method": name,
                "relation": asked,
                "targets": fitted.targets(each, asked, name, top, least),
                "probabilities": fitted.gives_probabilities(name),
            }
            for each in word
            for name in method_names(method or fitted.methods[:1])
            for asked in relation or fitted.relations
        ]
        if as_json:
            display.show_json(found)
        else:
            show_targets(found)
    elif as_json:
        display.show_json(written)
    else:
        print(*written, sep="\n")


def _check_outputs(vectors: str, save: Path | None, figures: Path | None, force: bool) -> None:
    """Both before either is written, so that a refused command changes nothing."""
    from wordkiln.api.sources import files_of
    from wordkiln.formats.outputs import check_output_folder
    from wordkiln.models.relations.fit_folder import FIT_FOLDER

    if save:
        check_output_folder(save, FIT_FOLDER, force=force, inputs=files_of([vectors]))
    if figures:
        from wordkiln.models.relations.figures import FIGURES_FOLDER

        check_output_folder(figures, FIGURES_FOLDER, force=force)


def _known_words(words: list[str], model: "Vectors", source: str) -> list[str]:
    """An unknown word does not stop the others. A vector made of n-grams is not enough."""
    from wordkiln.progress import log

    known = [word for word in words if model.row(word) >= 0]
    if missing := [word for word in words if word not in known]:
        message = f"{', '.join(missing)}: not in the vocabulary of {source}."
        if not known:
            raise SettingsError(f"{message} Ask about other words.")
        log.warning("%s", message)
    return known
