"""Web crawls: WARC, which has the pages as they were served, and WET, which has their text."""

import io
import re
from collections import Counter
from collections.abc import Iterator
from email.message import Message
from typing import Any

from wordkiln.errors import InputError
from wordkiln.formats.text import MAX_RECORD_CHARACTERS

from ..blocks import Block, Record
from ..corpus_file import CorpusFile
from ..fields import label_of_attributes
from .extracted import cut_extracted
from .html_page import page_records

_OPENING = re.compile(rb"WARC/\d\.\d+\r?\n")
# The others describe the crawl, or what was asked for.
_KINDS_WITH_CONTENT = ("response", "resource", "conversion")
_FIELDS = {"url": "WARC-Target-URI", "date": "WARC-Date", "language": "WARC-Identified-Content-Language"}
_HTML_TYPES = ("text/html", "application/xhtml+xml")
_CRAWLERS_OWN = re.compile(r"metadata:|dns:|[^?#]*/robots\.txt$")
_READ_BYTES = 1 << 16


class _LeftOut(Exception):
    """Says why a record gives no document."""


def recognize(file: CorpusFile) -> bool:
    return not file.reading.has_first_readers and bool(_OPENING.match(file.head_bytes))


def cut(file: CorpusFile, format_name: str) -> Iterator[Block]:
    counts = Counter[str]()
    return cut_extracted(file, format_name, _records(file, counts), counts)


def _records(file: CorpusFile, counts: Counter[str]) -> Iterator[Record]:
    number = 0
    for entry in _entries(file):
        fields = {name: entry.rec_headers.get_header(header) for name, header in _FIELDS.items()}
        if entry.rec_type not in _KINDS_WITH_CONTENT or _CRAWLERS_OWN.match(fields["url"] or ""):
            continue
        try:
            parts = _parts(entry, file)
        except _LeftOut as reason:
            counts.update(["documents", f"dropped.documents.{reason}"])
            continue
        number += 1
        label = label_of_attributes(fields, number, file.reading, f"{file.path}, document {number}")
        title = parts[-1].title or fields["url"] or ""
        yield from (part._replace(title=title, id=label.id, fields=label.fields) for part in parts)


def _entries(file: CorpusFile) -> Iterator[Any]:
    from warcio.archiveiterator import WARCIterator
    from warcio.exceptions import ArchiveLoadFailed

    damaged = InputError(f"{file.path}: the WARC file is truncated or damaged. Download it again.")
    with file.open_bytes() as stream:
        try:
            for entry in WARCIterator(stream):
                yield entry
                while entry.raw_stream.read(_READ_BYTES):
                    pass
                if entry.length is None or entry.raw_stream.tell() < entry.length:
                    raise damaged
        # A response whose headers end before its address gives an AttributeError.
        except (ArchiveLoadFailed, AttributeError) as error:
            raise damaged from error


def _parts(entry: Any, file: CorpusFile) -> list[Record]:
    from bs4.dammit import UnicodeDammit

    http, declared = entry.http_headers, Message()
    declared["Content-Type"] = (http or entry.rec_headers).get_header("Content-Type") or "text/html"
    is_html = declared.get_content_type() in _HTML_TYPES
    if http and not http.get_statuscode().startswith("2"):
        raise _LeftOut("a redirect or an error page")
    if not is_html and declared.get_content_type() != "text/plain":
        raise _LeftOut("neither HTML nor plain text")
    content = entry.content_stream().read(MAX_RECORD_CHARACTERS + 1)
    if len(content) > MAX_RECORD_CHARACTERS:
        raise _LeftOut(f"over {MAX_RECORD_CHARACTERS:,} characters")
    charsets = list(filter(None, [declared.get_content_charset()]))
    text = UnicodeDammit(content, charsets, is_html=is_html, user_encodings=["utf-8"]).unicode_markup or ""
    if "\0" in text[:_READ_BYTES]:
        raise _LeftOut("neither HTML nor plain text")
    if not is_html:
        return [Record(line=None, title="", text=text, is_extracted=False)]
    try:
        return list(page_records(io.StringIO(text), file.path))
    except InputError as error:
        raise _LeftOut("tags nested too deep") from error
