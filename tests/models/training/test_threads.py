"""Training without conflicts: stripes, copies, the order of tasks, and the same bits on any threads."""

import numpy as np
import pytest
from helpers import EPOCH_MODELS

from wordkiln.formats.array_files import write_ids
from wordkiln.formats.counts import SENTENCE_END, Vocabulary
from wordkiln.models.training import checkpoint, cooccurrence, tasks
from wordkiln.models.training.copies import Copies, choose_copies, update_copies
from wordkiln.models.training.corpus import Corpus, IdFile
from wordkiln.models.training.kinds import COOCCURRENCES, PAIRS
from wordkiln.models.training.noise import Noise, draw_negatives
from wordkiln.models.training.sampling import state_of
from wordkiln.models.training.schedule import Schedule
from wordkiln.models.training.stripes import Striping, into_tiles
from wordkiln.models.training.trainer import train_model
from wordkiln.settings import TrainingOptions

WORDS = 600
SEED = 0x5DEECE66D12345


def zipf(size):
    return (WORDS ** np.random.default_rng(0).random(size)).astype(np.int32) - 1


def vocabulary(ids):
    return Vocabulary([f"w{number}" for number in range(WORDS)], np.bincount(ids[ids >= 0], minlength=WORDS))


@pytest.fixture(scope="module")
def corpus_for(tmp_path_factory):
    """Enough words for several stripes, and some so frequent that they have copies."""
    folder, tokens, pairs = tmp_path_factory.mktemp("ids"), zipf(90_000), zipf((40_000, 2))
    tokens[::20] = SENTENCE_END
    write_ids(folder / "tokens.npy", tokens)
    write_ids(folder / "pairs.npy", pairs)
    text = Corpus(vocabulary(tokens), None, [IdFile.of_array(folder / "tokens.npy")], False, {}, "")
    parsed = Corpus(*map(vocabulary, pairs.T), [IdFile.of_array(folder / "pairs.npy")], False, {}, "", text)

    def corpus_for(training):
        if COOCCURRENCES in training.kind.reads:
            return cooccurrence.count_on_threads(text, np.arange(WORDS, dtype=np.int32), 2, folder, 1)
        return parsed if PAIRS in training.kind.reads else text

    return corpus_for


def settings(model, **options):
    return TrainingOptions(**{"epochs": 1, "sample": 0, "window": 2, "min_count": 1} | options).for_model(
        model, 8
    )


def bits_of(vectors):
    return vectors.matrix.tobytes(), vectors.contexts.matrix.tobytes(), vectors.provenance["losses"]


@pytest.mark.parametrize("model", EPOCH_MODELS)
def test_the_same_bits_on_any_number_of_threads(corpus_for, model):
    training = settings(model)
    corpus = corpus_for(training)
    assert training.kind.learner.load()(corpus, training, 1)._bits > 0
    one, *others = (bits_of(train_model(corpus, training, n, lambda _: None)) for n in (1, 2, 5, 32))
    assert [other == one for other in others] == [True] * 3


@pytest.mark.parametrize("model", ["hybrid", "wang2vec-skipgram", "fasttext-cbow", "glove"])
def test_a_checkpoint_holds_all_that_the_bits_depend_on(corpus_for, tmp_path, monkeypatch, model):
    training, save = settings(model), checkpoint.Checkpoints.save
    corpus = corpus_for(training)

    def save_and_stop(self, state, position):
        if position.batch == 3:
            save(self, state, position)
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(checkpoint.Checkpoints, "is_due", True)
        patch.setattr(checkpoint.Checkpoints, "save", save_and_stop)
        train_model(corpus, training, 5, lambda _: None, tmp_path)
    advances = []
    resumed = train_model(corpus, training, 2, advances.append, tmp_path)
    assert advances[0].resumed_at > 0
    assert bits_of(resumed) == bits_of(train_model(corpus, training, 1, lambda _: None))


