import json
import shutil
from collections import Counter

import numpy as np
import pyarrow.parquet as pq
import pytest
from clusters import RELEASED, TINY
from helpers import command, conllu_of
from scipy.sparse import csr_array, random_array

import wordkiln
from wordkiln.errors import SettingsError
from wordkiln.formats.array_files import read_table
from wordkiln.models.training.blend import evidence, model, ppmi, uses
from wordkiln.models.training.blend.lemmas import LemmaCounts, Lemmas
from wordkiln.models.training.blend.progress import BlendProgress
from wordkiln.models.training.blend.sparse import product, right_singular_vectors
from wordkiln.models.training.blend.spelling import add_spelling
from wordkiln.models.training.blend.terms import set_terms_apart
from wordkiln.models.training.corpus import IdFile
from wordkiln.models.whitening import fit_whitening
from wordkiln.progress import Advance

TOPICS, WORDS_PER_TOPIC = 12, 10


def topical_sentences(count=3000):
    """Each sentence is about one topic. The words are numbers, whose spelling says nothing."""
    random = np.random.default_rng(0)
    names = random.permutation(900)[: TOPICS * WORDS_PER_TOPIC].reshape(TOPICS, -1).astype(str)
    return names, [random.choice(names[random.integers(TOPICS)], 12).tolist() for _ in range(count)]


def test_a_sparse_product_is_scipys():
    random = np.random.default_rng(1)
    for rows, density, width in [(50, 0.2, 150), (15_000, 0.9, 21), (7, 0, 64)]:
        sparse = random_array((rows, 40), density=density, rng=random, dtype=np.float32).tocsr()
        dense = random.standard_normal((40, width), np.float32)
        np.testing.assert_allclose(product(sparse, dense, 2), sparse @ dense, atol=1e-4)


def test_progress_weighs_steps_by_effort_and_knows_what_checkpoints_spared():
    seen = []
    progress = BlendProgress(10, seen.append)
    progress.begin_step(4)
    progress.update(Advance(1, 0.5, 0))
    progress.begin_step(6)
    progress.update(Advance(0.5, 0, 0))
    assert [(each.share, each.resumed_at) for each in seen] == [(0, 0), (0.4, 0.2), (0.4, 0.2), (0.7, 0.2)]


def test_parses_without_lemmas_give_no_lemma_counts(tmp_path, scheduler):
    sentences = conllu_of("dogs/2/nsubj bark/0/root") * 6
    for name, text, expected in [
        ("bare", sentences, []),
        ("whole", sentences.replace("dogs\t_", "dogs\tdog"), [("dog", 6)]),
    ]:
        (tmp_path / f"{name}.conllu").write_text(text)
        run = wordkiln.run(
            tmp_path / f"{name}.conllu", tmp_path / name, until="contexts", scheduler=scheduler
        )
        counts = pq.read_table(run.folder / "lemmas" / "lemmas.parquet").to_pylist()
        assert [(row["lemma"], row["count"]) for row in counts] == expected


def test_singular_vectors_are_numpys():
    random = np.random.default_rng(2)
    matrix = (random.standard_normal((300, 6)) * [9, 7, 5, 3, 2, 1]) @ random.standard_normal((6, 80))
    found = right_singular_vectors(csr_array(matrix.astype(np.float32)), 4, seed=0, threads=2)
    np.testing.assert_allclose(np.abs(np.linalg.svd(matrix)[2][:4] @ found), np.eye(4), atol=1e-3)


@pytest.mark.parametrize("is_positional", [False, True])
def test_ppmi_follows_its_formula(is_positional):
    tokens = (20 ** np.random.default_rng(3).random(500)).astype(np.int32) - 2
    weights = {-1: 1.0, 2: 0.5}
    counts = np.zeros((18, 36 if is_positional else 18))
    for place, word in enumerate(tokens):
        for number, (offset, weight) in enumerate(weights.items()):
            if word >= 0 and 0 <= place + offset < len(tokens) and tokens[place + offset] >= 0:
                counts[word, tokens[place + offset] + 18 * number * is_positional] += weight
    smoothed = np.tile(np.bincount(tokens[tokens >= 0]) ** 0.75, 1 + is_positional)
    ratios = counts / counts.sum(axis=1, keepdims=True) / (smoothed / smoothed.sum())
    expected = np.log(np.maximum(ratios, 1)) * counts / (counts + 1)

    given = ppmi.Uses(tokens, tokens, np.array([-1, 2]), np.float32([1, 0.5]), is_positional)
    found = np.vstack([slab.toarray() for slab in ppmi._ppmi_slabs(given, 18, 2)])
    np.testing.assert_allclose(found, expected / np.linalg.norm(expected, axis=1, keepdims=True), atol=1e-5)


