"""TEI: each work's own text, without its header, title page, notes and references."""

from collections.abc import Iterator

from ...blocks import Block, Record
from ...corpus_file import CorpusFile
from ...cutting import cut_records
from .events import Element, name_of, root_name
from .paragraphs import Role, paragraphs_of, value_of
from .works import numbered_works, record_of

_NAMES = {
    Role.HIDDEN: "teiHeader note noteGrp bibl biblFull biblStruct listBibl fw figure figDesc formula del "
    "surplus rdg rdgGrp desc titlePage castList speaker index interpGrp spanGrp linkGrp fs metamark idno",
    Role.BLOCK: "text front body back group div div1 div2 div3 div4 div5 div6 div7 p ab head lg sp u stage "
    "list item table row cell trailer opener closer salute signed dateline byline argument epigraph "
    "postscript",
    Role.SPACED: "l s lb gap space forename surname",
}
_ROLES = {name: role for role, names in _NAMES.items() for name in names.split()}
_APPARATUS = {"titlepage", "title_page", "contents", "toc", "table_of_contents", "index", "colophon"}
_APPARATUS |= {"notes", "footnotes", "endnotes", "references", "bibliography"}
_NOTE_MARKS = {"note", "noteanchor", "foot", "footnote"}
# In a <choice>, these stand beside an editor's reading.
_AS_IN_THE_SOURCE = {"sic", "orig", "abbr"}
_BREAKS = {"lb", "pb", "cb"}
_ID = "{http://www.w3.org/XML/1998/namespace}id"
# The first that has a date gives it. That of <publicationStmt> is the digital edition's, not the work's.
_DATE_PATHS = (
    "{*}fileDesc/{*}sourceDesc//*[@type='firstEdition']//{*}date",
    "{*}profileDesc/{*}creation//{*}date",
    "{*}profileDesc//{*}correspAction[@type='sent']/{*}date",
    "{*}profileDesc//{*}setting/{*}date",
    "{*}fileDesc/{*}sourceDesc//{*}date",
)


def recognize(file: CorpusFile) -> bool:
    return root_name(file) in ("TEI", "TEI.2", "teiCorpus", "teiCorpus.2")


def cut(file: CorpusFile, format_name: str) -> Iterator[Block]:
    return cut_records(file, format_name, _records(file))


def _records(file: CorpusFile) -> Iterator[Record]:
    tag = "TEI.2" if (root_name(file) or "").endswith(".2") else "TEI"
    for number, work in numbered_works(file, tag):
        texts = [child for child in work if name_of(child) in ("text", tag)]
        work_id = work.get(_ID) or work.get("id") or str(number)
        yield record_of(file, work_id, _fields(work), paragraphs_of(texts, _role_of))


def _fields(work: Element) -> dict[str, str]:
    def in_header(path: str) -> list[Element]:
        return list(work.iterfind(f"{{*}}teiHeader/{path}"))

    titles = in_header("{*}fileDesc/{*}titleStmt/{*}title")
    main_titles = [title for title in titles if title.get("type") == "main"]
    authors = in_header("{*}fileDesc/{*}titleStmt/{*}author")
    # An article's authors are those of its source.
    authors = authors or in_header("{*}fileDesc/{*}sourceDesc//{*}analytic/{*}author/{*}persName")
    dates = (_date_of(date) for path in _DATE_PATHS for date in in_header(path))
    return {
        "title": value_of((main_titles or titles)[:1], _role_of),
        "author": value_of(authors, _role_of),
        "date": next(filter(None, dates), ""),
    }


def _date_of(date: Element) -> str:
    if any(ancestor.get("type") == "digitalSource" for ancestor in date.iterancestors()):
        return ""
    return date.get("when") or date.get("from") or value_of([date], _role_of)


def _role_of(element: Element) -> Role:
    name, kind = name_of(element), element.get("type", "").lower()
    parent = element.getparent()
    if name in _BREAKS and element.get("break") == "no":
        return Role.INSIDE_WORD
    if name.startswith("div") and kind in _APPARATUS:
        return Role.HIDDEN
    if name == "ref" and kind in _NOTE_MARKS:
        return Role.HIDDEN
    if name == "ref" and kind == "bibr":
        return Role.CITATION
    if name in _AS_IN_THE_SOURCE and parent is not None and name_of(parent) == "choice":
        return Role.HIDDEN
    if name == "w":
        # Tagged words may have no space between them.
        following = element.getnext()
        return Role.SPACED if following is not None and name_of(following) == "w" else Role.INLINE
    return _ROLES.get(name, Role.INLINE)
