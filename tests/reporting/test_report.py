import csv
import html
import json
import re
import shlex
import shutil
import subprocess
import tomllib
from pathlib import Path
from urllib.parse import unquote, urlsplit

import numpy as np
import pytest
from helpers import browse, command
from playwright.sync_api import expect

import wordkiln
from wordkiln.formats.result_tables import Table, as_latex
from wordkiln.models.evaluation.analogy_methods import ANALOGY_METHODS
from wordkiln.models.evaluation.look_up import packed
from wordkiln.models.wordnet.lexicon import RELATIONS
from wordkiln.reporting import glossary
from wordkiln.resources.benchmarks import CATALOGUE
from wordkiln.settings import RunSettings

HOSTILE = ["</script><img/src=x>", "=1+1", r"\input{x}$_%&", "a|*b*"]
GOOD, NOISY = "<img src=y>.vec", "noisy_vectors_of_português_中文_with_a_very_long_name_indeed.vec"


def test_a_runs_report_has_its_results_its_gaps_and_its_settings(finished_run, chromium, tmp_path):
    run = shutil.copytree(finished_run, tmp_path / "run")
    results, status = json.loads((run / "results.json").read_text()), wordkiln.status(run)
    page = browse(chromium, wordkiln.report(run).as_uri(), tmp_path)

    sections = [
        "headline",
        "scores",
        "findings",
        "word",
        "similarity",
        "tasks",
        "analogies",
        "relations",
        "corpus",
    ]
    assert [found for found in re.findall(r'id="(\w+)"', page) if found in sections] == sections
    assert all(f"{row['spearman_shared']:.3f}" in page for row in results["similarity"])
    hypernyms = results["relations"][1]
    assert f">{100 * hypernyms['correct'] / hypernyms['questions']:.1f}<" in page
    assert re.search("In the corpus: <q>.{40,}</q>", page)
    assert f">{status.read:,}<" in page
    assert all(gap in html.unescape(page) for gap in results["gaps"])
    assert page.count("<svg") >= 7
    assert str(tmp_path) not in page
    settings = tomllib.loads(html.unescape(re.search('<pre id="settings">(.*?)</pre>', page, re.DOTALL)[1]))
    assert RunSettings.checked({name.replace("-", "_"): value for name, value in settings.items()}).dim == [
        24
    ]
    with (run / "tables/similarity.csv").open() as file:
        assert [float(row["spearman"]) for row in csv.DictReader(file)] == [
            r["spearman"] for r in results["similarity"]
        ]


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    """Of a good model, a noisy one with a long name, and a baseline."""
    folder, generator = tmp_path_factory.mktemp("report"), np.random.default_rng(0)
    words = ["king", *HOSTILE, *(f"w{number}" for number in range(60))]
    truth = generator.normal(size=(len(words), 8)).astype(np.float32)
    truth[1 : len(HOSTILE) + 1] = truth[0]
    unit = (truth / np.linalg.norm(truth, axis=1, keepdims=True))[-60:]
    (folder / "<b>.tsv").write_text("".join(f"w{n}\tw{n + 1}\t{unit[n] @ unit[n + 1]}\n" for n in range(59)))
    (folder / "four.txt").write_text(": çã_%\nking w1 w2 w3\n")
    models = [folder / GOOD, folder / NOISY]
    for path, noise in zip(models, (0.05, 3), strict=True):
        wordkiln.save_vectors(wordkiln.Vectors(words, truth + generator.normal(0, noise, truth.shape)), path)
    benchmarks = [folder / "<b>.tsv", folder / "four.txt"]
    wordkiln.evaluate([*models, "wordnet:path"], benchmarks, report=folder / "out/my #1.html")
    return folder / "out/my #1.html"


@pytest.fixture
def page(browser, report):
    opened = browser.new_page(viewport={"width": 360, "height": 800}, color_scheme="dark")
    opened.goto(report.as_uri())
    opened.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    return opened


