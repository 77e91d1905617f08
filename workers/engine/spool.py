"""Hands blocks to a worker through the run folder, since a Dask scheduler keeps the text sent through it."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from wordkiln.formats.atomic import published
from wordkiln.pipeline.inputs.blocks import Block, Record


@dataclass(frozen=True)
class Spooled:
    # The blocks without their records and text. For each, the file has a line of JSON and then the text.
    shells: list[Block]
    path: Path

    def read(self) -> list[Block]:
        blocks = []
        with self.path.open("rb") as file:
            for shell in self.shells:
                rows, size = json.loads(file.readline())
                records = [_with_tuples(Record(*row)) for row in rows]
                blocks.append(replace(shell, records=records, text=file.read(size).decode()))
        return blocks


def _with_tuples(record: Record) -> Record:
    """JSON has made lists of them."""
    own_fields = tuple((name, value) for name, value in record.own_fields)
    return record._replace(fields=tuple(record.fields), own_fields=own_fields)


def spool_bytes(data: bytes | memoryview, path: Path) -> None:
    with published(path, durable=False) as draft:
        draft.write_bytes(data)


def spool(blocks: Sequence[Block], path: Path) -> Spooled:
    with published(path, durable=False) as draft, draft.open("wb") as file:
        for block in blocks:
            text = block.text.encode()
            file.write(json.dumps([block.records, len(text)]).encode() + b"\n" + text)
    return Spooled([replace(block, records=(), text="") for block in blocks], path)
