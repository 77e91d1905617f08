"""Which sentences make good examples, and how a long one is quoted."""

import re
from collections.abc import Iterable

import numpy as np

from wordkiln.arrays import Flags, Ints
from wordkiln.formats.shards import Tokens

# An example reads best at about this many tokens.
_IDEAL_LENGTH, _LENGTH_STEP = 18, 8
_FLAW_OF_A_FRAGMENT, _FLAW_OF_CLUTTER, MOST_FLAWS = 3, 4, 15
_LONGEST_QUOTATION = 300


def sentence_flaws(tokens: Tokens, is_clutter: Flags | None = None) -> Ints:
    """From 0 to `MOST_FLAWS`. A good example is a whole sentence of middling length, with little clutter.

    By default, clutter is every token that is not all letters.
    """
    if is_clutter is None:
        is_clutter = ~tokens.forms.flags(str.isalpha)
    lengths = tokens.lengths
    flaws = np.abs(lengths - _IDEAL_LENGTH) // _LENGTH_STEP
    clutter = np.bincount(tokens.sentence_of_token, is_clutter, len(lengths))
    flaws += (_FLAW_OF_CLUTTER * clutter / np.maximum(lengths, 1)).astype(np.int64)
    filled = np.flatnonzero(lengths)
    has_capital = tokens.forms.take(tokens.starts[filled]).trimmed().flags(lambda form: form != form.lower())
    has_stop = tokens.forms.take(tokens.starts[filled + 1] - 1).trimmed().is_one_of(*".!?")
    flaws[filled[~(has_capital & has_stop)]] += _FLAW_OF_A_FRAGMENT
    return np.asarray(np.minimum(flaws, MOST_FLAWS))


def best_rows(keys: Ints, flaws: Ints) -> Ints:
    """For each distinct key, in ascending order, the first of its rows that has the fewest flaws."""
    order = np.lexsort((flaws, keys))
    return order[np.unique(keys[order], return_index=True)[1]]


def word_pattern(*words: str) -> re.Pattern[str]:
    """Finds any of these words, or phrases of the vocabulary, in a sentence."""
    spellings = "|".join(re.escape(word).replace("_", "[ _]") for word in words)
    return re.compile(rf"(?<!\w)({spellings})(?!\w)", re.IGNORECASE)


def quotation(sentence: str, words: Iterable[str], length: int = _LONGEST_QUOTATION) -> str:
    """The sentence on one line. A long one is cut, between words, to the part that has one of `words`."""
    if not sentence.isprintable():
        sentence = "".join(char if char.isprintable() else " " for char in sentence)
    text = " ".join(sentence.split())
    if len(text) <= length:
        return text
    found = word_pattern(*words).search(text)
    middle = found.start() if found else 0
    start = min(max(middle - length // 2, 0), len(text) - length)
    end = start + length
    quoted = text[start:end]
    if start:
        quoted = "… " + quoted.split(" ", 1)[-1]
    if end < len(text):
        quoted = quoted.rsplit(" ", 1)[0] + " …"
    return quoted
