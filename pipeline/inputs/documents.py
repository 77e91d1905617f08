"""Turns a block of any raw format into documents."""

from collections.abc import Iterable

from wordkiln.errors import InputError
from wordkiln.settings import Reading

from ..tally import Loss, Tally
from .blocks import Block, Document
from .table import format_of_block


def read_documents(block: Block, reading: Reading, tally: Tally) -> Iterable[Document]:
    row = format_of_block(block)
    if row.is_parsed:
        raise InputError(
            f"{block.path}: is {row.description}, among raw text. Give each kind a run of its own."
        )
    if not block.skipped:
        return row.read(block, reading, tally)
    tally["documents"] += row.has_whole_documents or block.is_first
    tally.drop_overlong("documents" if row.has_whole_documents else "spans", block.overlong(block.skipped))
    tally.lose(Loss.OVERLONG if row.has_whole_documents else Loss.UNBROKEN, block.skipped.limit)
    return ()
