"""What the formats share whose text a library extracts while the file is cut, such as PDF and DOCX."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import replace
from typing import IO

from wordkiln.errors import encodable
from wordkiln.settings import Reading

from ...tally import UNREADABLE_FILES, Overlong, Tally
from ..blocks import Block, Document, Record
from ..corpus_file import CorpusFile
from ..cutting import cut_records
from . import records
from .members import Member, held_in_memory


class Unreadable(Exception):
    """Says what a file is that gives no text, and the remedy. The run goes on with its other files."""


def cut_extracted(
    file: CorpusFile, format_name: str, extracted: Iterable[Record], counts: Counter[str]
) -> Iterator[Block]:
    """`extracted` adds to `counts` what it leaves out, and the blocks' headers take that to the tally."""
    try:
        for block in cut_records(file, format_name, extracted):
            yield replace(block, header=json.dumps({"counts": counts}))
            counts.clear()
    except Unreadable as problem:
        yield Block(file.path, format_name, None, text="", header=json.dumps({"problem": str(problem)}))


def read(block: Block, reading: Reading, tally: Tally) -> Iterator[Document]:
    header = json.loads(block.header)
    tally.update(header.get("counts", {}))
    if problem := header.get("problem"):
        tally.update(["documents", UNREADABLE_FILES])
        source, name = encodable(str(block.path)), encodable(block.path.name)
        tally.drop_overlong("documents", Overlong(source, None, name, problem, opening=""))
    return (document._replace(has_markup=False) for document in records.read(block, reading, tally))


def whole_file(paragraphs: Iterable[str]) -> Record:
    return Record(line=None, title="", text="\n".join(paragraphs), is_extracted=False)


def open_unpacked(file: CorpusFile) -> AbstractContextManager[IO[bytes]]:
    """For a library that seeks, even in a compressed file."""
    return held_in_memory(file) if isinstance(file, Member) or file.is_compressed else file.open_seekable()
