from dataclasses import replace

import numpy as np
import pytest

import wordkiln
from wordkiln import Vectors, WordkilnError
from wordkiln.models.relations.placement import network
from wordkiln.models.relations.placement import placer as placing
from wordkiln.models.relations.placement.checks import reliable_bands
from wordkiln.models.relations.placement.placer import Headword, fit_placer
from wordkiln.resources.nltk_wordnet import open_wordnet


@pytest.fixture
def small_wordnet(artifacts, monkeypatch, own_fits):
    monkeypatch.setattr(placing, "load_wordnet", lambda lang: artifacts)


@pytest.mark.slow
def test_hidden_words_are_placed_as_often_as_their_probabilities_say(
    family_vectors, small_wordnet, own_fits, monkeypatch
):
    reader = open_wordnet("corpora/wordnet31")
    words = [word for word in family_vectors.words if len(reader.synsets(word)) == 1]
    words = [word for word in words if not reader.synsets(word)[0].hyponyms()][::6]
    placer = fit_placer(family_vectors, "en", hidden=words)
    placements = placer.place(Headword(word, "n") for word in words)
    best = [placement.hypernyms[0] for placement in placements]
    is_right = [
        int(guess.synset.offset) in [each.offset() for each in reader.synsets(word)[0].hypernyms()]
        for word, guess in zip(words, best, strict=True)
    ]
    assert np.mean(is_right) > 0.2
    assert np.mean(is_right) == pytest.approx(np.mean([guess.probability for guess in best]), abs=0.12)

    # The placer's own test foretells this one, and the simple rules do worse in it.
    check = placer.checks["noun"]
    assert check.right / check.count == pytest.approx(np.mean(is_right), abs=0.15)
    assert 0 < check.right_by_head < check.right > check.right_by_neighbor > 0

    [term, nonsense] = placer.place([Headword("Walnut Armchair", "n"), Headword("qqq", "r")], top=2)
    chair = reader.synset("armchair.n.01")
    guess = next(each.synset for each in term.hypernyms if "armchair" in each.synset.lemmas)
    assert (guess.version, guess.id, guess.definition) == (
        "3.1",
        f"{chair.offset():08}-n",
        chair.definition(),
    )
    assert term.by_head == guess
    assert (nonsense.hypernyms, nonsense.synset) == ([], None)

    # The second fit is read, not trained.
    monkeypatch.setattr(network, "train_synset_ranker", None)
    assert fit_placer(family_vectors, "en", hidden=words).place(Headword(w, "n") for w in words) == placements
    [saved] = own_fits.glob("*/synsets.npz")
    saved.write_bytes(saved.read_bytes()[:500])
    with pytest.raises(TypeError, match="not callable"):
        fit_placer(family_vectors, "en", hidden=words)


@pytest.mark.slow
def test_a_modifier_picks_the_sense_of_its_head(family_vectors, small_wordnet):
    terms = [Headword("sedan car", "n"), Headword("caboose car", "n")]
    placements = fit_placer(family_vectors, "en").place(terms, 15)
    reader = open_wordnet("corpora/wordnet31")
    senses = [f"{reader.synset(name).offset():08}-n" for name in ("car.n.01", "car.n.02")]
    chosen = [next(each for each in placed.hypernyms if "car" in each.synset.lemmas) for placed in placements]
    assert [each.synset.id for each in chosen] == senses
    assert [each.by_head.id for each in placements] == senses[:1] * 2


@pytest.mark.slow
def test_a_reader_picks_the_sense_of_a_head_by_the_sentences(family_vectors, small_wordnet):
    def read(texts):
        return np.array([["railroad" in text, "railroad" not in text] for text in texts], np.float32)

    terms = [Headword("qqq car", "n", (sentence,)) for sentence in ("on the railroad", "on the highway")]
    placer = fit_placer(family_vectors, "en", reader=read)
    railcar = f"{open_wordnet('corpora/wordnet31').synset('car.n.02').offset():08}-n"
    chances = [
        {guess.synset.id: guess.probability for guess in each.hypernyms} for each in placer.place(terms, 15)
    ]
    assert chances[0][railcar] > 3 * chances[1][railcar]


def test_a_probability_is_vouched_for_only_where_many_held_out_words_bear_it_out():
    # The share of right answers is 20% for 200 words at 0.2, and 80% for only ten words at 0.8.
    scores = np.repeat([0.2, 0.8], [200, 10])[:, None]
    is_right = np.r_[np.arange(200) < 40, np.arange(10) < 8][:, None]
    assert reliable_bands(scores, is_right) == ((0.1, 0.3),)
    # Where the middling scores are the ones that are never right, no calibration can save them.
    scores = np.repeat([0.2, 0.4, 0.6], 100)[:, None]
    assert (0.3, 0.5) not in reliable_bands(scores, scores != 0.4)
    assert (0.5, 0.7) not in reliable_bands(scores, scores != 0.4)


def test_vectors_with_few_of_wordnets_words_are_refused(small_wordnet):
    with pytest.raises(WordkilnError, match="only 1 of WordNet's words"):
        fit_placer(Vectors(["car", "qqq"], np.eye(2, dtype=np.float32)), "en")


def test_vectors_that_were_refined_with_wordnet_train_no_ranker(family_vectors):
    teacher = {"teacher": "big", "refined": [{"lexicon": "wordnet"}]}
    refined = replace(family_vectors, provenance={"refined": [teacher]})
    with pytest.raises(WordkilnError, match="refined with WordNet"):
        fit_placer(refined, "en")
    with pytest.raises(WordkilnError, match="refined with WordNet"):
        wordkiln.fit_relations(refined, "ranker")
    assert wordkiln.fit_relations(refined, relation="hypernym").methods[0] == "lrcos"
