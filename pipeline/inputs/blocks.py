"""What all formats come to: a file is cut into blocks of whole records, and a block is read as documents."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from wordkiln.errors import encodable
from wordkiln.formats.text import Skipped, decoding_errors_named

from ..tally import Overlong, Tally
from .corpus_file import ENCODING_REMEDY
from .encoded import EncodedText


class Record(NamedTuple):
    """A row of a table, or a line of JSON."""

    line: int | None
    title: str
    text: str | None
    # Whether it is an article as WikiExtractor writes them.
    is_extracted: bool
    # Whether this is a later part of a record that was cut.
    is_continuation: bool = False
    id: str = "1"
    fields: tuple[str | None, ...] = ()
    own_fields: tuple[tuple[str, str], ...] = ()


@dataclass(frozen=True)
class Block:
    """A run of whole records from one file, as its text or, where cutting had to read them, as records."""

    path: Path
    # A key of `FORMATS`, and not the row, since a block is pickled on its way to a worker.
    format: str
    first_line: int | None
    text: str
    # What a reader needs from the top of the file, such as a dump's <siteinfo>.
    header: str = ""
    records: Sequence[Record] = ()
    # In place of text, a record that is over the limit.
    skipped: Skipped | None = None
    # A long first line gives many blocks that all start on it.
    is_first: bool = True
    # Where rows or documents go by their numbers, how many the file has before this block.
    rows_before: int = 0
    # In place of text, while a large file is cut in a format that has `cuts_undecoded`. No reader meets it.
    encoded: EncodedText | None = None

    def decoded(self) -> "Block":
        if self.encoded is None:
            return self
        with decoding_errors_named(self.path, self.encoded.encoding, ENCODING_REMEDY):
            return replace(self, text=self.encoded.decode(), encoded=None)

    def text_to_search(self, mark: str) -> str:
        """Text with all the block's lines that hold `mark`. Only those are decoded for it."""
        if self.encoded is None:
            return self.text
        with decoding_errors_named(self.path, self.encoded.encoding, ENCODING_REMEDY):
            return self.encoded.lines_with(mark)

    def overlong(self, skipped: Skipped) -> Overlong:
        return Overlong(
            source=encodable(str(self.path)),
            line=self.first_line,
            document=encodable(self.path.name),
            reason=f"over {skipped.limit:,} characters",
            opening=skipped,
        )


class Document(NamedTuple):
    title: str
    # One paragraph a line.
    text: str
    # Whether it has lost templates and formulas, as Wikipedia's text has.
    has_holes: bool = False
    # In its file, where that is known without a search.
    line: int | None = None
    # As in `Origin`. A file that has no rows is one document.
    id: str = "1"
    fields: tuple[str | None, ...] = ()
    # Whether each of its lines is known to be one sentence.
    is_split: bool = False
    # False once a parser has removed its HTML, so that what looks like a tag is the author's.
    has_markup: bool = True
    # The names and values of fields that its format gives unasked, such as a TEI header's author.
    own_fields: tuple[tuple[str, str], ...] = ()


def unless_empty(document: Document, tally: Tally) -> Iterator[Document]:
    if document.text.strip():
        yield document
    else:
        tally["dropped.documents.empty"] += 1
