"""MediaWiki's XML dumps."""

import re
from collections.abc import Iterator

from lxml import etree

from wordkiln.errors import InputError
from wordkiln.settings import Reading

from ....tally import Tally
from ...blocks import Block, Document, unless_empty
from ...corpus_file import CorpusFile
from ...cutting import cut_text
from ...fields import Label, label_of_attributes
from .multistream import CompressedBlock, compressed_blocks, truncated_dump
from .wikitext import Namespaces, wikitext_to_text

_ROOT_ELEMENT = re.compile(r"\s*(<\?xml[^>]*>\s*)?(<!DOCTYPE.*?>\s*)?<mediawiki\b", re.DOTALL)
_WEB_PAGE = re.compile(r"\s*<(!doctype html|html)", re.IGNORECASE)
_REDIRECT = re.compile(
    r"""
    \s* \#
    (?: (?i:redirect)                       # "#REDIRECT [[Kiln]]"
      | [^\W\da-z]{4,} \s* :? \s* \[\[      # in any language: "#REDIRECIONAMENTO [[Forno]]"
    )
    """,
    re.VERBOSE,
)


def recognize(file: CorpusFile) -> bool:
    if _WEB_PAGE.match(file.head) and file.has_suffix(".xml"):
        raise InputError(f"{file.path}: is a web page, not a dump. Download it again.")
    return bool(_ROOT_ELEMENT.match(file.head))


def cut(file: CorpusFile, format_name: str) -> Iterator[Block]:
    last = None
    for last in cut_text(file, format_name, ["</page>"], header=_siteinfo(file)):
        yield last
    if last is None or not last.decoded().text.rstrip().endswith("</mediawiki>"):
        raise truncated_dump(file.path)


def locate(file: CorpusFile, format_name: str) -> list[CompressedBlock] | None:
    # A worker finds its pages by their tags' bytes in ASCII.
    if file.encoding.startswith(("utf-16", "utf-32")):
        return None
    return compressed_blocks(file.path, format_name, _siteinfo(file), file.reading.shard_size) or None


def read(block: Block, reading: Reading, tally: Tally) -> Iterator[Document]:
    namespaces = Namespaces.of(block.header)
    for page in _pages(block):
        tally["documents"] += 1
        title = page.findtext("title", "")
        markup = _last_revision(page).findtext("text", "")
        if not _is_article(page, title, namespaces):
            tally["dropped.documents.not an article"] += 1
        elif page.find("redirect") is not None or _REDIRECT.match(markup):
            tally["dropped.documents.redirect"] += 1
        else:
            text = wikitext_to_text(markup, namespaces, tally)
            label = _label(page, reading, f"{block.path}, page {title!r}")
            yield from unless_empty(
                Document(title, text, has_holes=True, id=label.id, fields=label.fields), tally
            )


def _label(page: etree._Element, reading: Reading, where: str) -> Label:
    fields = {name: page.findtext(name) for name in ("id", "title")}
    fields["timestamp"] = _last_revision(page).findtext("timestamp")
    return label_of_attributes(fields, (fields["id"] or fields["title"] or "").strip(), reading, where)


def _last_revision(page: etree._Element) -> etree._Element:
    """An empty one if the page has none."""
    revisions = page.findall("revision")
    return revisions[-1] if revisions else etree.Element("revision")


def _siteinfo(file: CorpusFile) -> str:
    return file.head.partition("</siteinfo>")[0].partition("<page>")[0]


def _pages(block: Block) -> list[etree._Element]:
    first, last = block.text.find("<page>"), block.text.rfind("</page>")
    if not 0 <= first < last:
        return []
    try:
        # Pages alone are parsed, without the prologue, so a file cannot define entities.
        pages = f"<pages>{block.text[first:last]}</page></pages>"
        parser = etree.XMLParser(huge_tree=True, remove_comments=True, remove_pis=True)
        return list(etree.fromstring(pages.encode(errors="surrogatepass"), parser))
    except etree.XMLSyntaxError as error:
        lines = block.text.count("\n", 0, first) + error.position[0] - 1
        where = f"{block.path}, line {block.first_line + lines}" if block.first_line else block.path
        cause = error.msg.partition(", line")[0].strip()
        raise InputError(f"{where}: broken XML ({cause}). Download it again.") from error


def _is_article(page: etree._Element, title: str, namespaces: Namespaces) -> bool:
    namespace: str | None = page.findtext("ns")
    if namespace is None:
        # Before version 0.6 of the format, only the title gives the namespace.
        return not namespaces.has_prefix(title)
    return namespace.strip() == "0"
