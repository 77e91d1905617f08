import gzip
import io
import json
import tarfile
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from faults import attempts
from helpers import conllu_of, paragraphs_of

import wordkiln
from wordkiln.errors import InputError
from wordkiln.pipeline.inputs.detection import blocks_for_workers, detect_format, file_blocks
from wordkiln.pipeline.inputs.formats import members
from wordkiln.settings import Reading

KINDS = ["zip", "tar", "tar.gz", "tgz", "tar.bz2", "tar.xz"]


def packed(kind, files):
    buffer = io.BytesIO()
    if kind == "zip":
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in files.items():
                archive.writestr(name, content)
    else:
        with tarfile.open(fileobj=buffer, mode="w:" + {"tgz": "gz"}.get(kind, kind[4:])) as archive:
            for name, content in files.items():
                entry = tarfile.TarInfo(name)
                entry.size = len(content)
                archive.addfile(entry, io.BytesIO(content))
    return buffer.getvalue()


@pytest.fixture
def archive(tmp_path):
    def write(kind, files):
        (tmp_path / f"a.{kind}").write_bytes(packed(kind, files))
        return tmp_path / f"a.{kind}"

    return write


@pytest.mark.parametrize("kind", KINDS)
def test_members_of_any_format_are_read_and_nothing_is_unpacked(archive, tmp_path, kind):
    table = io.BytesIO()
    pq.write_table(pa.table({"text": ["Parquet."]}), table)
    files = {
        "./empty": b"",
        "../../plain.txt": b"Plain.",
        "/b/rows.jsonl.gz": gzip.compress(json.dumps({"text": "JSON."}).encode()),
        "b/table.csv": b"text\r\nCSV.\r\n",
        "b/table.parquet": table.getvalue(),
        "inner.zip": packed("zip", {"a": b"Zip."}),
        "inner.tgz": packed("tgz", {"a": b"Tar."}),
        "__MACOSX/._plain.txt": b"\0\5",
        ".git/config": b"Stray.",
    }
    path = archive(kind, files)
    assert paragraphs_of(path)[0] == ["Plain.", "JSON.", "CSV.", "Parquet.", "Zip.", "Tar."]
    assert next(file_blocks(path, Reading())).path == path / "plain.txt"
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("kind", ["zip", "tgz"])
def test_a_member_longer_than_its_head_is_read_whole(archive, kind):
    lines = [f"Água {number} " + "forno " * 100 + "fim" for number in range(1500)]
    assert paragraphs_of(archive(kind, {"a": "\n".join(lines).encode()}))[0] == lines


def test_the_format_is_the_members(archive):
    path = archive("zip", {"empty": b"", "a": conllu_of("Yes/0/root").encode()})
    names = [detect_format(path, Reading(format=name)).name for name in (None, "zip", "text")]
    assert names == ["conllu", "conllu", "text"]


@pytest.mark.parametrize("kind", ["zip", "tgz"])
@pytest.mark.parametrize("name", ["a.txt", "a.txt.gz"])
def test_an_archive_that_expands_past_the_limit_is_refused(archive, monkeypatch, kind, name):
    monkeypatch.setattr(members, "ALWAYS_ALLOWED_BYTES", 100_000)
    content = b"a " * 1_000_000
    path = archive(kind, {name: gzip.compress(content) if name.endswith("gz") else content})
    with pytest.raises(InputError, match=rf"a\.{kind}: expands to over .* 100 times"):
        detect_format(path, Reading())


TWO = {"a": b"One. " * 300, "b": b"Two. " * 300}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (packed("zip", TWO)[:-30], "truncated or damaged"),
        (packed("zip", TWO)[:40] + b"xxxx" + packed("zip", TWO)[44:], "truncated or damaged"),
        (packed("tar", TWO)[:1000], "truncated or damaged"),
        (packed("tar", TWO)[:2048], "its end is missing"),
        (packed("tar", TWO).replace(b"b\0\0", b"c\0\0", 1), "header is damaged"),
        (packed("tgz", TWO)[:-5], "truncated"),
        (packed("zip", {"a": "ação".encode("cp1252")}), "/a: is not utf-8 text.*--encoding"),
        (packed("zip", {"[Content_Types].xml": b"<a/>"}), "office document"),
        (packed("zip", {"a": packed("zip", {"b": packed("zip", TWO)})}), "nested over 2 deep"),
    ],
    ids=range(9),
)
def test_a_bad_archive_is_refused(tmp_path, content, message):
    (tmp_path / "corpus").write_bytes(content)
    with pytest.raises(InputError, match=f"corpus.*{message}"):
        paragraphs_of(tmp_path / "corpus")


def test_small_members_share_shards_and_a_run_resumes_among_them(archive, tmp_path, scheduler):
    lines = [f"The kiln was fired {number} times." for number in range(30)]
    path = archive("zip", {f"{number}.txt": line.encode() for number, line in enumerate(lines)})
    assert list(map(len, blocks_for_workers(path, Reading(shard_size=1000)))) == [10, 10, 10]
    run = wordkiln.run(path, tmp_path / "run", until="split", shard_size=1000, scheduler=scheduler).folder
    (run / "sentences/000000-000001.parquet").unlink()
    wordkiln.resume(run, scheduler=scheduler)
    assert sorted(attempts(run, "split").values()) == [1, 1, 2]
    assert wordkiln.export(run, "sentences", tmp_path / "out").read_text().splitlines() == lines
