"""The map step of `--phrases auto`: counts every word, and every row of words that could be a phrase."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wordkiln.arrays import Flags, Ints, ranges, starts_of
from wordkiln.formats.shards import Tokens, Trees
from wordkiln.normalization import WordRule
from wordkiln.resources.stop_words import stop_words

from ..counting.counters import hashes_of

# Parts the words of a candidate. A treebank's word may have spaces, but never this.
SEPARATOR = "\t"
_MOST_WORDS = 8
# What may stand between the capitals of a name, as in "Rio de Janeiro", and what may follow that.
_LINKS = [
    "of",
    "upon",
    "de",
    "da",
    "do",
    "das",
    "dos",
    "del",
    "della",
    "di",
    "du",
    "des",
    "von",
    "van",
    "ibn",
]
_ARTICLES = ["the", "la", "las", "los", "le", "o", "a", "os", "as", "der", "den"]
# Labels that tie a word to the rest of its name or term, in UD, the English models and TIGER.
_TIGHT_LABELS = ("compound", "flat", "fixed", "name", "mwe", "nn", "pnc")
_WORD = r"^\pL[\pL\pM\pN.'&+ -]{0,40}$"


class Candidates(NamedTuple):
    # Each `text`, its `count`, and how many of those times it was written as a name or parsed as a term.
    table: pa.Table
    # For each row, a number that is the same wherever its text is counted.
    hashes: Ints
    tokens: int


class _Runs(NamedTuple):
    firsts: Ints
    ends: Ints


class _Text(NamedTuple):
    """For each token of some shards, what it is."""

    is_word: Flags
    has_capital: Flags
    is_stop_word: Flags
    is_link: Flags
    is_article: Flags
    opens_sentence: Flags
    # By the parse: whether it is in one name or compound with the next, or so with its adjective.
    is_tied: Flags
    is_modified: Flags


class CandidateCounter:
    def __init__(self, lang: str, rule: WordRule) -> None:
        self._rule, self._stop_words = rule, pa.array(sorted(stop_words(lang)), pa.string())

    def count(self, shards: Iterable[Tokens | Trees]) -> Candidates:
        group = list(shards)
        words, word_of_token, text = self._read(group)
        firsts, sizes, is_name, is_term = _distinct(_names(text), _terms(text), _neighbors(text))
        members = words.take(word_of_token[ranges(firsts, sizes)])
        texts = pc.binary_join(pa.ListArray.from_arrays(starts_of(sizes), members), SEPARATOR)

        distinct = texts.dictionary_encode()
        row_of_text, size = distinct.indices.to_numpy(), len(distinct.dictionary)
        word_hashes, text_hashes = hashes_of(words.to_pylist()), np.zeros(size, np.int64)
        text_hashes[row_of_text] = word_hashes[word_of_token[firsts]] + word_hashes[word_of_token[firsts + 1]]

        # A word alone is a row too, since phrases are scored against their words' counts.
        never = np.zeros(len(words), np.int64)
        table = pa.table(
            {
                "text": pa.concat_arrays([words, distinct.dictionary]),
                "count": np.append(
                    np.bincount(word_of_token, minlength=len(words)), np.bincount(row_of_text)
                ),
                "name_count": np.append(never, np.bincount(row_of_text[is_name], minlength=size)),
                "term_count": np.append(never, np.bincount(row_of_text[is_term], minlength=size)),
            }
        )
        return Candidates(table, np.append(word_hashes, text_hashes), len(word_of_token))

    def _read(self, shards: list[Tokens | Trees]) -> tuple[pa.Array, Ints, _Text]:
        """The distinct words in lower case, each token's number among them, and what each token is."""
        sentences = [shard.tokens if isinstance(shard, Trees) else shard for shard in shards]
        spellings = pa.chunked_array([tokens.forms.to_arrow() for tokens in sentences])
        spellings = spellings.unify_dictionaries().combine_chunks()
        forms, form_of_token = spellings.dictionary, spellings.indices.to_numpy()
        lowered = pa.array(map(self._rule.lower, forms.to_pylist()), pa.string())
        words = lowered.dictionary_encode()

        def of_tokens(flags: pa.Array) -> Flags:
            of_forms: Flags = np.asarray(flags)
            return np.take(of_forms, np.asarray(form_of_token, np.int32))

        is_proper, is_tied, is_modified = map(np.concatenate, zip(*map(_syntax, shards), strict=True))
        is_word = of_tokens(pc.match_substring_regex(forms, _WORD))
        text = _Text(
            is_word=is_word,
            has_capital=is_word
            & (of_tokens(pc.utf8_is_upper(pc.utf8_slice_codeunits(forms, 0, 1))) | is_proper),
            is_stop_word=of_tokens(pc.is_in(lowered, self._stop_words)),
            is_link=of_tokens(pc.is_in(forms, pa.array(_LINKS))),
            is_article=of_tokens(pc.is_in(forms, pa.array(_ARTICLES))),
            opens_sentence=np.concatenate(list(map(_opens_sentence, sentences))),
            is_tied=is_tied,
            is_modified=is_modified,
        )
        return words.dictionary, words.indices.to_numpy().take(form_of_token), text


