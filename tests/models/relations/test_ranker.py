from dataclasses import replace

import numpy as np
import pytest

import wordkiln
from wordkiln import Vectors
from wordkiln.models.relations.fit import fit_all_pairs
from wordkiln.models.relations.fit_folder import save_fit
from wordkiln.models.relations.methods import Hidden
from wordkiln.models.relations.options import RelationOptions
from wordkiln.models.relations.pair_files import PairSet
from wordkiln.models.relations.ranker import learning, training
from wordkiln.models.relations.ranker.calibration import calibrated, fit_calibration
from wordkiln.models.relations.ranker.evidence import Evidence
from wordkiln.models.relations.ranker.network import ForwardPass, Inputs, initial_weights
from wordkiln.models.relations.scoring import score_relations
from wordkiln.models.relations.training_pairs import TrainingPairs
from wordkiln.models.wordnet.hiding import Hider
from wordkiln.models.wordnet.lexicon import Lexicon, load_wordnet


@pytest.fixture
def brief_training(monkeypatch):
    monkeypatch.setattr(learning, "_FEWEST_STEPS", 10)
    monkeypatch.setattr(training, "_WORDS_PER_RELATION", 60)
    monkeypatch.setattr(training, "_CALIBRATION_WORDS", 50)
    monkeypatch.setattr(training, "_FEWEST_FOLDS", 2)
    monkeypatch.setattr(training, "_SYNSET_WORDS", 150)


def rewired(wordnet, words):
    """With false links and glosses for the synsets of these words, in place of the true ones."""
    generator = np.random.default_rng(0)
    own = np.unique(wordnet.senses[np.isin(wordnet.senses[:, 1], list(map(wordnet.words.index, words))), 0])
    false = np.column_stack([generator.choice(own, 60), generator.choice(wordnet.senses[:, 0], 60)])
    links = {
        name: np.vstack([rows[~np.isin(rows, own).any(axis=1)], false[:30], false[30:, ::-1]])
        for name, rows in wordnet.links.items()
    }
    mentions = wordnet.mentions.copy()
    is_own = np.isin(mentions[:, 0], own)
    mentions[is_own, 1] = generator.choice(wordnet.senses[:, 1], is_own.sum())
    return replace(wordnet, links=links, mentions=mentions)


@pytest.mark.slow
def test_changing_the_hidden_part_of_wordnet_gives_the_same_ranker(
    artifacts, family_vectors, brief_training, monkeypatch
):
    words = ["bag", "bicycle", "truck", "chair", "ax", "boat"]
    tests = [PairSet(name, {word: ["vehicle"] for word in words}) for name in ("hypernym", "hyponym")]
    train, trained = training.train_ranker, []
    monkeypatch.setattr(
        training, "train_ranker", lambda *a, **k: trained.append(train(*a, **k)) or trained[-1]
    )

    def outcome(wordnet):
        options = RelationOptions(answers=True)
        scores = score_relations(family_vectors, Lexicon.of(wordnet), ["ranker"], tests, (), options)
        return [score.answers for score in scores], {k: v.tobytes() for k, v in trained[-1].arrays().items()}

    real = outcome(artifacts)
    assert outcome(rewired(artifacts, words)) == real
    # The comparison can fail: one other word's synsets do change the ranker.
    assert outcome(rewired(artifacts, ["table"]))[1] != real[1]


@pytest.mark.slow
def test_a_files_other_pairs_say_what_it_means_but_a_questions_own_do_not(
    artifacts, family_vectors, brief_training
):
    words = ["sedan", "canoe", "tricycle", "airliner", "sled", "tractor", "yacht", "glider", "jeep", "tram"]

    def score(targets, **options):
        files, options = [PairSet("hypernyms", targets)], RelationOptions(answers=True, **options)
        return score_relations(family_vectors, Lexicon.of(artifacts), ["ranker"], files, (), options)[0]

    loose = {word: ["vehicle"] for word in words}
    tuned, plain = score(loose, train="both"), score(loose)
    assert plain.correct <= 3 < 8 <= tuned.correct
    assert ("other pairs" in tuned.trained_on, "other pairs" in plain.trained_on) == (True, False)
    assert score(loose | {"sedan": ["hammer"]}, train="both").answers[0].answers == tuned.answers[0].answers


