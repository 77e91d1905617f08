from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from sklearn.linear_model import LogisticRegression

import wordkiln
from wordkiln import Vectors
from wordkiln.models.relations.lrcos import TargetClassifier, training_examples
from wordkiln.models.relations.options import RelationOptions
from wordkiln.models.relations.pair_files import PairSet
from wordkiln.models.relations.results import wilson_interval
from wordkiln.models.relations.scoring import score_relations
from wordkiln.models.relations.training_pairs import TrainingPairs
from wordkiln.models.wordnet.lexicon import Lexicon, load_lexicon

KNOWN = 60
WORDS = [f"w{n}" for n in range(KNOWN + 2)]
# Sources with several targets, one with a third of all pairs, and pairs with an unknown word.
PAIRS = (
    [(n, n + 30) for n in range(30)] + [(0, n) for n in range(5, 22)] + [(40, 2), (3, 60), (61, 33), (60, 61)]
)


def shifted_vectors(seed=0):
    matrix = np.random.default_rng(seed).normal(size=(KNOWN, 6)).astype(np.float32)
    matrix[30:] = matrix[:30] + np.array([2, 0, 0, 0, 0, 0])
    return Vectors(WORDS[:KNOWN], matrix), matrix / np.linalg.norm(matrix, axis=1, keepdims=True)


def scored(vectors, pairs, methods, **options):
    """Every source is a question."""
    targets = {WORDS[s]: [WORDS[t] for source, t in pairs if source == s] for s, _ in pairs}
    lexicon = Lexicon("", WORDS, {"shift": np.array(pairs)})
    options = RelationOptions(relations=("shift",), answers=True, top=3, **options)
    return score_relations(vectors, lexicon, methods, [PairSet("test", targets)], options=options)


def refitted_classifier(unit, pairs, like_vecto, noise=()):
    pairs = pairs if like_vecto else [pair for pair in pairs if max(pair) < KNOWN]
    positives = [t for _, t in pairs if t < KNOWN]
    negatives = [s for s, _ in pairs if s < KNOWN] * 4 + list(noise)
    classifier = LogisticRegression(solver="liblinear", class_weight="balanced", tol=1e-10)
    return classifier.fit(unit[positives + negatives], [1] * len(positives) + [0] * len(negatives))


@pytest.mark.parametrize("method", ["only-b", "3cosavg", "3cosweight:-1", "3cosweight:2.5", "lrcos"])
def test_scores_are_those_of_a_plain_refit(method):
    vectors, unit = shifted_vectors()
    weight = {"only-b": 0, "3cosavg": 1, "3cosweight:-1": -1, "3cosweight:2.5": 2.5}.get(method)
    ranks, answers = [], {"w60": [], "w61": []}
    for question in {s for s, _ in PAIRS if s < KNOWN}:
        rest = [(s, t) for s, t in PAIRS if s != question and max(s, t) < KNOWN]
        if weight is None:
            scores = refitted_classifier(unit, rest, False).predict_proba(unit)[:, 1] * (
                unit @ unit[question]
            )
        else:
            scores = unit @ (unit[question] + weight * np.mean([unit[t] - unit[s] for s, t in rest], axis=0))
        ranking = [word for word in np.argsort(-scores) if word != question]
        ranks.append(next(at for at, word in enumerate(ranking, 1) if (question, word) in PAIRS))
        answers[WORDS[question]] = [WORDS[word] for word in ranking[:3]]

    [score] = scored(vectors, PAIRS, [method])

    assert (score.method, score.pairs, score.questions, score.covered) == (method, 48, 33, 31)
    assert {answer.question: answer.answers for answer in score.answers} == answers
    assert (score.correct, score.precision) == (ranks.count(1), ranks.count(1) / 33)
    assert score.precision_at_k == sum(rank <= 3 for rank in ranks) / 33
    assert score.mrr == pytest.approx(sum(1 / rank for rank in ranks) / 33)


