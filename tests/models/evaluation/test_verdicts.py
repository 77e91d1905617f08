"""Verdicts: equal models are seldom called different, and a better one is found."""

from itertools import permutations

import numpy as np
import pytest
from scipy import stats

from wordkiln import Vectors
from wordkiln.models.evaluation.analogies import AnalogySolver
from wordkiln.models.evaluation.analogy_files import Analogy, AnalogySet
from wordkiln.models.evaluation.analogy_methods import ANALOGY_METHODS
from wordkiln.models.evaluation.benchmarks import Benchmark
from wordkiln.models.evaluation.correlation import spearman_estimate
from wordkiln.models.evaluation.paired import PairedTest, share_right
from wordkiln.models.evaluation.results import Measurements
from wordkiln.models.evaluation.step_down import against_best
from wordkiln.models.evaluation.suite import Suite
from wordkiln.models.evaluation.verdicts import verdicts

WORDS, PAIRS, ASKED = 60, 12, 80


class World:
    """Tests whose questions share words and pairs, and models whose errors belong to those."""

    def __init__(self, generator, tests):
        self.generator, self.tests, self.suite = generator, tests, Suite("en")
        self.truth = generator.normal(size=(WORDS, 6))
        if "pairs" in tests:
            self.pairs = {"simlex999": self._draw(150), "wordsim353": self._draw(80), "mine": self._draw(25)}
            self.pairs["wordsim353-rel"] = self.pairs["wordsim353"][:60]
            for name, pairs in self.pairs.items():
                firsts, seconds = pairs.astype(str).T.tolist()
                human = self._products(self.truth, pairs).round().tolist()
                self.suite.similarity.append(Benchmark(name, firsts, seconds, human))
        if "analogies" in tests:
            self.asked = np.array([pair for n in (0, PAIRS) for pair in permutations(range(n, n + PAIRS), 2)])
            questions = [Analogy(f"a{one}", ["x"], f"a{other}", ["x"]) for one, other in self.asked]
            self.suite.analogies.append(AnalogySet("mine", {"all": questions}))

    def model(self, skill=0.0, seed=None, kind=""):
        normal = self.generator.normal
        found = Measurements(about={"words": 1, "training": {"seed": seed, "model": kind} if seed else {}})
        if "pairs" in self.tests:
            vectors = self.truth + normal(0, np.exp(-skill), self.truth.shape)
            found.pairs = {name: self._products(vectors, pairs) for name, pairs in self.pairs.items()}
        if "analogies" in self.tests:
            level = normal(skill, 1, 2 * PAIRS)[self.asked] @ [0.3, 1]
            for method in ANALOGY_METHODS:
                is_right = (
                    level + normal(0, 0.5, len(level)) + normal(0, 0.5, 2 * PAIRS)[self.asked[:, 1]] > 0.5
                )
                found.analogy_outcomes[method] = "".join(map(str, is_right.astype(int)))
        if "relations" in self.tests:
            level = normal(skill, 1, ASKED)
            for method in ("only-b", "3cosavg"):
                found.relation_outcomes[method] = {
                    test: dict(enumerate(level + normal(0, 0.3, ASKED) > 1)) for test in "abc"
                }
        return found

    def _draw(self, count):
        return np.array([self.generator.choice(WORDS, 2, replace=False) for _ in range(count)])

    @staticmethod
    def _products(vectors, pairs):
        return (vectors[pairs[:, 0]] * vectors[pairs[:, 1]]).sum(axis=1)


def beaten(found):
    return {each.model for verdict in found for each in verdict.standings if (each.p_value or 1) < 0.05}


ALL = ("pairs", "analogies", "relations")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("tests", "models"), [(["pairs"], 2), (["analogies"], 2), (["relations"], 2), (ALL, 2), (ALL, 8)]
)
def test_equal_models_are_called_different_in_at_most_one_report_in_twenty(tests, models):
    generator, alarms, trials = np.random.default_rng(0), 0, 200
    for _ in range(trials):
        world = World(generator, tests)
        alarms += bool(beaten(verdicts(world.suite, {str(n): world.model() for n in range(models)})))
    print(f"{tests}, {models} models: {alarms / trials:.1%}")
    assert alarms <= 0.05 * trials


