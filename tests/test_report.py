import json
import shutil

from helpers import browse

import wordkiln

MARKUP = '<img id="injected" src=x>'


def test_the_report_shows_the_results_and_corpus_words_stay_text(finished_run, chromium, tmp_path):
    run = shutil.copytree(finished_run, tmp_path / "run")
    results = json.loads((run / "results.json").read_text())
    results["neighbors"][MARKUP] = {model: [[MARKUP, 0.5]] for model in results["models"]}
    (run / "results.json").write_text(json.dumps(results))

    page = browse(chromium, wordkiln.report(run).as_uri(), tmp_path)

    assert "<img" not in page
    assert page.count("&lt;img") == 3
    assert all(f"{row['spearman']:.3f}" in page for row in results["similarity"])
    hypernyms = results["relations"][1]
    assert f">{100 * hypernyms['correct'] / hypernyms['questions']:.1f}<" in page
    assert str(tmp_path) not in page
