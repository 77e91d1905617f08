"""Examples from the corpus, for the report's look-up."""

import json
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
from pyarrow import ArrowException

from wordkiln.pipeline.corpus.examples import best_rows, quotation, sentence_flaws
from wordkiln.pipeline.corpus.shard import Shard

_MOST_SHARDS = 8
_SUGGESTED = 8


def example_sentences(shards: Sequence[Shard], words: Sequence[str], most_bytes: int) -> dict[str, str]:
    """A good sentence for each word that has one in a sample of the shards, while there is room."""
    wanted = {word.lower() for word in words}
    found: dict[str, tuple[int, str]] = {}
    for shard in shards[:: max(len(shards) // _MOST_SHARDS, 1)][:_MOST_SHARDS]:
        # The scores do not depend on these files, and `resume` mends a damaged one.
        with suppress(OSError, ArrowException):
            for word, example in _best_in(shard, wanted).items():
                found[word] = min(example, found.get(word, example))
    examples, size = {}, 0
    for word in words:
        if word.lower() in found:
            sentence = quotation(found[word.lower()][1], [word])
            size += len(json.dumps([word, sentence]))
            if size > most_bytes:
                break
            examples[word] = sentence
    return examples


def _best_in(shard: Shard, wanted: set[str]) -> dict[str, tuple[int, str]]:
    """By word, the flaws and the text of its best sentence."""
    tokens = shard.tokens()
    forms = tokens.forms.lowered()
    places = np.flatnonzero(forms.is_one_of(*wanted))
    sentences = tokens.sentence_of_token[places]
    flaws = sentence_flaws(tokens)[sentences]
    best = best_rows(forms.ids[places], flaws)
    examples = zip(flaws[best].tolist(), shard.texts(sentences[best]), strict=True)
    return dict(zip(forms.take(places[best]).to_list(), examples, strict=True))


def suggested_words(words: Sequence[str]) -> list[str]:
    """Of words in order of frequency, some that are common and long enough not to be function words."""
    telling = [word for word in words[len(words) // 40 : len(words) // 3] if len(word) > 4 and word.isalpha()]
    chosen = telling if len(telling) >= _SUGGESTED else list(words)
    return chosen[:: max(len(chosen) // _SUGGESTED, 1)][:_SUGGESTED]
