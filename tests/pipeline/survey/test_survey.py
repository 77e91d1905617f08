import json
import os
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import wordkiln
from wordkiln.cli.display import show_json, show_status
from wordkiln.errors import InputError, SettingsError
from wordkiln.models.vectors import Vectors

LIT, COLD = "The kiln was lit at dawn.", "It was cold by the evening."
HEADER = """<teiHeader><fileDesc><titleStmt><title>K</title><author>Ann</author></titleStmt></fileDesc>
</teiHeader>"""
PAPERS = f"<all><paper><abstract>{LIT}</abstract></paper></all>"


@pytest.fixture
def run(tmp_path, monkeypatch, scheduler):
    monkeypatch.chdir(tmp_path)

    def split(inputs="corp", **settings):
        return wordkiln.run(inputs, "run", until="split", scheduler=scheduler, **settings)

    return split


def write(files, folder="corp"):
    for name, text in files.items():
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, name).write_text(text)


def pack(files, name="corp.zip"):
    with zipfile.ZipFile(name, "w") as archive:
        for member, text in files.items():
            archive.writestr(member, text)
    return name


def sentences():
    return [text for shard in wordkiln.open("run").shards() for text in shard.texts()]


def logged():
    return Path("run/run.log").read_text()


@pytest.mark.parametrize("is_packed", [False, True])
def test_only_the_corpus_is_read_and_the_rest_is_named(run, capsys, is_packed):
    others = {
        "README.md": "This is a corpus about kilns.",
        "a-words.txt": "1\tkiln\t1\n2\tdawn\t1\n",
        "b.png": "\0\1\2\3PNG",
        "c.xml": PAPERS,
        "d.csv": "file,year\nf.txt,1999\n",
    }
    files = others | {"e-sentences.txt": f"1\t{LIT}\n", "f.txt": f"One\n{COLD} Then it rained.", "g.txt": LIT}
    status = run(pack(files)) if is_packed else write(files) or run()
    assert sentences() == [LIT, COLD, "Then it rained.", LIT]
    assert all(name in logged() for name in others)
    show_json(status)
    assert json.loads(capsys.readouterr().out)["formats"] == [
        {"format": "numbered", "files": 1, "first_sentence": LIT},
        {"format": "text", "files": 2, "first_sentence": COLD},
    ]
    show_status(status)
    assert all(f"2 files read as text: {COLD}" in text for text in (capsys.readouterr().out, logged()))


def test_a_readme_beside_parsed_files_is_left_out(run):
    status = run(pack({"README.txt": LIT, "a.conllu": "1\tYes\t_\t_\t_\t_\t0\troot\t_\t_\n\n"}))
    assert (status.parsed, sentences()) == (1, ["Yes"])


def test_a_parquet_folders_summary_files_are_left_out(run):
    Path("corp").mkdir()
    pq.write_table(
        table := pa.table({"text": [LIT]}), "corp/part.0.parquet", metadata_collector=(parts := [])
    )
    parts[0].set_file_path("part.0.parquet")
    pq.write_metadata(table.schema, "corp/_metadata", metadata_collector=parts)
    pq.write_metadata(table.schema, "corp/_common_metadata")
    run()
    assert sentences() == [LIT]


@pytest.mark.parametrize("has_attributes", [True, False])
def test_own_output_in_the_corpus_folder_is_not_added_but_a_new_text_is(run, monkeypatch, has_attributes):
    if not has_attributes:
        monkeypatch.delattr(os, "setxattr")
    write({"a.txt": LIT})
    run()
    for what in ("tokens", "sentences"):
        wordkiln.export("run", what, f"corp/{what}.txt")
    vectors = Vectors(["kiln", "pot"], np.array([[0.5, -1.5, 2.5], [0.25, 3.5, 1.5]], np.float32))
    for kind in ("word2vec", "word2vec-binary", "glove"):
        wordkiln.save_vectors(vectors, kind, kind)
        shutil.copyfile(kind, f"corp/{kind}")
    write({"hits.csv": f'\ufeff"left";"match";"right";"text"\na;b;c;{COLD}\n', "b.txt": COLD})
    write({"sketch.txt": "relation\tcollocate\n", "dep.contexts": "kiln det_the\n", "wv": "kiln 1\n"})
    assert run().added_files == [Path("corp/b.txt").resolve()]
    assert sentences() == [LIT, COLD]
    assert f"new input files to the run: {Path('corp/b.txt').resolve()}." in logged()
    with pytest.raises(InputError, match=r"tokens\.txt: is wordkiln's own output"):
        run(["corp/a.txt", "corp/b.txt", "corp/tokens.txt"])
    assert run("corp/sentences.txt", redo=True).sentences == 1


