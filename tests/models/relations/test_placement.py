from dataclasses import replace

import numpy as np
import pytest

import wordkiln
from wordkiln import Vectors, WordkilnError
from wordkiln.models.relations import placement
from wordkiln.models.relations.placement import Headword, fit_placer
from wordkiln.resources.nltk_wordnet import open_wordnet


@pytest.fixture
def small_wordnet(artifacts, monkeypatch, own_fits):
    monkeypatch.setattr(placement, "load_wordnet", lambda lang: artifacts)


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

    [term, nonsense] = placer.place([Headword("Walnut Armchair", "n"), Headword("qqq", "r")], top=2)
    chair = reader.synset("armchair.n.01")
    guess = next(each.synset for each in term.hypernyms if "armchair" in each.synset.lemmas)
    assert (guess.version, guess.id, guess.definition) == (
        "3.1",
        f"{chair.offset():08}-n",
        chair.definition(),
    )
    assert (nonsense.hypernyms, nonsense.synset) == ([], None)

    # The second fit is read, not trained.
    monkeypatch.setattr(placement, "train_synset_ranker", None)
    assert fit_placer(family_vectors, "en", hidden=words).place(Headword(w, "n") for w in words) == placements
    [saved] = own_fits.glob("*/synsets.npz")
    saved.write_bytes(saved.read_bytes()[:500])
    with pytest.raises(TypeError, match="not callable"):
        fit_placer(family_vectors, "en", hidden=words)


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
