"""Questions that a corpus answers by itself: which passages belong together, and each word's usual class.

They come from a fixed number of shards, so they cost the same for a corpus of any size.
"""

import re
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

import numpy as np

from wordkiln.formats.layout import ORIGIN_COLUMNS, PASSAGE_SIZE

from .shard import Shard

_SHARDS_FOR_PASSAGES, _SHARDS_FOR_WORDS = 48, 10
_MOST_PAIRS, _MOST_WORDS = 2000, 5000
# With fewer documents than this, their sections count as documents.
_WANTED_PAIRS = 1000
# In characters. A passage has about 40 words, and those of a pair are about 170 words apart.
_PASSAGE, _SECTION, _LEAST_TEXT = 250, 1500, 20
# The most of a short text that each of its ends takes, so that no word of one is next to the other.
_END_SHARE = 0.4
_COMMON_WORDS = 100
_LEAST_USES = 5
_WORD = re.compile(r"[\u3040-\u9fff]|\w+")

Pair = tuple[str, str]


def passage_pairs(shards: Sequence[Shard]) -> list[Pair]:
    """The two ends of a section of each of many documents. A short document is one section."""
    documents: dict[tuple[str, ...], list[list[str]]] = defaultdict(list)
    for shard in _spread(shards, _SHARDS_FOR_PASSAGES):
        sentences, passages = iter(shard.texts()), shard.passages()
        origins = zip(*(passages[name].to_pylist() for name in ORIGIN_COLUMNS), strict=True)
        for origin, size in zip(origins, passages[PASSAGE_SIZE].to_pylist(), strict=True):
            documents[origin] += _sections(islice(sentences, size))
    sections = _one_from_each(list(documents.values()))
    pairs = ends_of(map(" ".join, sections))
    if _belong_together(pairs):
        return pairs
    # In a file of shuffled sentences, only a sentence's own words belong together.
    return ends_of(max(section, key=len) for section in sections)


def word_classes(shards: Sequence[Shard]) -> dict[str, str]:
    """The class that a word has in most of its uses: its finest tag, or without a tagger its relation."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for shard in _spread(shards, _SHARDS_FOR_WORDS):
        trees = shard.trees(["xpos", "upos"])
        columns = [trees.annotations[name] for name in ("xpos", "upos") if name in trees.annotations]
        tags = next((each for each in columns if len(each.table) > 1), trees.labels)
        forms = trees.tokens.forms.lowered()
        keys, uses = np.unique(forms.ids.astype(np.int64) * len(tags.table) + tags.ids, return_counts=True)
        for key, count in zip(keys.tolist(), uses.tolist(), strict=True):
            form, tag = divmod(key, len(tags.table))
            counts[forms.table[form]][tags.table[tag]] += count
    classes = {}
    for word, by_tag in sorted(counts.items()):
        [(usual, count)] = by_tag.most_common(1)
        if word[:1].isalpha() and by_tag.total() >= _LEAST_USES and 2 * count > by_tag.total():
            classes[word] = usual
    words = list(classes)
    return {words[at]: classes[words[at]] for at in _shuffled(len(words))[:_MOST_WORDS]}


def _spread(shards: Sequence[Shard], most: int) -> list[Shard]:
    return [shards[at] for at in np.linspace(0, len(shards) - 1, min(most, len(shards))).round().astype(int)]


def _shuffled(count: int) -> list[int]:
    order: list[int] = np.random.default_rng(0).permutation(count).tolist()
    return order


def _sections(sentences: Iterable[str]) -> Iterator[list[str]]:
    """Runs of whole sentences. What is left after the last full one is no section."""
    section: list[str] = []
    size, is_short = 0, True
    for sentence in sentences:
        section.append(sentence)
        size += len(sentence) + 1
        if size >= _SECTION:
            yield section
            section, size, is_short = [], 0, False
    if is_short and size > _LEAST_TEXT:
        yield section


def _one_from_each(documents: list[list[list[str]]]) -> list[list[str]]:
    """A random section of each document, and then more of them while there are too few."""
    sections = [(number, section) for number, own in enumerate(documents) for section in own]
    sizes = [sum(map(len, section)) for _, section in sections]
    # Stubs are left out, unless most texts are that short.
    least_size = min(statistics.median(sizes or [0]), _PASSAGE / _END_SHARE)
    taken: Counter[int] = Counter()
    rounds = defaultdict(list)
    for at in _shuffled(len(sections)):
        if sizes[at] >= least_size:
            number, section = sections[at]
            rounds[taken[number]].append(section)
            taken[number] += 1
    ordered = [section for own in rounds.values() for section in own]
    return ordered[: min(max(len(taken), _WANTED_PAIRS), _MOST_PAIRS)]


def ends_of(texts: Iterable[str]) -> list[Pair]:
    """Each text's first and last words. A passage that stands twice would have two right answers."""
    pairs, seen = [], set()
    for text in texts:
        size = min(_PASSAGE, int(_END_SHARE * len(text)))
        # A text without spaces is cut between any two characters.
        first, last = text[: size + 1].rsplit(" ", 1)[0], text[-size - 1 :].split(" ", 1)[-1]
        if len(text) >= _LEAST_TEXT and first not in seen and last not in seen:
            pairs.append((first, last))
            seen |= {first, last}
    return pairs


def _belong_together(pairs: list[Pair]) -> bool:
    """Whether the passages of a pair share clearly more uncommon words than those of two pairs do."""
    firsts, lasts = ([set(_WORD.findall(pair[side].lower())) for pair in pairs] for side in (0, 1))
    counts = Counter(word for words in firsts + lasts for word in sorted(words))
    common = {word for word, _ in counts.most_common(_COMMON_WORDS)}

    def shared(partners: list[set[str]]) -> int:
        return sum(len((one & other) - common) for one, other in zip(firsts, partners, strict=True))

    return shared(lasts) >= 1.5 * shared(lasts[1:] + lasts[:1])
