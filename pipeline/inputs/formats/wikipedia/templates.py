"""The inline templates of English and Portuguese Wikipedia that carry a sentence's own words or numbers."""

import re
from collections.abc import Callable

Arguments = list[str]

# A pipe inside a link belongs to the link.
_ARGUMENT = re.compile(r"\|((?:\[\[[^\[\]]*+\]\]|[^|])*)")
_NAMED = re.compile(r"\s*+([\w -]++)=(.*)", re.DOTALL)
_RANGE_WORDS = {"-": "-", "–": "-", "to(-)": "to", "and(-)": "and", "x": "by", "+/-": "±"}
_RANGE_WORDS |= {word: word for word in ("to", "and", "or", "by", "a", "e")}
_UNITS = {"C": "°C", "F": "°F", "km2": "km²", "m2": "m²", "m3": "m³", "sqmi": "sq mi", "sqft": "sq ft"}
_MONTHS = "janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro"


def _quantity(arguments: Arguments) -> str:
    """As it was written, unconverted: `5|km|mi`, `5|to|10|km` or `6|ft|2|in|m`."""
    words, rest = arguments[:1], arguments[1:]
    while len(rest) > 1 and rest[0] in _RANGE_WORDS:
        words, rest = [*words, _RANGE_WORDS[rest[0]], rest[1]], rest[2:]
    has_second_part = len(rest) > 2 and rest[1][:1].isdigit()
    return " ".join(words + [_UNITS.get(word, word) for word in rest[: 3 if has_second_part else 1]])


def _portuguese_date(arguments: Arguments) -> str:
    """`7|9|1822` is 7 de setembro de 1822."""
    months = dict(enumerate(_MONTHS.split(), 1))
    parts = arguments[:3]
    if len(parts) > 1 and parts[1].isdecimal():
        parts[1] = months.get(int(parts[1]), parts[1])
    return " de ".join(filter(None, parts))


def _fraction(arguments: Arguments) -> str:
    """`2` is 1/2, `3|4` is 3/4, and `1|3|4` is 1 3/4."""
    if len(arguments) > 2:
        whole, numerator, denominator = arguments[:3]
        return f"{whole} {numerator}/{denominator}"
    return "/".join(["1", *arguments][-2:])


def _foreign_text(arguments: Arguments) -> str:
    """The language's code comes first, and the text last."""
    return arguments[-1] if len(arguments) > 1 else ""


def _first(arguments: Arguments) -> str:
    return next(filter(None, arguments), "")


def _after(prefix: str) -> Callable[[Arguments], str]:
    return lambda arguments: prefix + _first(arguments)


def _always(text: str) -> Callable[[Arguments], str]:
    return lambda _: text


# Each key lists the names of templates that are written alike.
_WRITERS: dict[str, Callable[[Arguments], str]] = {
    "formatnum fmtn val nts nowrap nobr small big sc smallcaps em strong var mvar math abbr tooltip vr angbr "
    "nihongo japonês ill interlanguage_link ilc link-interno flag flagu keypress sup sub railgauge": _first,
    "lang langx rtl-lang transl transliteration tlit script língua_com_nome": _foreign_text,
    "convert cvt converter": _quantity,
    "chem chem2 sic": "".join,
    "frac sfrac fração": _fraction,
    "dtlink dni nascimento": _portuguese_date,
    "oldstyledate": lambda arguments: " ".join(arguments[:2]),
    "as_of": _after("As of "),
    "circa c. ca": _after("c. "),
    "séc século": _after("século "),
    "us$": _after("US$"),
    "uss": _after("USS "),
    "hms": _after("HMS "),
    "ndash en_dash": _always("–"),
    "mdash em_dash snd spnd spaced_ndash": _always("—"),
    "nbsp spaces": _always(" "),
    "'s": _always("'s"),
    "' apostrophe": _always("'"),
    "=": _always("="),
}
_BY_NAME = {name: write for names, write in _WRITERS.items() for name in names.split()}


def template_text(inside: str) -> str:
    """What `{{inside}}` adds to its sentence, which for most templates is nothing."""
    if inside.lstrip()[:10].lower() == "formatnum:":
        inside = inside.replace(":", "|", 1)
    name = "_".join(inside.partition("|")[0].lower().split())
    write = _first if name.startswith("lang-") else _BY_NAME.get(name)
    if write is None:
        return ""
    positional, named = [], {}
    for argument in _ARGUMENT.findall(inside):
        if match := _NAMED.fullmatch(argument):
            named[match[1].strip()] = match[2].strip()
        else:
            positional.append(argument.strip())
    numbered = (named[key] for key in sorted(named) if key.isdecimal())
    text = write([*positional, *numbered])
    if name == "as_of" and "lc" in named:
        return text.lower()
    if name == "val" and (unit := named.get("u") or named.get("ul")):
        return f"{text} {unit}"
    return text
