import os
import subprocess
import sys

import numpy as np
import pytest
import spacy
from helpers import split, train_pipeline, treebank_sentences
from numba.core.errors import LoweringError

from wordkiln.compute.kernels import has_cpu_feature
from wordkiln.errors import ResourceError
from wordkiln.pipeline.parsers import loading
from wordkiln.pipeline.parsers.compiled import classifier, matmul
from wordkiln.pipeline.parsers.compiled import parser as compiled_parser
from wordkiln.pipeline.parsers.compiled.encoder import encode
from wordkiln.pipeline.parsers.compiled.weights import read_weights
from wordkiln.pipeline.parsers.loading import load_parser, load_pipeline
from wordkiln.resources.pipelines import find_pipeline


def arcs_of(trees):
    return list(zip(trees.tokens.forms.to_list(), trees.heads.tolist(), trees.labels.to_list(), strict=True))


def spacy_arcs(folder, sentences):
    """From the whole pipeline as spaCy's documentation runs it, with each sentence held together."""
    nlp = spacy.load(folder, exclude=["ner"])
    documents = [nlp.make_doc(sentence) for sentence in sentences]
    for document in documents:
        for token in document:
            token.is_sent_start = token.i == 0
    return [
        (token.text, 0 if token.head.i == token.i else token.head.i + 1, token.dep_)
        for document in nlp.pipe(documents)
        for token in document
    ]


def agreement(folder, sentences, path="the compiled path"):
    parser = load_parser(folder)
    assert path in parser.description
    trees = parser.parse(sentences, 60)
    assert np.add.reduceat(trees.heads == 0, trees.tokens.starts[:-1]).tolist() == [1] * len(sentences)
    return np.mean([a == b for a, b in zip(arcs_of(trees), spacy_arcs(folder, sentences), strict=True)])


@pytest.fixture(scope="module")
def sentences(corpus):
    return split(corpus)[0].texts[:1000]


def test_the_small_english_parser_agrees_with_spacy(english_parser, sentences):
    assert agreement(english_parser, sentences) >= 0.999


@pytest.mark.slow
def test_the_large_english_parser_agrees_with_spacy(data):
    web_text = [" ".join(text.split()) for text in treebank_sentences(data, "en_ewt-ud-test")]
    assert agreement(find_pipeline("en_core_web_lg"), web_text) >= 0.999


@pytest.mark.slow
def test_the_portuguese_parser_agrees_with_spacy(data):
    assert agreement(data / "parsers" / "pt_bosque", treebank_sentences(data, "pt_bosque-ud-test")) >= 0.999


def test_lifted_arcs_are_put_back(english_parser):
    texts = ["Which city does she come from?", "What are you talking about?"]
    expected = spacy_arcs(english_parser, texts)
    assert ("city", 6, "pobj") in expected
    assert arcs_of(load_parser(english_parser).parse(texts, 60)) == expected


def test_no_sentences_and_one_token(english_parser):
    parser = load_parser(english_parser)

    def parse(sentences):
        return parser.parse(sentences, 60)

    assert arcs_of(parse([])) == []
    assert arcs_of(parse(["Hi"])) == [("Hi", 0, "ROOT")]


def test_any_width_and_depth_is_compiled(tmp_path, sentences):
    assert agreement(train_pipeline(tmp_path), sentences[:200]) >= 0.999


@pytest.mark.slow
@pytest.mark.parametrize("depth", [1, 4, 5, 8])
def test_floats_give_spacys_trees_at_any_depth(tmp_path, sentences, depth, monkeypatch):
    monkeypatch.setattr(loading, "PRECISIONS", (np.float32,))
    assert agreement(train_pipeline(tmp_path, depth=depth), sentences[:200], path="float32 products") == 1


def test_another_architecture_runs_through_spacy(tmp_path, sentences):
    folder = train_pipeline(tmp_path, window_size=2)
    assert agreement(folder, sentences[:50], path="spaCy itself, because its encoder's window") == 1


def test_a_failed_check_runs_through_spacy(english_parser, sentences, monkeypatch):
    monkeypatch.setattr(
        compiled_parser, "_hashed", lambda table, keys: (keys[:, None] % table.size).astype(np.int32)
    )
    assert agreement(english_parser, sentences[:50], path="failed its check") == 1


def test_a_pipeline_without_a_parser_is_refused(tmp_path):
    spacy.blank("en").to_disk(tmp_path)
    with pytest.raises(ResourceError, match="no dependency parser"):
        load_parser(tmp_path)


def product(left, right, precision):
    panels, rows = matmul.packed(right, precision), matmul.padded(left)
    out = np.empty((len(left), matmul.columns_of(panels)), np.float32)
    matmul.prepare(rows, panels)
    matmul.multiply(rows, panels, out)
    return out[:, : right.shape[1]]


