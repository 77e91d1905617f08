"""Each training kernel against a plain NumPy statement of what it does."""

from collections import Counter

import numpy as np
import pytest
from gensim.models import Word2Vec
from gensim.models.fasttext import ft_ngram_hashes
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit

import wordkiln
from wordkiln.compute.simd import padded_matrix
from wordkiln.formats.array_files import write_ids
from wordkiln.formats.counts import SENTENCE_END, Vocabulary
from wordkiln.models.subwords import Hashing
from wordkiln.models.training import bags, cooccurrence, glove, sampling
from wordkiln.models.training.corpus import Corpus, IdFile
from wordkiln.models.training.learner import Batch, Chunk
from wordkiln.models.training.step import GROUP, train_pairs
from wordkiln.models.training.stripes import as_items
from wordkiln.models.training.tasks import tasks_between
from wordkiln.settings import TrainingOptions


def state():
    return np.array([1], np.uint64)


def plain_sgd(inputs, outputs, pairs, negatives, count, fresh, rate):
    """The gradient of -log σ(x·t) - Σ log σ(-x·n), for two pairs and a group of negatives at a time."""
    loss = 0.0
    for number in range(0, len(pairs), 2):
        two, shared = pairs[number : number + 2], negatives[number * fresh :][:count]
        xs = inputs[two[:, 0]]
        for first in range(0, count, GROUP):
            examples = [(side, target, 1) for side, (_, target) in enumerate(two) if first == 0]
            for row in shared[first : first + GROUP]:
                examples += [(side, row, 0) for side, (_, target) in enumerate(two) if row != target]
            before = outputs.copy()
            for side, row, label in examples:
                score = before[row] @ xs[side]
                inputs[two[side, 0]] += rate * (label - expit(score)) * before[row]
                outputs[row] += rate * (label - expit(score)) * xs[side]
                loss -= np.log(expit(score if label else -score))
    return loss


@pytest.mark.parametrize(
    ("dim", "count", "fresh"), [(1, 1, 1), (16, 5, 1), (100, 5, 5), (37, 15, 3), (300, 6, 2)]
)
def test_the_kernel_follows_the_gradient(dim, count, fresh):
    generator = np.random.default_rng(0)
    inputs, outputs = 2 * random_rows(generator, 12, dim), 2 * random_rows(generator, 40, dim)
    pairs = generator.integers(12, size=(41, 2), dtype=np.int32)
    negatives = generator.integers(40, size=41 * fresh + count, dtype=np.int32)
    start, expected = inputs.copy(), (inputs.astype(float), outputs.astype(float))
    expected_loss = plain_sgd(*expected, pairs, negatives, count, fresh, 0.002)

    loss = train_pairs(inputs, outputs, pairs, negatives, count, fresh, (0.002, 0.002), False)

    assert loss == pytest.approx(expected_loss, rel=0.001)
    tolerance = 0.005 * np.abs(inputs - start).max()
    np.testing.assert_allclose(inputs, expected[0], atol=tolerance)
    np.testing.assert_allclose(outputs, expected[1], atol=tolerance)


def test_subsampling_is_gensims():
    counts = {"the": 90_000, "of": 9000, "kiln": 900, "glaze": 90, "rare": 2}
    peer = Word2Vec(sample=1e-3, min_count=5)
    peer.build_vocab_from_freq(counts)
    expected = [peer.wv.get_vecattr(word, "sample_int") / 2**32 if word in peer.wv else 0 for word in counts]
    np.testing.assert_allclose(
        sampling.keep_probabilities(np.array([*counts.values()]), 1e-3, 5), expected, atol=1e-6
    )


def window_pairs(ids, first, end, keep, window):
    rows = np.arange(len(keep), dtype=np.int32)
    tokens, spans = sampling.windows(ids, first, end, keep, rows, window, True, state())
    return sampling.window_pairs(tokens, tokens, spans, -window, window)


def test_windows_stop_at_sentence_ends_and_close_over_skipped_words():
    ids = np.array([0, 1, 5, 2, SENTENCE_END, 3, 4], np.int32)
    keep = np.array([1, 1, 1, 1, 1, 0], np.float32)
    halves = [window_pairs(ids, first, end, keep, 1) for first, end in ((0, 2), (2, 7))]
    assert np.concatenate(halves).tolist() == [[1, 0], [0, 1], [2, 1], [1, 2], [4, 3], [3, 4]]


