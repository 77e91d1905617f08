"""Cleans text while keeping it natural for the parser.

Careful cleaning removes markup and citation marks. That of Berlitz et al. (2019) removes all in brackets.
"""

import html
import re
from functools import cache

from ...tally import Loss, Tally
from .brackets import remove_markup_in_brackets
from .characters import standardize
from .nesting import remove_nested

_HIDDEN_ELEMENTS = re.compile(r"<!--|<(script|style|ref|math)(?:\s[^<>]*)?(?<!/)>", re.IGNORECASE)
_TAG_PATTERN = r"""
    # <a href="x">, <br/> or </p>. Attributes must have values, so that "a <b and c> d" is not a tag.
    </? ([a-zA-Z][a-zA-Z0-9]*+)
        (?> (?: \s++ [\w:-]++ \s*+ = \s*+ (?: "[^"<>]*+" | '[^'<>]*+' | [^\s<>]++ ) )* )
        \s*+ /?>
    | < (?: !(?i:doctype) [^<>]*+       # <!DOCTYPE html>
          | \?xml [^<>]*+               # <?xml version="1.0"?>
        ) >
"""
# Release 0.2.0 left these in. `_is_loose_tag` decides.
_LOOSE_TAG_PATTERN = r"""
    | </? (?P<loose> [a-zA-Z][a-zA-Z0-9]*+ (?: :[a-zA-Z][\w-]*+ )? )    # <o:p>
      (?P<attributes> [ ] [^<>\n]*+ | /? ) >                            # <a href="x" download>
"""
_FIRST_TAG = re.compile(_TAG_PATTERN, re.VERBOSE)
_TAG = re.compile(_TAG_PATTERN + _LOOSE_TAG_PATTERN, re.VERBOSE)
_QUOTED_VALUE = re.compile(r"""\w=["']""")
_KNOWN_ATTRIBUTE = re.compile(
    r"""
    \b (?: align | alt | border | class | colspan | color | face | href | id | name | rowspan | size | src
         | style | type | width ) =
    | ^ (?: [ ] (?: allowfullscreen | checked | controls | disabled | download | hidden | noshade | nowrap
                  | required | selected ) )+ [ /]* $
    """,
    re.IGNORECASE | re.VERBOSE,
)
# Those of HTML that Word and Outlook have saved.
_OFFICE_PREFIXES = {"m", "o", "st1", "st2", "v", "w", "x"}
_INLINE_TAGS = {
    "a",
    "abbr",
    "b",
    "big",
    "code",
    "em",
    "font",
    "i",
    "small",
    "span",
    "strong",
    "sub",
    "sup",
    "u",
}
_PARAGRAPH_TAGS = {"blockquote", "div", "h1", "h2", "h3", "h4", "h5", "h6", "li", "p", "td", "title", "tr"}
_OTHER_TAGS = (
    "article body br caption center cite dd del dl dt figure footer form head header hr html img ins kbd "
    "main nav ol pre s samp section strike table tbody th thead tt ul var wbr "
    "includeonly noinclude nowiki onlyinclude poem references"
)
_KNOWN_TAGS = _INLINE_TAGS | _PARAGRAPH_TAGS | set(_OTHER_TAGS.split())
_CLOSING_TAG = re.compile(r"</([a-zA-Z][a-zA-Z0-9]*+)")
# With its semicolon only: "&copy" in "?a=1&copy=2" is not an entity.
_ENTITY = re.compile(
    r"""
    & (?:amp;)*                         # it may be escaped again: "&amp;nbsp;"
    ( \#\d{1,7}                         # "&#233;"
    | \#[xX][0-9a-fA-F]{1,6}            # "&#xE9;"
    | [a-zA-Z][a-zA-Z0-9]{1,31}         # "&eacute;"
    ) ;
    """,
    re.VERBOSE,
)
_BRACKETS = re.compile(r"[\[\]{}]")
# Such as <section end=two words/>.
_LOOSE_EMPTY_TAG = re.compile(r"<[a-zA-Z]++ [\w-]++=[^<>\n]*+(?<=/)>")
_MARKDOWN_BOLD = re.compile(r"\*\*(?<![\w*]\*\*)(\w[^*\n]*+)(?<! )\*\*(?![\w*])")
_TERMINAL_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
# `re` finds these sooner than `str.replace` does, and one by one sooner than together.
_DOUBLED_QUOTES = re.compile("``"), re.compile("''")
_DOUBLED_HYPHEN = re.compile(r"---*")
# What is left of a parenthesis once its template or markup has gone: "()" and "(; born 1950)".
_HOLLOW_PARENTHESIS = re.compile(r" \((?:[ ,;:]*+\)|([ ]*+[,;:][ ,;:]*+))")


