"""Metadata and kept fields, added to a run at any time, and the commands that select by them."""

import csv
import json
import shutil
from collections import Counter
from datetime import date

import conllu
import pytest
from clusters import RELEASED, TINY

import wordkiln
from wordkiln import WordkilnError

ROWS = [
    ("ana", "1990", "01/02/1990", "The baker sold bread today. The sailor bought all of it."),
    ("ana", "1991.0", "03/04/1991", "The baker sold bread today. A fox slept in the garden."),
    ("rui", "1991", "05/06/1991", "The queen came home very late."),
]


def stamps(run):
    """Of all that splitting, parsing and training wrote."""
    files = (file for name in ("sentences", "parses", "models") for file in (run / name).rglob("*"))
    return {file: file.stat().st_mtime_ns for file in files}


def column(run, name):
    return [sentence.fields[name] for sentence in wordkiln.open(run).sentences()]


@pytest.fixture
def run_letters(scheduler, tmp_path):
    with (tmp_path / "letters.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("writer", "year", "day", "text"), *ROWS])

    def run(**options):
        options = TINY | {"until": "parse", "id_field": "writer", "scheduler": scheduler} | options
        return wordkiln.run(tmp_path / "letters.csv", tmp_path / "run", **options).folder

    return run


def test_a_table_among_the_texts_is_joined_kept_and_corrected(scheduler, tmp_path):
    (texts := tmp_path / "texts").mkdir()
    for name, (*_, text) in zip("abc", ROWS, strict=True):
        (texts / f"{name}.txt").write_text(text)
    table, run, options = texts / "table.csv", tmp_path / "run", {"until": "split", "scheduler": scheduler}
    # The row that has no document shows that the day comes first.
    table.write_text("day,name\n01.02.1901,b\n03.04.1901,a\n28.01.1901,lost\n")
    wordkiln.run(texts, run, metadata=table, **options)
    assert wordkiln.open(run).documents.fields["day"].to_pylist() == [
        date(1901, 4, 3),
        date(1901, 2, 1),
        None,
    ]
    assert "Documents with no row: 1 (c.txt)" in (run / "run.log").read_text()
    before = stamps(run)

    table.write_text("day,name\n1950-01-01,nobody\n")
    with pytest.raises(WordkilnError, match="none of its columns"):
        wordkiln.run(texts, run, **options)
    assert column(run, "day")[0] == "1901-04-03"

    table.write_text("day,name\n1950-01-01,c.txt\n")
    wordkiln.run(texts, run, **options)
    table.unlink()
    shutil.rmtree(texts)
    (run / "fields" / "documents.parquet").unlink()
    wordkiln.resume(run, scheduler=scheduler)
    assert column(run, "day") == [None] * 4 + ["1950-01-01"]
    assert stamps(run) == before


@pytest.mark.parametrize(
    ("dedupe", "years"), [(False, [1990] * 2 + [1991] * 3), (True, [1990] * 2 + [1991] * 2)]
)
def test_a_later_field_parts_rows_that_share_an_id(dedupe, years, run_letters, tmp_path):
    before = stamps(run := run_letters(dedupe=dedupe))
    with pytest.raises(WordkilnError, match="no field 'yaer'"):
        run_letters(keep_field="yaer")
    assert len(wordkiln.open(run).documents) == 2
    run_letters(keep_field="year")
    assert column(run, "year") == years
    assert stamps(run) == before
    exported = wordkiln.export(run, "conllu", tmp_path / "a.conllu", where="year>1990").read_text()
    opening = [each.metadata for each in conllu.parse(exported) if "newdoc id" in each.metadata]
    assert [(each["newdoc id"], each["year"]) for each in opening] == [("ana", "1991.0"), ("rui", "1991")]
    assert opening[0]["sent_id"] == "3"


def test_a_field_of_parsed_text_can_be_added_too(scheduler, tmp_path):
    words = "Cats\tNOUN\tcat\t1\t2\tnsubj\nsleep\tVERB\tsleep\t2\t0\troot\n"
    (tmp_path / "a.vrt").write_text(
        "".join(f'<text year="{year}">\n<s>\n{words}</s>\n</text>\n' for year in (1990, 1980))
    )
    for options in ({}, {"keep_field": "year"}):
        options |= {"until": "split", "min_count": 1, "min_tokens": 1, "scheduler": scheduler}
        run = wordkiln.run(tmp_path / "a.vrt", tmp_path / "run", **options).folder
    assert wordkiln.open(run).has_trees
    assert column(run, "year") == [1990, 1980]


def test_a_table_wins_over_the_fields_that_a_format_gives(scheduler, tmp_path):
    (texts := tmp_path / "texts").mkdir()
    for name, (writer, *_, text) in zip("ab", ROWS[1:], strict=True):
        (texts / f"{name}.xml").write_text(
            f'<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><fileDesc><titleStmt><author>{writer}</author>'
            f"</titleStmt></fileDesc></teiHeader><text><body><p>{text}</p></body></text></TEI>"
        )
    run = wordkiln.run(texts, tmp_path / "run", until="split", scheduler=scheduler).folder
    assert column(run, "author") == ["ana", "ana", "rui"]
    (tmp_path / "t.csv").write_text("file,Author\nb,eva\n")
    wordkiln.run(texts, run, metadata=tmp_path / "t.csv", until="split", scheduler=scheduler)
    assert column(run, "author") == ["ana", "ana", "eva"]


def test_an_open_date_order_is_refused_where_it_matters_and_settled_without_parsing(run_letters):
    before = stamps(run := run_letters(keep_field="day"))
    with pytest.raises(WordkilnError, match="--date-order dmy or mdy"):
        wordkiln.open(run, where="day>1990")
    run_letters(date_order="mdy")
    assert wordkiln.open(run).field("day:month").labels == ["1990-01", "1991-03", "1991-05"]
    assert stamps(run) == before


def test_each_export_takes_only_the_selection(run_letters, tmp_path):
    (tmp_path / "phrases.txt").write_text("sold bread\ncame home\n")
    run = run_letters(keep_field="year", until="contexts", min_count=1, phrases=tmp_path / "phrases.txt")

    def exported(what, where, file=""):
        return (
            (wordkiln.export(run, what, tmp_path / what, where=where, force=True) / file)
            .read_text()
            .splitlines()
        )

    assert exported("sentences", ["year=1991", "document!=ana"]) == [ROWS[2][-1]]
    assert exported("tokens", "document=rui") == ["the queen came_home very late ."]
    assert exported("phrases", "year=1990") == ["sold_bread\t1"]
    early, late, whole = (
        exported("contexts", each, "dep.contexts") for each in ("year=1990", "year=1991", None)
    )
    assert early + late == whole
    assert early
    counts = dict(line.split() for line in exported("contexts", "year=1991", "wv"))
    assert {word: int(count) for word, count in counts.items()} == Counter(line.split()[0] for line in late)
    with pytest.raises(WordkilnError, match="what the whole run left out"):
        exported("dropped", "year=1990")


def test_an_explanation_counts_and_quotes_only_the_selection(run_letters):
    model = run_letters(keep_field="year", until="train", model="deps", min_count=1) / "models" / "deps-8"

    def shared(where):
        found = wordkiln.neighbors(model, ["baker", "sailor", "fox", "queen"], explain=True, where=where)
        return [context for each in found.explanations["deps-8"] for context in each.contexts]

    selected = shared("year=1990")
    assert {text for each in selected for text in each.sentences} == set(
        ROWS[0][-1].replace(". ", ".|").split("|")
    )
    assert {each.counts for each in selected} == {(1, 1)} != {each.counts for each in shared(None)}


def test_a_released_run_has_typed_fields_and_takes_more(scheduler, tmp_path):
    released = RELEASED.with_name("0.2.0")
    run = shutil.copytree(released / "complete", tmp_path / "run")
    rows = [json.loads(line) for line in (released / "village.jsonl").read_text().splitlines()]
    assert wordkiln.open(run).documents.fields["year"].to_pylist() == [row["year"] for row in rows]
    before = stamps(run)
    (tmp_path / "t.tsv").write_text("row\tgenre\nv1\tfable\n")
    options = {"keep_field": ["year", "name"], "metadata": tmp_path / "t.tsv", "until": "split"}
    wordkiln.run(released / "village.jsonl", run, scheduler=scheduler, **options)
    assert wordkiln.open(run, where="genre=fable").documents.table["name"].to_pylist() == ["v1"]
    assert stamps(run) == before
    assert wordkiln.status(run).models
