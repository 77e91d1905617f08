import bz2
import gzip
import json
import pickle
import re

import pytest
from helpers import conllu_of, dump, page, paragraphs_of, split
from xopen import xopen

from wordkiln.errors import InputError
from wordkiln.pipeline.inputs.blocks import Document
from wordkiln.pipeline.inputs.cutting import cut_text
from wordkiln.pipeline.inputs.detection import detect_format, file_blocks
from wordkiln.pipeline.inputs.parsed import read_parsed, read_parser_output
from wordkiln.pipeline.inputs.table import FORMATS, ParsedFormat, RawFormat
from wordkiln.pipeline.inputs.treebank import Sentence
from wordkiln.pipeline.tally import Tally
from wordkiln.settings import Reading

PARAGRAPHS = [
    "The kiln was lit at dawn. It burned all day.",
    "Água mole em pedra dura tanto bate até que fura.",
]
TEXT = "\n".join(PARAGRAPHS)


SAMPLES = {
    "plain": TEXT,
    "dump": dump(page("Kilns: a history", "\n\n".join(PARAGRAPHS))),
    "doc": f'<doc id="1" url="u" title="Q&A "raw"">\nQ&A "raw"\n\n{TEXT}\n\n</doc>\n',
    "extractor-json": json.dumps(
        {"id": "1", "url": "?curid=1", "title": "Kilns", "text": f"Kilns\n\n{TEXT}"}
    ),
    "json-array": json.dumps([{"text": text} for text in PARAGRAPHS], indent=1),
    "json-strings": json.dumps(PARAGRAPHS),
    "cirrus": f'{{"index": {{"_id": "7"}}}}\n{json.dumps({"namespace": 0, "text": TEXT})}',
    "html": "<html><p>" + "<p>".join(text.replace(" ", "\n") for text in PARAGRAPHS),
    "numbered": "".join(f"{number}\t{text}\n" for number, text in enumerate(PARAGRAPHS, 1)),
    "vertical": "".join("<s>\n" + "\tX\n".join(text.split()) + "\tX\n</s>\n" for text in PARAGRAPHS),
    "json-lines": "\n\n".join(json.dumps({"text": text}) for text in [*PARAGRAPHS, None]),
}


@pytest.mark.parametrize("suffix", ["", ".gz", ".bz2", ".xz", ".zst"])
@pytest.mark.parametrize("form", SAMPLES)
def test_every_format_and_compression_gives_the_same_text(tmp_path, form, suffix):
    path = tmp_path / f"in put é{suffix}"
    with xopen(path, "wt", encoding="utf-8", threads=0) as file:
        file.write(SAMPLES[form])
    assert paragraphs_of(path)[0] == PARAGRAPHS


@pytest.mark.parametrize("ending", ["\r\n", "\r"])
@pytest.mark.parametrize("form", SAMPLES)
def test_byte_order_mark_and_line_endings(tmp_path, form, ending):
    (tmp_path / "a").write_text(SAMPLES[form], encoding="utf-8-sig", newline=ending)
    assert paragraphs_of(tmp_path / "a")[0] == PARAGRAPHS