def test_no_link_is_derived_through_a_hidden_word(artifacts, family_vectors):
    training_pairs = TrainingPairs(family_vectors, Lexicon.of(artifacts), RelationOptions())

    def kinds_of_link(source, target, hidden):
        links = Evidence.without(hidden, training_pairs).links(Hidden())
        pair = tuple(training_pairs.numbers([source, target]))
        return {name for name, each in links.items() if each[pair]}

    assert kinds_of_link("backpack", "container", Hidden()) == {"near-ancestor"}
    assert kinds_of_link("backpack", "bag", Hidden()) == {"hypernym", "definition"}
    # An inflection hides its base form too.
    assert not kinds_of_link("backpack", "container", Hidden(["bags"]))
    assert not kinds_of_link("backpack", "bag", Hidden(["bags"]))
    assert "hypernym" not in kinds_of_link("bike", "wheeled_vehicle", Hidden(whole=["bicycle"]))
    assert kinds_of_link("bike", "wheeled_vehicle", Hidden(alone=["bicycle"])) >= {"hypernym"}


def test_a_respelling_is_hidden_with_its_word():
    wordnet = load_wordnet("en")
    shown = Hider(wordnet).without([], alone=["ceasefire", "color", "grey"])
    hidden = {wordnet.words[number] for number in np.setdiff1d(wordnet.senses[:, 1], shown.senses[:, 1])}
    assert hidden >= {"cease-fire", "colour", "colors", "gray"}
    assert not hidden & {"truce", "colorful", "grayness"}


@pytest.fixture(scope="module")
def fit(artifacts, family_vectors):
    """With vectors of a word that WordNet lacks, and of the plural of one that it has."""
    extra = [family_vectors["sedan"] + family_vectors["coupe"], family_vectors["truck"]]
    vectors = Vectors([*family_vectors.words, "zoomer", "trucks"], np.vstack([family_vectors.matrix, *extra]))
    return fit_all_pairs(TrainingPairs(vectors, Lexicon.of(artifacts), RelationOptions()), ["ranker"])


@pytest.mark.slow
def test_a_new_word_gets_its_neighbors_hypernym_once_and_no_antonym(fit):
    (best, probability), *others = fit.targets("zoomer", "hypernym")
    cars = {"car", "auto", "automobile", "machine", "motorcar"}
    assert best in cars
    assert 0.2 < probability < 1
    assert not cars & {word for word, _ in others}
    assert fit.targets("zoomer", "antonym") == []
    assert len(fit.targets("zoomer", "antonym", min_probability=0)) == 10


@pytest.mark.slow
@pytest.mark.parametrize("method", ["ranker", "only-b"])
def test_a_word_in_another_form_is_no_target(fit, method):
    assert "truck" not in dict(fit.targets("trucks", "synonym", method, min_probability=0))


@pytest.mark.slow
def test_a_saved_ranker_answers_the_same(fit, tmp_path):
    save_fit(fit, tmp_path / "fit")
    loaded = wordkiln.load_relations(fit.candidates.vectors, tmp_path / "fit")
    for relation in ("hypernym", "hyponym", "synonym"):
        assert loaded.targets("trucks", relation, min_probability=0) == fit.targets(
            "trucks", relation, "ranker", min_probability=0
        )


@pytest.mark.slow
def test_the_gap_that_a_hidden_word_leaves_does_not_give_its_hyponyms_away(artifacts):
    """Words of random letters and vectors, and no glosses: only a missing hypernym could mark a hyponym."""
    generator = np.random.default_rng(0)
    words = ["".join(generator.choice(list("bcfhjkmpvwxz"), 9)) for _ in artifacts.words]
    wordnet = replace(artifacts, words=words, mentions=artifacts.mentions[:0]).compacted()
    vectors = Vectors(wordnet.words, generator.normal(size=(len(wordnet.words), 8)).astype(np.float32))
    options = RelationOptions(relations=("hyponym",), sample=40)
    [score] = score_relations(vectors, Lexicon.of(wordnet), ["ranker"], options=options)
    assert score.questions == 40
    assert score.precision_at_k <= 0.15


