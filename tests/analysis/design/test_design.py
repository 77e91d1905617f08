import numpy as np
import pytest
from authors import AUTHORS, ROWS_EACH, author_rows, habits, run_of_rows, sentences

import wordkiln
from wordkiln.analysis.design.design import find_design
from wordkiln.analysis.design.spans import NO_UNIT
from wordkiln.api.index import open_indexed
from wordkiln.errors import SettingsError


def design(run, where=(), **options):
    return find_design(*open_indexed(run, where), **options)


def test_the_unit_is_the_coarsest_field_that_does_not_restate_the_groups(authors):
    found = design(authors, by="party")
    assert (
        found.description
        == "The independent unit is each value of author: 24 in all, 12 in blue and 12 in red."
    )
    assert found.groups.tolist() == [1, 0] * 12
    assert found.sizes.sum() == wordkiln.open(authors).token_count
    assert found.spans.units_of_sentences(np.array([0, 99, 100, 2399])).tolist() == [0, 0, 1, 23]


def test_the_values_that_are_listed_for_a_group_are_its_units(authors):
    found = design(authors, by="author", group=["a=author00,author03", "b=author01,author02"])
    assert (found.unit, found.groups.tolist()) == ("author", [0, 1, 1, 0])
    assert found.spans.units[-1] == NO_UNIT


def test_a_given_unit_is_kept_and_split_where_it_crosses_groups(authors):
    assert len(design(authors, by="party", unit="document").sizes) == AUTHORS * ROWS_EACH
    found = design(authors, by="medium", unit="author", where="year<1955")
    assert np.bincount(found.groups).tolist() == [5, 5]
    assert found.notes == ["Values of author in several groups count once in each. There are 5."]


def test_one_who_changes_sides_or_has_no_name_does_not_undo_the_unit(tmp_path, scheduler):
    rows = author_rows()
    rows[0]["party"] = "blue"
    del rows[-1]["author"]
    found = design(run_of_rows(tmp_path, scheduler, rows, ["author", "party"]), by="party")
    assert (found.unit, len(found.sizes), len(found.notes)) == ("author", AUTHORS + 2, 2)


def test_rows_that_depend_on_their_neighbours_are_joined_whatever_their_ids(tmp_path, scheduler):
    rows = [
        row | {"row": f"r{number // 2 if number < 8 else number}"} for number, row in enumerate(author_rows())
    ]
    found = design(run_of_rows(tmp_path, scheduler, rows, ["party", "row"]), by="party")
    assert found.unit == "block"
    assert found.spans.units.tolist() == np.repeat(np.arange(AUTHORS), ROWS_EACH).tolist()


def test_independent_rows_stay_apart_and_equal_lengths_are_no_unit(tmp_path, scheduler):
    rows = [row | {"words": max(number, 3)} for number, row in enumerate(author_rows(has_habits=False))]
    found = design(run_of_rows(tmp_path, scheduler, rows, ["party", "words"]), by="party")
    assert (found.unit, len(found.sizes)) == ("document", len(rows))


def test_a_single_book_is_cut_no_finer_than_its_chapters_allow(tmp_path, scheduler):
    random = np.random.default_rng(1)
    (tmp_path / "books").mkdir()
    for name in "ab":
        chapters = [sentences(random, habits(random), 250) for _ in range(12)]
        (tmp_path / "books" / f"{name}.txt").write_text("\n\n".join(chapters))
    run = wordkiln.run(
        tmp_path / "books", tmp_path / "run", until="split", lang="en", scheduler=scheduler
    ).folder
    found = design(run, group=["a=a.txt", "b=b.txt"])
    assert found.unit == "stretch"
    assert "a finding may hold only for" in found.notes[0]
    # Stretches that share a chapter depend on each other, so there may be fewer than the 12 chapters.
    assert all(5 <= count <= 12 for count in np.bincount(found.groups))


@pytest.mark.parametrize(("by", "control"), [("half", "year"), ("party", "colour"), ("party", "author")])
def test_a_control_that_is_confounded_with_the_groups_is_refused(authors, by, control):
    with pytest.raises(SettingsError, match=f"--control {control}: .* cannot be told apart"):
        design(authors, by=by, control=control)


def test_a_number_gives_a_curve_and_text_gives_strata(authors):
    curved, stratified = (
        design(authors, by="party", control="year"),
        design(authors, by="half", control="party"),
    )
    assert (curved.controls.shape, curved.strata) == ((24, 4), None)
    assert stratified.strata.tolist() == [0, 1] * 12
    assert curved.description.endswith("The test allows for year.")


def test_a_reference_run_has_units_of_its_own(authors):
    found = design(authors, "year<1962", against=open_indexed(authors, "year>=1960"), control="year")
    assert found.groups.tolist() == [0] * 12 + [1] * 14
    assert found.parts[1].spans.units.max() == 25


def test_a_whole_run_s_unit_is_the_field_that_its_text_varies_with(tmp_path, scheduler):
    rows = [row | {"hour": number % 12} for number, row in enumerate(author_rows())]
    run = run_of_rows(tmp_path, scheduler, rows, ["hour", "party", "author"])
    assert design(run, against=open_indexed(run)).unit == "author"
