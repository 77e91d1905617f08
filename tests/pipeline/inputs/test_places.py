"""Workers that enter a large file in the middle get just the blocks that reading it from the start gives."""

import bz2
import gzip
import io
import json
import pickle
import random

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wordkiln.errors import InputError
from wordkiln.formats.text import Skipped, decoded, read_blocks
from wordkiln.pipeline.inputs import encoded
from wordkiln.pipeline.inputs.detection import blocks_for_workers, detect_format, file_blocks
from wordkiln.pipeline.inputs.formats import parquet_places
from wordkiln.pipeline.inputs.places import ByteRange, Excerpt
from wordkiln.pipeline.inputs.table import FORMATS
from wordkiln.settings import Reading

WORDS = ["kiln", "água", "não.", "lit.", "€5", "“so”", "a", "well-known"]
WIDE_WORDS = [*WORDS, "窑。", "😀", "\u2028", "\ufeff"]


def prose(generator, words, most=40):
    return " ".join(generator.choices(words, k=generator.randint(1, most)))


def word_line(text):
    return f"1\t{text.split(' ')[0]}\t_\t_\t_\t_\t0\troot\t_\t_\n\n"


# For each format, one record from its number and its text.
RECORDS = {
    "text": lambda n, text: text + "\n",
    "wrapped": lambda n, text: text + ("\n" if n % 9 else ".\n\n"),
    "numbered": lambda n, text: f"{n}\t{text}\n",
    "jsonl": lambda n, text: json.dumps({"text": text}, ensure_ascii=False) + ("\n" if n % 50 else "\n \n "),
    "cirrus": lambda n, text: f'{{"index":{{"_id":"{n}"}}}}\n{json.dumps({"text": text})}\n',
    "wikiextractor": lambda n, text: f'<doc id="{n}" title="é">\nno <doc x>\n{text}\n</doc>\n',
    "mediawiki": lambda n, text: f"<page>\n<text>{text}</text>\n</page>\n",
    "conllu": lambda n, text: ("" if n % 70 else f"# newdoc id = é{n}\n") + word_line(text),
}


def corpus(name, words):
    generator = random.Random(0)
    records = (RECORDS[name](n, prose(generator, words, 40 if n % 40 else 1500)) for n in range(1, 300))
    return "".join(records) + ("</mediawiki>\n" if name == "mediawiki" else "")


def as_workers_read(path, reading):
    blocks = []
    for content in blocks_for_workers(path, reading):
        if isinstance(content, list):
            blocks += content
        elif isinstance(content, Excerpt):
            (copy := path.with_name("excerpt")).write_bytes(content.data)
            blocks.append(content.place.read(copy, reading))
        else:
            assert len(pickle.dumps(content)) < 2000
            blocks.append(content.read(path, reading))
    return blocks


def kinds(path, reading):
    return set(map(type, blocks_for_workers(path, reading)))


def test_every_format_that_is_cut_undecoded_is_tried():
    assert set(RECORDS) == {name for name, row in FORMATS.items() if getattr(row, "cuts_undecoded", False)}


@pytest.mark.parametrize("name", RECORDS)
@pytest.mark.parametrize(
    ("encoding", "saved_as", "newline", "kind"),
    [
        ("utf-8", "utf-8", "\n", ByteRange),
        ("utf-8", "utf-8-sig", "\r\n", ByteRange),
        ("utf-8", "utf-8", "\r", ByteRange),
        ("cp1252", "cp1252", "\r\n", ByteRange),
        ("utf-16", "utf-16", "\r\n", list),
        ("gb18030", "gb18030", "\n", list),
    ],
)
def test_text_has_the_same_blocks(tmp_path, name, encoding, saved_as, newline, kind):
    path, text = tmp_path / "corpus", corpus(name, WORDS if encoding == "cp1252" else WIDE_WORDS)
    path.write_text(text, encoding=saved_as, newline=newline)
    for size in (1000, 20_000):
        reading = Reading(shard_size=size, encoding=encoding, format=name)
        assert as_workers_read(path, reading) == list(file_blocks(path, reading))
    assert kinds(path, reading) == {kind}


