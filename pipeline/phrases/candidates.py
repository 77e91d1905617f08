"""The term finder's map and reduce steps: they count every word, and every possible phrase."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wordkiln.arrays import Flags, Ints, ranges, sorted_with_order, starts_of
from wordkiln.formats.array_files import write_table
from wordkiln.formats.shards import Tokens, Trees
from wordkiln.normalization import WordRule
from wordkiln.resources.stop_words import stop_words

from ..counting import counters
from .evidence import Evidence, following, preceding
from .languages import term_rules

# Parts the words of a candidate. A treebank's word may have spaces, but never this.
SEPARATOR = "\t"
# A use repeats another if it is within this many tokens of it, which is about a paragraph.
REPEAT_WINDOW = 150
# The only annotation of the trees that is needed.
ANNOTATIONS = ("upos",)
_LONGEST_NAME, _LONGEST_TERM = 8, 5
# Without these letters at its end, a singular and its plural are mostly the same.
_ENDING = "(..)[aeiouylmnsãõéóíáê]+$"
# An odd number with no pattern, which scatters the bits of what it multiplies.
_SCATTER = np.uint64(0x9E3779B97F4A7C15)
# Beside `count`, a row has the number of its uses that:
COUNTS = {
    "name_count": "are written as a name",
    "noun_count": "are parsed as a noun or a noun phrase",
    "open_count": "have no content word before them",
    "close_count": "have no content word after them",
    "verb_count": "have an article after them, as a verb does",
    "graded_count": "are graded or predicates",
    "repeat_count": "closely follow another use",
    "acronym_count": "are followed by their acronym in brackets",
    "foreign_count": "are in a sentence of another language",
}


class _Spans(NamedTuple):
    firsts: Ints
    sizes: Ints

    @property
    def lasts(self) -> Ints:
        return self.firsts + self.sizes - 1


class CandidateCounter:
    def __init__(self, lang: str, rule: WordRule) -> None:
        self._rule, self._rules, self._stop_words = rule, term_rules(lang), frozenset(stop_words(lang))

    def count(self, shards: Iterable[Tokens | Trees]) -> pa.Table:
        """Each `text`, its `count` and its `COUNTS`. Its `family` is a hash that its plural shares."""
        text = Evidence(list(shards), self._rule, self._rules, self._stop_words)
        stems = pc.replace_substring_regex(text.words, _ENDING, r"\1")
        stem_hashes = counters.hashes_of(stems.to_pylist())
        return pa.concat_tables([_count_words(text, stem_hashes), _count_spans(text, stem_hashes)])

    def write(self, shards: Iterable[Tokens | Trees], partitions: int, path: Path) -> int:
        """Write the counts for `keep_frequent`, and return the number of tokens."""
        table = self.count(shards)
        counters.write_partitions(table, table["family"].to_numpy(), partitions, path)
        words = table.filter(pc.invert(pc.match_substring(table["text"], SEPARATOR)))
        return int(pc.sum(words["count"]).as_py() or 0)


def keep_frequent(min_count: int, maps: Sequence[Path], partition: int, path: Path) -> None:
    write_table(path, frequent([counters.read_row_group(each, partition) for each in maps], min_count))


def frequent(tables: Sequence[pa.Table], min_count: int) -> pa.Table:
    """The summed counts of all that has `min_count` uses, in the singular and the plural together."""
    table = pa.concat_tables(tables)
    families = _numbered(table["family"].to_numpy())
    counts = table["count"].to_numpy()
    is_frequent = (np.bincount(families, counts)[families] >= min_count) & (counts > 0)
    return counters.summed([table.filter(is_frequent).drop_columns("family")])


def _count_words(text: Evidence, stem_hashes: Ints) -> pa.Table:
    """A word alone is a row too, since a term is judged by its words."""
    places = np.flatnonzero(text.is_content)
    ids, size = text.word_ids[places], len(text.words)
    signs = {
        "noun_count": text.is_noun[places],
        "open_count": ~preceding(text.is_content)[places],
        "close_count": ~following(text.is_content)[places],
        "verb_count": text.is_before_article[places],
        "graded_count": text.is_graded[places],
        "repeat_count": _repeats(ids, places),
    }
    return _table(text.words, stem_hashes, np.bincount(text.word_ids, minlength=size), ids, signs)


def _count_spans(text: Evidence, stem_hashes: Ints) -> pa.Table:
    spans, is_name = _distinct(_names(text), _terms(text))
    firsts, lasts = spans.firsts, spans.lasts
    rows = _numbered(_hashes(text.word_ids, spans))
    counts = np.bincount(rows)
    examples = np.empty(len(counts), np.int64)
    examples[rows] = np.arange(len(rows))
    distinct = _Spans(firsts[examples], spans.sizes[examples])
    members = text.word_ids[ranges(*distinct)]
    offsets = starts_of(distinct.sizes)
    texts = pc.binary_join(pa.ListArray.from_arrays(offsets, text.words.take(members)), SEPARATOR)
    families = _hashes(stem_hashes[members], _Spans(offsets[:-1], distinct.sizes))
    signs = {
        "name_count": is_name,
        "noun_count": _is_noun_phrase(text, spans),
        "open_count": (text.opens_sentence | ~preceding(text.is_content))[firsts],
        "close_count": ~following(text.is_content & ~text.opens_sentence)[lasts],
        "repeat_count": _repeats(_numbered(families)[rows], firsts),
        "acronym_count": _has_acronym(text, spans),
        "foreign_count": text.is_foreign[firsts],
    }
    return _table(texts, families, counts, rows, signs)


def _table(texts: pa.Array, families: Ints, counts: Ints, rows: Ints, signs: dict[str, Flags]) -> pa.Table:
    sums = {name: np.bincount(rows[flags], minlength=len(texts)) for name, flags in signs.items()}
    columns = {"count": counts} | {name: sums.get(name, np.zeros(len(texts))) for name in COUNTS}
    return pa.table(
        {"text": texts, "family": families} | {name: each.astype(np.int32) for name, each in columns.items()}
    )


def _names(text: Evidence) -> list[_Spans]:
    """The longest rows of capitals, alone and with the links between them."""
    is_name, is_link = _is_name(text), text.is_name_link
    plain = is_name & following(is_name)
    short_link = is_name & following(is_link) & following(is_name, 2)
    long_link = is_name & following(is_link) & following(text.is_name_article, 2) & following(is_name, 3)
    linked = plain | short_link | preceding(short_link)
    linked |= long_link | preceding(long_link) | preceding(long_link, 2)
    found = []
    for joins_next in (plain, linked):
        joins_next &= ~following(text.opens_sentence)
        edges = np.flatnonzero(joins_next != preceding(joins_next))
        firsts, sizes = edges[0::2], edges[1::2] - edges[0::2] + 1
        found.append(_Spans(firsts[sizes <= _LONGEST_NAME], sizes[sizes <= _LONGEST_NAME]))
    return found


def _terms(text: Evidence) -> list[_Spans]:
    """Every short row of content words, with at most one link, so that a term's parts are counted too."""
    is_name = _is_name(text) & ~text.opens_sentence
    may_open = text.is_content & ~(is_name & preceding(is_name))
    # "Friedrich Nietzsche" is not to be lost in "philosopher Friedrich Nietzsche". "vitamin D" is a term.
    may_close = text.is_content & (~is_name | (text.is_upper_case & ~following(is_name)))
    may_follow = np.append((text.is_content | text.is_link) & ~text.opens_sentence, False)
    firsts = np.flatnonzero(may_open & may_follow[1:])
    links, found = np.zeros(len(firsts), np.int8), []
    for size in range(2, _LONGEST_TERM + 1):
        lasts = firsts + size - 1
        links += text.is_link[lasts]
        whole = firsts[may_close[lasts] & (links <= 1)]
        found.append(_Spans(whole, np.full(len(whole), size)))
        goes_on = may_follow[lasts + 1]
        firsts, links = firsts[goes_on], links[goes_on]
    return found


