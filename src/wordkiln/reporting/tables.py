"""An evaluation's results as tables."""

from typing import Any

from wordkiln.formats.result_tables import Table
from wordkiln.reporting.marks import marks_in

TABLES = {
    "similarity": "benchmark model pairs covered spearman spearman_low spearman_high pearson pearson_low "
    "pearson_high pearson_all shared spearman_shared p_value",
    "analogies": "benchmark section model method questions covered correct accuracy accuracy_all",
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
    "shared": "Shared pairs",
    "spearman_shared": "Spearman, shared pairs",
    "p_value": "p against the best",
    "accuracy": "Accuracy, known questions",
    "accuracy_all": "Accuracy, all questions",
    "mrr": "Mean reciprocal rank",
    "refined": "Refined with",
}


def with_readable_header(table: Table) -> Table:
    header = [_HEADINGS.get(key, key.replace("_", " ").capitalize()) for key in table.header]
    return table._replace(header=header)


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
            tables[name] = Table(header, [[row[key] for key in header] for row in rows])
    return tables


def _flat(row: dict[str, Any]) -> dict[str, Any]:
    """With each interval as two columns."""
    flat = dict(row)
    for key, value in row.items():
        if key.endswith("interval"):
            prefix = key.removesuffix("interval")
            flat[f"{prefix}low"], flat[f"{prefix}high"] = value or (None, None)
    return flat