def test_a_released_checkpoint_goes_on_from_the_same_share_of_its_epoch(corpus_for):
    training = settings("skipgram")
    schedule = Schedule(training.kind.learner.load()(corpus_for(training), training, 1))
    # The release cut this corpus into 65 portions.
    position = checkpoint.Position(portion=49)
    schedule.migrate(position)
    batch = next(schedule.batches_from(position))
    assert batch.first_share == pytest.approx(49 / 65, abs=1 / 16)
    assert position.portion == 0


def test_a_failure_on_one_thread_stops_the_others(corpus_for, monkeypatch):
    training, calls = settings("skipgram"), iter(range(1000))
    learner = training.kind.learner.load()
    prepare = learner.prepare

    def prepare_to_fail(self, batch):
        work = prepare(self, batch)

        def kernel(task_state, *arguments):
            if next(calls) == 0:
                # The task is never finished, so all after it wait.
                tasks.claim(task_state)
                raise MemoryError
            work.kernel(task_state, *arguments)

        return work._replace(kernel=kernel)

    monkeypatch.setattr(learner, "prepare", prepare_to_fail)
    with pytest.raises(MemoryError):
        train_model(corpus_for(training), training, 4, lambda _: None)


@pytest.mark.parametrize("is_symmetric", [False, True])
def test_tiles_that_share_a_row_wait_for_each_other(is_symmetric):
    pairs = zipf((3000, 2))
    tiled = np.empty_like(pairs)
    table = tasks.in_sequence([into_tiles(pairs, Striping(3, SEED), tiled, is_symmetric=is_symmetric)])
    assert sorted(tiled.tolist()) == sorted(pairs.tolist())
    rows, ancestors, free = [], [], 0
    for task, (_, *earlier) in zip(table, tasks.TaskState.of(table).needs.tolist(), strict=True):
        own = tiled[task["first"] : task["end"]] + np.array([0, 0 if is_symmetric else WORDS])
        waited = {each for other in earlier if other != tasks.NONE for each in (other, *ancestors[other])}
        beside = set(range(len(rows))) - waited
        assert all(rows[other].isdisjoint(own.flat) for other in beside)
        rows.append(set(own.flat))
        ancestors.append(waited)
        free += len(beside)
    assert free > len(table)


@pytest.mark.parametrize("bits", [0, 2])
def test_negatives_follow_the_weights_within_their_tiles_stripe(bits):
    weights, striping = np.array([1000.0, 180, 70, 20, 20, 9, 7, 7, 5, 1]), Striping(bits, SEED)
    pairs = np.arange(10, dtype=np.int32).repeat(2).reshape(-1, 2)
    tiled, drawn = np.empty_like(pairs), np.empty(100_000, np.int32)
    for tile in tasks.in_sequence([into_tiles(pairs, striping, tiled)]).reshape(-1, 1):
        stripe = tiled[tile["first"][0] : tile["end"][0], 1]
        draw_negatives(Noise.of(weights, bits), striping, tile, len(drawn), 0, state_of(1), drawn)
        shares = np.bincount(drawn, minlength=10) / len(drawn)
        assert set(np.flatnonzero(shares)) == set(stripe)
        np.testing.assert_allclose(shares[stripe], weights[stripe] / weights[stripe].sum(), atol=0.005)


def test_copies_share_a_frequent_rows_load_and_merge_into_their_mean():
    pairs = zipf((100_000, 2))
    loads = np.sort(np.bincount(pairs[:, 1]))[::-1] / len(pairs)
    copies, chosen = Copies.of(loads, 8), pairs.copy()
    choose_copies(copies, chosen, 1, state_of(1))
    originals = np.append(np.arange(len(loads)), copies.originals[:, 0])
    assert (originals[chosen] == pairs).all()
    assert np.bincount(chosen[:, 1]).max() / len(pairs) < 1 / 60 < loads[0] / 5
    assert copies.shared_out(loads).sum() == pytest.approx(1)

    matrix = np.random.default_rng(0).random((len(originals), 3), np.float32)
    means = np.array([matrix[originals == row].mean(axis=0) for row in range(len(loads))])
    update_copies(matrix, copies.originals, True)
    update_copies(matrix, copies.originals, False)
    np.testing.assert_allclose(matrix, means[originals], rtol=1e-5)