def test_a_link_is_read_by_its_own_name_and_keeps_its_format_when_it_moves(run):
    write({"0a1b": f"text\n{LIT}\n"}, "blobs")
    Path("corp").mkdir()
    Path("corp/train.csv").symlink_to("../blobs/0a1b")
    assert [found.format for found in run().formats] == ["csv"]
    assert [found.format for found in run("blobs").formats] == ["csv"]


@pytest.mark.parametrize("pattern", ["*.txt", "a.*", "news/*", "**/news/**/*.txt"])
def test_include_picks_in_folders_and_archives(run, pattern):
    write({"news/a.txt": LIT, "b.text": "This one is not picked."})
    pack({"news/a.txt": COLD, "b.text": "This one is not picked."}, "corp/z.zip")
    run(include=pattern)
    assert sentences() == [LIT, COLD]


@pytest.mark.parametrize("is_kept_later", [False, True])
def test_a_kept_field_may_be_in_only_some_formats(run, is_kept_later):
    write({"a.txt": LIT, "b.csv": f"year,text\n1999,{COLD}\n"})
    if is_kept_later:
        run()
    run(keep_field="year")
    assert wordkiln.open("run").documents.fields["year"].to_pylist() == [None, 1999]


def test_a_large_files_records_keep_their_fields_on_the_way_to_a_worker(run):
    write({"a.xml": f"<TEI>{HEADER}<text>{f'<p>{LIT}</p>' * 100}</text></TEI>"})
    assert run(keep_field="author", shard_size=1000).stages["split"].total > 1
    fields = wordkiln.open("run").documents.fields
    assert (fields["author"].to_pylist(), fields["title"].to_pylist()) == (["Ann"], ["K"])


def test_tei_has_its_fields_unasked_and_no_others(run):
    write({"a.txt": COLD, "b.xml": f"<TEI>{HEADER}<text><p>{LIT}</p></text></TEI>"})
    run()
    assert wordkiln.open("run").documents.fields["author"].to_pylist() == [None, "Ann"]
    with pytest.raises(InputError, match="--keep-field year has no effect"):
        run(keep_field="year")


def test_a_file_that_an_option_names_is_not_corpus(run):
    write({"a.txt": LIT, "phrases.txt": "wood kiln\n"})
    assert run(phrases="corp/phrases.txt").documents == 1


@pytest.mark.parametrize(
    ("files", "settings", "message"),
    [
        ({"a.txt": LIT}, {"text_field": "body"}, "plain text, so --text-field body has no effect"),
        ({"a.txt": LIT}, {"record": "paper"}, "--record paper has no effect"),
        ({"a.txt": LIT}, {"keep_field": "year"}, "--keep-field year has no effect"),
        ({"a.txt": LIT}, {"id_field": "url"}, "--id-field url has no effect"),
        ({"a.txt": LIT}, {"include": ["*.txt", "*.xml"]}, r"--include '\*\.xml' picks no file"),
        ({"a.xml": PAPERS}, {}, r"a\.xml: is XML or other markup\. Give --record"),
        ({"a.xml": PAPERS}, {"record": "paper"}, "no <paper> .* --text-field text"),
        (
            {"a.xml": PAPERS},
            {"record": "paper", "text_field": "abstract", "keep_field": "y"},
            "--keep-field y",
        ),
        ({"a.csv": f"text\n{LIT}", "b.csv": f"body\n{LIT}"}, {}, r"b\.csv, line 1: no field 'text'"),
        ({"a.txt": LIT, "b.conllu": "1\tYes\t_\t_\t_\t_\t0\troot\t_\t_\n"}, {}, "raw text, among parses"),
    ],
)
def test_a_run_that_would_misread_is_refused_before_it_starts(run, files, settings, message):
    write(files)
    with pytest.raises((InputError, SettingsError), match=message):
        run(**settings)
    assert not Path("run/run.json").exists()


def test_a_named_file_that_is_no_corpus_is_refused(run):
    write({"a.txt": LIT, "b.xml": PAPERS})
    with pytest.raises(InputError, match=r"b\.xml: is XML"):
        run(["corp/a.txt", "corp/b.xml"])
