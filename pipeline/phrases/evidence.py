"""What each token of some shards says about the names and terms that it may be in."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wordkiln.arrays import Flags, Ints
from wordkiln.formats.shards import Tokens, Trees
from wordkiln.normalization import WordRule

from .languages import TermRules

# What may stand between the capitals of a name, as in "Rio de Janeiro", and what may follow that.
_NAME_LINKS = "of upon de da do das dos del della di du des von van ibn"
_NAME_ARTICLES = "the la las los le o a os as der den"
_WORD = r"^\pL[\pL\pM\pN.'&+ -]{0,40}$"
# A sentence of this many words is foreign if it has under this part of the usual share of stop words.
_FOREIGN_LENGTH, _FOREIGN_STOP_WORDS = 8, 0.3


@dataclass(frozen=True)
class Syntax:
    """For each token, what the parse says. Without one, no token is anything and each is its own head."""

    heads: Ints
    is_noun: Flags
    is_graded: Flags


class Evidence:
    """`words` are the distinct words in lower case. Every other array has an item for each token."""

    def __init__(
        self, shards: Sequence[Tokens | Trees], rule: WordRule, rules: TermRules, stop_words: frozenset[str]
    ) -> None:
        sentences = [shard.tokens if isinstance(shard, Trees) else shard for shard in shards]
        spellings = pa.chunked_array([tokens.forms.to_arrow() for tokens in sentences])
        spellings = spellings.unify_dictionaries().combine_chunks()
        self._forms, self._form_ids = spellings.dictionary, spellings.indices.to_numpy().astype(np.intp)
        lowered = pa.array(map(rule.lower, self._forms.to_pylist()), pa.string())
        encoded = lowered.dictionary_encode()
        self.words: pa.Array = encoded.dictionary
        self.word_ids: Ints = encoded.indices.to_numpy().take(self._form_ids)

        def is_among(strings: pa.Array, wanted: Sequence[str] | frozenset[str]) -> Flags:
            return self._of_tokens(pc.is_in(strings, pa.array(list(wanted), pa.string())))

        self.syntax = _syntax(shards)
        self.opens_sentence = np.concatenate(list(map(_opens_sentence, sentences)))
        self.is_word = self._of_tokens(pc.match_substring_regex(self._forms, _WORD))
        self.is_stop_word = is_among(lowered, stop_words)
        # spaCy's lists have some nouns, such as `part` and `sistema`.
        self.is_content = self.is_word & (~self.is_stop_word | self.syntax.is_noun)
        initials = pc.utf8_slice_codeunits(self._forms, 0, 1)
        self.has_capital = self.is_word & self._of_tokens(pc.utf8_is_upper(initials))
        self.is_upper_case = self._of_tokens(pc.utf8_is_upper(self._forms))
        self.is_name_link = is_among(self._forms, _NAME_LINKS.split())
        self.is_name_article = is_among(self._forms, _NAME_ARTICLES.split())
        self.is_link = is_among(self._forms, rules.links)
        self.is_content &= ~self.is_link
        self.is_before_article = following(is_among(self._forms, rules.articles))
        self.is_noun = self.syntax.is_noun
        if rules.gerund_ending and self.is_noun.any():
            has_object = following(self.is_content) | self.is_before_article
            is_gerund = self._of_tokens(pc.ends_with(lowered, rules.gerund_ending))
            self.is_noun = self.is_noun | (is_gerund & preceding(self.is_noun) & ~has_object)
        self.is_graded = self.syntax.is_graded | preceding(is_among(lowered, rules.degree_words))
        self.is_foreign = in_foreign_sentence(self.opens_sentence, self.is_word, self.is_stop_word)
        self.is_before_bracket = following(is_among(self._forms, ["("]))

    def __len__(self) -> int:
        return len(self.word_ids)

    def forms_at(self, places: Ints) -> list[str]:
        forms: list[str] = self._forms.take(self._form_ids.take(places, mode="clip")).to_pylist()
        return forms

    def _of_tokens(self, of_forms: pa.Array) -> Flags:
        flags: Flags = np.asarray(of_forms).take(self._form_ids)
        return flags


def in_foreign_sentence(opens_sentence: Flags, is_word: Flags, is_stop_word: Flags) -> Flags:
    """For each token, whether its sentence lacks the language's stop words, as one in another does."""
    firsts = np.flatnonzero(opens_sentence)
    if not len(firsts):
        return opens_sentence
    words = np.add.reduceat(is_word, firsts, dtype=np.int32)
    stop_words = np.add.reduceat(is_stop_word, firsts, dtype=np.int32)
    usual_share = stop_words.sum() / max(words.sum(), 1)
    is_foreign = (words >= _FOREIGN_LENGTH) & (stop_words < _FOREIGN_STOP_WORDS * usual_share * words)
    return np.repeat(is_foreign, np.diff(firsts, append=len(is_word)))


def following(flags: Flags, steps: int = 1) -> Flags:
    """For each token, the flag of one after it."""
    return np.append(flags, np.zeros(steps, np.bool_))[steps:]


def preceding(flags: Flags, steps: int = 1) -> Flags:
    """For each token, the flag of one before it."""
    return np.append(np.zeros(steps, np.bool_), flags)[: len(flags)]


def _syntax(shards: Sequence[Tokens | Trees]) -> Syntax:
    columns, first = [], 0
    for shard in shards:
        size = len(shard.tokens if isinstance(shard, Trees) else shard)
        places, never = np.arange(size, dtype=np.int32), np.zeros(size, np.bool_)
        if isinstance(shard, Tokens) or "upos" not in shard.annotations:
            columns.append((places + first, never, never))
        else:
            is_tagged, is_labelled = shard.annotations["upos"].is_one_of, shard.labels.is_one_of
            heads = shard.head_places(places).astype(np.int32)
            is_graded = is_labelled("acomp")
            is_graded[heads[is_labelled("advmod", "cop")]] = True
            is_graded &= is_tagged("ADJ")
            columns.append((heads + first, is_tagged("NOUN", "PROPN"), is_graded))
        first += size
    return Syntax(*map(np.concatenate, zip(*columns, strict=True)))


def _opens_sentence(tokens: Tokens) -> Flags:
    flags = np.zeros(len(tokens) + 1, np.bool_)
    flags[tokens.starts] = True
    return flags[:-1]
