"""MediaWiki markup to running text. Templates are removed, but for the words of a few inline ones."""

import re
from collections import Counter
from functools import partial
from typing import NamedTuple, Self

from ....text.cleaning.cleaner import remove_elements
from ....text.cleaning.nesting import TEMPLATE_MARKS, remove_nested
from .templates import template_text

_NOT_PROSE = re.compile(
    r"""
    <!--
    | < ( ref | math | chem | ce | gallery | timeline | imagemap | score | graph | hiero | pre | source
        | syntaxhighlight | table | templatedata | mapframe | includeonly )
      (?:\s[^<>]*)? (?<!/) >        # <ref name="a">, but not <ref name="a"/>
    """,
    re.IGNORECASE | re.VERBOSE,
)
_TABLE_MARKS = re.compile(r"\n *\{\||\n *\|\}")
_INNERMOST_LINK = re.compile(
    r"""
    \[\[ ( [^\[\]|]*+ )                                 # "[[Ancient Rome"
    (?: \| ( (?: [^\[\]]++ | \[ [^\[\]]*+ \] )* ) )?    # "|Rome", which may hold single brackets
    \]\]
    """,
    re.VERBOSE,
)
_EXTERNAL_LINK = re.compile(
    r"""
    \[ (?:https?:|ftp:)? // [^\s\[\]]*+                 # "[https://example.org"
    [ ]? ( [^\[\]\n]*+ ) \]                             # " its label]"
    """,
    re.VERBOSE,
)
_MEDIA_FILE = re.compile(r"\.(jpe?g|png|svg|gif|tiff?|webp|og[gva]|webm|wav|mp3|midi?|pdf|djvu)\s*$", re.I)
_LANGUAGE_PREFIX = re.compile(r"[a-z]{2,3}(-[a-z-]+)?|simple")
# Apart, since each then begins with a literal, which is found several times as fast.
_EMPHASIS, _SWITCH = re.compile(r"'''*"), re.compile(r"__[A-Z]+__")
# A caption may hold a link, whose label may hold another.
_LINK_DEPTH = 4
_HIDDEN_ANYWHERE = "file image media category ficheiro arquivo imagem categoria"
_LINE_KINDS = {"=": "heading", **dict.fromkeys("*#;:", "list item"), **dict.fromkeys("|!", "table row")}


class Namespaces(NamedTuple):
    """The link prefixes, in lower case, that place a file or a category instead of making text."""

    hidden: frozenset[str]
    # The names of all the namespaces.
    names: frozenset[str]

    @classmethod
    def of(cls, siteinfo: str) -> Self:
        local = re.findall(r'<namespace key="(?:-2|6|14)"[^>]*(?<!/)>([^<]+)<', siteinfo)
        names = re.findall(r"<namespace [^>]*(?<!/)>([^<]+)<", siteinfo)
        return cls(frozenset(map(str.lower, [*local, *_HIDDEN_ANYWHERE.split()])), frozenset(names))

    def has_prefix(self, title: str) -> bool:
        prefix, colon, _ = title.partition(":")
        return bool(colon) and prefix in self.names

    def link_text(self, tally: Counter[str], link: re.Match[str]) -> str:
        target, label = link.groups()
        prefix, colon, _ = target.partition(":")
        if colon and prefix:
            # Aliases such as "Imagem:" are not in the dump's header, but the file's ending gives them away.
            is_translation = not label and _LANGUAGE_PREFIX.fullmatch(prefix)
            if prefix.strip().lower() in self.hidden or _MEDIA_FILE.search(target) or is_translation:
                tally["dropped.spans.file, category or language link"] += 1
                return ""
        return label or target.lstrip(":")


def link_labels(text: str, namespaces: Namespaces, tally: Counter[str]) -> str:
    for _ in range(_LINK_DEPTH):
        text, links = _INNERMOST_LINK.subn(partial(namespaces.link_text, tally), text)
        if not links:
            break
    return text


def wikitext_to_text(markup: str, namespaces: Namespaces, tally: Counter[str]) -> str:
    """One paragraph a line. Ordinary HTML tags and entities are left for the cleaner."""
    text, notes = remove_elements(markup, _NOT_PROSE)
    text, templates = remove_nested(text, TEMPLATE_MARKS, {"}}": "{{"}, template_text)
    text = re.sub(r"\n:+ *(?=\{\|)", "\n", "\n" + text)
    text, tables = remove_nested(text, [_TABLE_MARKS], {"|}": "{|"})
    tally["dropped.spans.reference, comment or formula"] += notes
    tally["dropped.spans.template"] += templates
    tally["dropped.spans.table"] += tables
    text = link_labels(text, namespaces, tally)
    text = _SWITCH.sub("", _EMPHASIS.sub("", _EXTERNAL_LINK.sub(r"\1", text)))

    # As MediaWiki shows it: a single line break continues the paragraph.
    parts = []
    for line in text.split("\n"):
        kind = _LINE_KINDS.get(line[:1])
        if kind:
            tally[f"dropped.lines.{kind}"] += 1
        parts.append("\n" if kind or not line.strip("- ") else line + " ")
    return "".join(parts)
