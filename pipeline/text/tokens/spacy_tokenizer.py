"""A spaCy pipeline's own tokens and their attributes, paid for once for each shape and each form."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from struct import Struct
from typing import Any

import numpy as np
from numpy.typing import NDArray
from spacy.attrs import IDS
from spacy.language import Language
from spacy.strings import get_string_id
from spacy.tokenizer import Tokenizer
from spacy.vocab import Vocab

from wordkiln.arrays import Flags, Ints, ranges, starts_of
from wordkiln.formats.shards import Strings, Tokens

from .pieces import Cut
from .rules import MATCHERS, rules_of
from .shapes import fits_spacys_tokenizer
from .word_tokenizer import WordTokenizer

Keys = NDArray[np.uint64]

# This bounds the caches, and spaCy's string table.
_CACHED_FORMS = 400_000


@dataclass(frozen=True)
class Tokenized:
    tokens: Tokens
    space_after: Flags
    # spaCy's keys for NORM and the other attributes: token i has `attributes[name][row_of_token[i]]`.
    # There is a row for each form, and one more for each other NORM that a special case gives it.
    attributes: dict[str, Keys]
    row_of_token: Ints


class CachedTokenizer:
    """Tokenises single-spaced sentences as `nlp` does, with NORM and the named attributes of each token."""

    def __init__(
        self,
        nlp: Language,
        attributes: Sequence[str] = (),
        computed: Mapping[str, Callable[[str], int]] | None = None,
    ) -> None:
        """`computed` adds the caller's own attributes, each a function from a form to a count or flag."""
        self._nlp = nlp
        vocab: Any = nlp.vocab
        getters = {IDS["ORTH"]: str} | vocab.lex_attr_getters
        self._getters = {name: getters[IDS[name]] for name in ("NORM", *attributes)} | dict(computed or {})
        self._layout = Struct(f"{len(self._getters)}Q")
        self._cached_keys = lru_cache(_CACHED_FORMS)(self._keys)
        # Word segmenters, such as the Chinese and Japanese ones, have no rules and need the whole sentence.
        self._by_rules = None
        if rules := rules_of(nlp.tokenizer, nlp.lang or ""):
            self._tokenizer = _bare_copy(nlp.tokenizer)
            self._by_rules = WordTokenizer(rules, self._cut, by_shape=fits_spacys_tokenizer(rules))

    def __call__(self, sentences: Sequence[str]) -> Tokenized:
        tokens, space_after, norms = (self._by_piece if self._by_rules else self._by_sentence)(sentences)
        forms = tokens.forms
        packed = b"".join(map(self._cached_keys, forms.table))
        keys = np.frombuffer(packed, np.uint64).reshape(-1, len(self._getters))

        special = np.flatnonzero(norms)
        pairs = np.column_stack([forms.ids[special].astype(np.uint64), norms[special]])
        variants, variant_of_special = np.unique(pairs, axis=0, return_inverse=True)
        form_of_row = np.append(np.arange(len(keys)), variants[:, 0].astype(np.int64))
        attributes = {
            name: column.take(form_of_row) for name, column in zip(self._getters, keys.T, strict=True)
        }
        attributes["NORM"][len(keys) :] = variants[:, 1]
        row_of_token = forms.ids.astype(np.int64)
        row_of_token[special] = len(keys) + variant_of_special.ravel()
        return Tokenized(tokens, space_after, attributes, row_of_token)

    def _by_sentence(self, sentences: Sequence[str]) -> tuple[Tokens, Flags, Keys]:
        """The tokens, whether a space follows each, and each one's NORM, or 0 if that is its form's."""
        documents = list(map(self._nlp.tokenizer, sentences))
        tokens = list(chain.from_iterable(documents))
        return (
            Tokens(Strings.of([token.text for token in tokens]), starts_of(list(map(len, documents)))),
            np.array([bool(token.whitespace_) for token in tokens], np.bool_),
            np.array([0 if token.norm == token.lex.norm else token.norm for token in tokens], np.uint64),
        )

    def _by_piece(self, sentences: Sequence[str]) -> tuple[Tokens, Flags, Keys]:
        assert self._by_rules
        cut = self._by_rules.by_piece(sentences)
        lengths = cut.distinct.lengths
        ends_piece = np.zeros(len(cut.distinct), np.bool_)
        ends_piece[cut.distinct.starts[1:][lengths > 0] - 1] = True
        space_after = ends_piece.take(cut.places)
        space_after[cut.starts[1:] - 1] = False

        norms = np.fromiter(chain.from_iterable(cut.norms), np.uint64)
        firsts = starts_of(list(map(len, cut.norms))).take(cut.shapes.ids)
        return cut.tokens, space_after, norms.take(ranges(firsts, lengths)).take(cut.places)

    def _cut(self, piece: str) -> Cut:
        if len(self._tokenizer.vocab) > _CACHED_FORMS:
            self._tokenizer = _bare_copy(self._nlp.tokenizer)
        tokens = list(self._tokenizer(piece))
        return Cut([token.text for token in tokens], tuple(token.norm for token in tokens))

    def _keys(self, form: str) -> bytes:
        # A flag, such as IS_SPACE, is its own key.
        return self._layout.pack(*[get_string_id(get(form)) for get in self._getters.values()])


def _bare_copy(tokenizer: Any) -> Tokenizer:
    """With a vocabulary of its own, which computes no attributes."""
    matchers = {name: getattr(tokenizer, name) for name in MATCHERS.values()}
    return Tokenizer(Vocab(lex_attr_getters={}), rules=tokenizer.rules, **matchers)
