"""Tells a vertical corpus's columns apart by what they hold, since each corpus has its own order."""

from collections.abc import Sequence
from typing import NamedTuple

Rows = Sequence[Sequence[str]]


class Columns(NamedTuple):
    form: int
    lemma: int | None = None
    tag: int | None = None
    # The word's number in its sentence.
    number: int | None = None
    head: int | None = None
    label: int | None = None


def find_columns(sentences: Sequence[Rows]) -> Columns:
    """From a sample of whole sentences."""
    rows = [row for sentence in sentences for row in sentence]
    width = sorted(map(len, rows))[len(rows) // 2] if rows else 1
    sentences = [sentence for sentence in sentences if all(len(row) >= width for row in sentence)]
    rows = [row for sentence in sentences for row in sentence]
    numeric = [at for at in range(width) if rows and all(is_number(row[at]) for row in rows)]
    number = next((at for at in numeric if _mostly([_counts_up(each, at) for each in sentences])), None)
    head = next((at for at in numeric if _mostly([_are_heads(each, at) for each in sentences])), None)
    form = 1 if number == 0 and width > 1 else 0
    others = [at for at in range(form + 1, width) if at not in numeric]
    if head is None or head == form or not others:
        return Columns(form)

    label = next((at for at in others if at > head), others[-1])
    others.remove(label)
    likeness = {at: sum(row[at][:2].lower() == row[form][:2].lower() for row in rows) for at in others}
    lemma = max(others, key=likeness.__getitem__, default=None)
    if lemma is not None and likeness[lemma] < len(rows) / 2:
        lemma = None
    tag = next((at for at in others if at != lemma), None)
    return Columns(form, lemma, tag, number, head, label)


def is_number(cell: str) -> bool:
    return cell.isascii() and cell.isdigit() and len(cell) < 10


def _mostly(verdicts: list[bool]) -> bool:
    return sum(verdicts) > len(verdicts) / 2


def _counts_up(sentence: Rows, column: int) -> bool:
    return [int(row[column]) for row in sentence] == list(range(1, len(sentence) + 1))


def _are_heads(sentence: Rows, column: int) -> bool:
    heads = [int(row[column]) for row in sentence]
    # Numbers that count from 0 have a 0 too.
    is_a_count = len(heads) > 2 and heads == list(range(len(heads)))
    is_constant = len(heads) > 1 and not any(heads)
    return 0 in heads and max(heads) <= len(heads) and not is_a_count and not is_constant
