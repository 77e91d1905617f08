"""Quotes the corpus: two sentences for each word."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from wordkiln.analysis.propose.frequencies import Usage
from wordkiln.formats.shards import read_table

EXAMPLES = 2
_LONGEST = 300
# More than are shown, since some may be the same text.
_MOST_READ = 6


def examples_of(usages: Sequence[Usage], sentence_shards: Sequence[Path]) -> list[list[str]]:
    """For each usage, its best sentences. They differ, unless the corpus only repeats one."""
    places = [usage.examples()[:_MOST_READ] for usage in usages]
    wanted: dict[int, list[int]] = defaultdict(list)
    for shard, sentence in {place for each in places for place in each}:
        wanted[shard].append(sentence)
    texts: dict[tuple[int, int], str] = {}
    for shard, numbers in wanted.items():
        column = read_table(sentence_shards[shard], ["text"])["text"].take(numbers)
        texts |= {(shard, number): text for number, text in zip(numbers, column.to_pylist(), strict=True)}
    chosen = []
    for usage, each in zip(usages, places, strict=True):
        sentences = [texts[place] for place in each]
        distinct = list(dict.fromkeys(sentences))
        repeats = sentences[len(distinct) :]
        chosen.append([_excerpt(text, usage) for text in (distinct + repeats)[:EXAMPLES]])
    return chosen


def _excerpt(sentence: str, usage: Usage) -> str:
    """On one line and, if it is long, only around the word."""
    if not sentence.isprintable():
        sentence = "".join(char if char.isprintable() else " " for char in sentence)
    text = " ".join(sentence.split())
    if len(text) <= _LONGEST:
        return text
    any_form = "|".join(map(re.escape, usage.forms))
    found = re.search(rf"\b(?:{any_form})\b", text, re.IGNORECASE)
    middle = found.start() if found else 0
    start = min(max(middle - _LONGEST // 2, 0), len(text) - _LONGEST)
    end = start + _LONGEST
    return ("… " if start else "") + text[start:end].strip() + (" …" if end < len(text) else "")
