"""What tables and JSON share: records with named fields, one of which is the text."""

import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from wordkiln.errors import InputError
from wordkiln.settings import Reading

from ...tally import Tally
from ..blocks import Block, Document, Record, unless_empty
from ..fields import find_field, label_of
from .wikipedia.wikiextractor import extracted_article

# WikiExtractor's JSON has these, and so do the Wikipedia tables made from it.
EXTRACTOR_FIELDS = frozenset({"id", "url", "title"})
_WIKI_PAGE = re.compile(r"[?&]curid=|^https?://[\w.-]*\.wikipedia\.org/")


def read(block: Block, reading: Reading, tally: Tally) -> Iterator[Document]:
    return documents_of(block.records, block.path, tally)


def read_without_markup(block: Block, reading: Reading, tally: Tally) -> Iterator[Document]:
    """For records whose tags a parser has removed."""
    return (document._replace(has_markup=False) for document in read(block, reading, tally))


def record_of(
    row: Mapping[str, object], number: int | str, line: int | None, reading: Reading, where: str
) -> Record:
    """From the row with this number in its file."""
    field, names = reading.text_field, list(row)
    text = row[field if field in row else names[find_field(names, field, where)]]
    if not isinstance(text, str | None):
        raise InputError(f"{where}: the field {field!r} is not text. Choose with --text-field.")
    has_extractor_fields = row.keys() >= EXTRACTOR_FIELDS
    is_wiki_page = has_extractor_fields and bool(_WIKI_PAGE.search(str(row["url"])))
    is_extracted = has_extractor_fields if reading.has_first_rules else is_wiki_page
    label = label_of(row, row["id"] if is_wiki_page else number, reading, where)
    return Record(line, str(row.get("title") or ""), text, is_extracted, id=label.id, fields=label.fields)


def documents_of(records: Iterable[Record], path: Path, tally: Tally) -> Iterator[Document]:
    for record in records:
        tally["documents"] += not record.is_continuation
        if record.text is None:
            tally["dropped.documents.null"] += 1
            continue
        text = record.text.replace("\r\n", "\n").replace("\r", "\n")
        if record.is_extracted:
            document = extracted_article(record.title, text, tally)
        else:
            document = Document(record.title or path.name, text)
        document = document._replace(
            line=record.line, id=record.id, fields=record.fields, own_fields=record.own_fields
        )
        yield from unless_empty(document, tally)
