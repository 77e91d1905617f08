import json
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from gensim.models import KeyedVectors
from helpers import command
from sklearn.decomposition import PCA

import wordkiln
from wordkiln import Vectors, WordkilnError
from wordkiln.models.wordnet.lexicon import RELATIONS, load_lexicon
from wordkiln.resources.samples import gensim_data

LEE = gensim_data("lee_fasttext.vec")
COLOURS = "sky\tblue\ngrass\tgreen/lime\nblood\tred\nzorp\tblack\n"


@pytest.fixture
def vectors():
    """Each colour is its thing plus one offset. WordNet lacks `blurple`, which is nearest to `Sky`."""
    words = ["sky", "grass", "blood", "blue", "green", "red", "blurple", "Sky"]
    things = np.eye(3, 4)
    matrix = np.vstack([things, things + np.eye(4)[3], [1, 0, 0, 0.2], [1, 0, 0, 0]])
    return Vectors(words, matrix.astype(np.float32))


@pytest.fixture
def colours(tmp_path):
    (tmp_path / "colours.txt").write_text(COLOURS)
    return tmp_path / "colours.txt"


def test_the_table_shows_what_the_json_holds():
    rows = json.loads(command("relations", LEE, "--json").stdout)
    methods = ["only-b", "3cosavg", *(f"3cosweight:{w}" for w in range(-2, 6)), "lrcos", "lrcos-random"]
    assert [(row["test"], row["method"]) for row in rows] == [(r, m) for r in RELATIONS for m in methods]
    hypernyms = command("relations", LEE).stdout.splitlines()[1].split()
    assert hypernyms[3:] == [f"{100 * row['correct'] / row['questions']:.1f}" for row in rows[:12]]


@pytest.mark.slow
def test_the_table_marks_a_refined_model(vectors, colours, tmp_path):
    refined = replace(vectors, provenance={"refined": [{"lexicon": "wordnet"}]})
    wordkiln.save_vectors(refined, tmp_path / "model")
    lines = command("relations", tmp_path / "model", "--questions", colours).stdout.splitlines()
    assert (lines[0], lines[-1]) == ("model (refined)", "model is refined with wordnet.")


def test_a_file_with_no_wordnet_relation_trains_itself(vectors, colours):
    [score] = wordkiln.relations(vectors, "3cosavg", questions=colours)
    assert (score.trained_on, score.questions, score.covered, score.correct) == ("the question file", 4, 3, 3)
    [score] = wordkiln.relations(vectors, "3cosavg", questions=colours, relation="antonym")
    assert (score.relation, score.trained_on) == ("antonym", "WordNet 3.1")
    with pytest.raises(WordkilnError, match="colours: ranker cannot learn from a question file alone"):
        wordkiln.relations(vectors, "ranker", questions=colours)


@pytest.mark.parametrize(("candidates", "answer"), [("wordnet", "blue"), ("all", "blurple")])
def test_candidates(vectors, colours, candidates, answer):
    [score] = wordkiln.relations(vectors, "only-b", questions=colours, candidates=candidates, answers=True)
    assert score.answers[0].answers[0] == answer


@pytest.mark.slow
def test_own_pairs_need_no_wordnet(vectors, colours):
    own = {"pairs": colours, "lang": "tlh", "candidates": "all"}
    fit = wordkiln.fit_relations(vectors, **own)
    assert [fit.targets("grass", "colours", method)[0][0] for method in ("lrcos", "3cosweight:2")] == [
        "green"
    ] * 2
    scores = wordkiln.relations(vectors, ["only-b", "ranker"], sample=1, **own)
    assert [(score.test, score.pairs, score.questions) for score in scores] == [("colours", 3, 1)] * 2


@pytest.mark.slow
def test_portuguese_results_say_that_antonyms_are_projected(data):
    matrix = np.array([[1, 0], [1, 0.1], [0, 1]], np.float32)
    vectors = Vectors(["capaz", "incapaz", "mesa"], matrix, True, {"corpus": {"lang": "pt"}})
    gradable = wordkiln.relations(vectors, "lrcos", questions=data / "benchmarks" / "BATS-PT")[8]
    assert (gradable.relation, gradable.covered, gradable.correct) == ("antonym", 1, 1)
    assert "antonyms projected from English" in gradable.trained_on


def test_a_saved_fit_answers_for_a_word_that_wordnet_lacks(tmp_path, vectors):
    folder, lee, lexicon = tmp_path / "fit", wordkiln.load_vectors(LEE), load_lexicon("en")
    fit = wordkiln.fit_relations(LEE, "lrcos", save=folder)
    asked = command("relations", LEE, "--fit", folder, "--word", "their", "--relation", "hypernym", "--json")
    [row] = json.loads(asked.stdout)
    assert "their" not in lexicon.words
    assert (row["method"], len(row["targets"])) == ("lrcos", 10)
    assert list(map(tuple, row["targets"])) == fit.targets("their", "hypernym")

    pairs = lee.rows(lexicon.words)[lexicon.pairs["has-part"]]
    sources, targets = pairs[(pairs >= 0).all(axis=1)].T
    saved = KeyedVectors.load_word2vec_format(folder / "relations.vec")
    np.testing.assert_allclose(
        saved["has-part"], (lee.unit(targets) - lee.unit(sources)).mean(axis=0), atol=1e-6
    )

    with pytest.raises(WordkilnError, match="already exists"):
        wordkiln.fit_relations(LEE, save=folder)
    with pytest.raises(WordkilnError, match="fitted to other vectors"):
        wordkiln.load_relations(vectors, folder)
    (folder / "fits.npz").write_bytes((folder / "fits.npz").read_bytes()[:200])
    with pytest.raises(WordkilnError, match="the fit is damaged"):
        wordkiln.load_relations(lee, folder)