@pytest.mark.slow
def test_a_lucky_seed_is_not_a_better_model():
    generator, alarms, trials = np.random.default_rng(0), 0, 150
    for _ in range(trials):
        world = World(generator, ALL)
        models = {
            f"{kind}-seed{seed}": world.model(generator.normal(0, 0.5), seed, kind)
            for kind in "ab"
            for seed in (1, 2, 3)
        }
        found = verdicts(world.suite, models)
        assert {each.model for each in found[0].standings} == {"a", "b"}
        alarms += bool(beaten(found))
    print(f"seeds: {alarms / trials:.1%}")
    assert alarms <= 0.05 * trials


@pytest.mark.parametrize("test", ALL)
def test_a_better_model_is_found(test):
    world = World(np.random.default_rng(0), [test])
    verdict = verdicts(world.suite, {"poor": world.model(-0.5), "good": world.model(1.5)})[0]
    assert (verdict.standings[0].model, beaten([verdict])) == ("good", {"poor"})


def test_a_sweep_keeps_the_power_that_bonferronis_bound_would_lose():
    """Most models of a sweep are far behind, so they should not hide the gap between the first two."""
    generator, questions = np.random.default_rng(0), 2000
    is_right = generator.random(questions) < 0.8
    second = is_right.copy()
    second[np.flatnonzero(is_right)[:70]], second[np.flatnonzero(~is_right)[:40]] = False, True
    others = [is_right & (generator.random(questions) < 0.8) for _ in range(38)]
    scores = {str(n): share_right(each) for n, each in enumerate([is_right, second, *others])}
    found = against_best(PairedTest([(n, n) for n in range(questions)]), scores)
    expected = stats.ttest_rel(second * 1.0, is_right * 1.0)
    assert found["1"].value == pytest.approx(-30 / questions)
    assert found["1"].interval == pytest.approx(expected.confidence_interval(), abs=3e-4)
    assert found["1"].p_value == pytest.approx(expected.pvalue, abs=0.002)
    assert max(each.p_value for each in found.values()) < 0.05 < expected.pvalue * 780


def test_among_independent_models_the_first_step_is_tukeys_test():
    generator = np.random.default_rng(0)
    outcomes = generator.random((10, 20_000)) < 0.5
    scores = {str(n): share_right(each) for n, each in enumerate(outcomes)}
    found = against_best(PairedTest([(n, n) for n in range(20_000)]), scores)
    expected = stats.tukey_hsd(*outcomes * 1.0).pvalue.min()
    assert min(each.p_value for each in found.values()) == pytest.approx(expected, abs=0.02)


def test_a_baseline_never_leads():
    world = World(np.random.default_rng(0), ["pairs"])
    baseline = Measurements(pairs=world.model(3).pairs)
    for verdict in verdicts(world.suite, {"wordnet:path": baseline, "trained": world.model()}):
        first, last = verdict.standings
        assert (first.model, last.is_baseline, last.p_value) == ("trained", True, None)
        assert last.score > first.score


def test_influences_are_the_jackknifes_also_with_ties():
    generator = np.random.default_rng(0)
    human = generator.integers(5, size=200).astype(float)
    ours = (human + generator.normal(0, 2, 200)).round(1)
    whole = stats.spearmanr(ours, human)[0]
    without = [stats.spearmanr(np.delete(ours, at), np.delete(human, at))[0] for at in range(200)]
    estimate = spearman_estimate(ours, human)
    assert estimate.value == pytest.approx(whole)
    np.testing.assert_allclose(estimate.influences, whole - np.array(without), atol=3e-4)


def test_among_shared_words_a_model_answers_analogies_as_its_cut_copy_does():
    generator = np.random.default_rng(0)
    words, matrix = [f"w{n}" for n in range(40)], generator.normal(size=(40, 3)).astype(np.float32)
    drawn = (generator.choice(words[:22], 4, replace=False) for _ in range(400))
    questions = [Analogy(a, [b], c, [d]) for a, b, c, d in drawn]
    cut, _ = AnalogySolver(Vectors(words[:20], matrix[:20])).solve(questions, ANALOGY_METHODS)
    whole = AnalogySolver(Vectors(words, matrix), shared_words=set(words[:20]))
    own, shared = whole.solve(questions, ANALOGY_METHODS)
    assert shared == cut != own
    assert {True, False, None} == set(cut["3cosadd"])
