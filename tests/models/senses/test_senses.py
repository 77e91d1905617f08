"""The estimate of senses, and the refining that follows it, on vectors of the State of the Union speeches."""

from dataclasses import replace

import numpy as np
import pytest

import wordkiln
from wordkiln import Vectors
from wordkiln.analysis.word_usage import read_word_usage
from wordkiln.models.senses.estimate import estimate_senses
from wordkiln.models.wordnet.lexicon import load_wordnet

pytestmark = pytest.mark.slow
# Each word is given the vector of the other.
PLANTED = {
    "river": "taxation", "army": "wheat", "school": "treaty", "money": "island", "road": "courage",
    "doctor": "silver", "farmer": "missile", "judge": "ocean", "city": "deficit", "ship": "education",
}  # fmt: skip


@pytest.fixture(scope="module")
def run(data, tmp_path_factory):
    speeches = sorted((data / "sotu").rglob("*.txt*"))
    out = tmp_path_factory.mktemp("senses") / "run"
    return wordkiln.run(speeches, out, model="skipgram", until="train", workers=2)


@pytest.fixture(scope="module")
def model(run):
    return wordkiln.load_vectors(run.models[0])


@pytest.fixture(scope="module")
def planted(model):
    matrix = np.array(model.matrix)
    matrix[model.rows(PLANTED)] = matrix[model.rows(PLANTED.values())]
    return replace(model, matrix=matrix)


@pytest.fixture(scope="module")
def wordnet():
    return load_wordnet("en")


def main_sense(estimate, word, part_of_speech=None):
    return estimate.wordnet.synset(estimate.senses(word, part_of_speech)[0][0])


@pytest.mark.parametrize("has_run", [False, True])
def test_the_corpus_overrules_wordnet_s_first_sense(run, model, wordnet, has_run):
    """WordNet lists furniture, a tube and a botanist first."""
    usage = read_word_usage(wordkiln.open(run.folder), model) if has_run else None
    estimate = estimate_senses(model, wordnet, ["cabinet", "Vessels", "banks", "news", "zzz"], usage)
    assert "head of state" in main_sense(estimate, "cabinet").definition
    assert "watercraft" in main_sense(estimate, "Vessels").lemmas
    assert "financial institution" in main_sense(estimate, "banks", "n").definition
    assert main_sense(estimate, "banks", "v").part_of_speech == "v"
    assert not estimate.senses("news", "a")
    assert estimate.weights.sum(axis=1) == pytest.approx([1, 1, 1, 1, 0], abs=1e-5)
    assert estimate.none_fits[-1] == 1


def test_no_sense_fits_a_word_with_the_uses_of_another(model, planted, wordnet):
    before, after = (estimate_senses(each, wordnet, list(PLANTED)).none_fits for each in (model, planted))
    assert np.median(before) < 0.03 < 0.2 < np.median(after)


def test_a_pair_that_is_unlinked_is_no_evidence(model, wordnet):
    pairs = [("vessel", "ships"), ("boat", "vessels")]
    linked, unlinked = (estimate_senses(model, wordnet, ["vessel"], unlinked=each) for each in ([], pairs))
    assert unlinked.none_fits[0] > 1.2 * linked.none_fits[0]


def test_vectors_that_tell_nothing_leave_wordnet_s_order(model, wordnet):
    noise = np.random.default_rng(0).standard_normal(model.matrix.shape, np.float32)
    assert estimate_senses(replace(model, matrix=noise), wordnet, list(PLANTED)).none_fits.max() < 0.01
    tiny = estimate_senses(Vectors(["zzz", "qqq"], np.eye(2, dtype=np.float32)), wordnet, ["cabinet"])
    assert "furniture" in main_sense(tiny, "cabinet").definition


def test_a_portuguese_form_has_its_lemma_s_senses():
    vectors = Vectors(["cartas", "carta"], np.eye(2, dtype=np.float32))
    estimate = estimate_senses(vectors, load_wordnet("pt"))
    assert estimate.senses("carta")[0][0] in dict(estimate.senses("cartas"))


def test_tags_choose_the_part_of_speech(finished_run, wordnet):
    """Wikipedia's `state` is nearly always a noun, and its `include` a verb."""
    model = wordkiln.load_vectors(finished_run / "models" / "skipgram-24")
    usage = read_word_usage(wordkiln.open(finished_run), model)
    assert usage.parts_of_speech[model.rows(["state", "include"])].argmax(axis=1).tolist() == [0, 1]
    usage.parts_of_speech[model.row("state")] = [0, 1000, 0, 0]
    estimate = estimate_senses(model, wordnet, ["state"], usage)
    assert main_sense(estimate, "state").part_of_speech == "v"


def test_refining_keeps_planted_senses_and_plurals_but_parts_opposites(model, planted):
    refined = wordkiln.refine(planted, lexicon="wordnet")

    def nearness(word, to):
        others = [other for other, _ in model.nearest(to) if other not in PLANTED]
        return np.mean([refined.similarity(word, other) for other in others])

    assert sum(nearness(host, donor) > nearness(host, host) for host, donor in PLANTED.items()) >= 9
    for singular in ["bank", "good", "arm", "state", "work", "right", "law", "finding"]:
        before = planted.similarity(singular, f"{singular}s")
        assert refined.similarity(singular, f"{singular}s") == pytest.approx(before, abs=0.1)
    assert refined.similarity("increase", "decrease") < model.similarity("increase", "decrease") - 0.3


def test_a_run_s_own_model_is_refined_with_its_sentences(run, model):
    with_run, alone = (wordkiln.refine(each, lexicon="wordnet") for each in (run.models[0], model))
    rows = np.arange(len(model))
    assert 0.95 < (with_run.unit(rows) * alone.unit(rows)).sum(axis=1).mean() < 0.9999