@pytest.mark.slow
def test_the_ranker_answers_for_the_known_words_and_is_fitted_once(tmp_path):
    lee = wordkiln.load_vectors(LEE)
    # Vectors that no earlier test has left a fit of.
    noise = np.random.default_rng().normal(scale=1e-4, size=lee.matrix.shape).astype(np.float32)
    wordkiln.convert(Vectors(lee.words, lee.matrix + noise), tmp_path / "lee.txt")
    asking = ["relations", tmp_path / "lee.txt", "--word", "zzzq", "--word", "army", "--json"]
    first, again = (command(*asking, "--min-probability", "0") for _ in range(2))
    rows = json.loads(first.stdout)
    assert [(row["word"], row["method"], row["relation"]) for row in rows] == [
        ("army", "ranker", name) for name in RELATIONS
    ]
    assert all(0 <= probability <= 1 for row in rows for _, probability in row["targets"])
    assert "train word ranker" in first.stderr
    assert (again.returncode, again.stdout) == (0, first.stdout)
    assert again.stderr.startswith("zzzq: not in the vocabulary") and len(again.stderr.splitlines()) == 1
    assert "(none likely)" in command(*asking[:-1]).stdout


@pytest.mark.slow
def test_a_few_words_get_the_ranker_only_by_name():
    vectors = Vectors(["dog", "canine"], np.eye(2, dtype=np.float32))
    assert wordkiln.fit_relations(vectors).methods[0] == "lrcos"
    [(target, _)] = wordkiln.fit_relations(vectors, "ranker").targets("dog", "hypernym", min_probability=0)
    assert target == "canine"


def texts_of(svg):
    return [element.text for element in ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")]


def test_figures_state_scikit_learns_explained_variance(tmp_path):
    lee = wordkiln.load_vectors(LEE)
    drawn = wordkiln.draw_relations(lee, tmp_path / "figures")
    rows = np.unique(lee.rows(load_lexicon("en").words))[1:]
    offsets = wordkiln.fit_relations(lee, "3cosavg").offsets.matrix
    for name, points, count in [
        ("analogies", lee.unit(rows), 4),
        ("relation-pairs", lee.unit(rows), 4),
        ("relation-vectors", offsets[[0, 1, *range(2 + (not offsets[2].any()), 7)]], 2),
    ]:
        shares = PCA(count).fit(points).explained_variance_ratio_
        assert {f"PC{n} ({s:.1%} of variance)" for n, s in enumerate(shares, 1)} <= set(texts_of(drawn[name]))
        assert (tmp_path / "figures" / f"{name}.svg").read_text() == drawn[name]


def test_words_stay_text_in_figures(tmp_path):
    words = ["<script>", "$\\frac$", "犬", "a&b"]
    (tmp_path / "_odd.txt").write_text("{}\t{}\n{}\t{}\n".format(*words), encoding="utf-8")
    vectors = Vectors(words, np.eye(4, dtype=np.float32))
    drawn = wordkiln.draw_relations(vectors, questions=tmp_path / "_odd.txt")
    assert set(words) <= set(texts_of(drawn["analogies"]))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--method", "3cosweight:x"], "'x' is not a weight"),
        (["--relation", "cousin"], "no relation 'cousin'"),
        (["--word", "zzzz"], "zzzz: not in the vocabulary"),
        (["--fit", "folder"], "--fit answers --word"),
    ],
)
def test_a_mistake_is_one_line(arguments, message):
    done = command("relations", LEE, *arguments)
    assert (done.returncode, len(done.stderr.splitlines())) == (1, 1)
    assert message in done.stderr


def test_force_replaces_a_fit_and_keeps_what_else_is_in_its_folder(vectors, colours, tmp_path):
    own, folder = {"pairs": colours, "candidates": "all"}, tmp_path / "fit"
    wordkiln.fit_relations(vectors, "lrcos", save=folder, **own)
    wordkiln.draw_relations(vectors, folder, **own)
    with pytest.raises(WordkilnError, match=r"svg: already exists\. Give --force"):
        wordkiln.draw_relations(vectors, folder, **own)
    wordkiln.fit_relations(vectors, "lrcos-random", save=folder, force=True, **own)
    assert wordkiln.load_relations(vectors, folder).methods[0] == "lrcos-random"
    assert (folder / "relation-vectors.svg").exists()
    with pytest.raises(WordkilnError, match="is not a fit folder"):
        wordkiln.fit_relations(vectors, save=tmp_path, force=True, **own)