@pytest.mark.parametrize("noise_seed", [None, 7])
@pytest.mark.parametrize("like_vecto", [False, True])
def test_held_out_classifiers_are_scikit_learns(like_vecto, noise_seed):
    vectors, unit = shifted_vectors()

    def relation(pairs):
        return TrainingPairs(
            vectors, Lexicon("", WORDS, {"shift": np.array(pairs)}), RelationOptions()
        ).known["shift"]

    questions = np.array([0, 3, 17, 40, 59])
    fits = TargetClassifier(unit, relation(PAIRS), like_vecto, noise_seed).held_out(questions)
    for question, fit in zip(questions, fits, strict=True):
        rest = [pair for pair in PAIRS if pair[0] != question]
        # The random words are those that a fit on the rest would draw.
        drawn, plain = (training_examples(relation(rest), like_vecto, seed)[1] for seed in (noise_seed, None))
        noise = np.repeat(np.arange(KNOWN), (drawn - plain).sum(axis=0).astype(int))
        assert len(noise) == (0 if noise_seed is None else plain.sum() / 4)
        expected = refitted_classifier(unit, rest, like_vecto, noise)
        np.testing.assert_allclose(fit, [*expected.coef_[0], *expected.intercept_], atol=1e-3)


def test_the_random_classifier_follows_its_seed():
    vectors, _ = shifted_vectors()
    first, again, other = (scored(vectors, PAIRS, ["lrcos-random"], seed=seed)[0] for seed in (1, 1, 2))
    assert first == again
    assert first.answers != other.answers


@settings(max_examples=30)
@given(
    st.lists(st.tuples(st.integers(0, 20), st.integers(0, KNOWN + 1)), min_size=1, unique=True),
    st.integers(0, 99),
)
def test_weights_0_and_1_are_only_b_and_3cosavg(pairs, seed):
    methods = ["only-b", "3cosavg", "3cosweight:0,1", "lrcos"]
    scores = scored(shifted_vectors(seed)[0], pairs, methods)
    only_b, average, zero, one, _ = (score.answers for score in scores)
    assert (zero, one) == (only_b, average)
    assert all(answer.question not in answer.answers for score in scores for answer in score.answers)


@pytest.fixture(scope="module")
def wordnet():
    return load_lexicon("en")


@settings(max_examples=5)
@given(seed=st.integers(0, 1000), transitive=st.booleans())
def test_inverse_offsets_are_opposite_and_symmetric_ones_zero(wordnet, seed, transitive):
    generator = np.random.default_rng(seed)
    words = [word for word in wordnet.words if generator.random() < 0.3]
    vectors = Vectors(words, generator.normal(size=(len(words), 5)).astype(np.float32))
    offsets = wordkiln.fit_relations(vectors, "3cosavg", transitive=transitive).offsets
    assert np.abs(offsets["hypernym"]).max() > 1e-3
    np.testing.assert_array_equal(offsets["hypernym"], -offsets["hyponym"])
    np.testing.assert_array_equal(offsets["synonym"], 0)


def test_drawn_questions_are_seeded_and_shared_between_models(wordnet):
    def drawn(words, seed):
        vectors = Vectors(words, np.ones((len(words), 2), np.float32))
        options = RelationOptions(relations=("synonym",), sample=100, seed=seed, answers=True, top=1)
        [score] = score_relations(vectors, wordnet, ["only-b"], options=options)
        assert score.questions == score.covered == 100
        return Counter(answer.question for answer in score.answers)

    words = wordnet.words[:20_000]
    first = drawn(words, 0)
    assert first == drawn(words[::-1], 0)
    assert (first & drawn(words[:18_000], 0)).total() > 70
    assert (first & drawn(words, 1)).total() < 10


@pytest.mark.parametrize(("correct", "count"), [(0, 50), (14, 50), (50, 50), (1, 1)])
def test_intervals_are_scipys(correct, count):
    expected = stats.binomtest(correct, count).proportion_ci(method="wilson")
    assert wilson_interval(correct, count) == pytest.approx(tuple(expected), abs=1e-6)
