"""The `evaluate` command and its tables."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

import wordkiln
from wordkiln.cli import options
from wordkiln.cli.display import show_json, show_table
from wordkiln.errors import printable
from wordkiln.models.evaluation.analogy_methods import ANALOGY_METHODS
from wordkiln.models.evaluation.measures import SIGNIFICANCE, SPEARMAN, difference_text, p_phrase, score_text
from wordkiln.models.marks import marked

if TYPE_CHECKING:
    from wordkiln.models.evaluation.analogies import AnalogyScore
    from wordkiln.models.evaluation.results import Evaluation
    from wordkiln.models.evaluation.retrieval import Curve
    from wordkiln.models.evaluation.seeds import SeedSpread
    from wordkiln.models.evaluation.similarity import SimilarityScore
    from wordkiln.models.evaluation.task_scores import TaskScore

_DIFFERENCE = "difference (95% interval)"


def evaluate(
    context: typer.Context,
    vectors: Annotated[
        list[str],
        Argument(
            help="Model folders, vector files, spacy:NAME, hf:NAME, wordnet:path or wordnet:wup.",
            metavar="VECTORS...",
        ),
    ],
    benchmark: options.Benchmarks = None,
    lang: options.ModelLang = None,
    method: Annotated[
        list[str] | None,
        Option(help=f"How to solve analogies: {', '.join(ANALOGY_METHODS)} (default all).", metavar="NAME"),
    ] = None,
    limit: options.Limit = None,
    skip_shared_synsets: options.SkipSharedSynsets = None,
    report: Annotated[
        Path | None, Option(help="Also write a report: an .html file, or a folder.", metavar="PATH")
    ] = None,
    force: Annotated[bool, Option("--force", help="Replace an earlier report.")] = False,
    as_json: options.AsJson = False,
) -> None:
    """Score models on word pairs, analogies, sentence pairs or labelled texts and words, and compare them."""
    evaluation = wordkiln.evaluate(**options.given(context))
    if as_json:
        show_json(evaluation.scores)
    else:
        _show_evaluation(evaluation)
    if report:
        print(f"Report: {report}", file=sys.stderr)


def _show_evaluation(evaluation: "Evaluation") -> None:
    if evaluation.similarity:
        _show_similarity(evaluation.similarity)
    if evaluation.curves:
        print("\nRanking WordSim-353's similar pairs above its related ones:")
        rows = [[_name(curve), f"{curve.average_precision:.3f}"] for curve in evaluation.curves]
        show_table(["model", "average precision"], rows)
    if evaluation.similarity and evaluation.tasks:
        print()
    if evaluation.tasks:
        _show_tasks(evaluation.tasks)
    if (evaluation.similarity or evaluation.tasks) and evaluation.analogies:
        print()
    if evaluation.analogies:
        _show_analogies(evaluation.analogies)
    if evaluation.seeds:
        print("\nOver the models that differ only in their seed:")
        rows = [
            [
                each.test,
                each.measure,
                _name(each),
                str(each.seeds),
                f"{each.mean:.3f}",
                f"{each.standard_deviation:.3f}",
            ]
            for each in evaluation.seeds
        ]
        show_table(
            ["benchmark", "measure", "model", "seeds", "mean", "standard deviation"], rows, text_columns=3
        )
    if evaluation.footnotes:
        print("", *map(printable, evaluation.footnotes), sep="\n")


def _name(row: "Curve | SeedSpread") -> str:
    return marked(row.model, row.refined)


def _names(score: "SimilarityScore | TaskScore | AnalogyScore") -> tuple[str, str]:
    from wordkiln.models.evaluation.results import names_of

    return names_of(score)


def _show_similarity(scores: "list[SimilarityScore]") -> None:
    is_comparison = len({score.model for score in scores}) > 1
    header = ["benchmark", "model", "covered", "Spearman", "95% interval", "Pearson", "Pearson, all"]
    if is_comparison:
        header += ["shared (pairs)", _DIFFERENCE, "against the best"]
    rows = []
    for score in scores:
        row = [
            *_names(score),
            f"{score.covered}/{score.pairs}",
            _correlation(score.spearman),
            "{:.2f} to {:.2f}".format(*score.spearman_interval) if score.spearman_interval else "-",
            _correlation(score.pearson),
            _correlation(score.pearson_all),
        ]
        if is_comparison:
            row += [
                f"{_correlation(score.spearman_shared)} ({score.shared})",
                *_against_best(score, SPEARMAN),
            ]
        rows.append(row)
    show_table(header, rows, text_columns=2)


def _show_tasks(scores: "list[TaskScore]") -> None:
    is_comparison = len({score.model for score in scores}) > 1
    header = ["benchmark", "model", "kind", "covered", "score", "95% interval"]
    if is_comparison:
        header += ["shared (questions)", _DIFFERENCE, "against the best"]
    rows = []
    for score in scores:
        own, shared = (
            "-" if each is None else score_text(each, score.measure)
            for each in (score.score, score.score_shared)
        )
        interval = " to ".join(score_text(end, score.measure) for end in score.interval or ()) or "-"
        row = [*_names(score), score.kind, f"{score.covered}/{score.questions}", own, interval]
        if is_comparison:
            row += [f"{shared} ({score.shared})", *_against_best(score, score.measure)]
        rows.append(row)
    show_table(header, rows, text_columns=3)
    print("A percentage is the share of right answers, and any other score is Spearman's correlation.")
    for name, majority in {score.benchmark: score.majority for score in scores if score.majority}.items():
        print(printable(f"In {name}, always giving the commonest label gets {majority:.1%}."))


def _show_analogies(scores: "list[AnalogyScore]") -> None:
    print("Analogies, right answers among the covered questions:")
    rows: dict[tuple[str, ...], list[str]] = {}
    for score in scores:
        key = *_names(score), score.section
        row = rows.setdefault(key, [*key, f"{score.covered}/{score.questions}"])
        row.append("-" if score.accuracy is None else f"{score.accuracy:.1%}")
    methods = dict.fromkeys(score.method for score in scores)
    show_table(["benchmark", "model", "section", "covered", *methods], rows.values(), text_columns=3)


def _correlation(value: float | None) -> str:
    return "-" if value is None else f"{value:.3f}"


def _against_best(score: "SimilarityScore | TaskScore", measure: str) -> list[str]:
    """The difference, and the verdict on it."""
    if score.difference is None:
        return ["", "best" if score.is_best else "-"]
    difference = difference_text(score.difference, score.difference_interval, measure)
    if score.p_value is None:
        return [difference, "-"]
    outcome = "worse" if score.p_value < SIGNIFICANCE else "tie"
    return [difference, f"{outcome}, {p_phrase(score.p_value).replace(' ', '')}"]
