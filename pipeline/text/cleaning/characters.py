"""Gives characters their standard forms: plain quotes and dashes, composed accents, nothing invisible."""

import re
import unicodedata
from functools import cache

# spaCy's tokenizer is quadratic in the length of an unbroken run.
MAX_WORD_CHARACTERS = 500
# A letter absorbs a few marks at most, so a word with this many is still over the limit once composed.
_OVERLONG_MARKS = MAX_WORD_CHARACTERS + 10
_LAST_PLANE_WITH_COMBINING_MARKS = 0x20000

_STANDARD_FORMS = {
    **dict.fromkeys("“”„‟«»″＂", '"'),
    **dict.fromkeys("‘’‚‛‹›′`´", "'"),
    **dict.fromkeys("‐‑‒–−﹣－", "-"),
    # These part words, where a bare hyphen would join them.
    **dict.fromkeys("—―⸺⸻", " - "),
    **dict.fromkeys("\u00ad\u200b\u200e\u200f\u2060\ufeff\u202a\u202b\u202c\u202d\u202e", ""),
    **dict.fromkeys(map(chr, [*range(9), *range(14, 32), *range(127, 160), *range(0xD800, 0xE000)]), " "),
}
# Windows-1252 has quotes, dashes and letters where Latin-1 has controls, and is often decoded as Latin-1.
_MISDECODED = {chr(byte): bytes([byte]).decode("cp1252", "ignore") or " " for byte in range(128, 160)}
_CAREFUL_FORMS = {
    **_STANDARD_FORMS,
    **{control: _STANDARD_FORMS.get(meant, meant) for control, meant in _MISDECODED.items()},
    **{ligature: unicodedata.normalize("NFKC", ligature) for ligature in "ﬀﬁﬂﬃﬄﬅﬆ"},
}
_NOT_STANDARD = re.compile(f"[{''.join(_STANDARD_FORMS)}]")
_NOT_CAREFUL = re.compile(f"[{''.join(_CAREFUL_FORMS)}]")
_PLAIN_ASCII = bytes(byte for byte in range(128) if chr(byte) not in _CAREFUL_FORMS)
# NFC changes nothing that comes before the combining accents, and no dash, quote or sign of currency.
_MAY_COMPOSE = re.compile("[^\0-\u02ff\u2010-\u20cf]")
# Joiners are part of the spelling in Persian, Indic scripts and emoji, which all lie past U+052F.
_IDLE_JOINER = re.compile("(?<![^\0-\u052f])[\u200c\u200d]+")


def standardize(text: str, is_careful: bool = False) -> str:
    """Careful cleaning also spells out ligatures, and restores what Windows-1252 meant."""
    if "\u200c" in text or "\u200d" in text:
        text = _IDLE_JOINER.sub("", text)
    forms, not_standard = (_CAREFUL_FORMS, _NOT_CAREFUL) if is_careful else (_STANDARD_FORMS, _NOT_STANDARD)
    # Bytes are much quicker to sift than a string is, and most text has little but plain ASCII.
    others = text.encode(errors="surrogatepass").translate(None, _PLAIN_ASCII).decode(errors="surrogatepass")
    for character in set(not_standard.findall(others)):
        text = text.replace(character, forms[character])
    return composed(text) if _MAY_COMPOSE.search(others) else text


def composed(text: str) -> str:
    """NFC, whose sorting of a run of marks is quadratic. So a run that dooms its word gets a stand-in."""
    if unicodedata.is_normalized("NFC", text):
        return text
    return unicodedata.normalize("NFC", _runs_of_marks().sub(_unless_overlong, text))


def _unless_overlong(marks: re.Match[str]) -> str:
    return marks[0] if len(marks[0]) <= _OVERLONG_MARKS else marks[0][0] * _OVERLONG_MARKS


@cache
def _runs_of_marks() -> re.Pattern[str]:
    characters = map(chr, range(_LAST_PLANE_WITH_COMBINING_MARKS))
    marks = [char for char in characters if unicodedata.combining(unicodedata.normalize("NFD", char)[0])]
    # The look-ahead spares most characters a walk through the whole class.
    return re.compile(rf"(?=[^\0-\u02ff]{{8}})[{''.join(marks)}]{{8,}}")