def _is_name(text: Evidence) -> Flags:
    is_name: Flags = text.has_capital & ~(text.opens_sentence & text.is_stop_word) & ~text.is_name_link
    return is_name


def _distinct(names: list[_Spans], terms: list[_Spans]) -> tuple[_Spans, Flags]:
    """Each span once, in the order of the text, and whether it is a name."""
    # The bits of a key are its first token, its size, and whether it is no name.
    keys = [
        (spans.firsts << 5) | (spans.sizes << 1) | is_term
        for is_term, group in enumerate((names, terms))
        for spans in group
    ]
    ordered = np.sort(np.concatenate(keys))
    ordered = ordered[np.diff(ordered >> 1, prepend=-1) != 0]
    return _Spans(ordered >> 5, (ordered >> 1) & 15), ordered & 1 == 0


def _hashes(values: Ints, spans: _Spans) -> Ints:
    """For each span, one of the values in it."""
    hashes, rows = np.zeros(len(spans.firsts), np.uint64), np.arange(len(spans.firsts))
    for place in range(_LONGEST_NAME):
        rows = rows[spans.sizes[rows] > place]
        hashes[rows] = (hashes[rows] + (values[spans.firsts[rows] + place] + 1).astype(np.uint64)) * _SCATTER
    return (hashes >> np.uint64(1)).astype(np.int64)


def _numbered(values: Ints) -> Ints:
    """A number from 0 for each distinct value."""
    numbers: Ints = pa.array(values).dictionary_encode().indices.to_numpy()
    return numbers


def _repeats(items: Ints, places: Ints) -> Flags:
    """For each use, whether the same item was used shortly before. The places ascend."""
    ordered, order = sorted_with_order(items.astype(np.int64))
    is_repeat = np.zeros(len(items), np.bool_)
    is_repeat[order[1:][(np.diff(ordered) == 0) & (np.diff(places[order]) <= REPEAT_WINDOW)]] = True
    return is_repeat


def _is_noun_phrase(text: Evidence, spans: _Spans) -> Flags:
    """Whether one of a span's tokens is a noun, and has all the others under it."""
    tops, is_top_a_noun = np.zeros(len(spans.firsts), np.int8), np.zeros(len(spans.firsts), np.bool_)
    rows = np.arange(len(spans.firsts) if text.is_noun.any() else 0)
    for place in range(_LONGEST_NAME):
        rows = rows[spans.sizes[rows] > place]
        tokens = spans.firsts[rows] + place
        heads = text.heads[tokens] - tokens + place
        is_top = (heads < 0) | (heads >= spans.sizes[rows]) | (heads == place)
        tops[rows] += is_top
        is_top_a_noun[rows] |= is_top & text.is_noun[tokens]
    return np.asarray((tops == 1) & is_top_a_noun)


def _has_acronym(text: Evidence, spans: _Spans) -> Flags:
    """As "magnetic resonance imaging (MRI)" has, and "resonance imaging (MRI)" has not."""
    rows = np.flatnonzero((text.is_before_bracket & following(text.has_capital, 2))[spans.lasts])
    firsts, lasts = spans.firsts[rows], spans.lasts[rows]
    words = zip(text.forms_at(firsts), text.forms_at(lasts), text.forms_at(lasts + 2), strict=True)
    has_acronym = np.zeros(len(spans.firsts), np.bool_)
    has_acronym[rows] = [
        acronym[0] == first[0].upper() and last[0].upper() in acronym[1:] for first, last, acronym in words
    ]
    return has_acronym
