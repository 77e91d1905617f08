import json

import pytest
from helpers import paragraphs_of

from wordkiln.errors import InputError
from wordkiln.pipeline.inputs.detection import file_blocks
from wordkiln.pipeline.inputs.fields import as_text
from wordkiln.pipeline.inputs.formats import json_array
from wordkiln.settings import Reading


@pytest.mark.parametrize("read_size", [1, 7, 1000])
def test_items_are_decoded_wherever_a_read_ends(tmp_path, monkeypatch, read_size):
    monkeypatch.setattr(json_array, "_READ_CHARACTERS", read_size)
    items = [{"text": 'A "]" é, b', "more": [{"a": float("nan")}]}, None, "Plain.", {"text": "End."}]
    (tmp_path / "a.json").write_text(json.dumps(items, indent=2) + "\n\n")
    assert paragraphs_of(tmp_path / "a.json")[0] == ['A "]" é, b', "Plain.", "End."]


@pytest.mark.parametrize("read_size", [1, 1000])
def test_an_array_gives_what_pythons_json_does(tmp_path, monkeypatch, read_size):
    monkeypatch.setattr(json_array, "_READ_CHARACTERS", read_size)
    values = [
        "NaN",
        "-Infinity",
        "1.50",
        str(2**70),
        r'"\ud83d NaN"',
        r'"\ude00"',
        r'"\u00001"',
        '"a\tb\nc"',
        "[1e2]",
    ]
    text = "[\n" + ",\n".join(f'{{"text": "It is hot.", "kept": {value}}}' for value in values) + "]"
    (tmp_path / "a.json").write_text(text)
    [block] = file_blocks(tmp_path / "a.json", Reading(keep_field="kept"))
    expected = [(as_text(row["kept"]),) for row in json.loads(text, strict=False)]
    assert [record.fields for record in block.records] == expected
    assert [record.line for record in block.records] == [*range(2, 10), 11]


def test_the_first_shard_comes_before_the_rest_is_read(tmp_path):
    (tmp_path / "a.json").write_text("[" + '{"text": "It is hot."},' * 20_000 + "broken")
    assert len(next(file_blocks(tmp_path / "a.json", Reading(shard_size=1100))).records) == 100


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[\n{"text": "a"}\n{"text": "b"}]', "line 3: .*I expect ',' or ']'"),
        ('[\n{"text": "a"},\n{"text": "b', "line 3: the file is cut short"),
        ('["a", "b"]\n["c"]', "line 2: .*trailing garbage"),
        ('// Exported\n[{"text": "a"}]', "line 1: .*comment"),
        ('"a"\n', r"line 1: '\[' is missing"),
        ('[["a", "b"]]', "line 1: the field 'text' is not text"),
    ],
)
def test_a_bad_array_is_refused_with_its_line(tmp_path, text, message):
    (tmp_path / "a.json").write_text(text)
    with pytest.raises(InputError, match=message):
        paragraphs_of(tmp_path / "a.json")