def clean_paragraphs(
    text: str, tally: Tally, is_careful: bool, has_markup: bool = True, has_first_readers: bool = False
) -> list[str]:
    """Each non-empty line of `text`, cleaned and single-spaced."""
    if has_markup:
        text = _without_html(text, tally, is_careful, _FIRST_TAG if has_first_readers else _TAG)
        if is_careful:
            text = _MARKDOWN_BOLD.sub(r"\1", _LOOSE_EMPTY_TAG.sub(" ", text))
    text = _TERMINAL_COLOUR.sub("", text)
    for doubled_quote in _DOUBLED_QUOTES:
        text = doubled_quote.sub('"', text)
    text = _DOUBLED_HYPHEN.sub(" - ", standardize(text, is_careful))

    without_brackets = remove_markup_in_brackets if is_careful else _without_any_brackets
    paragraphs = []
    for line in text.split("\n"):
        if "[" in line or "{" in line or "]" in line or "}" in line:
            line = without_brackets(line, tally)
        if "(" in line:
            line = _HOLLOW_PARENTHESIS.sub(lambda hollow: " (" if hollow[1] else "", line)
        # No space but the plain one is printable.
        is_single_spaced = line.isprintable() and "  " not in line
        line = line.strip() if is_single_spaced else " ".join(line.split())
        if line:
            paragraphs.append(line)
    return paragraphs


def _without_html(text: str, tally: Tally, is_careful: bool, tags: re.Pattern[str]) -> str:
    text = _ENTITY.sub(lambda entity: html.unescape(f"&{entity[1]};"), text)
    if "<" not in text:
        return text
    text, elements = remove_elements(text, _HIDDEN_ELEMENTS)
    tag_names = _KNOWN_TAGS | set(map(str.lower, _CLOSING_TAG.findall(text)))

    def replace(tag: re.Match[str]) -> str:
        if tag.lastgroup == "attributes" and not _is_loose_tag(tag, tag_names):
            return tag[0]
        if is_careful and _is_a_word(tag, tag_names):
            return tag[0]
        tally["dropped.spans.HTML"] += 1
        return _tag_replacement(tag)

    tally["dropped.spans.HTML"] += elements
    return tags.sub(replace, text)


def _is_loose_tag(tag: re.Match[str], tag_names: set[str]) -> bool:
    """Unlike `x <y and z = 1> 0` and `<mailto:ana>`."""
    prefix, colon, _ = tag["loose"].lower().partition(":")
    if _QUOTED_VALUE.search(tag["attributes"]):
        return True
    if colon:
        # `tag_names` has the prefixes of closing tags.
        return prefix in _OFFICE_PREFIXES or prefix in tag_names - _KNOWN_TAGS
    return bool(_KNOWN_ATTRIBUTE.search(tag["attributes"]))


def _is_a_word(tag: re.Match[str], tag_names: set[str]) -> bool:
    """As in `List<String>` and `<laughs>`."""
    text, (start, end) = tag.string, tag.span()
    is_alone = text[start - 1 : start] in ("", "\n") and text[end : end + 1] in ("", "\n")
    return tag[0] == f"<{tag[1]}>" and tag[1].lower() not in tag_names and not is_alone


def _without_any_brackets(line: str, tally: Tally) -> str:
    rest, spans = remove_nested(line, [_BRACKETS], {"]": "[", "}": "{"})
    tally["dropped.spans.in brackets"] += spans
    tally.lose(Loss.BRACKETS, len(line) - len(rest))
    return rest


def remove_elements(text: str, openers: re.Pattern[str]) -> tuple[str, int]:
    """Remove comments and elements with their content. Group 1 of `openers` is the element's name."""
    kept = []
    never_closed = set[str]()
    position = 0
    while opener := openers.search(text, position):
        kept.append(text[position : opener.start()])
        element = (opener[1] or "").lower()
        closing = None if element in never_closed else _closer_of(element).search(text, opener.end())
        if not closing:
            never_closed.add(element)
        position = (closing or opener).end()
        if kept[-1][-1:].isalnum() and text[position : position + 1].isalnum():
            kept[-1] += " "
    return "".join(kept) + text[position:], len(kept)


@cache
def _closer_of(element: str) -> re.Pattern[str]:
    """A comment has no name."""
    return re.compile(rf"</{element}\s*>" if element else "-->", re.IGNORECASE)


def _tag_replacement(tag: re.Match[str]) -> str:
    name = (tag[1] or tag.groupdict().get("loose") or "").lower()
    # Word marks the names of places so, as in `<st1:place>Bath</st1:place>,`.
    if name in _INLINE_TAGS or name.startswith(("st1:", "st2:")):
        return ""
    return "\n" if name in _PARAGRAPH_TAGS else " "
