"""Vector formats, against the programs that own them."""

import gzip
import pickle
import subprocess
import sys
from importlib.metadata import version

import numpy as np
import pytest
import spacy
from gensim.models import KeyedVectors
from gensim.models.fasttext import load_facebook_model, load_facebook_vectors
from helpers import command
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import wordkiln
from wordkiln import Vectors
from wordkiln.errors import InputError
from wordkiln.resources.samples import gensim_data

UNSEEN = ["coraçõezinhos", "naïveté", "anarquía", "東京"]
FILE_FORMATS = ["word2vec", "word2vec-binary", "glove", "fasttext"]


@pytest.fixture(scope="module")
def model(corpus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    (folder / "a.txt").write_text(corpus.read_text()[:100_000] + " coração </s> 東京都" * 9)
    wordkiln.train(
        folder / "a.txt", "fasttext-skipgram", folder / "model", dim=12, bucket=30_000, min_count=3
    )
    return folder / "model"


@pytest.mark.parametrize(
    ("name", "flags", "options"),
    [
        ("a.vec", [], {}),
        ("a.txt.gz", [], {}),
        ("a.txt", ["--format", "glove"], {"no_header": True}),
        ("a.bin.bz2", ["--format", "word2vec-binary"], {"binary": True}),
    ],
)
def test_gensim_loads_what_convert_writes(model, tmp_path, name, flags, options):
    assert command("convert", model, tmp_path / name, *flags).returncode == 0
    ours, theirs = wordkiln.load_vectors(model), KeyedVectors.load_word2vec_format(tmp_path / name, **options)
    assert theirs.index_to_key == ours.words
    np.testing.assert_array_equal(theirs.vectors, ours.matrix)


def test_fasttext_and_gensim_give_our_vectors_for_unseen_words(model, program, tmp_path):
    ours = wordkiln.convert(model, tmp_path / "a.bin")
    words = [*UNSEEN, "coração", "the", "</s>"]
    assert not set(UNSEEN) & set(ours.words)
    expected = np.array([ours[word] for word in words])
    line = [program("fasttext"), "print-word-vectors", tmp_path / "a.bin"]
    printed = subprocess.run(line, input="\n".join(words), capture_output=True, text=True, check=True).stdout
    np.testing.assert_allclose(
        [list(map(float, row.split()[1:])) for row in printed.splitlines()], expected, atol=1e-4
    )
    np.testing.assert_allclose(
        load_facebook_model(tmp_path / "a.bin").wv[words[:-1]], expected[:-1], atol=1e-5
    )
    np.testing.assert_allclose(
        wordkiln.load_vectors(tmp_path / "a.bin").look_up(words)[0], expected, atol=1e-5
    )
    np.testing.assert_allclose(ours.to_gensim()[words], expected, atol=1e-6)
    assert [word for word, _ in ours.to_gensim().most_similar(UNSEEN[0])] == [
        w for w, _ in ours.nearest(UNSEEN[0])
    ]


def test_spacy_takes_the_text_and_gives_it_back(model, tmp_path):
    ours = wordkiln.convert(model, tmp_path / "a.txt")
    line = [sys.executable, "-m", "spacy", "init", "vectors", "en", tmp_path / "a.txt", tmp_path / "pipeline"]
    subprocess.run(line, check=True, capture_output=True)
    np.testing.assert_array_equal(spacy.load(tmp_path / "pipeline").vocab["coração"].vector, ours["coração"])
    back = wordkiln.load_vectors(f"spacy:{tmp_path / 'pipeline'}", words=["The", "coração"])
    np.testing.assert_array_equal(back.matrix, ours.matrix[ours.rows(back.words)])
    assert {"the", "coração"} <= set(back.words) <= {"the", "The", "coração"}


def test_fasttexts_own_model_loads_as_in_gensim():
    path = gensim_data("crime-and-punishment.bin")
    ours, theirs = wordkiln.load_vectors(path), load_facebook_vectors(path)
    words = [word for word in theirs.index_to_key if word != "</s>"] + UNSEEN
    np.testing.assert_allclose(ours.look_up(words)[0], theirs[words], atol=1e-6)


@pytest.mark.parametrize("form", ["folder", *FILE_FORMATS])
def test_a_limit_and_a_filter_load_only_their_rows(model, tmp_path, form):
    whole = wordkiln.convert(model, path := tmp_path / ("a" if form == "folder" else "a.gz"), form)
    wanted = [whole.words[row] for row in (2, 40, 300)]
    for options, words in [
        ({"limit": 50}, whole.words[:50]),
        ({"limit": 10**9, "words": ["absent", "coração"]}, ["coração"]),
        ({"limit": 50, "words": wanted}, wanted[:2]),
        ({"words": []}, []),
    ]:
        some = wordkiln.load_vectors(path, **options)
        assert some.words == words
        np.testing.assert_allclose(some.matrix, whole.matrix[whole.rows(words)], atol=1e-5)


@pytest.mark.parametrize("form", ["folder", *FILE_FORMATS])
@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(data=st.data())
def test_any_vectors_come_back_the_same(tmp_path_factory, form, data):
    letters = st.characters(exclude_categories=["Cs", "Cc"], exclude_characters=" \ufeff")
    words = data.draw(st.lists(st.text(letters, min_size=1, max_size=8), min_size=2, max_size=6, unique=True))
    shape = len(words), data.draw(st.integers(2, 5))
    matrix = data.draw(arrays(np.float32, shape, elements=st.floats(-(2.0**100), 2.0**100, width=32)))
    wordkiln.save_vectors(Vectors(words, matrix), path := tmp_path_factory.mktemp("trip") / "out", form)
    back = wordkiln.load_vectors(path)
    assert back.words == words
    np.testing.assert_array_equal(back.matrix, matrix)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("3 2\nr$ 0,0 1 2\n. . . 3 4\n\u00a0 5 6\n", ["r$ 0,0", ". . .", "\u00a0"]),
        ("route 66 1 2\nb 3 4\nc 5 6", ["route 66", "b", "c"]),
        ("\ufeff\r\n3 2 \r\na 1 2 \r\n\r\nb\t3\t4\r\nc   5.0  +6e0\r\n", ["a", "b", "c"]),
        ("4 2\na 1 2\nb 3 4\na 0 0\n7 5 6\n", ["a", "b", "7"]),
    ],
)
def test_text_as_other_tools_write_it(tmp_path, text, words):
    (tmp_path / "a.vec").write_bytes(text.encode())
    vectors = wordkiln.load_vectors(tmp_path / "a.vec")
    assert (vectors.words, vectors.matrix.tolist()) == (words, [[1, 2], [3, 4], [5, 6]])