@pytest.mark.parametrize(
    ("name", "compress"), [("a.gz", gzip.compress), ("a.bz2", bz2.compress), ("misnamed.txt", gzip.compress)]
)
def test_a_compressed_file_gives_excerpts(tmp_path, name, compress):
    path, reading, text = tmp_path / name, Reading(shard_size=5000, format="text"), corpus("text", WIDE_WORDS)
    path.write_bytes(compress(text.encode()))
    assert "".join(block.text for block in as_workers_read(path, reading)) == text
    assert kinds(path, reading) == {Excerpt}


@pytest.mark.slow
@given(
    st.lists(st.sampled_from(["a", "bb", " ", ". ", "\n", "\r", "\r\n", "é", "。", "😀", "\ufeff", "x" * 9])),
    st.integers(1, 12),
    st.sampled_from([["\n"], ["\n\n", ".\n", "\n", ". ", " ", "。"]]),
    st.integers(0, 6),
)
def test_any_text_is_cut_as_if_it_were_decoded(pieces, size, boundaries, listed):
    data = "".join(pieces * 3).encode()
    expected = list(read_blocks(decoded(io.BytesIO(data), "utf-8"), size, boundaries, 24))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(encoded, "_LISTED_CHARACTERS", listed)
        patch.setattr(encoded, "_TAIL_BYTES", 4 + listed)
        found = list(encoded.read_encoded_blocks(io.BytesIO(data), "utf-8", size, boundaries, 24))
    assert len(found) == len(expected)
    for block, text in zip(found, expected, strict=True):
        if isinstance(block, str):
            assert isinstance(block, Skipped) == isinstance(text, Skipped)
            assert block == text or isinstance(text, Skipped)
        else:
            assert (block.decode(), block.line_breaks) == (text, text.count("\n"))
            assert data[block.first_byte :].startswith(block.data)


@pytest.mark.parametrize("bad", [b"\xe9", b"\x80" * 300_000, b"\xf0\x9f"])
@pytest.mark.parametrize("size", [1000, 50_000])
def test_bytes_that_are_no_text_are_named_by_their_line(tmp_path, bad, size):
    (path := tmp_path / "a.txt").write_bytes(b"A line.\r\n" * 20_000 + bad + b" more\n" * 9000)
    with pytest.raises(InputError, match=r"a\.txt, line 20001: is not utf-8 text"):
        as_workers_read(path, Reading(shard_size=size))


@pytest.mark.slow
@pytest.mark.parametrize("kind", [pa.string(), pa.large_string(), pa.dictionary(pa.int32(), pa.string())])
@pytest.mark.parametrize(("group", "is_entered"), [(1, True), (300, True), (10_000, False)])
def test_parquet_has_the_same_blocks(tmp_path, monkeypatch, kind, group, is_entered):
    monkeypatch.setattr(parquet_places, "MAX_ENTERED_GROUP_BYTES", 10**6 if is_entered else 0)
    monkeypatch.setattr(parquet_places, "_MAX_ROWS_PER_READ", 256)
    generator = random.Random(0)
    texts = [prose(generator, WIDE_WORDS, 40 if n % 200 else 1500) if n % 11 else None for n in range(700)]
    texts[5:9] = "", "x" * 1000, "", "y" * 1001
    path, columns = tmp_path / "a.parquet", {"Text": pa.array(texts, kind), "year": range(700)}
    pq.write_table(pa.table(columns), path, row_group_size=group)
    for size in (1000, 20_000):
        reading = Reading(shard_size=size, keep_field=["year"])
        assert as_workers_read(path, reading) == list(file_blocks(path, reading))
    assert kinds(path, reading) == {parquet_places.RowRange if is_entered else Excerpt}


def test_parquet_without_rows_or_text_is_read_as_ever(tmp_path):
    path, reading = tmp_path / "a.parquet", Reading(shard_size=1000)
    pq.write_table(pa.table({"text": pa.array([], pa.string())}), path)
    assert detect_format(path, reading).name == "parquet"
    assert as_workers_read(path, reading) == list(file_blocks(path, reading))
    pq.write_table(pa.table({"text": [None, 7]}), path)
    with pytest.raises(InputError, match="row 2: the field 'text' is not text"):
        as_workers_read(path, reading)