@pytest.mark.slow
def test_the_better_model_is_recommended_and_words_are_looked_up_as_text(page, report):
    opening = page.inner_text("#recommended")
    assert f"Use {GOOD}" in opening
    assert f"../{GOOD}" in opening
    assert "correlation with the ratings in “<b>”" in opening
    assert "It clearly leads the next" in opening
    assert str(report.parent.parent) not in report.read_text()

    for word in ("w17", " KING", HOSTILE[0]):
        page.fill("#word", word)
        expect(page.locator("#answer thead th")).to_have_text(["rank", GOOD, NOISY])
        for column, name in enumerate((GOOD, NOISY), 2):
            nearest = wordkiln.load_vectors(report.parent.parent / name).nearest(word.strip(), 8)
            expect(page.locator(f"#answer td:nth-child({column})")).to_have_text(
                [other for other, _ in nearest]
            )
    assert page.locator("img").count() == 0
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.get_by_role("button", name="Copy this table").press("Enter")
    expect(page.locator("#answer button")).to_have_text("Copied")
    pasted = [line.split("\t") for line in page.evaluate("navigator.clipboard.readText()").splitlines()]
    assert (pasted[0], len(pasted)) == (["rank", GOOD, NOISY], 9)
    assert "'=1+1" in [row[1] for row in pasted]
    page.locator("#answer").get_by_role("link", name="king").first.press("Enter")
    expect(page.locator("#word")).to_have_value("king")
    page.go_back()
    expect(page.locator("#word")).to_have_value(HOSTILE[0])

    page.fill("#word", "kign")
    expect(page.locator("#answer")).to_contain_text("is not in the vocabulary")
    expect(page.locator(".suggestions a")).to_have_text(["king"])
    # It has no letter, so the page holds no neighbours for it.
    page.fill("#word", "=1+1")
    expect(page.locator("#answer")).to_contain_text("is in the vocabulary, but")
    shown = command(*shlex.split(page.inner_text(".command"))[1:])
    assert (shown.returncode, "king" in shown.stdout) == (0, True)


@pytest.mark.slow
def test_each_table_pastes_as_the_csv_that_it_links(page):
    tables, links = page.locator("table[id]").all(), page.get_by_role("link", name="CSV").all()
    assert len(tables) >= 8
    for table, link in zip(tables, links, strict=True):
        copied = table.evaluate("table => (getSelection().selectAllChildren(table), String(getSelection()))")
        pasted = [line.split("\t") for line in copied.strip().splitlines()]
        path = Path(unquote(urlsplit(link.evaluate("link => link.href")).path))
        rows = list(csv.reader(path.read_text().splitlines()))
        assert pasted[0] == rows[0]
        assert [(row[0], len(row)) for row in pasted] == [(row[0], len(row)) for row in rows]
        assert path.with_suffix(".tex").exists()


@pytest.mark.slow
def test_the_page_fits_a_phone_and_follows_dark_mode(page):
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    for element in page.locator("#scores th, #scores td, svg, .charts text").all():
        box = element.bounding_box()
        assert box["x"] >= 0
        assert box["x"] + box["width"] <= 360
    assert NOISY in "".join(page.locator(".charts text").all_text_contents())
    background = "getComputedStyle(document.body).backgroundColor"
    fills = "[...document.querySelectorAll('svg path, svg text')].map(each => getComputedStyle(each).fill)"
    assert page.evaluate(background) == "rgb(23, 22, 21)"
    assert not {"rgb(255, 255, 255)", "rgb(0, 0, 0)"} & set(page.evaluate(fills))
    page.emulate_media(color_scheme="light")
    assert page.evaluate(background) == "rgb(255, 255, 255)"


@pytest.mark.slow
def test_every_latex_table_compiles_and_words_stay_text(report, program, tmp_path):
    folder = report.with_name("my #1-files") / "tables"
    tables = {path.suffix: path.read_text() for path in folder.glob("neighbors.*")}
    assert tables[".csv"].startswith("word,model,rank,")
    assert ",'=1+1," in tables[".csv"]
    assert r"\textbackslash{}input\{x\}\$\_\%\&" in tables[".tex"]
    assert r"a\|\*b\*" in tables[".md"]

    body = [path.read_text() for path in folder.glob("*.tex")]
    characters = "".join(map(chr, [*range(32, 0x250), *range(0x2010, 0x2040), 0x20AC]))
    body.append(as_latex(Table(["Every character"], [[each] for each in characters])))
    document = "\\documentclass{article}\\begin{document}\n" + "\n".join(body) + "\\end{document}\n"
    (tmp_path / "all.tex").write_text(document)
    arguments = [program("pdflatex"), "-no-shell-escape", "-interaction=nonstopmode", "all.tex"]
    compiled = subprocess.run(arguments, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert (compiled.returncode, re.findall("^!.*", compiled.stdout, re.MULTILINE)) == (0, [])


@pytest.mark.slow
def test_the_look_up_of_forty_models_with_long_words_is_cut_to_fit():
    words = [f"{'語' * 12}{number}" for number in range(40_000)]
    lists = {word: words[16 * at : 16 * at + 8] for at, word in enumerate(words[:2500])}
    pack = packed(words[:2500], dict.fromkeys(map(str, range(40)), lists), {})
    assert len(json.dumps(pack)) <= 3_000_000
    assert 1000 < pack["words"] < 2500
    assert len(pack["models"]["39"].split(" ")) == pack["words"]


def test_the_glossary_has_a_line_for_everything():
    assert set(glossary.BENCHMARKS) == set(CATALOGUE)
    assert set(glossary.USES) >= {listing.measures for listing in CATALOGUE.values()}
    assert (tuple(glossary.RELATIONS), tuple(glossary.ANALOGY_METHODS)) == (RELATIONS, ANALOGY_METHODS)
