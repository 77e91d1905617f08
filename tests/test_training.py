import random
from collections import Counter

import numpy as np
import pytest
from gensim.models import KeyedVectors, Word2Vec
from scipy.special import expit

import wordkiln
from wordkiln.errors import InputError, SettingsError, TrainingError
from wordkiln.formats.counts import SENTENCE_END
from wordkiln.models.training import corpus, sampling
from wordkiln.models.training.step import GROUP, logistic_table, padded_matrix, train_pairs


def state():
    return np.array([1], np.uint64)


def plain_sgd(inputs, outputs, pairs, negatives, count, fresh, rate):
    """The gradient of -log σ(x·t) - Σ log σ(-x·n), a group of output rows at a time."""
    loss = 0.0
    for number, (word, target) in enumerate(pairs):
        examples = [(target, 1), *((row, 0) for row in negatives[number * fresh :][:count])]
        for first in range(0, len(examples), GROUP):
            group = [(row, label) for row, label in examples[first : first + GROUP] if label or row != target]
            x = inputs[word].copy()
            for row, label, score in [(row, label, outputs[row] @ x) for row, label in group]:
                inputs[word] += rate * (label - expit(score)) * outputs[row]
                outputs[row] += rate * (label - expit(score)) * x
                loss -= np.log(expit(score if label else -score))
    return loss


@pytest.mark.parametrize(
    ("dim", "count", "fresh"), [(1, 1, 1), (16, 5, 1), (100, 5, 5), (37, 15, 3), (300, 6, 2)]
)
def test_the_kernel_follows_the_gradient(dim, count, fresh):
    generator = np.random.default_rng(0)
    inputs, outputs = padded_matrix(12, dim), padded_matrix(20, dim)
    inputs[:, :dim] = generator.normal(size=(12, dim)) / dim**0.25
    outputs[:, :dim] = generator.normal(size=(20, dim)) / dim**0.25
    pairs = generator.integers(12, size=(40, 2), dtype=np.int32)
    negatives = generator.integers(20, size=40 * fresh + count, dtype=np.int32)
    expected = inputs.astype(float), outputs.astype(float)
    expected_loss = plain_sgd(*expected, pairs, negatives, count, fresh, 0.05)

    loss = train_pairs(inputs, outputs, pairs, negatives, count, fresh, 0.05, 0.05, logistic_table())

    assert loss == pytest.approx(expected_loss, rel=0.002)
    np.testing.assert_allclose(inputs, expected[0], atol=0.001)
    np.testing.assert_allclose(outputs, expected[1], atol=0.001)


def test_negatives_follow_counts_to_the_three_quarters():
    counts = np.array([10_000, 1000, 300, 50, 50, 1])
    drawn = np.empty(400_000, np.int32)
    sampling.draw_negatives(sampling.noise_table(counts), state(), drawn)
    np.testing.assert_allclose(
        np.bincount(drawn) / len(drawn), counts**0.75 / (counts**0.75).sum(), atol=0.002
    )


def test_subsampling_is_gensims():
    counts = {"the": 90_000, "of": 9000, "kiln": 900, "glaze": 90, "rare": 2}
    peer = Word2Vec(sample=1e-3, min_count=5)
    peer.build_vocab_from_freq(counts)
    expected = [peer.wv.get_vecattr(word, "sample_int") / 2**32 if word in peer.wv else 0 for word in counts]
    np.testing.assert_allclose(
        sampling.keep_chances(np.array([*counts.values()]), 1e-3, 5), expected, atol=1e-6
    )


def test_windows_stop_at_sentence_ends_and_close_over_skipped_words():
    ids = np.array([0, 1, 5, 2, SENTENCE_END, 3, 4], np.int32)
    keep = np.array([1, 1, 1, 1, 1, 0], np.float32)
    halves = [sampling.window_pairs(ids, first, end, keep, 1, state()) for first, end in ((0, 2), (2, 7))]
    assert np.concatenate(halves).tolist() == [[1, 0], [0, 1], [2, 1], [1, 2], [4, 3], [3, 4]]


def test_near_words_are_paired_more_often():
    ids = np.arange(30_000, dtype=np.int32)
    pairs = sampling.window_pairs(ids, 0, len(ids), np.ones(len(ids), np.float32), 4, state())
    shares = np.bincount(np.abs(pairs[:, 0] - pairs[:, 1])) / (2 * len(ids))
    np.testing.assert_allclose(shares, [0, 1, 0.75, 0.5, 0.25], atol=0.01)