def test_rows_past_the_memory_limit_still_get_their_vectors(monkeypatch):
    monkeypatch.setattr(ppmi, "MOST_PPMI_ENTRIES", 300)
    monkeypatch.setattr(ppmi, "_SIGHTINGS_PER_JOB", 1000)
    random = np.random.default_rng(4)
    rows = random.integers(200, size=40_000, dtype=np.int32)
    contexts = (rows % 4 * 5 + random.integers(5, size=len(rows))).astype(np.int32)
    given = ppmi.Uses(rows, contexts, np.array([0]), np.float32([1]))
    vectors = ppmi.ppmi_vectors(given, np.ones(200, np.float32), 4, seed=0, threads=2)
    assert ((vectors[:4] @ vectors.T).argmax(axis=0) == np.arange(200) % 4).all()


def test_only_the_most_frequent_words_lose_uses_to_the_limit():
    counts = np.float32([1000, 300, 50, 10])
    assert (uses._within_limit(counts, 1360) == 1).all()
    np.testing.assert_allclose(counts * uses._within_limit(counts, 460), [200, 200, 50, 10], rtol=1e-5)


def test_sampled_uses_keep_their_true_neighbours(tmp_path, monkeypatch):
    monkeypatch.setattr(uses, "MOST_USES", 900)
    np.save(tmp_path / "ids.npy", np.arange(10_000, dtype=np.int32) % 10)
    files, rows = [IdFile.of_array(tmp_path / "ids.npy")], np.arange(10, dtype=np.int32)
    sampled = uses.neighbor_uses(files, rows, np.full(10, 1000, np.float32), seed=1)
    places = np.flatnonzero(sampled.rows != ppmi.NONE)[2:-2]
    assert 200 < len(places) < 400 and len(sampled.rows) < 2000
    for offset in sampled.offsets:
        assert (sampled.contexts[places + offset] == (sampled.rows[places] + offset) % 10).all()


def test_a_word_is_shared_among_its_lemmas():
    words = ["left", "leaves", "new_york", "leaving", "rare"]
    parsed = LemmaCounts(
        np.array([0, 0, 1, 1, 3, 4]),
        ["left", "leave", "leaf", "leave", "leave", "leaf"],
        np.array([30, 10, 2, 18, 15, 1]),
    )
    lemmas = Lemmas.of(words[:4], np.array([40, 20, 16, 15]), np.array([0, 1, 2, 3, -1]), parsed)
    assert dict(zip(lemmas.names, lemmas.counts, strict=True)) == {"left": 40, "leave": 35, "new_york": 16}
    expected = [[0.75, 0.25, 0], [0, 1, 0], [0, 0, 1], [0, 1, 0]]
    np.testing.assert_allclose(lemmas.shares.toarray(), expected, atol=1e-3)
    assert lemmas.base_of_word.tolist() == [0, 1, 2, 1]


def test_spelling_moves_only_rare_words_and_no_terms():
    matrix = np.eye(5, dtype=np.float32)
    add_spelling(["kiln", "kilns", "kilned", "zebra", "lime_kiln"], np.float32([900, 60, 5, 5, 5]), matrix, 1)
    assert (matrix[2, :3] > 0.05).all() and not matrix[2, 3:].any()
    assert (np.delete(matrix, 2, axis=0) == np.delete(np.eye(5), 2, axis=0)).all()


def test_a_term_moves_from_its_own_words_towards_its_synonym():
    words = ["fake", "news", "hoax", "fake_news"]
    matrix = np.float32([[1, 0, 0], [0, 1, 0], [0, 0, 1], [2 / 3, 2 / 3, 1 / 3]])
    set_terms_apart(words, matrix, sense_dim=3)
    # It keeps 0.4 of each of its words: 4/15, 4/15 and 5/15, before it is brought to length 1.
    np.testing.assert_allclose(matrix, [*np.eye(3), np.array([4, 4, 5]) / 57**0.5], atol=1e-6)


def test_full_whitening_gives_equal_variances_and_keeps_empty_rows():
    random = np.random.default_rng(5)
    matrix = (random.standard_normal((5000, 4)) * [5, 2, 1, 0.5] + 3).astype(np.float32)
    matrix[0] = 0
    whitening = fit_whitening(matrix, np.ones(5000, np.float32), power=1, dim=3, threads=2)
    np.testing.assert_allclose(np.cov((matrix[1:] @ whitening.basis).T), np.eye(3), atol=1e-2)
    assert not whitening.apply(matrix, 2)[0].any()


def test_blend_finds_topics_without_a_parser_and_has_the_same_bits_on_any_threads_or_on_disk(monkeypatch):
    names, sentences = topical_sentences()
    one = wordkiln.train(sentences, "blend", dim=20, epochs=3, sample=0, threads=1)
    monkeypatch.setattr(evidence, "_MOST_BYTES_IN_MEMORY", 100)
    three = wordkiln.train(sentences, "blend", dim=20, epochs=3, sample=0, threads=3)
    assert one.matrix.tobytes() == three.matrix.tobytes()
    assert one.provenance["blended"] == ["skipgram", "cbow", "window PPMI", "neighbour PPMI", "spelling"]
    for topic in names.tolist():
        assert {word for word, _ in one.nearest(topic[0], 9)} == set(topic[1:])


