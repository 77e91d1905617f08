"""spaCy's tokenisation, paid for once per distinct space-separated piece instead of once per token."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from spacy.attrs import IDS
from spacy.language import Language
from spacy.strings import get_string_id
from spacy.tokenizer import Tokenizer
from spacy.vocab import Vocab

from wordkiln.arrays import Flags, Ints, ranges, starts_of
from wordkiln.formats.shards import Strings, Tokens

Keys = NDArray[np.uint64]

# Past this many pieces the cache starts afresh, which bounds it and spaCy's string table.
_CACHE_PIECES = 600_000
_SEPARATOR = "\n"
_PATTERNS = ("prefix_search", "suffix_search", "infix_finditer", "token_match", "url_match")


@dataclass(frozen=True)
class Tokenized:
    tokens: Tokens
    space_after: Flags
    # spaCy's key for each attribute that was asked for: token i has the keys `attributes[row_of_token[i]]`.
    attributes: Keys
    row_of_token: Ints


class CachedTokenizer:
    """Tokenises single-spaced sentences as `nlp` does, and gives the named attributes of each token.

    With `whole_words`, which is not for a parser, only a special case such as "cannot" splits a word.
    """

    def __init__(self, nlp: Language, attributes: Sequence[str] = (), whole_words: bool = False) -> None:
        self._nlp = nlp
        self._columns = ["ORTH", *attributes]
        self._whole_words = whole_words
        # Word segmenters, such as the Chinese and Japanese ones, need the whole sentence.
        self._rule_based = type(nlp.tokenizer) is Tokenizer
        self._tokenizer: Any = nlp.tokenizer
        if self._rule_based:
            self._reset()

    def __call__(self, sentences: Sequence[str]) -> Tokenized:
        look_up = self._by_piece if self._rule_based else self._by_sentence
        rows, row_of_token, space_after, starts = look_up(sentences)
        spellings, form_of_row = np.unique(rows[:, 0], return_inverse=True)
        strings = self._tokenizer.vocab.strings
        forms = Strings([strings[key] for key in spellings.tolist()], form_of_row[row_of_token])
        return Tokenized(Tokens(forms, starts), space_after, rows[:, 1:], row_of_token)

    def _by_sentence(self, sentences: Sequence[str]) -> tuple[Keys, Ints, Flags, Ints]:
        tables = [self._tokenizer(sentence).to_array([*self._columns, "SPACY"]) for sentence in sentences]
        rows = np.concatenate([np.empty((0, len(self._columns) + 1), np.uint64), *tables])
        return rows[:, :-1], np.arange(len(rows)), rows[:, -1] == 1, starts_of([len(t) for t in tables])

    def _by_piece(self, sentences: Sequence[str]) -> tuple[Keys, Ints, Flags, Ints]:
        # The two differ only if an error cut the last call short.
        if len(self._piece_ids) > _CACHE_PIECES or len(self._piece_ids) != len(self._piece_starts) - 1:
            self._reset()
        split = self._split(sentences)
        pieces = Strings.from_arrow(split.flatten())
        known, ids = len(self._piece_ids), self._piece_ids
        cached = np.array([ids.setdefault(piece, len(ids)) for piece in pieces.table], np.int64)
        self._learn([pieces.table[new] for new in np.flatnonzero(cached >= known).tolist()])

        sizes = self._piece_starts[cached + 1] - self._piece_starts[cached]
        rows = self._rows[ranges(self._piece_starts[cached], sizes)]
        row_of_token = ranges(starts_of(sizes)[pieces.ids], sizes[pieces.ids])
        piece_starts = starts_of(sizes[pieces.ids])
        starts = piece_starts[split.offsets.to_numpy()]
        space_after = np.zeros(len(row_of_token), np.bool_)
        space_after[piece_starts[1:] - 1] = True
        space_after[starts[1:] - 1] = False
        return rows, row_of_token, space_after, starts

    def _split(self, sentences: Sequence[str]) -> pa.ListArray:
        texts = pc.replace_substring(pa.array(sentences, pa.string()), " ", _SEPARATOR)
        for rule in self._spaced_rules:
            texts = pc.replace_substring(texts, rule.replace(" ", _SEPARATOR), rule)
        return pc.split_pattern(texts, _SEPARATOR)

    def _learn(self, pieces: list[str]) -> None:
        # One call for all. A line break is a token, so no special case can match across two pieces.
        document = self._tokenizer("".join(piece + _SEPARATOR for piece in pieces))
        rows = document.to_array([*self._columns, "SPACY"]).reshape(-1, len(self._columns) + 1)[:, :-1]
        is_separator = rows[:, 0] == np.uint64(get_string_id(_SEPARATOR))
        ends = np.flatnonzero(is_separator) - np.arange(len(pieces))
        self._piece_starts: Ints = np.concatenate([self._piece_starts, ends + len(self._rows)])
        self._rows: Keys = np.concatenate([self._rows, rows[~is_separator]])

    def _reset(self) -> None:
        source: Any = self._nlp.tokenizer
        # A vocabulary that computes only the attributes in use makes a new word cheaper.
        wanted = {IDS[name] for name in self._columns}
        getters = {key: get for key, get in source.vocab.lex_attr_getters.items() if key in wanted}
        vocab = Vocab(lex_attr_getters=getters, lookups=source.vocab.lookups)
        patterns = {name: getattr(source, name) for name in _PATTERNS}
        if self._whole_words:
            patterns = _sparing_words(patterns)
        self._tokenizer = Tokenizer(vocab, rules=source.rules, **patterns)
        # Special cases such as Spanish "EE. UU." must reach the tokenizer in one piece.
        self._spaced_rules = [rule for rule in source.rules if " " in rule.strip()]
        self._piece_ids: dict[str, int] = {}
        self._piece_starts = np.zeros(1, np.int64)
        self._rows = np.empty((0, len(self._columns)), np.uint64)


def _sparing_words(patterns: dict[str, Any]) -> dict[str, Any]:
    """Patterns that leave a hyphenated word whole, and spend no time on a run of letters."""

    def unless_letters(pattern: Callable[[str], Any]) -> Callable[[str], Any]:
        return lambda piece: None if piece.isalpha() else pattern(piece)

    def find_infixes(piece: str) -> list[re.Match[str]]:
        infixes = [] if piece.isalpha() else patterns["infix_finditer"](piece)
        return [cut for cut in infixes if cut[0] != "-" or not piece[cut.end() : cut.end() + 1].isalpha()]

    return {
        name: find_infixes if name == "infix_finditer" else unless_letters(pattern)
        for name, pattern in patterns.items()
        if pattern
    }
