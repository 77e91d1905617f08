"""Word's and Excel's files, which are zips of XML: telling them from archives, and limiting their size."""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO

from ..corpus_file import CorpusFile
from .extracted import open_unpacked
from .members import Allowance, Member

_ZIP = b"PK\x03\x04"
# What such a file is saved in when it has a password.
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_FIRST_NAME_AT = 30
_PARTS = (b"[Content_Types].xml", b"_rels/", b"docProps/", b"word/_rels/", b"word/document", b"xl/")


def recognize_docx(file: CorpusFile) -> bool:
    return _is_package(file, (".docx",), b"word/document")


def recognize_xlsx(file: CorpusFile) -> bool:
    return _is_package(file, (".xlsx", ".xlsm"), b"xl/work")


def _is_package(file: CorpusFile, suffixes: tuple[str, ...], main_part: bytes) -> bool:
    """By its head, since an archive's member can be read to its end only once."""
    head = file.head_bytes
    if file.path.suffix.lower() in suffixes:
        return head.startswith((_ZIP, _COMPOUND_FILE))
    return head.startswith(_ZIP) and head.startswith(_PARTS, _FIRST_NAME_AT) and main_part in head


@contextmanager
def open_package(file: CorpusFile) -> Iterator[IO[bytes]]:
    """Its parts count towards what an archive may expand to."""
    allowance = file.allowance if isinstance(file, Member) else Allowance(file.path)
    with open_unpacked(file) as source:
        # The format's own reader reports a damaged file.
        with suppress(zipfile.BadZipFile), zipfile.ZipFile(source) as package:
            allowance.spend(sum(part.file_size for part in package.infolist()))
        yield source