def test_near_words_are_paired_more_often():
    ids = np.arange(30_000, dtype=np.int32)
    pairs = window_pairs(ids, 0, len(ids), np.ones(len(ids), np.float32), 4)
    shares = np.bincount(np.abs(pairs[:, 0] - pairs[:, 1])) / (2 * len(ids))
    np.testing.assert_allclose(shares, [0, 1, 0.75, 0.5, 0.25], atol=0.01)


def test_shuffling_keeps_pairs_whole_and_in_their_task():
    pairs = np.column_stack([np.arange(100), np.arange(100)[::-1]]).astype(np.int32)
    shuffled = pairs.copy()
    sampling.shuffle_each(as_items(shuffled), tasks_between(np.array([0, 60, 100])), state())
    for task in (slice(60), slice(60, 100)):
        assert shuffled[task].tolist() != pairs[task].tolist() == sorted(shuffled[task].tolist())


@given(
    st.lists(st.text(st.characters(exclude_categories=["Cs"]), max_size=9)),
    st.integers(1, 4),
    st.integers(0, 3),
)
def test_ngrams_fall_in_gensims_buckets(words, minn, more):
    expected = [ft_ngram_hashes(word, minn, minn + more, 2_000_000) for word in words]
    buckets, sizes = Hashing(minn, minn + more, 2_000_000).buckets_of(words)
    assert sizes.tolist() == list(map(len, expected))
    assert buckets.tolist() == [bucket for each in expected for bucket in each]


def random_rows(generator, rows, dim):
    matrix = padded_matrix(rows, dim)
    matrix[:, :dim] = generator.normal(size=(rows, dim)) / dim**0.25 / 2
    return matrix


@pytest.mark.parametrize("dim", [1, 37])
@pytest.mark.parametrize(
    ("model", "negative"),
    [("fasttext-skipgram", 3), ("cbow", 3), ("cbow", 12), ("fasttext-cbow", 3), ("wang2vec-cbow", 3)],
)
def test_bags_follow_the_gradient(tmp_path, model, negative, dim):
    """As in word2vec and fastText, each row of a mean takes the whole of the mean's step."""
    generator, rate = np.random.default_rng(0), 2e-4
    names = [f"{'abc'[number % 3] * (1 + number % 4)}{number}" for number in range(30)]
    write_ids(tmp_path / "ids.npy", np.insert(generator.integers(30, size=70), [7, 8, 50], SENTENCE_END))
    file = IdFile.of_array(tmp_path / "ids.npy")
    corpus = Corpus(Vocabulary(names, np.full(30, 5)), None, [file], False, {}, "")
    training = TrainingOptions(window=2, negative=negative, sample=0, learning_rate=rate).for_model(
        model, dim
    )
    learner, batch = training.kind.learner.load()(corpus, training, 1), Batch([Chunk(file, 0, 73)], 0, 0, 1)
    for matrix in learner.state.values():
        matrix[:] = random_rows(generator, len(matrix), dim)
    joining, parts = learner.joining, np.split(learner._parts, learner._part_starts[1:-1])
    inputs, outputs = learner.state["inputs"], learner.state["outputs"].reshape(30, -1)
    tokens, spans = learner._windows(batch.chunks, state())
    work = learner.prepare(batch)
    # The same negatives for every example, so that their order does not matter to the first order.
    negatives = work.arguments[-1].negatives
    negatives[:] = 3 + np.arange(len(negatives)) % negative

    input_step, output_step, expected_loss = np.zeros(inputs.shape), np.zeros(outputs.shape), 0
    for first, centre, end in spans:
        around = {at - centre: parts[tokens[at]] for at in range(first, end) if at != centre}
        if joining == bags.SIDE_BY_SIDE:
            examples = [[around.get(offset, []) for offset in (-2, -1, 1, 2)]]
        else:
            examples = [
                [rows] for rows in ([np.concatenate([*around.values()])] if joining else around.values())
            ]
        for bag_list in examples:
            x = np.concatenate([inputs[rows].sum(axis=0) / max(len(rows), 1) for rows in bag_list])
            targets = [tokens[centre], *(row for row in negatives[:negative] if row != tokens[centre])]
            labels = np.arange(len(targets)) == 0
            errors = labels - expit(outputs[targets] @ x)
            expected_loss -= np.log(1 - np.abs(errors)).sum()
            np.add.at(output_step, targets, np.outer(errors, x))
            for rows, step in zip(bag_list, np.split(errors @ outputs[targets], len(bag_list)), strict=True):
                np.add.at(input_step, np.array(rows, int), step)

    before = inputs.copy(), outputs.copy()
    work.kernel(work.task_state, work.tasks, *work.arguments)

    assert work.task_state.losses.sum() == pytest.approx(expected_loss, rel=0.02)
    for after, old, step in zip((inputs, outputs), before, (input_step, output_step), strict=True):
        assert np.linalg.norm((after - old) / rate - step) < 0.03 * np.linalg.norm(step)


