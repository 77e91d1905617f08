"""Quotes the corpus: two sentences for each word."""

from collections.abc import Callable, Sequence
from itertools import islice

from wordkiln.analysis.propose.frequencies import Usage
from wordkiln.pipeline.corpus.examples import quotation

EXAMPLES = 2
# More than are shown, since some may be the same text.
_MOST_READ = 6


def examples_of(usages: Sequence[Usage], read_texts: Callable[[list[int]], list[str]]) -> list[list[str]]:
    """For each usage, its best sentences. They differ, unless the corpus only repeats one."""
    places = [usage.examples()[:_MOST_READ] for usage in usages]
    texts = iter(read_texts([place for each in places for place in each]))
    chosen = []
    for usage, each in zip(usages, places, strict=True):
        sentences = list(islice(texts, len(each)))
        distinct = list(dict.fromkeys(sentences))
        repeats = sentences[len(distinct) :]
        chosen.append([quotation(text, usage.forms) for text in (distinct + repeats)[:EXAMPLES]])
    return chosen
