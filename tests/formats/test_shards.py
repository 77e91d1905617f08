"""The tables' layout on disk."""

import pyarrow.parquet as pq
import pytest
from helpers import conllu_of, read_conllu_text, sentences_of

from wordkiln.errors import InputError
from wordkiln.formats import shard_files
from wordkiln.formats.layout import ShardLayout, field_columns
from wordkiln.formats.shards import Origin, Strings, Tokens, Trees

FIELDS = ["year", "lemma", "Sentence", "source", "text"]
ORIGINS = [
    Origin("a.csv", "One", "x1", ("1999", "l", "s", "o", "t")),
    Origin("a.csv", "Two", "x2", (None, "m", None, "p", "")),
    Origin("a.csv", "Three", "", (None,) * 5),
]


def trees_of(*sentences):
    return read_conllu_text(conllu_of(*sentences))[2]


@pytest.fixture
def sentences(tmp_path):
    layout = ShardLayout.of("000003-000012", FIELDS)
    shard_files.write_sentences(tmp_path / "sentences", ["No tree", "b a", "c"], ORIGINS, layout)
    return tmp_path / "sentences"


def test_the_disk_has_the_runs_ids_and_memory_the_shards(sentences, tmp_path):
    trees = trees_of("b/2/x a/0/root", "c/0/root").placed([1, 2])
    shard_files.write_trees(tmp_path / "parses", trees, sentences)
    table = pq.read_table(tmp_path / "parses").to_pydict()
    assert table["sentence"] == [3_000012_0000001, 3_000012_0000001, 3_000012_0000002]
    assert (table["token"], table["document_id"]) == ([1, 2, 1], ["x2", "x2", None])
    assert (table["field_lemma"], table["lemma"]) == (["m", "m", None], ["_"] * 3)

    again = shard_files.read_trees(tmp_path / "parses")
    assert sentences_of(again.tokens) == [[], ["b", "a"], ["c"]]
    assert again.annotations.keys() == trees.annotations.keys()
    assert sentences_of(shard_files.read_trees(tmp_path / "parses").words(lemmas=True)) == [
        [],
        ["b", "a"],
        ["c"],
    ]
    assert (shard_files.read_origins(sentences), shard_files.read_origins(sentences, [1])) == (
        ORIGINS,
        ORIGINS[1:2],
    )


def test_parses_have_the_same_bytes_however_they_were_put_together(sentences, tmp_path):
    whole = trees_of("z/0/root", "b/2/x a/0/root", "c/0/root")
    forms = whole.tokens.forms
    backwards = Strings(["unused", *reversed(forms.table)], len(forms.table) - forms.ids)
    shuffled = Trees(**vars(whole) | {"tokens": Tokens(backwards, whole.tokens.starts)})
    parts = [trees_of("c/0/root").placed([2]), trees_of("z/0/root", "b/2/x a/0/root")]
    for name, trees in (("a", shuffled), ("b", shard_files.merge_trees(parts))):
        shard_files.write_trees(tmp_path / name, trees, sentences)
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()


def test_a_field_gets_a_name_that_means_nothing_else():
    given = ["year", "Year", "head", "field_head", "sent_id", "a b\n= c", "meta.date", "", "__filename"]
    assert field_columns(given) == [
        *("year", "field_Year", "field_head", "field_field_head", "field_sent_id"),
        *("a_b___c", "meta_date", "field_", "field___filename"),
    ]


def test_ids_that_would_clash_are_refused(tmp_path, monkeypatch):
    with pytest.raises(InputError, match="--shard-size"):
        ShardLayout.of("000000-1000000", [])
    monkeypatch.setattr(shard_files, "IDS_PER_SHARD", 2)
    with pytest.raises(InputError, match=r"a\.csv: a document has over 2 sentences"):
        shard_files.write_sentences(tmp_path / "a", ["a", "b", "c"], ORIGINS, ShardLayout(0, []))