def test_shuffling_keeps_pairs_whole():
    pairs = np.column_stack([np.arange(100), np.arange(100)[::-1]]).astype(np.int32)
    ones = np.ones(100, np.float32)
    shuffled = sampling.shuffled_sample(pairs, ones, ones, state()).tolist()
    assert shuffled != pairs.tolist() == sorted(shuffled)


def topic_corpus(path, model):
    """Words share their contexts only with words of the same first letter."""
    generator = random.Random(0)
    lines = []
    for topic in generator.choices("abcd", k=6000):
        words = [f"{topic}{generator.randrange(8)}" for _ in range(8)]
        lines.append(f"{words[0]} rel_{words[1]}" if model == "deps" else " ".join(words))
    path.write_text("\n".join(lines))
    return path


@pytest.mark.parametrize("model", ["skipgram", "deps"])
def test_words_with_the_same_contexts_become_neighbours(tmp_path, model):
    vectors = wordkiln.train(topic_corpus(tmp_path / "a.txt", model), model, dim=20, sample=0, threads=2)
    assert len(vectors) == 32
    assert all(other[0] == word[0] for word in vectors.words for other, _ in vectors.nearest(word, 7))


def test_one_thread_and_a_seed_repeat_to_the_bit(tmp_path):
    path = topic_corpus(tmp_path / "a.txt", "skipgram")
    first, again, other = (wordkiln.train(path, dim=8, threads=1, seed=seed).matrix for seed in (1, 1, 2))
    assert first.tobytes() == again.tobytes() != other.tobytes()


def test_text_is_read_whole_across_blocks(tmp_path, monkeypatch):
    monkeypatch.setattr(corpus, "_BLOCK_CHARACTERS", 50)
    lines = ["  a\tb  é ", "", " ".join(f"w{n % 7}" for n in range(20_000)), "</s> no\u00a0break"]
    (tmp_path / "a.txt").write_text("\r\n".join(lines), encoding="utf-8-sig")
    with (tmp_path / "ids").open("w+b") as scratch:
        read = corpus.read_text_corpus(tmp_path / "a.txt", "skipgram", scratch)
        ids = read.files[0].read(0, read.files[0].rows)
    words = [[word.decode() for word in line.encode().split()] for line in lines]
    expected = [word for line in words for word in [*line, None]][:-1]
    assert [None if number == SENTENCE_END else read.words.names[number] for number in ids] == expected
    assert dict(zip(read.words.names, read.words.counts, strict=True)) == Counter(filter(None, expected))


def test_gensim_loads_the_text_output(tmp_path):
    vectors = wordkiln.train(topic_corpus(tmp_path / "a.txt", "skipgram"), out=tmp_path / "out.vec", dim=5)
    loaded = KeyedVectors.load_word2vec_format(tmp_path / "out.vec")
    assert loaded.index_to_key == vectors.words
    np.testing.assert_array_equal(loaded.vectors, vectors.matrix)


@pytest.mark.parametrize(
    ("text", "options", "error", "message"),
    [
        ("", {}, TrainingError, "too small"),
        ("each word only once", {}, TrainingError, "too small"),
        ("a\nb\n" * 10, {}, TrainingError, "gave no pairs"),
        ("a b\nthree words here\n", {"model": "deps"}, InputError, "line 2: has 3 fields"),
        ("a b c d " * 500, {"learning_rate": 1e6, "sample": 0}, TrainingError, "diverged"),
        ("a b", {"model": "skipgrams"}, SettingsError, "Choose from skipgram, deps"),
        ("a b", {"dim": 0}, SettingsError, "dim = 0"),
        ("a b", {"epoch": 3}, SettingsError, "Did you mean 'epochs'"),
    ],
)
def test_what_cannot_train_says_why_and_saves_nothing(tmp_path, text, options, error, message):
    (tmp_path / "a.txt").write_text(text)
    with pytest.raises(error, match=message):
        wordkiln.train(tmp_path / "a.txt", out=tmp_path / "model", **options)
    assert [path.name for path in tmp_path.iterdir()] == ["a.txt"]


def test_training_never_overwrites_a_file(tmp_path):
    path = topic_corpus(tmp_path / "a.txt", "skipgram")
    with pytest.raises(InputError, match="already exists"):
        wordkiln.train(path, out=path)
