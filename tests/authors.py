"""Made-up texts whose authors have habits of their own, for the tests of comparisons."""

import json
from itertools import product

import numpy as np
import pytest

import wordkiln

WORDS = ["".join(letters) for letters in product("bdkmrst", "aeiou", "lnp", "ao")]
AUTHORS, ROWS_EACH = 24, 20


def habits(random):
    """One author's chance of using each word."""
    weights = random.lognormal(0, 0.6, len(WORDS)) / np.arange(5, len(WORDS) + 5)
    return weights / weights.sum()


def sentences(random, chances, count, extra=()):
    words = random.choice(WORDS, (count, 12), p=chances)
    return " ".join(" ".join([*own, *extra]).capitalize() + "." for own in words)


def author_rows(has_habits=True):
    """Odd authors are blue, and say `zebra`. Those of the later half say `modem`, in either party."""
    random, rows = np.random.default_rng(0), []
    chances = habits(random)
    for author in range(AUTHORS):
        chances = habits(random) if has_habits else chances
        for row in range(ROWS_EACH):
            extra = ["zebra"] * (author % 2 and row < 5) + ["modem"] * (author >= AUTHORS / 2 and row < 5)
            fields = {"author": f"author{author:02}", "party": ["red", "blue"][author % 2]}
            rows.append(fields | {"year": 1950 + author, "text": sentences(random, chances, 5, extra)})
    return rows


def run_of_rows(folder, scheduler, rows, fields, **options):
    folder.mkdir(exist_ok=True)
    (folder / "rows.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    options = {"keep_field": fields, "until": "split", "lang": "en", "scheduler": scheduler} | options
    return wordkiln.run(folder / "rows.jsonl", folder / folder.name, **options).folder


@pytest.fixture(scope="session")
def authors(tmp_path_factory, scheduler):
    rows = author_rows()
    for number, row in enumerate(rows):
        row |= {"row": number, "colour": row["party"].upper(), "half": number * 2 // len(rows)}
        row["medium"] = ["spoken", "written"][number % 2]
    fields = ["row", "colour", "year", "author", "party", "medium", "half"]
    return run_of_rows(tmp_path_factory.mktemp("authors"), scheduler, rows, fields)
