"""The tables that the page shows. Each is also written as it is shown, as CSV and LaTeX."""

from collections.abc import Callable, Iterable
from functools import partial

from wordkiln.formats.result_tables import Cell, Percent, Table
from wordkiln.models.evaluation.analogies import TOTAL
from wordkiln.models.evaluation.measures import SHARE_RIGHT, SPEARMAN, p_text
from wordkiln.models.evaluation.recommendation import contenders, lead_over, level_with_leader
from wordkiln.models.evaluation.tuning import MARK
from wordkiln.reporting.findings import JsonObject, grouped, outcome, title_of
from wordkiln.reporting.glossary import describe_model


def page_tables(results: JsonObject, run: JsonObject | None) -> dict[str, Table]:
    tables = {name: make(results) for name, make in _OF_RESULTS.items()} if results else {}
    if run:
        tables |= {name: make(run) for name, make in _OF_RUN.items()}
    return {name: table for name, table in tables.items() if table.rows}


def unit_of(verdict: JsonObject) -> str:
    return "Spearman" if verdict["measure"] == SPEARMAN else "% right"


def _in_unit(verdict: JsonObject, value: float | None) -> float | None:
    return value if verdict["measure"] == SPEARMAN else _percent(value)


def _percent(share: float | None) -> Percent | None:
    return None if share is None else Percent(100 * share)


def _by_model(cells: Iterable[tuple[str, str, Cell]]) -> Table:
    """From each cell's model, column and value."""
    values = {(model, column): value for model, column, value in cells}
    models = dict.fromkeys(model for model, _ in values)
    columns = dict.fromkeys(column for _, column in values)
    rows: list[list[Cell]] = [[model, *(values.get((model, each)) for each in columns)] for model in models]
    return Table(["Model", *columns], rows)


def _scores(results: JsonObject, measure: str) -> Table:
    verdicts = [each for each in results["verdicts"] if each["measure"] == measure]
    columns = [(f"{title_of(each)} ({unit_of(each)})", each) for each in verdicts]
    table = _by_model(
        (each["model"], column, _in_unit(verdict, each["score"]))
        for column, verdict in columns
        for each in verdict["standings"]
    )
    best = {(each["model"], column) for column, verdict in columns for each in level_with_leader(verdict)}
    tuned = {
        (each["model"], column)
        for column, verdict in columns
        for each in verdict["standings"]
        if each["tuned_on"]
    }
    return table._replace(strong=frozenset(best), daggered=frozenset(tuned))


def _findings(results: JsonObject) -> Table:
    rows: list[list[Cell]] = []
    tuned = set()
    for verdict in results["verdicts"]:
        if len(contenders(verdict)) > 1:
            leader, second, *_ = contenders(verdict)
            rows.append(
                [title_of(verdict), leader["model"], lead_over(second, verdict["measure"]), outcome(verdict)]
            )
            if leader["tuned_on"]:
                tuned.add((title_of(verdict), "Highest score"))
    header = ["Use", "Highest score", "Lead over the next (95% interval)", "Is the lead real?"]
    return Table(header, rows, daggered=frozenset(tuned))


def _comparisons(results: JsonObject) -> Table:
    rows: list[list[Cell]] = []
    for verdict in results["verdicts"]:
        for each in verdict["standings"]:
            scores = [each["score"], *(each["interval"] or (None, None)), each["seed_deviation"]]
            scores += [each["difference"], *(each["difference_interval"] or (None, None))]
            p_value = None if each["p_value"] is None else p_text(each["p_value"])
            use = f"{title_of(verdict)} ({unit_of(verdict)})"
            tuned = ", ".join(each["tuned_on"]) or None
            rows.append([each["model"], use, *(_in_unit(verdict, score) for score in scores), p_value, tuned])
    header = [
        "Model",
        "Use",
        "Score",
        "95% from",
        "95% to",
        "Deviation over seeds",
        "Difference from the leader",
    ]
    return Table(
        [*header, "Difference, 95% from", "Difference, 95% to", "p against the leader", "Tuned on"], rows
    )


def _by_benchmark(
    rows: list[JsonObject], heading: Callable[[JsonObject], str], score: Callable[[JsonObject], Cell]
) -> Table:
    table = _by_model((row["model"], heading(row), score(row)) for row in rows)
    return table._replace(daggered=frozenset((row["model"], heading(row)) for row in rows if row["tuned"]))


def _similarity(results: JsonObject) -> Table:
    return _by_benchmark(
        results["similarity"],
        heading=lambda row: f"{row['benchmark']} ({row['shared']:,} pairs)",
        score=lambda row: row["spearman_shared"],
    )


def _tasks(results: JsonObject) -> Table:
    return _by_benchmark(
        results["tasks"],
        heading=lambda row: f"{row['benchmark']} ({unit_of(row)} of {row['shared']:,})",
        score=lambda row: _in_unit(row, row["score_shared"]),
    )


def _similarity_details(results: JsonObject) -> Table:
    columns = {
        "model": "Model",
        "benchmark": "Benchmark",
        "spearman": "Spearman, known pairs",
        "pearson": "Pearson, known pairs",
        "pearson_all": "Pearson, all pairs",
        "covered": "Known pairs",
        "pairs": "All pairs",
    }
    rows = [_with_dagger(row) for row in results["similarity"]]
    return Table(list(columns.values()), [[row[key] for key in columns] for row in rows])


def _with_dagger(row: JsonObject) -> JsonObject:
    """In a table that has a row for each model and benchmark, the model's name carries the mark."""
    return row | {"model": row["model"] + MARK} if row["tuned"] else row


