"""Tidies what is left in Wikipedia's prose once its templates, formulas and references are gone."""

import re
from collections import Counter

from .wikitext import Namespaces, link_labels

# WikiExtractor's stand-ins for maths and code, and the switches that it leaves in.
_PLACEHOLDER = re.compile(r"(?:formula|codice)_\d+|__[A-Z]+__")
_STRAY_LINE = re.compile(
    r"""
    \n (?: \|[^\n]*                                     # "| valign=top | a cell"
         | (?:File|Image|Ficheiro|Imagem):[^\n]*        # "Image:a.png|A caption"
         | [*\#]+[ ]                                    # a bullet, without its item
       )
    """,
    re.VERBOSE,
)
_ANY_WIKI = Namespaces.of("")
_REPAIRS = [
    # `like "", hot` becomes `like, hot`.
    (re.compile(r' ""(?![^ \n,.;:)])'), ""),
    # "at ." becomes "at.", but "in .5" and ". . ." stay.
    (re.compile(r" ([,;:)]|\.(?![\d.]| \.))(?![^ \n,.;:)\"])"), r"\1"),
    # "as,, and" becomes "as, and", and "of,." becomes "of.".
    (re.compile(r",(?:[,;:]*+(?=[;:)]|\.(?!\.))|(?<=,,),*+)"), ""),
    (re.compile(r":[,;]++"), ":"),
    (re.compile(r"\( "), "("),
    # A reference stood between two sentences, as in "by Zeka.The league".
    (re.compile(r"\.(?<=[^\W\d_A-Z]{3}\.)(?=[A-Z][a-z]+[ ,])"), ". "),
]
# One search that finds every paragraph that a repair could change, and few others.
_MAY_HAVE_HOLE = re.compile(
    r"""
    [,;:).("]
    (?: (?<=[ ,:][,;:).])       # a mark after a space, a comma or a colon
      | (?<="") | (?<=\()[ ]    # empty quotes, and a space after a parenthesis
      | (?<=\.)[A-Z][a-z]       # no space after a full stop
    )
    """,
    re.VERBOSE,
)


def remove_stray_markup(text: str, tally: Counter[str]) -> str:
    placeholders = 0
    if "_" in text:
        text, placeholders = _PLACEHOLDER.subn(_gap, text)
    text, lines = _STRAY_LINE.subn("\n", "\n" + text)
    tally["dropped.spans.placeholder"] += placeholders
    tally["dropped.spans.table row, caption or bullet"] += lines
    return link_labels(text, _ANY_WIKI, tally)


def remove_stray_brackets(text: str) -> str:
    """Links and templates have been read by now, so these are halves of broken ones."""
    for mark, partner in (("[[", "]"), ("]]", "["), ("}}", "{")):
        # One character is found far sooner than two.
        if mark[0] in text and mark in text:
            lines = text.split("\n")
            is_stray = (line.count(mark[0]) > line.count(partner) for line in lines)
            text = "\n".join(
                line.replace(mark, " ") if stray else line
                for line, stray in zip(lines, is_stray, strict=True)
            )
    return text


def close_holes(paragraphs: list[str]) -> list[str]:
    """As in `temperatures of .` and `such as, , and`. In other text, such spacing may be tokenisation."""
    repaired = (_repaired(each) if _MAY_HAVE_HOLE.search(each) else each for each in paragraphs)
    return [paragraph.lstrip(",;: ") for paragraph in repaired]


def _repaired(paragraph: str) -> str:
    for pattern, replacement in _REPAIRS:
        paragraph = pattern.sub(replacement, paragraph)
    return paragraph


def _gap(placeholder: re.Match[str]) -> str:
    """A space, where the words on either side would otherwise fuse."""
    text, (start, end) = placeholder.string, placeholder.span()
    return " " if text[start - 1].isalnum() and text[end : end + 1].isalnum() else ""
