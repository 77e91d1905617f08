"""Examples from the corpus, for the report's look-up."""

import json
import re
from collections.abc import Sequence
from pathlib import Path

from pyarrow import ArrowException

from wordkiln.formats.shards import read_sentences

_WORD = re.compile(r"\w+(?:[-'’]\w+)*")
_LENGTHS = range(40, 141)
_MOST_SHARDS, _MOST_SENTENCES = 8, 60_000
_SUGGESTED = 8


def example_sentences(shards: Sequence[Path], words: Sequence[str], most_bytes: int) -> dict[str, str]:
    """A short sentence for each word that has one in a sample of the shards, while there is room."""
    wanted = {word.lower() for word in words}
    found: dict[str, str] = {}
    sample = shards[:: max(len(shards) // _MOST_SHARDS, 1)][:_MOST_SHARDS]
    for shard in sample:
        try:
            texts = [text for text in read_sentences(shard) if len(text) in _LENGTHS]
        except (OSError, ArrowException):
            # The scores do not depend on this file, and `resume` mends it.
            continue
        for text in texts[: _MOST_SENTENCES // len(sample)]:
            for word in wanted.intersection(_WORD.findall(text.lower())):
                found.setdefault(word, text)
    examples, size = {}, 0
    for word in words:
        if sentence := found.get(word.lower()):
            size += len(json.dumps([word, sentence]))
            if size > most_bytes:
                break
            examples[word] = sentence
    return examples


def suggested_words(words: Sequence[str]) -> list[str]:
    """Of words in order of frequency, some that are common and long enough not to be function words."""
    telling = [word for word in words[len(words) // 40 : len(words) // 3] if len(word) > 4 and word.isalpha()]
    chosen = telling if len(telling) >= _SUGGESTED else list(words)
    return chosen[:: max(len(chosen) // _SUGGESTED, 1)][:_SUGGESTED]
