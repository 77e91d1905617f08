"""JATS, as PubMed Central has it: an article's abstract and body, without figures, notes and references."""

from collections.abc import Iterator
from itertools import takewhile

from ...blocks import Block, Record
from ...corpus_file import CorpusFile
from ...cutting import cut_records
from .events import Element, name_of, opening_of, root_name
from .paragraphs import Role, paragraphs_of, value_of
from .works import numbered_works, record_of

_NAMES = {
    Role.HIDDEN: "fig fig-group table-wrap table-wrap-group table array graphic media supplementary-material "
    "fn fn-group ref-list mixed-citation element-citation label object-id disp-formula tex-math annotation "
    "code preformat sec-meta kwd-group permissions",
    Role.BLOCK: "sec title p list list-item def-list def-item term def disp-quote boxed-text caption speech "
    "statement verse-group attrib",
    Role.SPACED: "break verse-line surname given-names suffix",
}
_ROLES = {name: role for role, names in _NAMES.items() for name in names.split()}
_META = "{*}front/{*}article-meta"
# Abstracts that repeat the main one for a table of contents.
_TEASERS = ("toc", "teaser", "graphical", "short")


def recognize(file: CorpusFile) -> bool:
    root = root_name(file)
    return root == "pmc-articleset" or (root == "article" and "<front" in opening_of(file))


def cut(file: CorpusFile, format_name: str) -> Iterator[Block]:
    return cut_records(file, format_name, _records(file))


def _records(file: CorpusFile) -> Iterator[Record]:
    for number, article in numbered_works(file, "article"):
        abstracts = article.findall(f"{_META}/{{*}}abstract")
        parts = [each for each in abstracts if each.get("abstract-type") not in _TEASERS]
        parts += article.findall("{*}body")
        doi = article.findtext(f"{_META}/{{*}}article-id[@pub-id-type='doi']", "").strip()
        fields = {
            "title": value_of(article.findall(f"{_META}/{{*}}title-group/{{*}}article-title"), _role_of),
            "author": _authors(article),
            "date": _date(article),
        }
        yield record_of(file, doi or str(number), fields, paragraphs_of(parts, _role_of))


def _authors(article: Element) -> str:
    names = []
    for person in article.iterfind(f"{_META}/{{*}}contrib-group/{{*}}contrib"):
        if person.get("contrib-type", "author") == "author":
            parts = [person.findtext(f".//{{*}}{part}", "").strip() for part in ("surname", "given-names")]
            whole = person.findtext("{*}collab") or person.findtext("{*}string-name") or ""
            names.append(whole.strip() or ", ".join(filter(None, parts)))
    return "; ".join(filter(None, names))


def _date(article: Element) -> str:
    """The earliest on which it was published, in as much detail as it is given."""
    dates = []
    for date in article.iterfind(f"{_META}/{{*}}pub-date"):
        parts = (date.findtext(f"{{*}}{part}", "").strip() for part in ("year", "month", "day"))
        if numbers := [part.zfill(2) for part in takewhile(str.isdecimal, parts)]:
            dates.append("-".join(numbers))
    # "2012" is no earlier than "2012-03-01", so what a date leaves open sorts last.
    return min(dates, key=lambda date: f"{date}~", default="")


def _role_of(element: Element) -> Role:
    name = name_of(element)
    if name == "xref" and element.get("ref-type") == "bibr":
        return Role.CITATION
    if name == "xref" and element.get("ref-type") in ("fn", "table-fn", "author-notes"):
        return Role.HIDDEN
    return _ROLES.get(name, Role.INLINE)
