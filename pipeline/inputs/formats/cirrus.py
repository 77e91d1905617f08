"""CirrusSearch dumps: JSON Lines in which a line that names each page comes before the page itself."""

import re
from collections.abc import Iterator
from typing import Any

from wordkiln.settings import Reading

from ...tally import Tally
from ..blocks import Block, Document
from ..corpus_file import CorpusFile
from ..cutting import cut_text
from ..fields import FieldWatch, as_text
from .json_lines import objects
from .records import documents_of, record_of
from .wikipedia.references import without_references

_ACTION = r'[ \t]*\{\s*"index"\s*:\s*\{[^{}\n]*\}\s*\}'
_OPENING_ACTION = re.compile(rf"\s*{_ACTION}")
_BEFORE_ACTION = re.compile(rf"\n(?={_ACTION})")


def recognize(file: CorpusFile) -> bool:
    return bool(_OPENING_ACTION.match(file.head))


def cut(file: CorpusFile, format_name: str) -> Iterator[Block]:
    watch = FieldWatch(file.reading, str(file.path))
    for block in cut_text(file, format_name, [_BEFORE_ACTION]):
        watch.see(page for _, page in _pages(block))
        yield block
    watch.finish()


def read(block: Block, reading: Reading, tally: Tally) -> Iterator[Document]:
    for line, page in _pages(block):
        # Older dumps describe each namespace too, by its names.
        if as_text(page.get("namespace", 0)) != "0" or page["_type"] == "namespace":
            tally["documents"] += 1
            tally["dropped.documents.not an article"] += 1
            continue
        if "namespace" in page:
            page.setdefault("text", None)
        page_id = page["_id"] or page.get("page_id") or f"line-{line}"
        record = record_of(page, page_id, line, reading, f"{block.path}, line {line}")
        if record.text and reading.text_field == "text" and not reading.has_first_readers:
            article = without_references(record.text, as_text(page.get("source_text")) or "")
            tally["dropped.spans.reference list"] += article != record.text.rstrip()
            record = record._replace(text=article)
        for document in documents_of([record], block.path, tally):
            yield document._replace(has_holes=True)


def _pages(block: Block) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each with its line, and with the `_id` and `_type` of the line before."""
    action: dict[str, Any] = {}
    for line, row in objects(block):
        if row.keys() == {"index"} and isinstance(row["index"], dict):
            action = row["index"]
        else:
            yield line, {"_id": action.get("_id"), "_type": action.get("_type")} | row
            action = {}
