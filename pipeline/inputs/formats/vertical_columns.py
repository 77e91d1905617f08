"""Tells a vertical corpus's columns apart, by their names or by what they hold. Each has its own order."""

import re
from collections.abc import Sequence
from typing import NamedTuple

Rows = Sequence[Sequence[str]]

# As the Language Bank of Finland and Korp declare them.
_DECLARATION = re.compile(r"<!--\s*#?(?:vrt\s+)?positional[- ]attributes:([^>\n]*)-->", re.IGNORECASE)
# What each of `Columns` may be called, the likeliest first.
_NAMES = {
    "form": ("word", "form", "token"),
    "lemma": ("lemma", "baseform"),
    "tag": ("pos", "xpos", "tag", "upos"),
    "number": ("ref", "id", "index"),
    "head": ("dephead", "head", "parent"),
    "label": ("deprel", "rel", "relation"),
}
# What some corpora have in place of the root's head.
_NO_HEAD = ("", "_", "-")


class Columns(NamedTuple):
    form: int
    lemma: int | None = None
    tag: int | None = None
    # The word's number in its sentence.
    number: int | None = None
    head: int | None = None
    label: int | None = None


def column_names(text: str) -> list[str]:
    declaration = _DECLARATION.search(text)
    # A slash marks a column whose values are sets.
    return declaration[1].lower().replace("/", "").split() if declaration else []


def find_columns(sentences: Sequence[Rows], names: Sequence[str] = ()) -> Columns:
    """From a sample of whole sentences, and the names that the file gives its columns."""
    named = {
        role: next(names.index(name) for name in known if name in names)
        for role, known in _NAMES.items()
        if set(known).intersection(names)
    }
    # A word alone cannot show which of its blank cells is a head.
    sentences = [_with_roots_in_each_column(each) for each in sentences if len(each) > 1] or sentences
    rows = [row for sentence in sentences for row in sentence]
    if {"form", "head", "label"} <= named.keys():
        heads = [row[named["head"]] for row in rows if len(row) > named["head"]]
        is_parsed = _mostly(list(map(is_number, heads))) and set(heads) != {"0"}
        return Columns(**named) if is_parsed else Columns(named["form"])
    found = first_columns(sentences)
    if found.head is None or found.label is None:
        return Columns(named.get("form", found.form))
    # A second column of lemmas, such as one that marks compounds, is no tag.
    taken = (found.lemma, found.number, found.head, found.label)
    rows = [row for row in rows if len(row) > max(found.head, found.label)]
    others = [at for at in range(found.form + 1, min(map(len, rows))) if at not in taken]
    tags = (at for at in others if not _mostly([_is_wordlike(row, at, found.form) for row in rows]))
    return found._replace(tag=next(tags, None))._replace(**named)


def with_roots(heads: Sequence[str]) -> Sequence[str]:
    """With 0 for a head that is left blank, in a sentence that has no other root."""
    if "0" in heads or (len(heads) > 1 and not any(map(is_number, heads))):
        return heads
    return ["0" if head in _NO_HEAD else head for head in heads]


def _with_roots_in_each_column(sentence: Rows) -> Rows:
    if len(set(map(len, sentence))) > 1 or len(sentence) < 2:
        return sentence
    return list(zip(*map(with_roots, zip(*sentence, strict=True)), strict=True))


def _is_wordlike(row: Sequence[str], column: int, form: int) -> bool:
    return is_number(row[column]) or row[column][:2].lower() == row[form][:2].lower()


def first_columns(sentences: Sequence[Rows]) -> Columns:
    """By what they hold alone, which is all that release 0.2.0 went by."""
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
