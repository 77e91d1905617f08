import pytest

from wordkiln.normalization import WordRule, WordSettings


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, "temer são_paulo 0 EMAIL URL apollo_11"),
        ({"keep_case": True}, "Temer São_Paulo 0 EMAIL URL Apollo_11"),
        ({"keep_numbers": True}, "temer são_paulo 1,984.5 EMAIL URL apollo_11"),
    ],
)
def test_case_and_numbers_are_kept_only_if_asked(options, expected):
    tokens = ["Temer", "Sa\u0303o Paulo", "1,984.5", "Ann@kiln.io", "WWW.kiln.io", "Apollo 11"]
    assert list(map(WordRule(**options).normalize, tokens)) == expected.split()


@pytest.mark.parametrize(
    ("lang", "clean", "expected"),
    [
        ("tr", "careful", "istanbul istanbul ışık οδος"),
        ("az", "careful", "istanbul istanbul ışık οδος"),
        ("tr", "berlitz", "i\u0307stanbul i\u0307stanbul işık οδος"),
        ("en", "careful", "i\u0307stanbul i\u0307stanbul işık οδος"),
    ],
)
def test_casing_follows_the_language_but_for_the_first_rules(lang, clean, expected):
    rule = WordSettings(lang=lang, clean=clean).rule
    assert list(map(rule.normalize, ["İstanbul", "I\u0307stanbul", "Işık", "ΟΔΟΣ"])) == expected.split()
