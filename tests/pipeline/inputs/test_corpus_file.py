import bz2

import pytest

from wordkiln.pipeline.inputs.corpus_file import CorpusFile
from wordkiln.settings import Reading


@pytest.mark.parametrize("lines", [0, 3, 300_000])
def test_a_small_bz2_file_is_read_whole_however_much_it_holds(tmp_path, lines):
    text = "A kiln é hot.\n" * lines
    # In several streams, since compressing a long repetitive text is slow.
    streams = max(lines // 3000, 1)
    (tmp_path / "a.txt.bz2").write_bytes(bz2.compress(text[: len(text) // streams].encode()) * streams)
    file = CorpusFile(tmp_path / "a.txt.bz2", Reading())
    assert text.startswith(file.head)
    with file.open() as stream:
        assert stream.read() == text
