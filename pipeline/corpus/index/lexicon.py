"""All the values of one attribute, such as the lemmas. A value's id is its place in alphabetical order."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wordkiln.arrays import Ints

_PLAIN = re.compile(r"(?:[^\\.^$*+?()\[\]{}|]|\\\W)*")
# RE2, which no pattern can make slow, takes these classes for ASCII alone.
_CLASSES = {r"\w": r"\pL\pM\pN_", r"\d": r"\p{Nd}"}
_ESCAPE_OR_SET = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]")


def folded(strings: pa.Array) -> pa.Array:
    return pc.utf8_lower(strings)


class Lexicon:
    def __init__(self, arrays: Mapping[str, pa.Array]) -> None:
        self._arrays = arrays
        self.strings: pa.Array = arrays["strings"]
        self.folded: pa.Array = arrays["folded"]
        self.frequencies: Ints = arrays["frequencies"].to_numpy()

    def __len__(self) -> int:
        return len(self.strings)

    def __getitem__(self, value: int) -> str:
        return str(self.strings[value].as_py())

    def of_types(self, segment: int) -> Ints:
        """The value of each type of a segment."""
        return np.asarray(self._arrays[str(segment)].to_numpy())

    def find(self, text: str, ignore_case: bool = True) -> Ints:
        """The ids of a value in every case, or in this one."""
        keys, key = self.folded, folded(pa.scalar(text, pa.string())).as_py()
        first, end = (search(keys, key, key=pa.StringScalar.as_py) for search in (bisect_left, bisect_right))
        return np.array([at for at in range(first, end) if ignore_case or self[at] == text], np.int64)

    def starting_with(self, opening: str) -> Ints:
        """The ids of the values that begin so, in any case."""
        key = folded(pa.scalar(opening, pa.string())).as_py()
        first, end = (
            search(self.folded, key, key=lambda value: value.as_py()[: len(key)])
            for search in (bisect_left, bisect_right)
        )
        return np.arange(first, end)

    def matching(self, pattern: str, ignore_case: bool) -> Ints:
        """The ids of the values that a regular expression matches as a whole."""
        words = pattern.split("|")
        if all(map(_PLAIN.fullmatch, words)):
            return np.unique(
                np.concatenate([self.find(re.sub(r"\\(.)", r"\1", w), ignore_case) for w in words])
            )
        return matching(self.strings, pattern, ignore_case)


def matching(strings: pa.Array, pattern: str, ignore_case: bool = False) -> Ints:
    """Raises `pa.ArrowInvalid` for a pattern that RE2 refuses."""
    pattern = _ESCAPE_OR_SET.sub(_for_all_scripts, pattern)
    # On its own first, since the brackets around it could close one that it leaves open.
    pc.match_substring_regex(pa.array([""]), pattern)
    found = pc.match_substring_regex(strings, f"^(?:{pattern})$", ignore_case=ignore_case)
    return np.flatnonzero(found.to_numpy(zero_copy_only=False))


def _for_all_scripts(found: re.Match[str]) -> str:
    if found[0].startswith("["):
        return re.sub(r"\\.", lambda escape: _CLASSES.get(escape[0], escape[0]), found[0])
    members = _CLASSES.get(found[0].lower())
    return f"[{'^' if found[0].isupper() else ''}{members}]" if members else found[0]
