"""Two noisy views of one made-up world, whose true similarities are therefore known."""

from dataclasses import replace
from itertools import islice, product

import numpy as np
import pytest

import wordkiln
from wordkiln import Vectors
from wordkiln.errors import InputError
from wordkiln.models.refining.teacher import teach
from wordkiln.models.subwords import Hashing, Subwords
from wordkiln.normalization import WordRule

SIZE, MEANINGS = 1500, 40
WORDS = ["".join(letters) for letters in islice(product("abcdefghijklm", repeat=3), SIZE)]
TRUTH = np.random.default_rng(0).normal(size=(SIZE, MEANINGS))
PLANTED = np.arange(5, SIZE, 25)


def view(dim, noise, seed):
    random = np.random.default_rng(seed)
    rotation = np.linalg.qr(random.normal(size=(dim, MEANINGS)))[0].T
    return ((TRUTH + noise * random.normal(size=TRUTH.shape)) @ rotation).astype(np.float32)


OWN = Vectors(WORDS, view(50, noise=0.7, seed=1), normalized=True, counts=np.arange(SIZE, 0, -1))
TEACHER = Vectors(WORDS, view(64, noise=0.2, seed=2))


def cosines(matrix, rows):
    units = matrix / np.linalg.norm(matrix, axis=1, keepdims=True)
    return (units[rows] @ units.T)[np.arange(SIZE) != rows[:, None]]


def rightness(vectors, rows=PLANTED):
    return np.corrcoef(cosines(vectors.matrix, rows), cosines(TRUTH, rows))[0, 1]


def test_a_teacher_improves_the_vectors_and_changes_nothing_else():
    own = replace(OWN, rule=WordRule(keep_numbers=True))
    before = own.matrix.copy()
    taught = teach(own, TEACHER)
    assert rightness(taught) > rightness(own) + 0.2
    assert (taught.words, taught.rule, taught.normalized) == (WORDS, own.rule, True)
    assert (taught.counts == own.counts).all() and (own.matrix == before).all()
    assert taught.matrix.dtype == np.float32
    assert (teach(own, TEACHER).matrix == taught.matrix).all()


@pytest.mark.parametrize("fault", ["missing", "zero", "nonsense", "another sense"])
def test_a_word_that_the_teacher_does_not_know_stays_right_and_comparable(fault):
    words, matrix = list(WORDS), TEACHER.matrix.copy()
    if fault == "missing":
        words = [f"{word}x" if row in PLANTED else word for row, word in enumerate(WORDS)]
    elif fault == "zero":
        matrix[PLANTED] = 0
    elif fault == "nonsense":
        matrix[PLANTED] = view(64, noise=100, seed=2)[PLANTED]
    else:
        matrix[PLANTED] = matrix[PLANTED + 1]
    taught = teach(OWN, Vectors(words, matrix))
    assert rightness(taught) > rightness(OWN)
    spread, others_spread = (cosines(taught.matrix, rows).std() for rows in (PLANTED, PLANTED + 2))
    assert spread == pytest.approx(others_spread, rel=0.1)


def test_of_a_files_cases_the_one_that_the_corpus_means_is_taken(tmp_path):
    lower = TEACHER.matrix.copy()
    lower[PLANTED] = lower[PLANTED + 1]
    words = [word.upper() if row % 7 == 0 and row not in PLANTED else word for row, word in enumerate(WORDS)]
    words += [WORDS[row].capitalize() for row in PLANTED]
    wordkiln.save_vectors(Vectors(words, np.vstack([lower, TEACHER.matrix[PLANTED]])), tmp_path / "cased.bin")
    taught, everything = teach(OWN, tmp_path / "cased.bin"), np.arange(SIZE)
    assert rightness(taught) == pytest.approx(rightness(teach(OWN, TEACHER)), abs=0.01)
    assert rightness(taught, everything) > 0.9


@pytest.mark.parametrize(("own", "teacher", "expected"), [(50, 64, 114), (100, 400, 300), (320, 64, 320)])
def test_dimensions(own, teacher, expected):
    random = np.random.default_rng(3)
    own, teacher = (
        Vectors(WORDS, view(dim, 0.2, dim) + random.normal(0, 0.05, (SIZE, dim)).astype(np.float32))
        for dim in (own, teacher)
    )
    assert teach(own, teacher).matrix.shape == (SIZE, expected)


def test_a_word_without_a_vector_takes_the_teachers_or_stays_without():
    own, teacher = OWN.matrix.copy(), TEACHER.matrix.copy()
    own[:2] = teacher[0] = 0
    taught = teach(replace(OWN, matrix=own), replace(TEACHER, matrix=teacher))
    assert not taught.matrix[0].any()
    assert np.corrcoef(taught.matrix[2:] @ taught.matrix[1], TRUTH[2:] @ TRUTH[1])[0, 1] > 0.85


def test_unseen_words_still_get_vectors_from_their_ngrams():
    # Every n-gram falls in one bucket, which holds the first word's vector.
    own = replace(OWN, subwords=Subwords(Hashing(3, 4, 1), np.array([0]), OWN.matrix[:1]))
    assert teach(own, TEACHER).nearest("unseen", 1)[0][0] == WORDS[0]


def test_a_teacher_for_other_words_is_refused():
    with pytest.raises(InputError, match="knows only 10 of the model's 1,500 words"):
        teach(OWN, Vectors(WORDS[:10], TEACHER.matrix[:10]))


def test_a_teacher_that_agrees_only_by_chance_gets_a_warning(messages):
    teach(OWN, TEACHER)
    assert "chance" not in "".join(messages)
    teach(OWN, Vectors(WORDS, TEACHER.matrix[::-1]))
    assert "little more than chance" in "".join(messages)
