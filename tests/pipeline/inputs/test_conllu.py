import gzip

import conllu
import pytest
from helpers import conllu_of, read_conllu_text, sentences_of
from hypothesis import given
from hypothesis import strategies as st

from wordkiln.errors import InputError
from wordkiln.formats.shard_files import read_trees, write_trees
from wordkiln.pipeline.inputs.detection import file_blocks
from wordkiln.pipeline.inputs.formats.conllu import format_conllu
from wordkiln.pipeline.inputs.parsed import read_parsed
from wordkiln.pipeline.tally import Tally
from wordkiln.settings import Reading

SAMPLE = """# text = Gosto do mar.
1\tGosto\tgostar\tVERB\t_\tNumber=Sing\t0\troot\t_\t_
2-3\tdo\t_\t_\t_\t_\t_\t_\t_\t_
2\tde\tde\tADP\t_\t_\t4\tcase\t_\t_
3\to\to\tDET\t_\t_\t4\tdet\t_\t_
3.1\tgosto\tgostar\tVERB\t_\t_\t_\t_\t1:conj\t_
4\tmar\tmar\tNOUN\t_\t_\t1\tobl\t_\tSpaceAfter=No
5\t.\t.\tPUNCT\t_\t_\t1\tpunct\t_\t_"""


def test_multiword_tokens_stand_as_their_words_and_empty_nodes_go():
    texts, _, trees = read_conllu_text(SAMPLE)
    assert texts == ["Gosto do mar."]
    assert sentences_of(trees.tokens) == [["Gosto", "de", "o", "mar", "."]]
    assert trees.heads.tolist() == [0, 4, 4, 1, 1]


def round_trip(text, path):
    texts, _, trees = read_conllu_text(text)
    write_trees(path, trees)
    return "".join(format_conllu(read_trees(path), texts, 1))


def test_the_export_gives_the_input_back(tmp_path):
    expected = "".join(line + "\n" for line in SAMPLE.split("\n") if not line.startswith("3.1"))
    assert round_trip(SAMPLE, tmp_path / "a.parquet") == f"# sent_id = 1\n{expected}\n"


@pytest.mark.parametrize("treebank", ["en_ewt-ud-dev", "pt_bosque-ud-dev"])
def test_real_treebanks_survive_a_round_trip(data, tmp_path, treebank):
    def essentials(text):
        columns = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel")
        return [
            [[word[column] for column in columns] for word in sentence if "." not in str(word["id"])]
            for sentence in conllu.parse(text)
        ]

    text = gzip.decompress((data / "ud" / f"{treebank}.conllu.gz").read_bytes()).decode()
    assert essentials(round_trip(text, tmp_path / "a.parquet")) == essentials(text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1 word _ _ _ _ 0 root _ _\n", "line 1: 1 tab-separated columns"),
        (conllu_of("a/0/root b/7/dep"), "line 2: a head points past"),
        (conllu_of("a/_/_"), "line 1: the head is '_'"),
        (conllu_of("a/0/root").strip() + "\n" + conllu_of("b/0/root"), "line 2: word '1' where word 2"),
    ],
)
def test_broken_conllu_names_its_line(text, message):
    with pytest.raises(InputError, match=message):
        read_conllu_text(text)


_FORMS = st.text(st.characters(exclude_categories=["Cs", "Cc", "Z"]), min_size=1, max_size=5)


@given(
    st.lists(st.lists(st.tuples(_FORMS, st.integers(0, 99)), min_size=1, max_size=6), min_size=1, max_size=4)
)
def test_any_trees_come_back_from_their_export(sentences):
    rows = [[(form, head % (len(words) + 1)) for form, head in words] for words in sentences]
    texts, _, trees = read_conllu_text(
        conllu_of(*(" ".join(f"{f}/{h}/dep" for f, h in words) for words in rows))
    )
    again = read_conllu_text("".join(format_conllu(trees, texts, 1)))[2]
    assert list(zip(again.tokens.forms.to_list(), again.heads, strict=True)) == [
        w for words in rows for w in words
    ]
    assert again.tokens.lengths.tolist() == list(map(len, rows))


@given(
    st.lists(
        st.lists(
            st.sampled_from(["1", "2", "0", "1-2", "1.1", "_", "²", "-", "#", " "]), min_size=9, max_size=10
        )
    )
)
def test_any_rows_give_trees_or_name_their_line(rows):
    try:
        trees = read_conllu_text("\n".join(map("\t".join, rows)))[2]
    except InputError as error:
        assert "sample.conllu, line" in str(error)
    else:
        assert (trees.heads <= trees.tokens.lengths.repeat(trees.tokens.lengths)).all()


@pytest.mark.parametrize(
    "names", ["ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC PARSEME:MWE", "FORM NE DEPREL HEAD UPOS"]
)
def test_conllu_plus_names_its_columns_for_every_shard(tmp_path, names):
    words = [
        {"ID": "1", "FORM": "Kilns", "UPOS": "NOUN", "HEAD": "2", "DEPREL": "nsubj"},
        {"ID": "2", "FORM": "burn", "UPOS": "VERB", "HEAD": "0", "DEPREL": "root"},
    ]
    rows = "".join("\t".join(word.get(name, "_") for name in names.split()) + "\n" for word in words)
    (tmp_path / "a").write_text(f"# global.columns = {names}\n# newdoc id = d\n" + f"{rows}\n" * 100)
    texts, origins, trees = read_parsed(file_blocks(tmp_path / "a", Reading(shard_size=1000)), Tally())
    assert (texts, {origin.id for origin in origins}) == (["Kilns burn"] * 100, {"d"})
    assert (trees.heads.tolist(), trees.labels.to_list()) == ([2, 0] * 100, ["nsubj", "root"] * 100)
    assert trees.annotations["upos"].to_list() == ["NOUN", "VERB"] * 100
