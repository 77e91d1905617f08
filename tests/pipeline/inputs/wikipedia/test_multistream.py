import bz2

import pytest
from faults import attempts
from helpers import dump, page

import wordkiln
from wordkiln.errors import InputError
from wordkiln.pipeline.inputs.detection import blocks_for_workers
from wordkiln.pipeline.inputs.documents import read_documents
from wordkiln.pipeline.tally import Tally
from wordkiln.resources.samples import SAMPLE_DUMP, gensim_data
from wordkiln.settings import Reading


def multistream(xml, size):
    """Cut at pages, as Wikimedia does, or every `size` bytes, as pbzip2 does."""
    pages = xml.replace(b"<page>", b"\0<page>").replace(b"</mediawiki>", b"\0</mediawiki>").split(b"\0")
    return b"".join(
        map(bz2.compress, [xml[at : at + size] for at in range(0, len(xml), size)] if size else pages)
    )


@pytest.mark.parametrize("size", [0, 3, 97, 1000])
def test_every_page_of_a_multistream_dump_is_read_once(tmp_path, size):
    texts = [
        f"Página {number} {'é longa ' * (number % 7 * 9)}aqui." for number in range(12 if size == 3 else 60)
    ]
    (path := tmp_path / "a.xml.bz2").write_bytes(
        multistream(dump(*(page("T", t) for t in texts)).encode(), size)
    )
    blocks = [block.read(path, Reading()) for block in blocks_for_workers(path, Reading(shard_size=1000))]
    assert len(blocks) > 3
    assert [
        doc.text.strip() for block in blocks for doc in read_documents(block, Reading(), Tally())
    ] == texts


@pytest.mark.slow
def test_a_multistream_dump_is_split_by_workers_resumes_within_itself_and_may_not_be_cut_short(tmp_path):
    xml = bz2.decompress(gensim_data(SAMPLE_DUMP).read_bytes())
    xml = xml[: xml.index(b"</page>", 900_000)] + b"</page></mediawiki>\n"
    (tmp_path / "plain.xml").write_bytes(xml)
    (path := tmp_path / "multi.xml.bz2").write_bytes(multistream(xml, 0))
    options = {"until": "split", "shard_size": 100_000, "workers": 2}
    twins = [
        wordkiln.run(each, tmp_path / each.stem, **options).folder for each in (path, tmp_path / "plain.xml")
    ]
    sorted((twins[0] / "sentences").iterdir())[2].unlink()
    wordkiln.resume(twins[0], workers=1)
    assert sorted(attempts(twins[0], "split").values())[-3:] == [1, 1, 2]
    texts = [wordkiln.export(run, "sentences", run / "out").read_text() for run in twins]
    assert texts[0] == texts[1] != ""

    whole = path.read_bytes()
    for cut in (whole[:-9], whole[: whole.rindex(b"BZh9")]):
        path.write_bytes(cut)
        with pytest.raises(InputError, match=r"multi\.xml\.bz2: the (dump|compressed file) is truncated"):
            blocks_for_workers(path, Reading())
