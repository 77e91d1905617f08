"""What the `relations` command prints."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import zip_longest
from statistics import fmean
from typing import TYPE_CHECKING, Any

from wordkiln.cli import display
from wordkiln.errors import printable
from wordkiln.models.marks import marked

if TYPE_CHECKING:
    from wordkiln.models.relations.results import RelationScore


def show_scores(scores: "Sequence[RelationScore]", *, answers: bool, details: bool) -> None:
    show = _show_answers if answers else _show_details if details else _show_precision
    marks = {score.model: getattr(score, "refined", None) for score in scores}
    for number, (model, mark) in enumerate(marks.items()):
        if len(marks) > 1 or mark:
            title = printable(marked(model, mark))
            print(f"\n{title}" if number else title)
        show([score for score in scores if score.model == model])
    display.show_footnotes(marks)


def show_targets(found: list[dict[str, Any]]) -> None:
    tables: dict[str, dict[str, list[str]]] = {}
    for row in found:
        column = [f"{score:.2f} {target}" for target, score in row["targets"]]
        title = f"{row['word']}, by {row['method']}" + (
            ", with probabilities" if row["probabilities"] else ""
        )
        tables.setdefault(printable(title), {})[row["relation"]] = column or ["(none likely)"]
    for number, (title, columns) in enumerate(tables.items()):
        print(f"\n{title}" if number else title)
        display.show_table(list(columns), zip_longest(*columns.values(), fillvalue=""), len(columns))


def _show_precision(scores: "Sequence[RelationScore]") -> None:
    rows: dict[str, list[str]] = {}
    columns: dict[str, dict[str, float | None]] = {}
    for score in scores:
        rows[score.test] = [score.test, f"{score.pairs:,}", f"{score.covered:,}/{score.questions:,}"]
        columns.setdefault(score.method, {})[score.test] = score.precision
    table = [row + [_percent(column.get(test)) for column in columns.values()] for test, row in rows.items()]
    if len(table) > 1:
        table.append(["mean", "", "", *(_percent(_mean(column.values())) for column in columns.values())])
    titles, remark = list(columns), ""
    weighted = {name.partition(":")[0] for name in columns if ":" in name}
    if len(weighted) == 1:
        [name] = weighted
        titles = [title.replace(f"{name}:", "w=") for title in titles]
        remark = f"; w is {name}'s weight"
    display.show_table(["test", "pairs", "covered", *titles], table)
    print(f"\nPrecision at 1 in percent, with uncovered questions as wrong{remark}.")
    _show_origins(scores)


def _mean(shares: Iterable[float | None]) -> float | None:
    known = [share for share in shares if share is not None]
    return fmean(known) if known else None


def _show_details(scores: "Sequence[RelationScore]") -> None:
    def row(score: "RelationScore") -> list[str]:
        return [
            score.test,
            score.method,
            f"{score.covered:,}/{score.questions:,}",
            f"{score.correct:,}",
            _percent(score.precision),
            "-".join(map(_percent, score.interval)) if score.interval else "-",
            _percent(score.precision_at_k),
            "-" if score.mrr is None else f"{score.mrr:.3f}",
        ]

    header = ["test", "method", "covered", "correct", "P@1", "95% interval", f"P@{scores[0].k}", "MRR"]
    display.show_table(header, map(row, scores), text_columns=2)
    print()
    _show_origins(scores)


def _show_answers(scores: "Sequence[RelationScore]") -> None:
    rows = [
        [
            score.test,
            score.method,
            each.question,
            str(each.rank or "-"),
            " ".join(each.answers) or "(unknown word)",
        ]
        for score in scores
        for each in score.answers or ()
    ]
    display.show_table(["test", "method", "question", "rank", "answers"], rows, text_columns=5)
    print()
    _show_candidates(scores)


def _show_origins(scores: "Sequence[RelationScore]") -> None:
    by_method: dict[str, dict[str, str]] = {}
    for score in scores:
        by_method.setdefault(score.method, {})[score.test] = score.trained_on
    usual = next(iter(by_method.values()), {})
    _show_counted("Training pairs", usual)
    for method, origins in by_method.items():
        if not origins.items() <= usual.items():
            _show_counted(f"Training pairs of {method}", origins)
    _show_candidates(scores)


def _show_candidates(scores: "Sequence[RelationScore]") -> None:
    rules = {score.test: f"{score.candidates} ({score.candidate_count:,})" for score in scores}
    _show_counted("Candidates", rules)


def _show_counted(title: str, by_test: dict[str, str]) -> None:
    tests = Counter(by_test.values())
    counted = (f"{text} (for {count})" if len(tests) > 1 else text for text, count in tests.items())
    print(f"{title}: {'; '.join(counted)}.")


def _percent(share: float | None) -> str:
    return "-" if share is None else f"{100 * share:.1f}"