def _names(text: _Text) -> list[_Runs]:
    """Capitals in a row, alone and with the links between them."""
    is_name = text.has_capital & ~(text.opens_sentence & text.is_stop_word) & ~text.is_link
    plain = is_name & _next(is_name)
    short_link = is_name & _next(text.is_link) & _next(is_name, 2)
    long_link = is_name & _next(text.is_link) & _next(text.is_article, 2) & _next(is_name, 3)
    linked = plain | short_link | _previous(short_link) | long_link | _previous(long_link)
    return [_runs(plain, text), _runs(linked | _previous(long_link, 2), text)]


def _terms(text: _Text) -> list[_Runs]:
    """What the parse ties together, alone and with its adjective, and the likes of "point of view"."""
    # "Friedrich Nietzsche" is not to be lost in "philosopher Friedrich Nietzsche".
    may_join = text.is_word & _next(text.is_word) & (text.has_capital | ~_next(text.has_capital))
    is_content = text.is_word & ~text.is_stop_word
    tied = text.is_tied & may_join
    modified = text.is_modified & may_join & is_content & _next(is_content)
    may_open, may_follow = _small_content(text)
    linked = np.flatnonzero(may_open & _next(text.is_link & ~text.opens_sentence) & _next(may_follow, 2))
    return [_runs(tied, text), _runs(tied | modified, text), _Runs(linked, linked + 3)]


def _neighbors(text: _Text) -> list[_Runs]:
    """Small words in a row that are no stop words: each two, and all."""
    may_open, may_follow = _small_content(text)
    joins_next = may_open & _next(may_follow)
    pairs = np.flatnonzero(joins_next)
    return [_Runs(pairs, pairs + 2), _runs(joins_next, text)]


def _small_content(text: _Text) -> tuple[Flags, Flags]:
    """The words that may open a term, and those that may go on with one."""
    is_content = text.is_word & ~text.is_stop_word
    may_open = is_content & (~text.has_capital | text.opens_sentence)
    return may_open, is_content & ~text.has_capital & ~text.opens_sentence


def _syntax(shard: Tokens | Trees) -> tuple[Flags, Flags, Flags]:
    """For each token: whether it is a proper noun, `is_tied` and `is_modified`."""
    if isinstance(shard, Tokens):
        nothing = np.zeros(len(shard), np.bool_)
        return nothing, nothing, nothing
    tokens, labels = shard.tokens, shard.labels
    is_tight = labels.flags(lambda label: label.partition(":")[0] in _TIGHT_LABELS and ":prt" not in label)
    places = np.arange(len(tokens))
    heads = shard.head_places(places)
    # A word's unit is named after the word at its top.
    units = np.where(is_tight, heads, places)
    for _ in range(3):
        units = units[units]
    is_tied = np.append(units[:-1] == units[1:], False)[: len(tokens)]
    modified = np.where(labels.is_one_of("amod") & (heads != places), units[heads], -1)
    is_modified = (modified[:-1] == units[1:]) | (modified[1:] == units[:-1])
    tags = shard.annotations.get("upos")
    is_proper = tags.is_one_of("PROPN") if tags else np.zeros(len(tokens), np.bool_)
    return is_proper, is_tied, np.append(is_modified, False)[: len(tokens)]


def _runs(joins_next: Flags, text: _Text) -> _Runs:
    """The longest rows of tokens that each join the next, within a sentence."""
    joins_next = joins_next & ~_next(text.opens_sentence)
    edges = np.flatnonzero(joins_next != _previous(joins_next))
    firsts, lasts = edges[0::2], edges[1::2]
    # A parser that does not know the language of "Tour de la Bourse" may end a compound anywhere in it.
    is_cut_short = text.is_link[lasts - 1] & text.is_article[lasts]
    return _Runs(firsts[~is_cut_short], lasts[~is_cut_short] + 1)


def _distinct(names: list[_Runs], terms: list[_Runs], others: list[_Runs]) -> tuple[Ints, Ints, Flags, Flags]:
    """Each proposed row once: its first token, its size, and whether it is a name, and a term."""

    def keys(runs: list[_Runs]) -> Ints:
        firsts, ends = map(np.concatenate, zip(*runs, strict=True))
        packed: Ints = firsts * (_MOST_WORDS + 1) + ends - firsts
        return packed.compress(ends - firsts <= _MOST_WORDS)

    by_kind = list(map(keys, (names, terms, others)))
    # A stable sort is quick on these few ascending stretches.
    proposed = np.sort(np.concatenate(by_kind), kind="stable")
    distinct = proposed[np.diff(proposed, prepend=-1) != 0]
    is_of_kind = np.zeros((2, len(distinct)), np.bool_)
    for flags, of_kind in zip(is_of_kind, by_kind[:2], strict=True):
        flags[np.searchsorted(distinct, of_kind)] = True
    firsts, sizes = np.divmod(distinct, _MOST_WORDS + 1)
    return firsts, sizes, is_of_kind[0], is_of_kind[1]


def _opens_sentence(tokens: Tokens) -> Flags:
    flags = np.zeros(len(tokens) + 1, np.bool_)
    flags[tokens.starts] = True
    return flags[:-1]


def _next(flags: Flags, steps: int = 1) -> Flags:
    return np.append(flags, np.zeros(steps, np.bool_))[steps:]


def _previous(flags: Flags, steps: int = 1) -> Flags:
    return np.append(np.zeros(steps, np.bool_), flags)[: len(flags)]
