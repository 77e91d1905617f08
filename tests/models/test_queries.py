import pickle
from dataclasses import replace

import numpy as np
import pytest
from gensim.models import KeyedVectors

import wordkiln
from wordkiln import Vectors
from wordkiln.errors import InputError, SettingsError
from wordkiln.models.evaluation.look_up import nearest_words
from wordkiln.models.queries import terms_in
from wordkiln.models.word_lookup import LemmaTable, Match
from wordkiln.resources.samples import gensim_data

LEE = gensim_data("lee_fasttext.vec")
# Royal, female, human and plural.
ROYALS = {
    "king": [3, 0, 1, 0],
    "kings": [3, 1.1, 1, 0.3],
    "man": [0, 0, 1, 0],
    "men": [0, 0, 1, 0.3],
    "woman": [0, 0.4, 1, 0],
    "queen": [3, 2.4, 1, 0],
}
BLEND = Vectors(
    list(ROYALS),
    np.array(list(ROYALS.values()), np.float32),
    normalized=True,
    lemmas=LemmaTable({"kings": "king", "men": "man"}),
)
LEMMAS = Vectors(
    ["ministro", "meet", "meeting", "ministros"],
    np.eye(4, dtype=np.float32) + np.float32(0.1),
    normalized=True,
    counts=np.array([900, 500, 300, 9]),
    lemmas=LemmaTable(
        {"ministros": "ministro", "meeting": "meet", "met": "meet"}, True, frozenset(["meeting"])
    ),
)


def words(nearest):
    return [word for word, _ in nearest]


def test_sums_vectors_and_similarity_are_gensims():
    ours, theirs = wordkiln.load_vectors(LEE), KeyedVectors.load_word2vec_format(LEE)
    assert list(ours) == theirs.index_to_key
    for query, expected in [
        ("night - day + police", theirs.most_similar(["night", "police"], ["day"])),
        ("-day +night +police", theirs.most_similar(["night", "police"], ["day"])),
        (["night", "police"], theirs.most_similar(["night", "police"])),
        (theirs["night"].astype(float), theirs.similar_by_vector(theirs["night"])),
        (theirs["night"].tolist(), theirs.similar_by_vector(theirs["night"])),
    ]:
        assert ours.nearest(query) == [(word, pytest.approx(cosine, abs=1e-5)) for word, cosine in expected]
    assert ours.similarity("night", "day") == pytest.approx(theirs.similarity("night", "day"), abs=1e-6)


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("well-known", [("well-known", 1)]),
        ("New York", [("New York", 1)]),
        ("-ing", [("-ing", 1)]),
        ("c++", [("c++", 1)]),
        ("-", [("-", 1)]),
        ("New York − well-known + c++", [("New York", 1), ("well-known", -1), ("c++", 1)]),
    ],
)
def test_only_a_sign_after_a_space_makes_a_sum(text, terms):
    assert terms_in(BLEND.finder, text) == terms


@pytest.mark.parametrize("query", [np.ones(3), np.ones((2, 4)), [], None, 3, np.full(4, np.nan), ["king", 1]])
def test_what_is_no_query_is_refused(query):
    with pytest.raises(SettingsError, match="4 finite numbers"):
        BLEND.nearest(query)


def test_an_unknown_word_of_a_sum_is_named():
    with pytest.raises(KeyError, match=r"^'zzz'$"):
        BLEND.nearest("king - zzz")


def test_a_sum_leaves_out_inflections_unless_it_is_about_them():
    assert words(BLEND.nearest("king - man + woman", 1, inflections=True)) == ["kings"]
    assert words(BLEND.nearest("king - man + woman")) == ["queen"]
    assert words(BLEND.nearest("men - man + king", 1)) == ["kings"]
    assert words(BLEND.nearest("king", 1)) == ["queen"]
    assert words(BLEND.nearest("king", 1, inflections=True)) == ["kings"]
    assert "king" not in words(BLEND.nearest("kings", inflections=False))


@pytest.mark.parametrize(("model", "word"), [(BLEND, "king"), (BLEND, "men"), (LEMMAS, "ministros")])
def test_the_report_the_command_and_python_give_the_same_neighbours(model, word):
    in_python = words(model.nearest(word, 8))
    assert not {word, model.lemmas.of(word)} & set(in_python)
    assert words(wordkiln.neighbors(model, word, top=8)[word]["vectors 1"]) == in_python
    assert nearest_words(model, [word, "zzz"])[0] == {word: in_python}


def in_order(text, **facts):
    """A model in which each word is nearer to the first than the next word is."""
    angles = np.linspace(0, 1.5, len(text.split()))
    matrix = np.column_stack([np.cos(angles), np.sin(angles)]).astype(np.float32)
    return Vectors(text.split(), matrix, **{"normalized": True} | facts)


def test_forms_and_terms_are_listed_apart_however_many_they_are():
    terms = ["pre-trained_language_models", *(f"w{number}_language_model" for number in range(40))]
    others = "language_models language-model model language_of_models lm large_language_model"
    model = in_order(f"language_model {' '.join(terms)} {others}")
    [around] = model.neighborhoods(["Language model"], 3)
    assert words(around.nearest) == ["model", "language_of_models", "lm"]
    assert words(around.inflections) == ["language_models", "language-model"]
    assert words(around.terms) == terms
    assert (
        wordkiln.neighbors(model, "language model", top=3).remarks("language model")[1].endswith("29 more.")
    )
    assert words(model.nearest("language model", 2, inflections=True)) == terms[:2]


