"""An evaluation's results as tables."""

from typing import Any

from wordkiln.formats.result_tables import Cell, Table
from wordkiln.models.evaluation.measures import p_text
from wordkiln.reporting.marks import marks_in

TABLES = {
    "similarity": "benchmark model pairs covered spearman spearman_low spearman_high pearson pearson_low "
    "pearson_high pearson_all shared spearman_shared p_value difference difference_low difference_high tuned",
    "tasks": "benchmark kind model measure questions covered score low high shared score_shared majority "
    "p_value difference difference_low difference_high tuned",
    "analogies": "benchmark section model method questions covered correct accuracy accuracy_all tuned",
    "relations": "test model method questions covered correct precision low high precision_at_k mrr",
    "seeds": "test measure model seeds mean standard_deviation low high",
    "neighbors": "word model rank neighbor cosine",
}

_HEADINGS = {
    "covered": "Known",
    "spearman_low": "Spearman, 95% from",
    "spearman_high": "Spearman, 95% to",
    "pearson_low": "Pearson, 95% from",
    "pearson_high": "Pearson, 95% to",
    "pearson_all": "Pearson, all pairs",
    "shared": "Shared",
    "score_shared": "Score, shared questions",
    "majority": "Commonest label",
    "difference": "Difference from the best",
    "difference_low": "Difference, 95% from",
    "difference_high": "Difference, 95% to",
    "tuned": "Tuned on it",
    "spearman_shared": "Spearman, shared pairs",
    "p_value": "p against the best",
    "accuracy": "Accuracy, known questions",
    "accuracy_all": "Accuracy, all questions",
    "mrr": "Mean reciprocal rank",
    "refined": "Refined with",
}


def for_readers(table: Table) -> Table:
    """With headings in words, and with p-values that are never rounded to 0 or 1."""

    def shown(key: str, cell: Cell) -> Cell:
        if key == "tuned":
            return "yes" if cell else "no"
        return p_text(cell) if key == "p_value" and isinstance(cell, float) else cell

    header = [_HEADINGS.get(key, key.replace("_", " ").capitalize()) for key in table.header]
    return Table(header, [list(map(shown, table.header, row)) for row in table.rows])


def result_tables(results: dict[str, Any]) -> dict[str, Table]:
    neighbors = [
        {"word": word, "model": model, "rank": rank, "neighbor": other, "cosine": cosine}
        for word, by_model in results["neighbors"].items()
        for model, nearest in by_model.items()
        for rank, (other, cosine) in enumerate(nearest or (), 1)
    ]
    records = results | {"neighbors": neighbors}
    marks = marks_in(results)
    tables = {}
    for name, columns in TABLES.items():
        if records.get(name):
            header = columns.split()
            rows = [{"refined": marks.get(row["model"])} | _flat(row) for row in records[name]]
            if any(row["refined"] for row in rows):
                header.append("refined")
            tables[name] = Table(header, [[row.get(key) for key in header] for row in rows])
    return tables


def _flat(row: dict[str, Any]) -> dict[str, Any]:
    """With each interval as two columns."""
    flat = dict(row)
    for key, value in row.items():
        if key.endswith("interval"):
            prefix = key.removesuffix("interval")
            flat[f"{prefix}low"], flat[f"{prefix}high"] = value or (None, None)
    return flat
