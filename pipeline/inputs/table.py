"""The table of input formats: how each is recognised, cut into blocks and read.

It imports nothing heavy, since `--help` reads its names.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from wordkiln.lazy import Lazy

if TYPE_CHECKING:
    from wordkiln.settings import Reading

    from ..tally import Tally
    from .blocks import Block, Document
    from .corpus_file import CorpusFile
    from .places import ShardContent
    from .treebank import Sentence


@dataclass(frozen=True, kw_only=True)
class _Row:
    name: str
    description: str
    # It may raise `InputError` for a look-alike that no later row should take.
    recognize: "Callable[[CorpusFile], bool]"


@dataclass(frozen=True, kw_only=True)
class Archive(_Row):
    """Holds files of any format."""

    members: "Callable[[CorpusFile], Iterable[CorpusFile]]"


@dataclass(frozen=True, kw_only=True)
class _Format(_Row):
    # Takes the file, and the name to put on its blocks. Stored runs resume by block, so cuts must not move.
    cut: "Callable[[CorpusFile, str], Iterable[Block]]"
    # Whether `cut` makes do with blocks that have `encoded` in place of text. Workers then enter a large
    # file in the middle, and each decodes its own block.
    cuts_undecoded: bool = False
    # A way of its own to find where a large file's blocks lie. It gives None for a file that needs `cut`.
    locate: "Callable[[CorpusFile, str], Iterable[ShardContent] | None] | None" = None
    # Whether its documents have fields for `--id-field` and `--keep-field` to name.
    has_fields: bool = False
    # The fields that it has, if every file has the same and null stands for any other.
    field_names: tuple[str, ...] = ()
    # Whether `--text-field` says where their text is.
    has_text_field: bool = False
    # Whether it takes a file by its lines alone, which must then be prose.
    is_plain: bool = False
    # The format that `--format` means by this one's name, in a file that only that format recognises.
    variant: str | None = None

    def may_have_field(self, name: str) -> bool:
        return self.has_fields and (not self.field_names or name in self.field_names)


@dataclass(frozen=True, kw_only=True)
class RawFormat(_Format):
    """Text that has yet to be cleaned, split and parsed."""

    is_parsed: ClassVar[Literal[False]] = False
    read: "Callable[[Block, Reading, Tally], Iterable[Document]]"
    # Whether it is cut only between documents, so that what is too long to cut is a whole one.
    has_whole_documents: bool = False


@dataclass(frozen=True, kw_only=True)
class ParsedFormat(_Format):
    """Sentences that come with their trees."""

    is_parsed: ClassVar[Literal[True]] = True
    read: "Callable[[Block, Tally], Iterable[Sentence]]"


InputFormat = RawFormat | ParsedFormat


def _function(name: str) -> Callable[..., Any]:
    """One in `formats/`, such as `plain:cut`, imported when it is first called."""
    function: Lazy[Callable[..., Any]] = Lazy(f"{__package__}.formats.{name}")
    return lambda *arguments: function.load()(*arguments)


# A file has the first format that recognises it. Binary formats come first, since the others decode it.
_ROWS: list[InputFormat | Archive] = [
    Archive(
        name="zip",
        description="zip archive",
        recognize=_function("archives:recognize_zip"),
        members=_function("archives:zip_members"),
    ),
    Archive(
        name="tar",
        description="tar archive",
        recognize=_function("archives:recognize_tar"),
        members=_function("archives:tar_members"),
    ),
    RawFormat(
        name="parquet",
        description="Parquet",
        recognize=_function("parquet:recognize"),
        cut=_function("parquet:cut"),
        read=_function("records:read"),
        locate=_function("parquet_places:locate"),
        has_fields=True,
        has_text_field=True,
    ),
    RawFormat(
        name="xml",
        description="XML",
        recognize=_function("xml.tagged_records:recognize"),
        cut=_function("xml.tagged_records:cut"),
        read=_function("records:read"),
        has_fields=True,
        has_text_field=True,
    ),
    RawFormat(
        name="tei",
        description="TEI",
        recognize=_function("xml.tei:recognize"),
        cut=_function("xml.tei:cut"),
        read=_function("records:read_without_markup"),
        has_fields=True,
        field_names=("title", "author", "date"),
    ),
    RawFormat(
        name="jats",
        description="JATS",
        recognize=_function("xml.jats:recognize"),
        cut=_function("xml.jats:cut"),
        read=_function("records:read_without_markup"),
        has_fields=True,
        field_names=("title", "author", "date"),
    ),
    RawFormat(
        name="docx",
        description="a Word document",
        recognize=_function("office:recognize_docx"),
        cut=_function("word:cut"),
        read=_function("extracted:read"),
    ),
    RawFormat(
        name="xlsx",
        description="an Excel workbook",
        recognize=_function("office:recognize_xlsx"),
        cut=_function("workbook:cut"),
        read=_function("workbook:read"),
        has_fields=True,
        has_text_field=True,
    ),
    RawFormat(
        name="pdf",
        description="PDF",
        recognize=_function("pdf.document:recognize"),
        cut=_function("pdf.document:cut"),
        read=_function("extracted:read"),
    ),
    RawFormat(
        name="warc",
        description="a web crawl (WARC or WET)",
        recognize=_function("warc:recognize"),
        cut=_function("warc:cut"),
        read=_function("extracted:read"),
        has_fields=True,
    ),
    RawFormat(
        name="mediawiki",
        description="MediaWiki dump",
        recognize=_function("wikipedia.dump:recognize"),
        cut=_function("wikipedia.dump:cut"),
        read=_function("wikipedia.dump:read"),
        cuts_undecoded=True,
        locate=_function("wikipedia.dump:locate"),
        has_fields=True,
        has_whole_documents=True,
    ),
    RawFormat(
        name="srt",
        description="SRT subtitles",
        recognize=_function("subtitles:recognize_srt"),
        cut=_function("subtitles:cut"),
        read=_function("extracted:read"),
    ),
    RawFormat(
        name="vtt",
        description="WebVTT subtitles",
        recognize=_function("subtitles:recognize_vtt"),
        cut=_function("subtitles:cut"),
        read=_function("extracted:read"),
    ),
    ParsedFormat(
        name="vertical",
        description="a parsed vertical corpus",
        recognize=_function("vertical:recognize"),
        cut=_function("vertical:cut"),
        read=_function("vertical:read"),
        has_fields=True,
        variant="vertical-words",
    ),
    RawFormat(
        name="vertical-words",
        description="a vertical corpus",
        recognize=_function("vertical:recognize_words"),
        cut=_function("vertical:cut"),
        read=_function("vertical:read_words"),
        has_fields=True,
    ),
    RawFormat(
        name="wikiextractor",
        description="WikiExtractor output",
        recognize=_function("wikipedia.wikiextractor:recognize"),
        cut=_function("wikipedia.wikiextractor:cut"),
        read=_function("wikipedia.wikiextractor:read"),
        cuts_undecoded=True,
        has_fields=True,
    ),
    RawFormat(
        name="cirrus",
        description="CirrusSearch dump",
        recognize=_function("cirrus:recognize"),
        cut=_function("cirrus:cut"),
        read=_function("cirrus:read"),
        cuts_undecoded=True,
        has_fields=True,
        has_whole_documents=True,
        has_text_field=True,
    ),
    RawFormat(
        name="json",
        description="JSON array",
        recognize=_function("json_array:recognize"),
        cut=_function("json_array:cut"),
        read=_function("records:read"),
        has_fields=True,
        has_text_field=True,
    ),
    RawFormat(
        name="jsonl",
        description="JSON Lines",
        recognize=_function("json_lines:recognize"),
        cut=_function("json_lines:cut"),
        read=_function("json_lines:read"),
        cuts_undecoded=True,
        has_fields=True,
        has_whole_documents=True,
        has_text_field=True,
    ),
    ParsedFormat(
        name="conllu",
        description="CoNLL-U",
        recognize=_function("conllu:recognize"),
        cut=_function("conllu:cut"),
        read=_function("conllu:read"),
        cuts_undecoded=True,
    ),
    ParsedFormat(
        name="visl",
        description="VISL",
        recognize=_function("visl:recognize"),
        cut=_function("visl:cut"),
        read=_function("visl:read"),
    ),
    RawFormat(
        name="html",
        description="HTML",
        recognize=_function("html_page:recognize"),
        cut=_function("html_page:cut"),
        read=_function("records:read_without_markup"),
    ),
    RawFormat(
        name="numbered",
        description="a numbered sentence list",
        recognize=_function("numbered:recognize"),
        cut=_function("numbered:cut"),
        read=_function("numbered:read"),
        cuts_undecoded=True,
        has_whole_documents=True,
        is_plain=True,
    ),
    RawFormat(
        name="csv",
        description="CSV or TSV",
        recognize=_function("delimited:recognize"),
        cut=_function("delimited:cut"),
        read=_function("records:read"),
        has_fields=True,
        has_text_field=True,
    ),
    RawFormat(
        name="wrapped",
        description="hard-wrapped text",
        recognize=_function("plain:recognize_wrapped"),
        cut=_function("plain:cut_wrapped"),
        read=_function("plain:read_wrapped"),
        cuts_undecoded=True,
        is_plain=True,
    ),
    RawFormat(
        name="text",
        description="plain text",
        recognize=lambda file: True,
        cut=_function("plain:cut"),
        read=_function("plain:read"),
        cuts_undecoded=True,
        is_plain=True,
    ),
]
FORMATS = {row.name: row for row in _ROWS}


def format_of_block(block: "Block") -> InputFormat:
    row = FORMATS[block.format]
    assert not isinstance(row, Archive), "a block has its member's format"
    return row