@pytest.mark.parametrize(
    ("facts", "text", "set_apart"),
    [
        ({"provenance": {"corpus": {"lang": "en"}}}, "running runs ran runner sprint run", ["runs"]),
        ({"provenance": {"corpus": {"lang": "pt"}}}, "nação nações nacional país", ["nações"]),
        ({"provenance": {"corpus": {"lang": "pt"}}}, "avô avó avôs tio", ["avôs"]),
        ({"lemmas": LemmaTable({"ran": "run", "running": "run"})}, "running ran a b c run", ["ran", "run"]),
        (
            {"lemmas": LemmaTable({"meeting": "meet", "meetings": "meeting"})},
            "meeting a b meetings",
            ["meetings"],
        ),
        ({"normalized": False}, "cat cats cat_food dog", []),
    ],
)
def test_forms_are_known_from_the_parser_or_else_by_their_endings(facts, text, set_apart):
    [around] = in_order(text, **facts).neighborhoods(text.split()[:1], 2)
    assert around.set_apart == set_apart
    assert words(around.nearest) == [word for word in text.split()[1:] if word not in around.set_apart][:2]


def test_the_report_finds_a_neighbour_at_the_end_of_a_large_vocabulary():
    matrix = np.random.default_rng(0).normal(size=(120_000, 8)).astype(np.float32)
    matrix[-1] = 3 * matrix[0]
    model = Vectors([f"w{row}" for row in range(len(matrix))], matrix)
    assert nearest_words(model, ["w0"])[0]["w0"][0] == "w119999"


def test_a_form_is_answered_by_its_lemma_and_not_by_its_stray_tokens():
    assert LEMMAS.find("Ministros") == Match("ministro", "lemma", 900)
    assert LEMMAS.find("met") == Match("meet", "lemma", 500)
    assert LEMMAS.find("meeting") == Match("meeting", "word", 300)
    assert LEMMAS["ministros"].tolist() == LEMMAS.matrix[0].tolist()
    assert set(words(LEMMAS.nearest("ministros"))) == {"meet", "meeting"}
    # Analogies and relations go by rows, and a form must not be its own lemma's answer there.
    assert LEMMAS.rows(["ministros", "met"]).tolist() == [3, -1]


def test_the_tables_are_saved_selected_and_refined_with_the_model(tmp_path):
    (tmp_path / "pairs.tsv").write_text("king\tqueen\tsynonym\nmeet\tministro\tsynonym\n")
    for name, model in [("blend", BLEND), ("lemmas", LEMMAS)]:
        wordkiln.refine(model, tmp_path / name, lexicon=tmp_path / "pairs.tsv")
        assert wordkiln.load_vectors(tmp_path / name).lemmas == model.lemmas
    assert wordkiln.load_vectors(tmp_path / "lemmas", words=["met"]).words == ["meet"]
    (tmp_path / "lemmas" / "lemmas.json").unlink()
    with pytest.raises(InputError, match=r"lemmas\.json is missing"):
        wordkiln.load_vectors(tmp_path / "lemmas")


def test_neighbors_marks_lemmas_rare_words_and_inflections():
    found = wordkiln.neighbors(LEMMAS, ["met", "meet - zzz"])
    assert found.remarks("met") == ["In vectors 1, met is through its lemma meet."]
    assert ("0.19 ministros (9×)",) in found.table("met")[2]
    assert found.remarks("meet - zzz") == ["In vectors 1, zzz is unknown."]
    assert "rare, with a count of 9" in replace(LEMMAS, lemmas=None).find("ministros").remark

    found = wordkiln.neighbors(BLEND, "king", top=1)
    assert words(found["king"]["vectors 1"]) == ["queen"]
    assert words(found.notes["king"]["vectors 1"].inflections) == ["kings"]
    assert words(wordkiln.neighbors(BLEND, "king", top=1, inflections=True)["king"]["vectors 1"]) == ["kings"]


def test_a_notebook_shows_users_text_as_text(tmp_path):
    from bs4 import BeautifulSoup

    tag = "<img src=x>"
    model = Vectors([tag, "a", "b"], np.eye(3, dtype=np.float32) + np.tri(3, dtype=np.float32))
    wordkiln.save_vectors(model, tmp_path / tag)
    (tmp_path / "pairs.tsv").write_text(f"a\tb\t1\n{tag}\ta\t2\n{tag}\tb\t3\n")
    shown = [model, wordkiln.neighbors(model, [tag, "a"])]
    shown.append(wordkiln.evaluate(tmp_path / tag, tmp_path / "pairs.tsv"))
    for each in shown:
        page = BeautifulSoup(each._repr_html_(), "lxml")
        assert page.table and not page.img and tag in page.text


@pytest.mark.slow
def test_vectors_that_have_embedded_can_be_pickled():
    expected = BLEND.embed("The king")
    assert pickle.loads(pickle.dumps(BLEND)).embed("The king").tolist() == expected.tolist()
