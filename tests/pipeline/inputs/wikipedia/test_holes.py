from itertools import product

from wordkiln.pipeline.inputs.formats.wikipedia import wiki_markup


def test_the_quick_search_misses_no_repair():
    parts = [*',;:).(" 5', "abc", "Abc "]
    paragraphs = ["".join(chosen) for size in range(1, 5) for chosen in product(parts, repeat=size)]
    expected = [wiki_markup._repaired(paragraph).lstrip(",;: ") for paragraph in paragraphs]
    assert wiki_markup.close_holes(paragraphs) == expected
    assert wiki_markup.close_holes(["It melts at .", "by Zeka.The league"]) == [
        "It melts at.",
        "by Zeka. The league",
    ]