@pytest.mark.slow
def test_the_gap_that_a_hidden_word_leaves_does_not_give_its_antonym_away():
    """Head adjectives of random letters and vectors: only a missing antonym could mark the answer."""
    wordnet, generator = load_wordnet("en"), np.random.default_rng(0)
    pairs = wordnet.sense_links["antonym"]
    has_one_sense = np.bincount(wordnet.senses[:, 1]) == 1
    pairs = pairs[has_one_sense[pairs[:, 1]] & has_one_sense[pairs[:, 3]] & (pairs[:, 1] < pairs[:, 3])]
    is_gone = ~np.isin(np.arange(len(wordnet.words)), pairs[:150, 1::2])
    wordnet = (
        replace(wordnet, mentions=wordnet.mentions[:0]).without(is_gone, np.zeros_like(is_gone)).compacted()
    )
    words = ["".join(generator.choice(list("bcfhjkmpvwxz"), 9)) for _ in wordnet.words]
    vectors = Vectors(words, generator.normal(size=(len(words), 8)).astype(np.float32))
    options = RelationOptions(relations=("antonym",), sample=20)
    [score] = score_relations(vectors, Lexicon.of(replace(wordnet, words=words)), ["ranker"], options=options)
    assert score.questions == 20
    assert score.precision_at_k <= 0.15


@pytest.mark.slow
def test_a_probability_is_the_same_whichever_relations_are_asked_for(artifacts, fit):
    options = RelationOptions(relations=("has-part",))
    alone = fit_all_pairs(TrainingPairs(fit.candidates.vectors, Lexicon.of(artifacts), options), ["ranker"])
    asked = {"word": "truck", "relation": "has-part", "min_probability": 0}
    assert alone.targets(**asked) == fit.targets(**asked)


@pytest.mark.slow
def test_a_symmetric_relation_of_plain_pairs_is_learned():
    generator = np.random.default_rng(0)
    stems = ["".join(generator.choice(list("bcfhjkmpvwxz"), 6)) for _ in range(150)]
    words = stems + ["un" + stem for stem in stems]
    pairs = np.array([(n, (n + 150) % 300) for n in range(300)])
    vectors = Vectors(words, generator.normal(size=(300, 10)).astype(np.float32))
    test = PairSet("antonyms", {stem: ["un" + stem] for stem in stems[::4]})
    lrcos, ranker = score_relations(
        vectors, Lexicon("", words, {"antonym": pairs}), ["lrcos", "ranker"], [test]
    )
    assert lrcos.precision < 0.1
    assert ranker.precision > 0.8


def test_calibration_mends_scores_that_are_too_sure():
    generator = np.random.default_rng(0)
    truth = generator.beta(1, 3, size=(4000, 5))
    scores = (truth**0.4)[..., None].astype(np.float32)
    found = calibrated(fit_calibration(scores, generator.random(truth.shape) < truth), scores)
    assert np.abs(scores[..., 0] - truth).mean() > 0.25
    assert np.abs(found - truth).mean() < 0.015


def test_gradients_are_finite_differences():
    generator = np.random.default_rng(0)
    inputs = Inputs(*(0.3 * generator.normal(size=shape) for shape in [(3, 4), (3, 6, 4), (3, 6, 5), (3, 6)]))
    credits = generator.choice([0.3, 1, 1e-9], size=(3, 6, 2))
    credits[0, :, 0] = 0
    start = initial_weights(inputs.features.reshape(-1, 5), 4, 2, generator)
    weights = {name: values + 0.05 * generator.normal(size=values.shape) for name, values in start.items()}

    def loss(weights):
        probabilities = ForwardPass(weights, inputs).probabilities
        found = (credits * np.sqrt(probabilities)).sum(axis=1) ** 2
        return -np.log(np.where(credits.any(axis=1), found, 1 - probabilities.sum(axis=1))).sum()

    forward = ForwardPass(weights, inputs)
    gradients = forward.gradients(learning.loss_gradient(forward.probabilities, credits))
    assert gradients.keys() == weights.keys() - {"centre", "spread"}
    for name, gradient in gradients.items():
        step = 1e-7 * generator.normal(size=gradient.shape)
        change = loss(weights | {name: weights[name] + step}) - loss(weights | {name: weights[name] - step})
        assert change / 2 == pytest.approx((gradient * step).sum(), rel=1e-3)
