"""Streams an XML file through lxml, which fetches nothing and expands no entities."""

import re
from collections.abc import Collection, Iterator
from typing import TypeAlias

from lxml import etree

from wordkiln.errors import InputError

from ...corpus_file import CorpusFile

Element: TypeAlias = etree._Element

_READ_BYTES = 1 << 16
_ROOT = re.compile(
    r"""
    (?> (?: \s++ | <\? (?>.*?\?>) | <!-- (?>.*?-->) | <!DOCTYPE [^[>]*+ (?>\[.*?\]\s*+>|>) )* )
    < (?: [\w.-]++ : )? ( [^\W\d] [\w.-]*+ ) [\s/>]
    """,
    re.VERBOSE | re.DOTALL,
)
_DECLARED_ENCODING = re.compile(rb"<\?xml[^>]*encoding")


def opening_of(file: CorpusFile) -> str:
    """The head, well enough to see its tags, whatever encoding the file declares."""
    is_wide = file.head_bytes.startswith((b"\xff\xfe", b"\xfe\xff"))
    return file.head_bytes.decode("utf-16" if is_wide else "utf-8-sig", errors="ignore")


def root_name(file: CorpusFile) -> str | None:
    """None unless the file opens as XML does. No release up to 0.2.0 read these formats."""
    if file.reading.has_first_readers or b"<" not in file.head_bytes:
        return None
    root = _ROOT.match(opening_of(file))
    return root[1] if root else None


def name_of(element: Element) -> str:
    """Without its namespace. An entity has none."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def events(file: CorpusFile) -> Iterator[tuple[str, Element]]:
    """Each element's `start` and `end`. The caller must `release` those that it is done with."""
    has_own_encoding = file.reading.encoding == "utf-8" or _DECLARED_ENCODING.match(file.head_bytes)
    parser = etree.XMLPullParser(
        events=("start", "end"),
        encoding=None if has_own_encoding else file.encoding,
        resolve_entities=False,
        load_dtd=False,
        no_network=True,
        remove_comments=True,
        remove_pis=True,
        collect_ids=False,
    )
    try:
        with file.open_bytes() as stream:
            # A blank line before the declaration is common, and not allowed.
            data = stream.read(_READ_BYTES).lstrip()
            while data:
                parser.feed(data)
                _raise_if_stopped(parser)
                yield from parser.read_events()
                data = stream.read(_READ_BYTES)
        parser.close()
    except etree.XMLSyntaxError as error:
        raise InputError(
            f"{file.path}: broken XML ({error.msg}). Mend it, or give its --encoding if that is the cause."
        ) from error
    yield from parser.read_events()


def whole_elements(file: CorpusFile, names: Collection[str]) -> Iterator[Element]:
    """The outermost elements with these names, each valid until the next is asked for."""
    current = None
    for event, element in events(file):
        if event == "start":
            if current is None and name_of(element) in names:
                current = element
            continue
        if element is current:
            yield element
            current = None
        if current is None:
            release(element)


def release(element: Element) -> None:
    """Free an element that has ended, and those before it, so that memory does not grow with the file."""
    element.clear()
    parent = element.getparent()
    while parent is not None and element.getprevious() is not None:
        del parent[0]


def _raise_if_stopped(parser: etree.XMLPullParser) -> None:
    """lxml raises nothing for an undeclared entity that it need not expand, although libxml2 stops there."""
    for entry in parser.feed_error_log.filter_from_fatals():
        raise etree.XMLSyntaxError(f"{entry.message}, line {entry.line}", entry.type, entry.line, 0)
