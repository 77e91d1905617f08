import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import unquote

import numpy as np
import pytest
from gensim.models import KeyedVectors
from helpers import command
from scipy import stats
from sklearn.metrics import average_precision_score

import wordkiln
from wordkiln import Vectors, WordkilnError
from wordkiln.errors import ResourceError
from wordkiln.models.evaluation.benchmarks import read_benchmark
from wordkiln.resources.benchmarks import CATALOGUE
from wordkiln.resources.samples import gensim_data

LEE = gensim_data("lee_fasttext.vec")
SMALL = Vectors(list("abcd"), np.array([[1, 0], [1, 1], [0, 1], [-1, 1]], np.float32))


@pytest.fixture
def pairs(tmp_path):
    (tmp_path / "pairs.tsv").write_text("a\tb\t3\na\tc\t2\na\td\t1\n")
    return tmp_path / "pairs.tsv"


def test_a_report_replaces_files_only_by_force_and_never_a_runs(tmp_path, pairs):
    (tmp_path / "out/tables").mkdir(parents=True)
    (tmp_path / "out/tables/analogies.csv").write_text("mine")
    # A language with no wordnet, which spares fitting its relations.
    options = {"lang": "tr", "report": tmp_path / "out"}
    with pytest.raises(WordkilnError, match=r"analogies\.csv: already exists\. Give --force"):
        wordkiln.evaluate(SMALL, pairs, **options)
    assert not (tmp_path / "out/report.html").exists()
    wordkiln.evaluate(SMALL, pairs, force=True, **options)
    assert json.loads((tmp_path / "out/results.json").read_text())["similarity"][0]["covered"] == 3
    assert not (tmp_path / "out/tables/analogies.csv").exists()
    (tmp_path / "out/run.json").write_text("")
    with pytest.raises(WordkilnError, match="belongs to the run"):
        wordkiln.evaluate(SMALL, pairs, force=True, **options)


def test_the_result_is_a_dataclass_that_reads_as_a_list(tmp_path, pairs):
    (tmp_path / "fours.txt").write_text(": one\na b c d\n")
    found = wordkiln.evaluate(SMALL, [tmp_path / "fours.txt", pairs], method="3cosadd")
    assert [score.benchmark for score in found] == ["pairs", "fours", "fours"]
    assert (len(found), found[:1], found[-1], found.curves) == (3, found.similarity, found.analogies[1], [])
    assert (found[0].spearman, found[-1].accuracy) == (pytest.approx(1), 1)


def test_scores_are_gensims():
    path = gensim_data("wordsim353.tsv")
    keyed = KeyedVectors.load_word2vec_format(LEE)
    lower = [row for row, word in enumerate(keyed.index_to_key) if word.islower()]
    model = Vectors([keyed.index_to_key[row] for row in lower], keyed.vectors[lower])
    (pearson, _), (spearman, _), unknown = model.to_gensim().evaluate_word_pairs(path)
    [score] = wordkiln.evaluate(model, "wordsim353")
    assert (score.pearson, score.spearman) == pytest.approx((pearson, spearman), abs=1e-5)
    assert 100 * (1 - score.covered / score.pairs) == pytest.approx(unknown)
    with_zeros = model.to_gensim().evaluate_word_pairs(path, dummy4unknown=True)[0][0]
    assert score.pearson_all == pytest.approx(with_zeros, abs=1e-5)


def test_fasttext_answers_for_words_that_it_never_saw():
    [score] = wordkiln.evaluate(gensim_data("crime-and-punishment.bin"), "simlex999")
    assert score.covered == score.pairs


@pytest.mark.parametrize(
    ("flags", "expected"),
    [([], [0.812, 0.724, 0.674, 0.543]), (["--skip-shared-synsets"], [0.761, 0.670, 0.639, 0.512])],
)
@pytest.mark.slow
def test_wordnet_gives_table_1(data, flags, expected):
    line = ["wordnet:path", "wordnet:wup", "--lang", "pt-BR", "--benchmark", data / "benchmarks/PT65.tsv"]
    rows = json.loads(command("evaluate", *line, *flags, "--json").stdout)
    assert [round(row[key], 3) for row in rows for key in ("pearson", "pearson_all")] == expected
    assert [row["covered"] for row in rows] == [55, 55]