@pytest.mark.parametrize("model", ["wang2vec-skipgram", "wang2vec-cbow"])
def test_wang2vec_knows_which_side_a_neighbour_is_on(tmp_path, model):
    (tmp_path / "a.txt").write_text("first middle last\nother words here\n" * 3000)
    vectors = wordkiln.train(tmp_path / "a.txt", model, dim=10, window=1, sample=0, threads=1)
    scores = {name: vectors.contexts[name] @ vectors["middle"] for name in vectors.contexts.words}
    assert set(sorted(scores, key=scores.get)[-2:]) == {"-1_first", "+1_last"}


@pytest.mark.parametrize("dim", [1, 37])
def test_glove_is_adagrad_on_the_weighted_squared_error(dim):
    generator = np.random.default_rng(0)
    rows = random_rows(generator, 4 * 9, dim).reshape(9, 4, -1)
    rows[:, 1::2] = 1
    biases = np.tile(np.array([0.1, 1, -0.2, 1], np.float32), (9, 1))
    records = generator.integers(9, size=(60, 3), dtype=np.int32)
    logs, weights = generator.uniform([[-2], [0.1]], [[5], [1]], (2, 60)).astype(np.float32)

    plain, plain_biases, losses = rows.astype(float), biases.astype(float), []
    for (one, two, _), log, weight in zip(records, logs, weights, strict=True):
        for word, context in dict.fromkeys([(one, two), (two, one)]):
            error = (
                plain[word, 0] @ plain[context, 2] + plain_biases[word, 0] + plain_biases[context, 2] - log
            )
            losses.append(weight * error**2 / 2)
            steps = 0.05 * weight * error * plain[[context, word], [2, 0]]
            for owner, side, step in zip((word, context), (0, 2), steps, strict=True):
                plain[owner, side] -= step / np.sqrt(plain[owner, side + 1])
                plain[owner, side + 1] += step**2
                plain_biases[owner, side] -= weight * error / np.sqrt(plain_biases[owner, side + 1])
                plain_biases[owner, side + 1] += (weight * error) ** 2

    loss = glove.fit_records(rows, biases, records, logs, weights, 0.05)
    assert loss == pytest.approx(sum(losses), rel=1e-4)
    np.testing.assert_allclose(rows, plain, atol=1e-4)
    np.testing.assert_allclose(biases, plain_biases, rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize("pairs_a_job", [90, 10_000])
def test_cooccurrences_are_a_plain_loops_however_the_work_is_cut(tmp_path, monkeypatch, pairs_a_job):
    monkeypatch.setattr(cooccurrence, "PAIRS_PER_JOB", pairs_a_job)
    generator = np.random.default_rng(0)
    sentences = [generator.integers(12, size=size) for size in (1, 200, 0, 5, 40)]
    rows = np.array([3, -1, 0, 1, 2, 4, 5, -1, 9, 8, 7, 6], np.int32)
    expected = Counter()
    for sentence in sentences:
        words = [row for row in rows[sentence] if row >= 0]
        for at, word in enumerate(words):
            for distance, other in enumerate(words[at + 1 : at + 4], 1):
                expected[word, other] += 1 / distance
                expected[other, word] += 1 / distance

    write_ids(tmp_path / "ids.npy", np.concatenate([np.append(each, SENTENCE_END) for each in sentences]))
    corpus = Corpus(None, None, [IdFile.of_array(tmp_path / "ids.npy")], False, {}, "")
    files = cooccurrence.count_on_threads(corpus, rows, 3, tmp_path / "scratch", 2).files
    records = np.concatenate([file.read(0, file.rows) for file in files]).reshape(-1, 3)
    found = [
        ((a, b), weight) for (a, b, _), weight in zip(records, records.view(np.float32)[:, 2], strict=True)
    ]
    assert len(found) == len(dict(found))
    assert dict(found) == pytest.approx(
        {pair: weight for pair, weight in expected.items() if pair[0] >= pair[1]}
    )
