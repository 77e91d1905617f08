"""Removes the brackets that are markup or citation marks, and leaves the author's own."""

import re

from ...tally import Tally
from .nesting import TEMPLATE_MARKS, remove_nested

_EDITORS_NOTES = (
    r"(?:\w+[ ]){1,3} (?:needed|required)",
    r"edit (?:[ ]source)? | update | dead[ ]link | permanent[ ]dead[ ]link | failed[ ]verification",
    r"dubious (?:\W+discuss)? | disputed (?:\W+discuss)? | vague | not[ ]in[ ]citation[ ]given",
    r"(?: who | whom | when | where | which | why | how | by[ ]whom | according[ ]to[ ]whom ) \?",
    r"(?: unreliable[ ]source | original[ ]research | quem | quando | onde ) \?",
    r"carece[ ]de[ ]fontes\?? | editar (?:[ ]\|[ ]editar[ ]código-fonte)? | ligação[ ]inativa",
    r"cita[ ]requerida | réf\.[ ]nécessaire | senza[ ]fonte",
)
_CITATION = re.compile(
    rf"""
    \[ (?<! \b[A-Za-z]\[ )                                   # not the index in "x[1]"
    (?: (?P<number> [1-9]\d{{0,2}} (?: [ ]?[,;-][ ]? [1-9]\d{{0,2}} )* )    # "[12]", "[1, 3-5]", not "[1921]"
      | (?i: note | nota | nb | ref\.? ) [ ] \d{{1,3}}       # "[note 2]"
      | \^ \w{{1,20}}                                        # Markdown's "[^1]"
      | (?<= [.,;]\[ ) [a-z]                                 # the footnote in "fell.[a]"
      | (?i: {" | ".join(_EDITORS_NOTES)} )                  # "[citation needed]"
      | [ .…]{{0,7}}                                         # "[...]", or brackets that markup left empty
    ) \]
    """,
    re.VERBOSE,
)
# What stands before numbers that are written as a citation of several papers is, but are none.
_NAMES_A_LIST = re.compile(
    r"\b(?:interval(?:s|os?)?|(?:the|a|o|um) (?:range|vec?tor|array|list|segmento?)) $"
)
_LONGEST_NAME = 20
# Each keeps its label, which is the one group that it matches.
_LINK = re.compile(
    r"""
      \[\[ (?: [^\[\]|]*+ \| )? ( [^\[\]]*+ ) \]\]                      # "[[Ancient Rome|Rome]]"
    | \[ (?:https?|ftp):// [^\s\[\]]++ [ ] ( [^\[\]]++ ) \]             # "[https://example.org label]"
    | !?\[ ( [^\[\]]*+ ) \] \( (?: https?:// | [./\#] | [\w/-]++\.\w ) [^\s()\[\]]*+ \)   # "[label](a.html)"
    """,
    re.VERBOSE,
)
_FORUM_TAG = re.compile(
    r"""
      \[ (?: / (?: [bius] | url | quote | color | size | font | img | code | spoiler )
           | (?: url | quote | color | size | font ) = [^\[\]]*+
         ) \]
    | \[ ( [bius] | url | quote | img | code | spoiler ) \]             # a tag only if it is closed
    """,
    re.IGNORECASE | re.VERBOSE,
)
# A quotation's "[T]he" and "walk[s]".
_ADJUSTED_LETTERS = re.compile(r"\[(?:(?<!\w\[)([^\W\d_])\](?=[a-z])|(?<=[a-z]{2}\[)(s|es|d|ed|ing)\](?!\w))")
_BRACES = re.compile(r"[{}]")
_FORMULA = re.compile(r"\{\\(?:display|text|script)style")
# Marks a cut until the spacing around it is mended. Cleaning has removed any that the text had.
_CUT = "\0"
_CUTS = re.compile(rf"{_CUT}(?:[,-]? ?{_CUT})*")
_ENDS_IN_SPACED_SCRIPT = re.compile(r"[.,;:!?)]|(?=\w)[^\u2e80-\u9fff]")


def remove_markup_in_brackets(line: str, tally: Tally) -> str:
    if "{" in line:
        line = _without_formulas(line, tally)
    if "{{" in line:
        line, templates = remove_nested(line, TEMPLATE_MARKS, {"}}": "{{"})
        tally["dropped.spans.template"] += templates
    if "[" not in line:
        return line
    line = _LINK.sub(lambda link: link[link.lastindex or 0], line)
    if "[/" in line:
        closed = {name.lower() for name in re.findall(r"\[/(\w+)\]", line)}
        line = _FORUM_TAG.sub(lambda tag: tag[0] if tag[1] and tag[1].lower() not in closed else "", line)
    line = _CITATION.sub(_cut_unless_the_authors, line)
    if _CUT in line:
        tally["dropped.spans.citation mark"] += line.count(_CUT)
        line = _closed_up(_CUTS.split(line))
    return _ADJUSTED_LETTERS.sub(lambda letters: letters[1] or letters[2], line)


def _cut_unless_the_authors(mark: re.Match[str]) -> str:
    """Numbers stay in `calix[4]arene`, `[2]rotaxane` and `the interval [1, 2]`."""
    line, (start, end) = mark.string, mark.span()
    if "," in mark[0] and _NAMES_A_LIST.search(line, max(start - _LONGEST_NAME, 0), start):
        return mark[0]
    follows_punctuation = line[start - 1 : start] in tuple(".,;:!?\"')]")
    goes_on = mark["number"] and line[end : end + 1].islower() and not follows_punctuation
    return mark[0] if goes_on else _CUT


def _closed_up(parts: list[str]) -> str:
    """Words on either side of a cut neither fuse nor part from their punctuation."""
    joined = parts[:1]
    for part in filter(None, parts[1:]):
        before = joined[-1][-1:]
        if part[0] in ".,;:!?)":
            joined[-1] = joined[-1].rstrip(" ")
        elif part[0].isalnum() and _ENDS_IN_SPACED_SCRIPT.match(before):
            joined.append(" ")
        joined.append(part)
    return "".join(joined)


def _without_formulas(line: str, tally: Tally) -> str:
    """Text copied from Wikipedia has each formula's source, as in `{\\displaystyle x^{2}}`."""
    kept, position = [], 0
    while formula := _FORMULA.search(line, position):
        depth = 0
        for brace in _BRACES.finditer(line, formula.start()):
            depth += 1 if brace[0] == "{" else -1
            if depth == 0:
                break
        if depth:
            break
        kept.append(line[position : formula.start()])
        position = brace.end()
    tally["dropped.spans.formula"] += len(kept)
    return _closed_up([*kept, line[position:]])
