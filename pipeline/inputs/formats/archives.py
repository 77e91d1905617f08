"""zip and tar archives. Their members are read as streams, so nothing is unpacked onto a disk."""

import io
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePosixPath
from typing import IO

from wordkiln.errors import InputError, NotCorpusError

from ..corpus_file import CorpusFile
from ..searching import is_stray
from .members import Allowance, Member
from .office import recognize_docx, recognize_xlsx

MAX_DEPTH = 2
_TAR_MARK = slice(257, 262)
_READ_BYTES = 1 << 16
# Word's, OpenDocument's and EPUB's files are zips whose members are not the text.
_MARKS_OF_DOCUMENTS = {"[Content_Types].xml", "mimetype"}
_ZIP_IS_ENCRYPTED = 0x1


def recognize_zip(file: CorpusFile) -> bool:
    is_zip = file.head_bytes.startswith((b"PK\x03\x04", b"PK\x05\x06"))
    return is_zip and not (recognize_docx(file) or recognize_xlsx(file))


def recognize_tar(file: CorpusFile) -> bool:
    return file.head_bytes[_TAR_MARK] == b"ustar" and b"\0" in file.head_bytes[: _TAR_MARK.start]


def zip_members(file: CorpusFile) -> Iterator[CorpusFile]:
    """In the archive's own order. Each can be read until the next is asked for."""
    allowance = _allowance(file)
    with _unless_damaged(file), file.open_seekable() as source, zipfile.ZipFile(source) as archive:
        if _MARKS_OF_DOCUMENTS.intersection(archive.namelist()):
            raise NotCorpusError(file.path, "is an office document or an e-book", "Save it as DOCX or text.")
        entries = [entry for entry in archive.infolist() if _is_zipped_corpus(entry)]
        # zipfile gives no more of a member than its stated size.
        allowance.spend(sum(entry.file_size for entry in entries))
        for entry in entries:
            if entry.flag_bits & _ZIP_IS_ENCRYPTED:
                raise InputError(f"{file.path}: needs a password. Unpack it first.")
            with archive.open(entry) as stream:
                yield Member(file, _name(entry.filename), stream, allowance)


def tar_members(file: CorpusFile) -> Iterator[CorpusFile]:
    """As `zip_members`, in one pass over the file."""
    allowance = _allowance(file)
    with _unless_damaged(file), file.open_bytes() as source:
        # Headers can be made huge too, and they are in no member's size.
        metered = allowance.again().metered(source)
        with tarfile.open(fileobj=metered, mode="r|", errors="replace", bufsize=_READ_BYTES) as archive:
            while entry := archive.next():
                # It would remember every member.
                archive.members.clear()  # type: ignore[attr-defined]
                allowance.spend(entry.size)
                if entry.isfile() and _is_corpus(entry.name) and (stream := archive.extractfile(entry)):
                    yield Member(file, _name(entry.name), stream, allowance)
            _require_end(archive.fileobj)  # type: ignore[arg-type]


def _allowance(file: CorpusFile) -> Allowance:
    if not isinstance(file, Member):
        return Allowance(file.path)
    if file.depth >= MAX_DEPTH:
        raise InputError(f"{file.path}: archives are nested over {MAX_DEPTH} deep. Unpack the outer one.")
    return file.allowance


def _require_end(rest: IO[bytes]) -> None:
    """tarfile takes a missing or damaged header for the end, where a whole archive has only zeros."""
    zeros = 0
    while data := rest.read(io.DEFAULT_BUFFER_SIZE):
        if data.strip(b"\0"):
            raise tarfile.ReadError("a header is damaged")
        zeros += len(data)
    if not zeros:
        raise tarfile.ReadError("its end is missing")


@contextmanager
def _unless_damaged(file: CorpusFile) -> Iterator[None]:
    try:
        yield
    except NotImplementedError as error:
        raise InputError(f"{file.path}: cannot be read ({error}). Unpack it first.") from error
    except (zipfile.BadZipFile, tarfile.TarError, zlib.error, UnicodeError) as error:
        raise InputError(
            f"{file.path}: the archive is truncated or damaged ({error}). Copy it again."
        ) from error


def _is_zipped_corpus(entry: zipfile.ZipInfo) -> bool:
    return not entry.is_dir() and not stat.S_ISLNK(entry.external_attr >> 16) and _is_corpus(entry.filename)


def _is_corpus(name: str) -> bool:
    return not any(map(is_stray, _name(name).parts))


def _name(name: str) -> PurePosixPath:
    """Only a label, which is never opened."""
    return PurePosixPath(*(part for part in name.replace("\\", "/").split("/") if part != ".."))