@pytest.mark.parametrize("precision", matmul.PRECISIONS)
@pytest.mark.parametrize(("rows", "depth", "outputs"), [(6, 1, 1), (12, 27, 100), (30, 96, 288)])
def test_the_packed_product_is_numpys(rows, depth, outputs, precision):
    generator = np.random.default_rng(0)
    left, right = generator.random((rows, depth), np.float32), generator.random((depth, outputs), np.float32)
    # Rows and columns of very different sizes are equally exact.
    left *= 10.0 ** generator.integers(-6, 6, (rows, 1))
    right *= 10.0 ** generator.integers(-6, 6, outputs)
    tolerance = 1e-5 if precision is np.float32 else 2e-4
    np.testing.assert_allclose(product(left, right, precision), left @ right, rtol=tolerance)


@pytest.mark.parametrize("precision", matmul.PRECISIONS)
@pytest.mark.parametrize("depth", [1, 2, 96, 1000])
def test_parallel_rows_and_columns_do_not_overflow(depth, precision):
    left = np.repeat(np.array([[1], [-1], [0], [3], [-7], [1e9]], np.float32), depth, axis=1)
    np.testing.assert_allclose(product(left, left.T, precision), left @ left.T, rtol=2e-3)


@pytest.mark.parametrize(("tokens", "classes"), [(0, 3), (1, 1), (25, 50), (100, 559)])
def test_the_best_class_is_numpys(tokens, classes):
    generator = np.random.default_rng(0)
    # Small whole numbers give exact scores, and ties.
    encoded, weights = (generator.integers(-2, 3, (n, 20)).astype(np.float32) for n in (150, classes))
    bias = classifier.padded_biases(np.full((1, classes), -100, np.float32))
    out = np.empty(tokens, np.int32)
    classifier.classify(matmul.padded(encoded), matmul.packed(weights.T, np.float32), bias, out)
    assert out.tolist() == (encoded[:tokens] @ weights.T).argmax(axis=1).tolist()


@pytest.mark.parametrize("precision", matmul.PRECISIONS)
def test_a_sentence_is_encoded_to_the_same_bits_in_any_batch(english_parser, precision):
    layers = read_weights(load_pipeline(english_parser, ()), precision).encoder
    generator = np.random.default_rng(0)
    embeddings = matmul.padded(generator.standard_normal((50, 96), np.float32))
    starts = np.cumsum([0, *range(1, 20)])
    tokens = generator.integers(50, size=starts[-1])
    together = encode(embeddings, tokens, starts, layers)
    for at in range(len(starts) - 1):
        alone = encode(embeddings, tokens, starts[at : at + 2], layers)[: -matmul.ROWS]
        assert alone.tobytes() == together[starts[at] : starts[at + 1]].tobytes()


PRINT_PARSES = """
import hashlib, pathlib, sys
from wordkiln.pipeline.parsers.compiled import parser
from wordkiln.pipeline.parsers.loading import load_parser

encode, bits = parser.encode, hashlib.sha256()

def encode_and_hash(*arguments):
    bits.update(encoded := encode(*arguments))
    return encoded

parser.encode = encode_and_hash
loaded = load_parser(pathlib.Path(sys.argv[1]), ["xpos"])
trees = loaded.parse(sys.stdin.read().splitlines(), 60)
print(loaded.description, bits.hexdigest())
print(trees.heads.tolist(), trees.labels.to_list(), trees.annotations["xpos"].to_list())
"""


@pytest.mark.slow
@pytest.mark.skipif(not has_cpu_feature("avx2"), reason="needs an x86 processor with AVX2")
def test_avx2_gives_the_same_bits_and_trees_as_this_processor(english_parser, sentences):
    def parsed(**variables):
        return subprocess.check_output(
            [sys.executable, "-c", PRINT_PARSES, english_parser],
            input="\n".join(sentences).encode(),
            env=os.environ | variables,
        )

    with_avx2 = parsed(NUMBA_CPU_NAME="haswell", NUMBA_CPU_FEATURES="+avx2,+fma")
    assert b"int16 products" in with_avx2
    assert with_avx2 == parsed()


@pytest.mark.slow
def test_the_medium_portuguese_parser_agrees_with_spacy(data):
    texts = treebank_sentences(data, "pt_bosque-ud-test")
    assert agreement(find_pipeline("pt_core_news_md"), texts) >= 0.999


@pytest.mark.parametrize(
    ("broken", "path"),
    [({np.int16}, "(float32 products), because"), ({np.int16, np.float32}, "spaCy itself, because")],
)
def test_a_compiler_error_falls_back_to_floats_and_then_to_spacy(
    english_parser, sentences, monkeypatch, broken, path
):
    def encode_unless_broken(embeddings, row_ids, starts, layers):
        if layers.filters.dtype.type in broken:
            raise LoweringError("no such\ninstruction")
        return encode(embeddings, row_ids, starts, layers)

    monkeypatch.setattr(loading, "PRECISIONS", (np.int16, np.float32))
    monkeypatch.setattr(compiled_parser, "encode", encode_unless_broken)
    said = f"{path} the compiled path with int16 products failed (LoweringError: no such instruction"
    assert agreement(english_parser, sentences[:20], path=said) == 1
