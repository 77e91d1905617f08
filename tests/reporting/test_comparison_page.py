"""The comparison's page, for findings that are made up so that the right answer is known."""

import shlex

import numpy as np
import pytest
from playwright.sync_api import expect

from wordkiln.analysis.compare.results import Comparison, Group, GroupUsage, UntestedWord, WordShift
from wordkiln.formats.counts import Vocabulary
from wordkiln.reporting.comparison_files import write_comparison
from wordkiln.reporting.comparison_page import Origin
from wordkiln.reporting.comparison_text import finding
from wordkiln.settings import RunSettings

PERIODS = ["1950s", "1960s", "1970s", "1980s", "1990s and the years after"]
HOSTILE = "</script><img/src=x>'$(a)"


def row(word, path, margin=0.1, significant=True):
    """A period whose shift is None was not measured."""
    groups = dict.fromkeys(PERIODS, GroupUsage(3, 0, None, None, None, [], [], None, None, None))
    measured = [(name, shift) for name, shift in zip(PERIODS, path, strict=True) if shift is not None]
    for at, (name, shift) in enumerate(measured):
        low, high = (max(shift - margin, 0), shift + margin) if at else (0, 0)
        sentence = f"Of {word} in the {name}."
        groups[name] = GroupUsage(40, 9, shift, low, high, ["w7"], ["ação"], sentence, HOSTILE, {"year": 1})
    furthest, shift = max(measured[1:], key=lambda each: each[1])
    ends = measured[0][0], furthest
    return WordShift(word, shift, 0, shift + margin, 0.001, False, 0.01, significant, None, groups, ends)


def comparison_of(rows):
    groups = [Group(name, 1200, 0, 12_345_678, 9) for name in PERIODS]
    untested = [UntestedWord("bert", "only the 1980s have enough.", dict.fromkeys(PERIODS, 1))]
    return Comparison(groups, True, 20, "author", [], [], rows, untested, None)


@pytest.mark.parametrize(
    ("path", "margin", "said"),
    [
        ([0, 0.05, 0.1, 0.9, 1], 0.1, "changed mostly between 1970s and 1980s."),
        ([0, 0.2, 0.45, 0.7, 1], 0.1, "changed mostly between 1960s and 1990s and the years after."),
        (
            [None, 0, None, 0.8, None],
            0.1,
            "1960s and 1980s. It has too few uses in between to say more closely.",
        ),
        ([0, 0, 0.9, 0.5, 0.1], 0.1, "it had moved back towards its use in 1950s."),
        ([0, 0.1, 0.3, 0.2, 0.1], 0.4, "but the change cannot be dated."),
        ([0, 0.4, 0.5, 0.1, 0.3], 0.45, "1950s and 1970s, but the change cannot be dated."),
    ],
)
def test_a_change_is_dated_only_as_closely_as_its_path_allows(path, margin, said):
    assert finding(comparison_of([]), row("cloud", path, margin)).endswith(said)


@pytest.mark.slow
def test_a_phone_finds_any_word_or_learns_why_it_was_not_tested(browser, tmp_path):
    rows = [row(f"w{number}", [0, 0.1, None, 0.9, 1]) for number in range(1500)]
    rows += [row(HOSTILE, [0, 1, 1, 1, 1]), row("liberdade", [0, 0, 0, 0, 0.1], significant=False)]
    vocabulary = Vocabulary(["bert", "ação", "elsewhere"], np.array([50, 7, 0]))
    origin = Origin([tmp_path / "my run"], ["--by", "year"], RunSettings(), vocabulary)
    write_comparison(comparison_of(rows), origin, tmp_path / "out", force=False, inputs=[])
    assert str(tmp_path) not in (tmp_path / "out/comparison.html").read_text()
    page, faults = browser.new_page(viewport={"width": 360, "height": 740}, color_scheme="dark"), []
    page.on("pageerror", lambda error: faults.append(error))
    page.goto((tmp_path / "out/comparison.html").as_uri())
    answer = page.locator("#answer")

    def assert_fits():
        width, height = page.evaluate("[document.documentElement.scrollWidth, document.body.scrollHeight]")
        assert (width, height < 4000) == (360, True)

    expect(page.locator("#list")).to_contain_text("1 to 25 of 1,501")
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(23, 22, 21)"
    assert_fits()
    page.locator("[rel=next]").press("Enter")
    expect(page.locator("#list")).to_contain_text("26 to 50 of")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(answer.locator("h2")).to_have_text("w25 significant")
    page.go_back()
    expect(page.get_by_role("link", name="w25")).to_be_focused()

    page.fill("#word", " W1499")
    expect(answer).to_contain_text("changed mostly between 1960s and 1980s")
    # Two lines of two points each, with the gap between them.
    assert [each for each in answer.locator(".line").get_attribute("d") if each.isalpha()] == list("MLML")
    assert set(answer.locator("svg text").all_text_contents()) <= {*PERIODS, "0", "0.5", "1", "1.5"}
    assert answer.locator("mark").all_inner_texts() == ["w1499"] * 4
    assert "Too few uses to compare: 1970s (3)" in answer.inner_text()
    assert_fits()
    for typed, said in {
        "liberdade": "No difference is shown",
        "bert": "only the 1980s have enough",
        "ação": "it has 7 uses",
        "elsewhere": "only in documents that are in no group",
        "acao": "Did you mean: ação",
        "libredade": "Did you mean: liberdade",
        "constructor": "is not in the vocabulary",
        HOSTILE: "between 1950s and 1960s",
    }.items():
        page.fill("#word", typed)
        expect(answer).to_contain_text(said)
    assert not page.locator("img").count()
    assert shlex.split(page.inner_text(".command"))[:3] == ["wordkiln", "search", str(tmp_path / "my run")]
    page.reload()
    expect(answer.locator("h2 bdi")).to_have_text(HOSTILE)
    assert not faults
