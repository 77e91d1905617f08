"""Finds the dependency contexts that two words share most, and a sentence of the corpus for each."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from wordkiln.arrays import Flags, Ints
from wordkiln.formats.array_files import read_table
from wordkiln.formats.counts import SHARDS_PER_ID_FILE
from wordkiln.formats.run_folder import CountsFolder
from wordkiln.formats.shards import Trees
from wordkiln.pipeline.contexts.recipes import PairSettings
from wordkiln.pipeline.corpus.examples import best_rows, sentence_flaws
from wordkiln.pipeline.corpus.pairs import selected_pairs
from wordkiln.pipeline.corpus.reader import Corpus
from wordkiln.pipeline.counting.ids import ContextIds, WordIds, find_pairs

_SHOWN_CONTEXTS = 3


@dataclass(frozen=True)
class SharedContext:
    context: str
    # For each of the two words.
    counts: tuple[int, int]
    sentences: tuple[str, str]


@dataclass(frozen=True)
class Explanation:
    word: str
    other: str
    contexts: list[SharedContext]


class _Association(NamedTuple):
    """Of a word with a context."""

    times: int
    # That count, times their pointwise mutual information.
    weight: float


# A word's id and a context's.
_Pair = tuple[int, int]


def explain_pairs(corpus: Corpus, product: str, pairs: Sequence[tuple[str, str]]) -> list[Explanation]:
    """Explain each pair of words by the contexts that are one of the run's products."""
    settings = PairSettings.of(corpus.require(product, verify=False).settings)
    counts = corpus.folder.counts(product)
    word_ids, context_ids = WordIds(counts.words), ContextIds(counts.contexts)
    contexts = read_table(counts.contexts)
    ids = {word: word_ids.of_word(word) for pair in pairs for word in pair}
    is_wanted = np.isin(np.arange(len(word_ids)), list(ids.values()))
    if corpus.conditions:
        occurrences, totals = _selected_occurrences(corpus, product, is_wanted, len(contexts))
    else:
        occurrences, totals = _occurrences(counts, is_wanted), contexts["count"].to_numpy()
    profiles = {word: _profile(occurrences, ids[word], totals) for word in ids}
    chosen = {(word, other): _most_shared(profiles[word], profiles[other]) for word, other in pairs}

    def locate(trees: Trees) -> tuple[Ints, Ints]:
        found = find_pairs(trees, word_ids, context_ids, settings)
        return np.column_stack([found.word_ids, context_ids(found.context_keys)]), found.tokens

    wanted = {(ids[word], context) for pair in pairs for context in chosen[pair] for word in pair}
    examples = _examples(corpus, locate, occurrences, wanted)
    words = read_table(counts.words)["word"]

    def shared(word: str, other: str, context: int) -> SharedContext:
        return SharedContext(
            context=f"{contexts['relation'][context]}_{words[contexts['word_id'][context].as_py()]}",
            counts=(profiles[word][context].times, profiles[other][context].times),
            sentences=(examples[ids[word], context], examples[ids[other], context]),
        )

    return [Explanation(*pair, [shared(*pair, context) for context in chosen[pair]]) for pair in pairs]


def _occurrences(counts: CountsFolder, is_wanted: Flags) -> Ints:
    """Rows of (word, context, a guess at the number of the shard) for every pair of the wanted words."""
    found = []
    for number, path in enumerate(counts.id_files()):
        pairs = np.load(path, mmap_mode="r")
        rows = np.flatnonzero(is_wanted[pairs[:, 0]])
        # As if the file's shards were all of one size.
        guesses = SHARDS_PER_ID_FILE * number + SHARDS_PER_ID_FILE * rows // max(len(pairs), 1)
        found.append(np.column_stack([pairs[rows], guesses]))
    return np.concatenate(found)


def _selected_occurrences(corpus: Corpus, product: str, is_wanted: Flags, contexts: int) -> tuple[Ints, Ints]:
    """The same rows for the selected documents alone, and each context's count in those."""
    found, totals = [], np.zeros(contexts, np.int64)
    for shard, pairs in enumerate(selected_pairs(corpus, product)):
        np.add.at(totals, pairs[:, 1], 1)
        own = pairs[is_wanted[pairs[:, 0]]]
        found.append(np.column_stack([own, np.full(len(own), shard)]))
    return np.concatenate(found), totals


def _profile(occurrences: Ints, word: int, totals: Ints) -> dict[int, _Association]:
    """By context, for those that the word has. `totals` counts each context over all words."""
    contexts, counts = np.unique(occurrences[occurrences[:, 0] == word, 1], return_counts=True)
    pmi = np.log(counts / max(counts.sum(), 1) / (totals[contexts] / totals.sum()))
    associations = map(_Association, counts.tolist(), (counts * pmi).tolist())
    return dict(zip(contexts.tolist(), associations, strict=True))


def _most_shared(one: dict[int, _Association], other: dict[int, _Association]) -> list[int]:
    """What two words share of a context is the smaller of their weights."""
    shares = {
        context: min(one[context].weight, other[context].weight) for context in sorted(one.keys() & other)
    }
    positive = [context for context, share in shares.items() if share > 0]
    return sorted(positive, key=lambda context: -shares[context])[:_SHOWN_CONTEXTS]


def _examples(
    corpus: Corpus,
    locate: Callable[[Trees], tuple[Ints, Ints]],
    occurrences: Ints,
    wanted: set[_Pair],
) -> dict[_Pair, str]:
    """Reads first the shard that seems to hold most of what is missing."""
    reader, shards = corpus.word_reader(), corpus.shards(parsed=True, verify=False, corrected=False)
    likely_in: defaultdict[int, set[_Pair]] = defaultdict(set)
    has_wanted_context = np.isin(occurrences[:, 1], [context for _, context in wanted])
    for word, context, shard in occurrences[has_wanted_context].tolist():
        if (word, context) in wanted:
            likely_in[shard].add((word, context))
    found: dict[_Pair, str] = {}
    unread = set(range(len(shards)))

    def priority(shard: int) -> tuple[int, bool, int]:
        # A wrong guess is still in the right id file.
        first = shard - shard % SHARDS_PER_ID_FILE
        is_near = any(likely_in[other] - found.keys() for other in range(first, first + SHARDS_PER_ID_FILE))
        return len(likely_in[shard] - found.keys()), is_near, -shard

    while (missing := wanted - found.keys()) and unread:
        shard = max(unread, key=priority)
        unread.remove(shard)
        trees = reader.trees(shards[shard].name).keeping(corpus.selected_sentences(shard))
        pairs, tokens = locate(trees)
        rows = np.flatnonzero(np.isin(pairs[:, 1], [context for _, context in missing]))
        pairs, sentences = pairs[rows].astype(np.int64), trees.tokens.sentence_of_token[tokens[rows]]
        best = best_rows(pairs[:, 0] << 32 | pairs[:, 1], sentence_flaws(trees.tokens)[sentences])
        for (word, context), text in zip(
            pairs[best].tolist(), shards[shard].texts(sentences[best]), strict=True
        ):
            if (word, context) in missing:
                found[word, context] = text
    return found
