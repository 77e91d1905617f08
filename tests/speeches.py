"""A few made-up speeches with their fields, parsed by spaCy, for the tests of queries."""

import csv

import pytest

import wordkiln

SPEECHES = [
    ("ada", 1950, "red", "We will raise taxes this year. We must cut the income tax for working families."),
    ("ada", 1954, "red", "They raised taxes and fees. Taxes were raised by Congress in the spring."),
    ("bo", 1990, "blue", "I will not raise taxes on families. We cannot give up the long-term plan."),
    ("bo", 1994, "blue", "We don't want a new tax. =SUM(A1) is what the CAFÉ wrote on its tax form."),
    ("cy", 2001, "red", "The harbour was quiet all night. We will cut the income taxes next year."),
]


def write_speeches(folder):
    with (folder / "speeches.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("speaker", "year", "party", "text"), *SPEECHES])
    return folder / "speeches.csv"


def run_of_speeches(folder, scheduler, until):
    options = {"keep_field": ["speaker", "year", "party"], "until": until, "min_count": 1}
    return wordkiln.run(write_speeches(folder), folder / "run", scheduler=scheduler, **options).folder


@pytest.fixture(scope="session")
def speeches(tmp_path_factory, scheduler, english_parser):
    return run_of_speeches(tmp_path_factory.mktemp("speeches"), scheduler, "parse")


@pytest.fixture(scope="session")
def unparsed_speeches(tmp_path_factory, scheduler):
    return run_of_speeches(tmp_path_factory.mktemp("unparsed"), scheduler, "split")
