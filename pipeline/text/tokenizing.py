"""spaCy's tokenisation, paid for once per distinct space-separated piece instead of once per token."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count, repeat
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import spacy
from numpy.typing import NDArray
from spacy.attrs import IDS
from spacy.language import Language
from spacy.strings import get_string_id
from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc
from spacy.vocab import Vocab

from wordkiln.arrays import Flags, Ints, ranges, starts_of
from wordkiln.errors import SettingsError
from wordkiln.formats.shards import Strings, Tokens

Keys = NDArray[np.uint64]

# Past this many pieces the cache starts afresh, which bounds it and spaCy's string table.
_CACHE_PIECES = 600_000
_SEPARATOR = "\n"
_MATCHERS = ("prefix_search", "suffix_search", "infix_finditer", "token_match", "url_match")


class _Rows(NamedTuple):
    """Tokens, apart from their place in a text."""

    forms: pa.Array
    attributes: Keys


class _Lookup(NamedTuple):
    """Sentences as rows. Sentence i has the tokens from `starts[i]` to `starts[i + 1]`."""

    rows: _Rows
    row_of_token: Ints
    space_after: Flags
    starts: Ints


@dataclass(frozen=True)
class Tokenized:
    tokens: Tokens
    space_after: Flags
    # spaCy's key for each attribute that was asked for: token i has the keys `attributes[row_of_token[i]]`.
    attributes: Keys
    row_of_token: Ints


def blank_language(code: str) -> Language:
    """spaCy's rules for a language, or its multilingual ones where it has none."""
    try:
        spacy.util.get_lang_class(code)
    except ImportError:
        return spacy.blank("xx")
    try:
        return spacy.blank(code)
    except ImportError as error:
        raise SettingsError(f"spaCy's tokenizer for {code!r} needs another package: {error}") from error


class CachedTokenizer:
    """Tokenises single-spaced sentences as `nlp` does, and gives the named attributes of each token."""

    _rows: _Rows

    def __init__(self, nlp: Language, attributes: Sequence[str] = ()) -> None:
        self._nlp = nlp
        self._columns: list[Any] = ["ORTH", "SPACY", *attributes]
        # Word segmenters, such as the Chinese and Japanese ones, need the whole sentence.
        self._rule_based = type(nlp.tokenizer) is Tokenizer
        self._tokenizer: Any = nlp.tokenizer
        if self._rule_based:
            self._reset()

    def __call__(self, sentences: Sequence[str]) -> Tokenized:
        look_up = self._by_piece if self._rule_based else self._by_sentence
        rows, row_of_token, space_after, starts = look_up(sentences)
        forms = Strings.from_arrow(rows.forms)
        tokens = Tokens(forms.take(row_of_token), starts)
        return Tokenized(tokens, space_after, rows.attributes, row_of_token)

    def _by_sentence(self, sentences: Sequence[str]) -> _Lookup:
        tables = [self._table(self._tokenizer(sentence)) for sentence in sentences]
        table = np.concatenate([np.empty((0, len(self._columns)), np.uint64), *tables])
        return _Lookup(
            rows=self._rows_of(table),
            row_of_token=np.arange(len(table)),
            space_after=table[:, 1] == 1,
            starts=starts_of(list(map(len, tables))),
        )

    def _by_piece(self, sentences: Sequence[str]) -> _Lookup:
        was_cut_short = len(self._piece_ids) != len(self._piece_starts) - 1
        if len(self._piece_ids) > _CACHE_PIECES or was_cut_short:
            self._reset()
        split = self._split(sentences)
        pieces = Strings.from_arrow(split.flatten())
        cached = np.fromiter(map(self._piece_ids.get, pieces.table, repeat(-1)), np.int64, len(pieces.table))
        new = np.flatnonzero(cached < 0)
        cached[new] = len(self._piece_ids) + np.arange(len(new))
        self._learn([pieces.table[at] for at in new.tolist()])

        sizes = self._piece_starts[cached + 1] - self._piece_starts[cached]
        rows = ranges(self._piece_starts[cached], sizes)
        row_of_token = ranges(starts_of(sizes)[pieces.ids], sizes[pieces.ids])
        piece_starts = starts_of(sizes[pieces.ids])
        starts = piece_starts[split.offsets.to_numpy()]
        space_after = np.zeros(len(row_of_token), np.bool_)
        space_after[piece_starts[1:] - 1] = True
        space_after[starts[1:] - 1] = False
        used = _Rows(self._rows.forms.take(rows), self._rows.attributes[rows])
        return _Lookup(used, row_of_token, space_after, starts)

    def _split(self, sentences: Sequence[str]) -> pa.ListArray:
        texts = pc.replace_substring(pa.array(sentences, pa.string()), " ", _SEPARATOR)
        for rule in self._spaced_rules:
            texts = pc.replace_substring(texts, rule.replace(" ", _SEPARATOR), rule)
        return pc.split_pattern(texts, _SEPARATOR)

    def _learn(self, pieces: list[str]) -> None:
        self._piece_ids.update(zip(pieces, count(len(self._piece_ids))))
        rows, starts = self._by_rules(pieces)
        self._rows = _Rows(
            pa.concat_arrays([self._rows.forms, rows.forms]),
            np.concatenate([self._rows.attributes, rows.attributes]),
        )
        self._piece_starts: Ints = np.concatenate([self._piece_starts, starts[1:] + self._piece_starts[-1]])

    def _by_rules(self, pieces: list[str]) -> tuple[_Rows, Ints]:
        # One call for all. A line break is a token, so no special case can match across two pieces.
        table = self._table(self._tokenizer("".join(piece + _SEPARATOR for piece in pieces)))
        is_separator = table[:, 0] == np.uint64(get_string_id(_SEPARATOR))
        ends = np.flatnonzero(is_separator) - np.arange(len(pieces))
        return self._rows_of(table[~is_separator]), np.append(0, ends)

    def _table(self, document: Doc) -> Keys:
        return np.asarray(document.to_array(self._columns), np.uint64).reshape(-1, len(self._columns))

    def _rows_of(self, table: Keys) -> _Rows:
        spellings, form_of_row = np.unique(table[:, 0], return_inverse=True)
        strings = self._tokenizer.vocab.strings
        forms = pa.array([strings[key] for key in spellings.tolist()], pa.string())
        return _Rows(forms.take(form_of_row), table[:, 2:])

    def _reset(self) -> None:
        source: Any = self._nlp.tokenizer
        # A vocabulary that computes only the attributes in use makes a new word cheaper.
        wanted = {IDS[name] for name in self._columns}
        getters = {key: get for key, get in source.vocab.lex_attr_getters.items() if key in wanted}
        vocab = Vocab(lex_attr_getters=getters, lookups=source.vocab.lookups)
        matchers = {name: getattr(source, name) for name in _MATCHERS}
        self._tokenizer = Tokenizer(vocab, rules=source.rules, **matchers)
        # Special cases such as Spanish "EE. UU." must reach the tokenizer in one piece.
        self._spaced_rules = [rule for rule in source.rules if " " in rule.strip()]
        self._piece_ids: dict[str, int] = {}
        self._piece_starts = np.zeros(1, np.int64)
        self._rows = self._rows_of(np.empty((0, len(self._columns)), np.uint64))
