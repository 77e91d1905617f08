"""The `evaluate` command and its tables."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

import wordkiln
from wordkiln.cli import options
from wordkiln.cli.display import show_footnotes, show_json, show_table
from wordkiln.models.evaluation.analogy_methods import ANALOGY_METHODS
from wordkiln.models.marks import marked

if TYPE_CHECKING:
    from wordkiln.models.evaluation.analogies import AnalogyScore
    from wordkiln.models.evaluation.results import Evaluation
    from wordkiln.models.evaluation.retrieval import Curve
    from wordkiln.models.evaluation.seeds import SeedSpread
    from wordkiln.models.evaluation.similarity import SimilarityScore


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
    """Score models on word similarity and analogy benchmarks, and compare them."""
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
    if evaluation.similarity and evaluation.analogies:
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
    show_footnotes({score.model: score.refined for score in evaluation.scores})


def _name(row: "SimilarityScore | AnalogyScore | Curve | SeedSpread") -> str:
    return marked(row.model, row.refined)


def _show_similarity(scores: "list[SimilarityScore]") -> None:
    is_comparison = len({score.model for score in scores}) > 1
    header = ["benchmark", "model", "covered", "Spearman", "95% interval", "Pearson", "Pearson, all"]
    if is_comparison:
        header += ["shared (pairs)", "against the best"]
    rows = []
    for score in scores:
        row = [
            score.benchmark,
            _name(score),
            f"{score.covered}/{score.pairs}",
            _correlation(score.spearman),
            "{:.2f} to {:.2f}".format(*score.spearman_interval) if score.spearman_interval else "-",
            _correlation(score.pearson),
            _correlation(score.pearson_all),
        ]
        if is_comparison:
            row += [f"{_correlation(score.spearman_shared)} ({score.shared})", _verdict(score)]
        rows.append(row)
    show_table(header, rows, text_columns=2)


def _show_analogies(scores: "list[AnalogyScore]") -> None:
    print("Analogies, right answers among the covered questions:")
    rows: dict[tuple[str, ...], list[str]] = {}
    for score in scores:
        key = score.benchmark, _name(score), score.section
        row = rows.setdefault(key, [*key, f"{score.covered}/{score.questions}"])
        row.append("-" if score.accuracy is None else f"{score.accuracy:.1%}")
    methods = dict.fromkeys(score.method for score in scores)
    show_table(["benchmark", "model", "section", "covered", *methods], rows.values(), text_columns=3)


def _correlation(value: float | None) -> str:
    return "-" if value is None else f"{value:.3f}"


def _verdict(score: "SimilarityScore") -> str:
    from wordkiln.models.evaluation.paired import SIGNIFICANCE

    if score.is_best:
        return "best"
    if score.p_value is None:
        return "-"
    outcome = "worse" if score.p_value < SIGNIFICANCE else "tie"
    evidence = "p<0.001" if score.p_value < 0.001 else f"p={score.p_value:.3f}"
    return f"{outcome}, {evidence}"