def test_another_encoding_needs_its_option(tmp_path):
    (tmp_path / "a").write_text(TEXT, encoding="cp1252")
    assert paragraphs_of(tmp_path / "a", encoding="cp1252")[0] == PARAGRAPHS
    with pytest.raises(InputError, match="--encoding"):
        paragraphs_of(tmp_path / "a")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.xml", SAMPLES["dump"][:-20].encode(), "truncated"),
        ("a.xml", SAMPLES["dump"].replace("dawn", "&bomb;").encode(), "line 3: broken XML"),
        ("a.bz2", bz2.compress(TEXT.encode())[:-10], "truncated"),
        ("a.gz", b"not gzip at all", "cannot be read"),
        ("a.gz", gzip.compress(TEXT.encode())[:12] + b"\xff" * 50, "cannot be read"),
        ("a.zst", b"not zstd at all", "cannot be read"),
        ("a.jsonl", b'{"text": "ok"}\n{"text": ', "line 2: not valid JSON"),
        ("a.jsonl", b'{"body": "x", "id": 1}', r"line 1: no field 'text' \(its fields: body, id\)"),
        ("a.json", b'[{"text": "x"},', "line 1: .* cut short"),
        ("a.tar", b"name\0\0\0", "not text"),
    ],
)
def test_bad_input_names_the_file_and_the_cause(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        paragraphs_of(tmp_path / name)


@pytest.fixture
def add_row():
    """Puts a format first in the table."""
    before = dict(FORMATS)

    def add(row):
        FORMATS.clear()
        FORMATS.update({row.name: row, **before})

    yield add
    FORMATS.clear()
    FORMATS.update(before)


@pytest.mark.parametrize(
    ("file_name", "content", "name", "is_parsed"),
    [
        ("a", SAMPLES["dump"], "mediawiki", False),
        ("a", SAMPLES["doc"], "wikiextractor", False),
        ("a.csv", SAMPLES["json-lines"], "jsonl", False),
        ("a.csv", conllu_of("Yes/0/root"), "conllu", True),
        ("a.CONLLU", "", "conllu", True),
        ("a", "Sim [sim] ADV @ADVL #1->0", "visl", True),
        ("a.tsv", "text\nYes.", "csv", False),
        ("a.txt", "PAR1\0", "parquet", False),
        ("a", "It was a long\nsentence indeed.\n\nNext one.\n", "wrapped", False),
        ("a", "", "text", False),
    ],
)
def test_the_first_row_that_recognises_a_file_is_its_format(tmp_path, file_name, content, name, is_parsed):
    (tmp_path / file_name).write_text(content)
    row = detect_format(tmp_path / file_name, Reading())
    assert (row.name, row.is_parsed) == (name, is_parsed)


def test_a_new_raw_format_needs_only_a_row(tmp_path, add_row):
    def read(block, reading, tally):
        tally["documents"] += block.is_first
        yield Document(block.path.name, re.sub(r"(?m)^> ", "", block.text))

    add_row(
        RawFormat(
            name="quoted",
            description="quoted mail",
            recognize=lambda file: file.head.startswith("> "),
            cut=lambda file, name: cut_text(file, name, ["\n"]),
            read=read,
        )
    )
    (tmp_path / "a").write_text("> The kiln was lit at dawn.\n" * 100)
    sentences, tally = split(tmp_path / "a", shard_size=1000)
    assert (sentences.texts, tally["documents"]) == (["The kiln was lit at dawn."] * 100, 1)
    # The row cannot be pickled, and its blocks can.
    blocks = list(file_blocks(tmp_path / "a", Reading(shard_size=1000)))
    assert len(blocks) == 3
    assert pickle.loads(pickle.dumps(blocks)) == blocks


def test_a_new_parsed_format_needs_only_a_row_and_serves_parser_commands_too(tmp_path, add_row):
    def read(block, tally):
        for line in block.text.splitlines():
            yield Sentence(words=[row.split("\t") for row in conllu_of(line).strip().split("\n")])

    add_row(
        ParsedFormat(
            name="slashes",
            description="form/head/label",
            recognize=lambda file: "/0/root" in file.head,
            cut=lambda file, name: cut_text(file, name, ["\n"]),
            read=read,
        )
    )
    (tmp_path / "a").write_text(text := "Kilns/2/nsubj burn/0/root\n")
    texts, _, trees = read_parsed(file_blocks(tmp_path / "a", Reading()), Tally())
    assert (texts, trees.heads.tolist()) == (["Kilns burn"], [2, 0])
    assert [tree.surface() for tree in read_parser_output("its output", text)] == [["Kilns", "burn"]]
    with pytest.raises(InputError, match="is form/head/label, among raw text"):
        paragraphs_of(tmp_path / "a")
