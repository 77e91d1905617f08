"""Makes one token, and one node of a tree, of tokens in a row: a phrase, or the pieces of `well-known`."""

from typing import NamedTuple

import numpy as np

from wordkiln.arrays import Flags, Ints, ranges, starts_of
from wordkiln.formats.shards import Strings, Tokens, Trees

_ROOT = -1


class Spans(NamedTuple):
    """Span i has the tokens from `firsts[i]` up to `ends[i]`. They ascend, and do not overlap."""

    firsts: Ints
    ends: Ints
    # The word that each becomes.
    words: Strings

    def members(self) -> Ints:
        return ranges(self.firsts, self.ends - self.firsts)

    def places(self) -> Ints:
        """Where each stands once all are joined."""
        return self.firsts - self.removed_before()[:-1]

    def removed_before(self) -> Ints:
        """How many tokens the joining takes away before each span, and in all."""
        return starts_of(self.ends - self.firsts - 1)


def split_words(parsed: Tokens, whole: Tokens) -> Spans:
    """Where a parser has cut up a word that `whole`, the same sentences, has as one token."""
    parsed_offsets, whole_offsets = _offsets(parsed), _offsets(whole)
    # Letters alone are cut only with reason, as Portuguese "ao" is into "a o".
    may_be_cut = ~np.fromiter(map(str.isalpha, whole.forms.table), np.bool_, len(whole.forms.table))
    may_be_cut &= _lengths(whole.forms.table) > 1
    sentences = min(len(parsed.starts), len(whole.starts)) - 1
    words = np.flatnonzero(may_be_cut.take(whole.forms.ids[: whole.starts[sentences]]))
    sentence = np.searchsorted(whole.starts, words, side="right") - 1
    # A sentence that is respelt, or has no tree, ends at another shift than it starts with.
    shifts = parsed_offsets[parsed.starts[: sentences + 1]] - whole_offsets[whole.starts[: sentences + 1]]
    is_same_text = shifts[sentence] == shifts[sentence + 1]
    words, shift = words[is_same_text], shifts[sentence[is_same_text]]
    opening, closing = whole_offsets[words] + shift, whole_offsets[words + 1] + shift
    firsts, ends = np.searchsorted(parsed_offsets, opening), np.searchsorted(parsed_offsets, closing)
    is_cut = (ends - firsts > 1) & (parsed_offsets[firsts] == opening) & (parsed_offsets[ends] == closing)
    return Spans(firsts[is_cut], ends[is_cut], whole.forms.take(words[is_cut]).trimmed())


def join_tokens(tokens: Tokens, spans: Spans) -> Tokens:
    return _joined_tokens(tokens, spans, _is_kept(len(tokens), spans))


def join_trees(trees: Trees, spans: Spans, lemmas: Strings | None = None) -> Trees:
    """Each span gets the head, label and tags of its highest token, and the dependents of them all.

    Its lemma is its word, unless `lemmas` are given.
    """
    if not len(spans.firsts):
        return trees
    tokens, is_kept = trees.tokens, _is_kept(len(trees.tokens), spans)
    heads = trees.head_places(_ROOT)
    node_of = np.cumsum(is_kept) - 1
    nodes = spans.places()
    # For each node, the token that speaks for it in the tree, and its last.
    speakers = np.flatnonzero(is_kept)
    lasts = np.append(speakers[1:], len(tokens)) - 1
    speakers[nodes] = _highest(spans, heads)

    joined = _joined_tokens(tokens, spans, is_kept)
    heads = heads[speakers]
    new_heads = node_of[heads] - np.repeat(joined.starts[:-1], joined.lengths) + 1
    annotations = {name: column.take(speakers) for name, column in trees.annotations.items()}
    if "lemma" in annotations:
        annotations["lemma"] = replaced(annotations["lemma"], nodes, lemmas or spans.words)
    return Trees(
        tokens=joined,
        space_after=trees.space_after[lasts],
        heads=np.where(heads == _ROOT, 0, new_heads),
        labels=trees.labels.take(speakers),
        annotations=annotations,
    )


def replaced(strings: Strings, places: Ints, new: Strings) -> Strings:
    """With other strings at some places. The table may then hold a string twice."""
    ids = strings.ids.astype(np.int32)
    ids[places] = new.ids + len(strings.table)
    return Strings(strings.table + new.table, ids)


def _joined_tokens(tokens: Tokens, spans: Spans, is_kept: Flags) -> Tokens:
    forms = replaced(tokens.forms.take(is_kept), spans.places(), spans.words)
    return Tokens(forms, tokens.starts - spans.removed_before()[np.searchsorted(spans.firsts, tokens.starts)])


def _is_kept(size: int, spans: Spans) -> Flags:
    """A span's first token keeps its place."""
    is_kept = np.ones(size, np.bool_)
    is_kept[spans.members()] = False
    is_kept[spans.firsts] = True
    return is_kept


def _highest(spans: Spans, heads: Ints) -> Ints:
    """Each span's token that is nearest the root, or the last of several. Any other could close a cycle."""
    sizes, members = spans.ends - spans.firsts, spans.members()
    span = np.repeat(np.arange(len(sizes)), sizes)
    hangs_outside = (heads[members] < spans.firsts[span]) | (heads[members] >= spans.ends[span])
    members, span = members[hangs_outside], span[hangs_outside]
    highest = spans.firsts.copy()
    is_open = np.ones(len(sizes), np.bool_)
    is_alone = np.bincount(span, minlength=len(sizes))[span] == 1
    # Climb from all of a span's tokens at once: the first to reach the root wins.
    reached = np.where(is_alone, _ROOT, heads[members])
    for _ in range(len(heads)):
        has_won = reached == _ROOT
        np.maximum.at(highest, span[has_won], members[has_won])
        is_open[span[has_won]] = False
        climbs = is_open[span]
        if not climbs.any():
            break
        members, span, reached = members[climbs], span[climbs], heads[reached[climbs]]
    return highest


def _offsets(tokens: Tokens) -> Ints:
    """Where each token starts, and the last ends, in the shard's text without its spaces."""
    return starts_of(_lengths(tokens.forms.table).take(tokens.forms.ids))


def _lengths(strings: list[str]) -> Ints:
    return np.fromiter(map(len, strings), np.int64, len(strings))