def _curves(results: JsonObject) -> Table:
    curves = sorted(results["curves"], key=lambda curve: -curve["average_precision"])
    return Table(["Model", "Average precision"], [[row["model"], row["average_precision"]] for row in curves])


def _by_method(rows: list[JsonObject], part: str, heading: str, share: str) -> Table:
    """A row for each model and `part` of a test, and a column for each method."""
    methods = list(grouped(rows, "method"))
    lines: list[list[Cell]] = []
    for name, own in grouped(rows, part).items():
        for model, cells in grouped(own, "model").items():
            shares = {cell["method"]: _percent(cell[share]) for cell in cells}
            known = f"{cells[0]['covered']:,} of {cells[0]['questions']:,}"
            lines.append([model, name, *map(shares.get, methods), known])
    header = ["Model", heading, *(f"{each} (% right)" for each in methods), "Known questions"]
    return Table(header, lines)


def _analogies(results: JsonObject) -> Table:
    totals = [_with_dagger(row) for row in results["analogies"] if row["section"] == TOTAL]
    return _by_method(totals, "benchmark", "Benchmark", "accuracy_all")


def _analogy_sections(results: JsonObject) -> Table:
    is_one = len(grouped(results["analogies"], "benchmark")) == 1
    rows = [
        row if is_one else row | {"section": f"{row['benchmark']}: {row['section']}"}
        for row in map(_with_dagger, results["analogies"])
        if row["section"] != TOTAL
    ]
    return _by_method(rows, "section", "Section", "accuracy_all")


def _relations(results: JsonObject) -> Table:
    return _by_method(results["relations"], "test", "Relation", "precision")


def _seeds(results: JsonObject) -> Table:
    rows: list[list[Cell]] = []
    for row in results["seeds"]:
        units = {SPEARMAN: "Spearman, known questions", SHARE_RIGHT: "% right, known questions"}
        unit = units.get(row["measure"], f"{row['measure']}, % right")
        values = [_in_unit(row, row[key]) for key in ("mean", "standard_deviation", "low", "high")]
        rows.append([row["model"], f"{row['test']} ({unit})", *values, row["seeds"]])
    return Table(["Model", "Test", "Mean", "Standard deviation", "Lowest", "Highest", "Seeds"], rows)


def _neighbors(results: JsonObject) -> Table:
    rows: list[list[Cell]] = []
    for word, by_model in results["neighbors"].items():
        for model, nearest in by_model.items():
            others = None if nearest is None else ", ".join(other for other, _ in nearest)
            rows.append([model, word, others, ", ".join(results["set_apart"].get(word, {}).get(model, []))])
    return Table(["Model", "Word", "Nearest words", "Its forms and terms"], rows)


def _kinds(results: JsonObject) -> Table:
    kinds = dict(describe_model(name, about) for name, about in results["models"].items())
    return Table(["Kind", "What it is"], [[kind, line] for kind, line in kinds.items()])


def _models(results: JsonObject) -> Table:
    options = {
        "epochs": "Epochs",
        "window": "Window",
        "negative": "Negatives",
        "sample": "Subsampling",
        "learning_rate": "Learning rate",
        "seed": "Seed",
    }
    rows: list[list[Cell]] = []
    for name, about in results["models"].items():
        if about:
            training = about.get("training", {})
            # As text, since a setting is not rounded as a score is.
            given = [str(training[option]) if option in training else None for option in options]
            seconds = round(about["seconds"]) if "seconds" in about else None
            rows.append([name, about["words"], about["dim"], *given, seconds])
    return Table(["Model", "Words", "Dimensions", *options.values(), "Seconds"], rows)


def _corpus(run: JsonObject) -> Table:
    rows: list[list[Cell]] = []

    def dropped(kind: str) -> list[list[Cell]]:
        return [[f"{kind.capitalize()} removed: {why}", n] for why, n in run["dropped"].get(kind, {}).items()]

    rows += [["Documents read", run["documents"]], *dropped("documents")]
    for kind in run["dropped"]:
        if kind not in ("documents", "sentences"):
            rows += dropped(kind)
    rows += [["Sentences read", run["read"]], *dropped("sentences"), ["Sentences kept", run["sentences"]]]
    if "parse" in run["stages"]:
        rows += [
            ["Sentences that the parser failed on", run["quarantined"]],
            ["Sentences parsed", run["parsed"]],
        ]
    return Table(["Step", "Count"], rows)


def _stages(run: JsonObject) -> Table:
    rows: list[list[Cell]] = []
    for name, stage in run["stages"].items():
        left = "" if stage["complete"] else f" ({stage['done']} of {stage['total'] or '?'} jobs)"
        rows.append([name + left, round(stage["seconds"])])
    return Table(["Stage", "Seconds"], rows)


_OF_RESULTS: dict[str, Callable[[JsonObject], Table]] = {
    "scores": partial(_scores, measure=SPEARMAN),
    "answers": partial(_scores, measure=SHARE_RIGHT),
    "findings": _findings,
    "comparisons": _comparisons,
    "similarity": _similarity,
    "similarity-details": _similarity_details,
    "curves": _curves,
    "tasks": _tasks,
    "analogies": _analogies,
    "analogy-sections": _analogy_sections,
    "relations": _relations,
    "seeds": _seeds,
    "neighbors": _neighbors,
    "kinds": _kinds,
    "models": _models,
}
_OF_RUN: dict[str, Callable[[JsonObject], Table]] = {"corpus": _corpus, "stages": _stages}
PAGE_TABLES = (*_OF_RESULTS, *_OF_RUN)
