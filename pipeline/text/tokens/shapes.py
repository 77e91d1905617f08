"""The shape of a piece of text: the same piece with a stand-in for each character that no rule singles out.

`(Paris),` and `(Tokyo),` are both `(Qqqqq),`. A language's rules cut all pieces of one shape at the same
places, and a shard has some ten pieces for each shape.
"""

import re
import string

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wordkiln.arrays import Flags, Ints, ranges
from wordkiln.formats.utf8 import Bytes, bytes_of, strings_of

from .rules import TokenRules, token_rules

# Those of Latin-1 and of Russian, which take two bytes each.
_WIDE_LETTERS = "".join(filter(str.isalpha, map(chr, [*range(0xC0, 0x100), *range(0x410, 0x450)])))
_LETTERS = string.ascii_letters + _WIDE_LETTERS
_RUN = re.compile(f"[{_LETTERS}]+|[0-9]+")
_ESCAPE_OR_CLASS = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]])*\]", re.DOTALL)
_OTHER, _LETTER, _DIGIT = range(3)
_FIRST_LEAD_BYTE = 0xC0
# Pieces in which some rule looks at single characters. Each is its own shape.
_READ_CLOSELY = (
    r"\.[0-9]+\.[0-9]+\.",  # an IP address
    r"[#+\[]",  # "C#", and the other terms of whole_tokens.py
    r"[^ ]\$",  # Portuguese cuts "R$" from a price, with up to three letters
    "°",  # "20°C."
    r"[sxzSXZ]'[^a-z]",  # the Danish and Swedish genitive
)
_ALSO_READ_CLOSELY = {
    # These match whole compounds and numbers,
    **dict.fromkeys(["fr", "hu", "tr"], r"[-'0-9]|\.[^ ]"),
    # and these cut inside a run of letters, in any piece that has something else too.
    **dict.fromkeys(["el", "id", "ms"], r"[^\pL ]"),
}


def fits_spacys_tokenizer(rules: TokenRules) -> bool:
    """Whether spaCy itself cuts all pieces of one shape alike. Patterns that a user has written may not."""
    usual = token_rules(rules.lang)
    if usual is None or rules.lang in _ALSO_READ_CLOSELY:
        return False
    # The cache gives lists where the rules had tuples.
    return rules.patterns == {name: tuple(pattern) for name, pattern in usual.patterns.items()}


class Shapes:
    def __init__(self, rules: TokenRules) -> None:
        affixes = " ".join(rules.patterns.get(name, ("", 0))[0] for name in ("prefix", "suffix", "infix"))
        # The runs of letters or digits that the rules spell out, as in "cannot", "5km" and "www.".
        spelt = " ".join([*rules.special_cases, _ESCAPE_OR_CLASS.sub(" ", affixes), "http https www"])
        # A lone "é" stays too, since "qq" would pass for the ending of a web address.
        self._named = pa.array({*_RUN.findall(spelt), *_WIDE_LETTERS}, pa.string())
        self._read_closely = "|".join(_READ_CLOSELY)
        if rules.lang in _ALSO_READ_CLOSELY:
            self._read_closely += f"|{_ALSO_READ_CLOSELY[rules.lang]}"
        self._kinds, self._stand_ins = _character_tables()

    def __call__(self, pieces: pa.StringArray) -> pa.StringArray:
        """Each piece must end with a space. Its shape has as many bytes as it has."""
        data, starts = bytes_of(pieces)
        characters = _characters(data)
        shapes = self._stand_ins.take(characters)

        runs = _runs(self._kinds.take(characters))
        _restore(shapes, data, runs, self._is_named(data, runs) | self._is_named(shapes, runs))
        is_read_closely = pc.match_substring_regex(pieces, self._read_closely)
        _restore(shapes, data, starts, is_read_closely.to_numpy(zero_copy_only=False))
        return strings_of(shapes, starts)

    def _is_named(self, data: Bytes, runs: Ints) -> Flags:
        is_named: Flags = pc.is_in(strings_of(data, runs), self._named).to_numpy(zero_copy_only=False)
        return is_named


def _characters(data: Bytes) -> Ints:
    """A number for each byte. In a character of two bytes, it tells the character and which byte this is."""
    characters = data.astype(np.uint16)
    leads = np.flatnonzero(data >= _FIRST_LEAD_BYTE)
    first, second = characters[leads], characters[leads + 1]
    characters[leads], characters[leads + 1] = first << 8 | second, second << 8 | first
    return characters


def _character_tables() -> tuple[Bytes, Bytes]:
    """The kind and the stand-in for each number that `_characters` gives."""
    numbers = np.arange(1 << 16)
    kinds = np.full(len(numbers), _OTHER, np.uint8)
    stand_ins = np.where(numbers < 256, numbers, numbers >> 8).astype(np.uint8)
    for character in _LETTERS + string.digits:
        own = _characters(np.frombuffer(character.encode(), np.uint8))
        kinds[own] = _DIGIT if character.isdigit() else _LETTER
        if character.islower():
            stand_ins[own] = ord("q")
        elif character.isascii():
            stand_ins[own] = ord("9" if character.isdigit() else "Q")
    return kinds, stand_ins


def _runs(kinds: Bytes) -> Ints:
    """Where each run of letters, of digits or of other characters starts, and where the last one ends."""
    is_start = np.ones(len(kinds) + 1, np.bool_)
    is_start[1:-1] = kinds[1:] != kinds[:-1]
    return np.flatnonzero(is_start)


def _restore(shapes: Bytes, data: Bytes, starts: Ints, is_chosen: Flags) -> None:
    chosen = np.flatnonzero(is_chosen)
    places = ranges(starts[chosen], starts[chosen + 1] - starts[chosen])
    shapes[places] = data[places]
