"""A PDF with a text layer, as one document."""

import re
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from typing import IO, TYPE_CHECKING

from ...blocks import Block, Record
from ...corpus_file import CorpusFile
from ..extracted import Unreadable, cut_extracted, open_unpacked, whole_file
from ..plain import unwrapped

if TYPE_CHECKING:
    from .lines import Line

_OPENING = re.compile(rb"(?:\xef\xbb\xbf)?\s*%PDF-\d")
# PDFium may not be called from two threads at once, even for two files.
_PDFIUM_LOCK = threading.Lock()
# What a font gives that does not say which letters its shapes are.
_UNKNOWN_LETTER = re.compile("[\0-\b\x0e-\x1f\ufffd\ue000-\uf8ff]")
_MOST_UNKNOWN_SHARE = 0.2


def recognize(file: CorpusFile) -> bool:
    return bool(_OPENING.match(file.head_bytes))


def cut(file: CorpusFile, format_name: str) -> Iterator[Block]:
    counts = Counter[str]()
    return cut_extracted(file, format_name, _records(file, counts), counts)


def _records(file: CorpusFile, counts: Counter[str]) -> Iterator[Record]:
    # Every input is shown to `recognize`, and few need PDFium.
    from .margins import without_margins
    from .paragraphs import Typography, paragraphs_of

    with open_unpacked(file) as source, _PDFIUM_LOCK:
        pages = _pages(source)
    typography = Typography.of(pages)
    bodies = without_margins(pages, typography)
    text = "\n\n".join(map("\n".join, paragraphs_of(bodies, typography)))
    if not text.strip():
        raise Unreadable("a scanned PDF, with no text layer (run OCR on it, as with ocrmypdf)")
    if len(_UNKNOWN_LETTER.findall(text)) > _MOST_UNKNOWN_SHARE * len(text):
        raise Unreadable("a PDF whose fonts do not name their letters (run OCR on it, as with ocrmypdf)")
    counts["dropped.lines.running header or page number"] += sum(map(len, pages)) - sum(map(len, bodies))
    counts["dropped.pages.scanned or blank"] += bodies.count([])
    yield whole_file([unwrapped(text, file.reading)])


def _pages(source: IO[bytes]) -> "list[list[Line]]":
    import pypdfium2

    from .lines import page_lines

    pages = []
    try:
        with closing(pypdfium2.PdfDocument(source)) as document:
            for page in document:
                with closing(page):
                    pages.append(page_lines(page))
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY):
            raise Unreadable("an encrypted PDF (save it without its password)") from error
        raise Unreadable("a truncated or damaged PDF (copy it again)") from error
    return pages
