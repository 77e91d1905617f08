"""The names and units of scores. It imports nothing heavy, since `status` reads it."""

from collections.abc import Sequence

SPEARMAN, SHARE_RIGHT = "spearman", "share_right"
SIGNIFICANCE = 0.05
# The kinds of benchmark that are not in the table of tasks.
WORD_PAIRS, ANALOGIES, RELATIONS = "word pairs", "analogies", "WordNet relations"
# The tests that a run makes of its own corpus.
OWN_DOCUMENTS, OWN_WORD_CLASSES = "own-documents", "own-word-classes"
_LEAST_P, _GREATEST_P = 0.001, 0.99


def score_text(score: float, measure: str) -> str:
    return f"{score:.3f}" if measure == SPEARMAN else f"{score:.1%}"


def difference_text(difference: float, interval: Sequence[float] | None, measure: str) -> str:
    """Such as `0.041 (0.005 to 0.077)`. A difference of shares is in percentage points."""
    scale, digits, unit = (1, 3, "") if measure == SPEARMAN else (100, 1, " points")
    value, *ends = (f"{scale * each:z.{digits}f}" for each in (difference, *(interval or ())))
    return f"{value}{unit} ({' to '.join(ends)})" if ends else value + unit


def p_text(p_value: float) -> str:
    """A p-value is never rounded to 0 or to 1, which would claim certainty."""
    if p_value < _LEAST_P:
        return f"< {_LEAST_P}"
    return f"> {_GREATEST_P}" if p_value > _GREATEST_P else f"{p_value:.3f}"


def p_phrase(p_value: float) -> str:
    """Such as `p = 0.020` or `p < 0.001`."""
    text = p_text(p_value)
    return f"p {text}" if text[0] in "<>" else f"p = {text}"