def test_the_precision_recall_curve_is_scikit_learns(data):
    paths = [data / f"benchmarks/wordsim353-{half}.csv" for half in ("sim", "rel")]
    similar, related = ({*zip(half.firsts, half.seconds, strict=True)} for half in map(read_benchmark, paths))
    words = sorted({word for pair in similar | related for word in pair})
    model = Vectors(words, np.random.default_rng(0).normal(size=(len(words), 3)).astype(np.float32))
    keyed, pairs = model.to_gensim(), sorted(similar ^ related)
    expected = average_precision_score(
        [pair in similar for pair in pairs], [keyed.similarity(*p) for p in pairs]
    )
    [curve] = wordkiln.evaluate(model, paths).curves
    assert curve.average_precision == pytest.approx(expected, abs=0.003)


def test_analogies_stand_beside_similarity():
    rows = wordkiln.evaluate(LEE, ["simlex999", "questions-words"], method="3CosAdd")
    accuracy, _ = KeyedVectors.load_word2vec_format(LEE).evaluate_word_analogies(
        gensim_data("questions-words.txt")
    )
    assert (rows[0].benchmark, rows[-1].section, rows[-1].accuracy) == ("simlex999", "total", accuracy)


@pytest.fixture
def publisher(data, tmp_path, monkeypatch):
    """Serves the public files under their pinned addresses. Yields the list of requests."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(path := unquote(self.path))
            [place] = [each.place for each in CATALOGUE.values() if path.startswith(f"/{each.place}")]
            name = place.rpartition("/")[2].replace(" Word Similarity Data Set", "")
            file = (
                data / ("tasks" if "stsb" in name else "benchmarks") / (name + path.removeprefix(f"/{place}"))
            )
            self.send_response(200)
            self.end_headers()
            self.wfile.write(b"tampered" if "rg-65" in path else file.read_bytes())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("WORDKILN_MIRROR", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("WORDKILN_CACHE", str(tmp_path))
        yield asked
        server.shutdown()


def test_benchmarks_download_once_checked_and_with_their_citation(publisher, tmp_path):
    assert "cite Granada et al. 2014" in command("evaluate", LEE, "--benchmark", "PT65").stderr
    names = [name for name in CATALOGUE if name not in ("rg-65", "stsb-en", "stsb-pt")]
    paths = wordkiln.fetch(*names)
    assert len(list(paths["bats"].rglob("*.txt"))) == 40
    assert [row.benchmark for row in wordkiln.evaluate(LEE, ["men", "rw"])] == ["men", "rw"]
    assert len(publisher) == len(set(publisher)) == 61
    with pytest.raises(ResourceError, match="not the published file"):
        wordkiln.fetch("rg65")
    assert not list(tmp_path.glob("benchmarks/rg*"))


def test_offline_a_name_is_an_error_and_a_default_is_a_gap(tmp_path, monkeypatch):
    monkeypatch.setenv("WORDKILN_CACHE", str(tmp_path))
    with pytest.raises(ResourceError, match=r"(?s)men\.csv: cannot be fetched.*github\.com/vecto-ai"):
        wordkiln.evaluate(LEE, "men")
    assert [row.benchmark for row in wordkiln.evaluate(LEE)] == ["simlex999", "wordsim353"]


def test_correlations_are_scipys(tmp_path):
    generator = np.random.default_rng(0)
    vectors = Vectors([f"w{n}" for n in range(30)], generator.normal(size=(30, 8)).astype(np.float32))
    rows = [(a, b, score) for a, b, score in generator.integers([36, 36, 5], size=(80, 3)) if a != b]
    (tmp_path / "pairs.tsv").write_text("".join(f"W{a}\tw{b}\t{score}\n" for a, b, score in rows))
    unit = vectors.matrix / np.linalg.norm(vectors.matrix, axis=1, keepdims=True)
    cosines = np.array([unit[a] @ unit[b] if max(a, b) < 30 else 0 for a, b, _ in rows])
    human, known = np.array(rows)[:, 2], cosines != 0

    [score] = wordkiln.evaluate(vectors, tmp_path / "pairs.tsv")

    assert (score.benchmark, score.pairs, score.covered) == ("pairs", len(rows), known.sum())
    assert score.spearman == pytest.approx(stats.spearmanr(cosines[known], human[known]).statistic)
    assert score.pearson == pytest.approx(stats.pearsonr(cosines[known], human[known]).statistic, abs=1e-6)
    assert score.pearson_all == pytest.approx(stats.pearsonr(cosines, human).statistic, abs=1e-6)


def test_no_coverage_is_no_score():
    [score] = wordkiln.evaluate(Vectors(["zzz"], np.ones((1, 2), np.float32)), "simlex999")
    assert (score.pairs, score.covered, score.spearman, score.pearson_all) == (999, 0, None, None)