@pytest.mark.parametrize("is_damaged", [False, True])
def test_an_interrupted_blend_keeps_the_whole_models_that_it_has_trained(tmp_path, monkeypatch, is_damaged):
    _, sentences = topical_sentences(300)
    trained, train_model = Counter(), model.train_model

    def counting(corpus, training, *others):
        trained[training.model] += 1
        if trained.total() == 2:
            raise KeyboardInterrupt
        return train_model(corpus, training, *others)

    whole = wordkiln.train(sentences, "blend", dim=8, epochs=1)
    monkeypatch.setattr(model, "train_model", counting)
    with pytest.raises(KeyboardInterrupt):
        wordkiln.train(sentences, "blend", tmp_path / "model", dim=8, epochs=1)
    if is_damaged:
        next(tmp_path.rglob("skipgram/vectors.npy")).write_bytes(b"")
    resumed = wordkiln.train(sentences, "blend", tmp_path / "model", dim=8, epochs=1)
    assert trained == {"skipgram": 2 if is_damaged else 1, "cbow": 2}
    assert resumed.matrix.tobytes() == whole.matrix.tobytes()


@pytest.mark.slow
def test_a_checkpoint_is_not_used_once_the_run_has_counted_its_lemmas(
    corpus, scheduler, tmp_path, monkeypatch
):
    rows = [{"text": text} for text in corpus.read_text().split("\n")[:100]]
    run, out, train_model = tmp_path / "run", tmp_path / "model", model.train_model
    small = {"dim": 8, "epochs": 1, "min_count": 2}

    def stopping(corpus, training, *others):
        if training.model == "cbow":
            raise KeyboardInterrupt
        return train_model(corpus, training, *others)

    wordkiln.run(rows, run, model="deps", until="train", scheduler=scheduler, **small)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(model, "train_model", stopping)
        wordkiln.train(run, "blend", out, **small)
    status = wordkiln.run(rows, run, model="blend", until="train", scheduler=scheduler, **small)
    resumed = wordkiln.train(run, "blend", out, **small)
    assert "lemmas" in resumed.provenance["blended"]
    assert resumed.matrix.tobytes() == wordkiln.load_vectors(status.recommended).matrix.tobytes()


def test_a_tiny_corpus_gives_a_blend_and_init_is_refused():
    vectors = wordkiln.train([["a", "b", "c", "a", "d"]] * 5, "blend", epochs=1)
    assert vectors.matrix.shape == (4, 300) and np.isfinite(vectors.matrix).all()
    with pytest.raises(SettingsError, match="refine --teacher"):
        wordkiln.train([["a", "b"]] * 9, "blend", init=vectors)


@pytest.mark.slow
def test_a_runs_deps_model_saves_time_and_changes_nothing(again, tiny_run, village, scheduler, monkeypatch):
    alone = wordkiln.run(
        village, tiny_run.with_name("alone"), scheduler=scheduler, until="train", **TINY | {"model": "blend"}
    )
    trained, train_model = [], model.train_model
    monkeypatch.setattr(model, "train_model", lambda *given: trained.append(given[1]) or train_model(*given))
    beside = again(model=["blend", "skipgram", "deps"])
    assert [training.model for training in trained] == ["skipgram", "cbow"]
    assert [path.name for path in alone.models] == ["blend-8"]
    matrices = [(run.folder / "models/blend-8/vectors.npy").read_bytes() for run in (alone, beside)]
    assert matrices[0] == matrices[1] == _saved(wordkiln.train(tiny_run, "blend", dim=8, epochs=1), tiny_run)
    assert "<code>models/blend-8</code>" in beside.report.read_text()


def _saved(vectors, run):
    wordkiln.save_vectors(vectors, run.with_name("saved"))
    return (run.with_name("saved") / "vectors.npy").read_bytes()


def test_a_released_run_gains_a_blend(tmp_path):
    source = min(RELEASED.glob("*/contexts")).parent
    run = shutil.copytree(source, tmp_path / "run")
    vectors = wordkiln.train(run, "blend", dim=8, epochs=1)
    assert "dependency PPMI" in vectors.provenance["blended"]


def test_inflections_share_their_evidence_and_keep_their_own_vectors(finished_run):
    words = read_table(finished_run / "vocabulary/words.parquet")["word"].to_pylist()
    counted = read_table(finished_run / "lemmas/lemmas.parquet").to_pylist()
    assert {row["lemma"] for row in counted if words[row["word_id"]] == "were"} == {"be"}
    blend = wordkiln.load_vectors(finished_run / "models/blend-24")
    assert blend.words == words
    for word, inflected in [("country", "countries"), ("child", "children"), ("take", "took")]:
        assert 0.4 < blend.similarity(word, inflected) < 0.85
    assert json.loads(command("status", finished_run, "--json").stdout)["recommended"].endswith("blend-24")