def test_spaces_in_words_become_underscores_that_gensim_can_read(tmp_path):
    wordkiln.save_vectors(Vectors(["a b", "a_b", "\n"], np.eye(3, dtype=np.float32)), tmp_path / "a.vec")
    assert KeyedVectors.load_word2vec_format(tmp_path / "a.vec").index_to_key == ["a_b_", "a_b", "_"]


def test_a_binary_key_cut_inside_a_character(tmp_path):
    row = np.array([1, 2], "<f4").tobytes()
    (tmp_path / "vectors").write_bytes(b"2 2\n" + "açã".encode()[:-1] + b" " + row + b"b " + row)
    assert wordkiln.load_vectors(tmp_path / "vectors").words == ["aç\ufffd", "b"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:1\nsize 12\n", "Git LFS pointer"),
        (b"\n<!DOCTYPE html>\n<html><body>404</body></html>", "web page"),
        (pickle.dumps({}), "is a pickle"),
        (b"", "has no vectors"),
        (b"2 2\na 1 2 3\nb 1 2 3\n", "header says 2 dimensions, but the rows have 3"),
        (b"1 2\na 1 2\nb 1 2\n", "has 2 vectors, not the 1"),
        (b"a 1 2\nb 1 2\n\nc 1 x\n", "line 4: not a word and its vector"),
        (b"a 1 2\nb 1 2\nc 1 2\nd -0.25 1 2\n", "line 4: not a word and its vector"),
        (b"a 1,5 2,5\n", "line 1: not a word and its vector"),
        (b"3 2\na " + bytes(8) + b"b " + bytes(3), "has 1 vectors, not the 3"),
        (gzip.compress(b"a 1 2\n" * 9999)[:-9], "truncated"),
        (gensim_data("crime-and-punishment.bin").read_bytes()[:9000], "truncated or damaged"),
    ],
    ids=range(12),
)
def test_what_is_not_vectors_is_named(tmp_path, content, message):
    (tmp_path / "a.vec").write_bytes(content)
    with pytest.raises(InputError, match=f"a.vec.*{message}"):
        wordkiln.load_vectors(tmp_path / "a.vec")


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("euclidean_vectors.bin", {"binary": True}),
        ("test_glove.txt", {"no_header": True}),
        ("lee_fasttext.vec", {}),
    ],
)
def test_vector_files_load_as_in_gensim(name, options):
    expected = KeyedVectors.load_word2vec_format(gensim_data(name), **options)
    loaded = wordkiln.load_vectors(gensim_data(name))
    assert loaded.words == expected.index_to_key
    np.testing.assert_array_equal(loaded.matrix, expected.vectors)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("3 2\na 1 2\n", "has 1 vectors, not the 3"),
        ("a 1 2\nb 1\n", "line 2"),
        ("a 1 nan\n", "'a' is not finite"),
    ],
)
def test_a_broken_vector_file_is_refused(tmp_path, text, message):
    (tmp_path / "a.vec").write_text(text)
    with pytest.raises(InputError, match=message):
        wordkiln.load_vectors(tmp_path / "a.vec")


def test_a_model_folder_keeps_everything(tmp_path):
    vectors = Vectors(["a\nb", "é"], np.eye(2, dtype=np.float32), True, {"corpus": {"lang": "pt"}})
    wordkiln.save_vectors(vectors, tmp_path / "model")
    loaded = wordkiln.load_vectors(tmp_path / "model")
    assert (loaded.words, loaded.normalized) == (vectors.words, True)
    assert loaded.provenance == vectors.provenance | {"wordkiln_version": version("wordkiln")}
    np.testing.assert_array_equal(loaded.matrix, vectors.matrix)


def test_a_text_word_may_be_cut_inside_a_character_but_latin_1_is_refused(tmp_path):
    path = tmp_path / "vectors.txt"
    path.write_bytes(b"3 2\n" + "ação".encode()[:2] + b" 1 2\n" + "漢字".encode()[:5] + b" 3 4\nok 5 6\n")
    assert wordkiln.load_vectors(path).words == ["a\ufffd", "漢\ufffd", "ok"]
    path.write_bytes("1 2\nação 1 2\n".encode("latin-1"))
    with pytest.raises(InputError, match="line 2: is not utf-8"):
        wordkiln.load_vectors(path)
