"""What each token of some shards says about the names and terms that it may be in."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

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


class _Syntax(NamedTuple):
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

        def is_among(strings: pa.Array, wanted: Collection[str]) -> pa.Array:
            return pc.is_in(strings, pa.array(list(wanted), pa.string()))

        forms = self._forms
        flags = self._of_tokens(
            word=pc.match_substring_regex(forms, _WORD),
            stop_word=is_among(lowered, stop_words),
            capital=pc.utf8_is_upper(pc.utf8_slice_codeunits(forms, 0, 1)),
            upper_case=pc.utf8_is_upper(forms),
            name_link=is_among(forms, _NAME_LINKS.split()),
            name_article=is_among(forms, _NAME_ARTICLES.split()),
            link=is_among(forms, rules.links),
            article=is_among(forms, rules.articles),
            degree_word=is_among(lowered, rules.degree_words),
            bracket=is_among(forms, ["("]),
            gerund=pc.ends_with(lowered, rules.gerund_ending or ""),
        )
        self.heads, self.is_noun, is_graded = _syntax(shards)
        self.opens_sentence = np.concatenate(list(map(_opens_sentence, sentences)))
        self.is_stop_word, self.is_link = flags["stop_word"], flags["link"]
        # spaCy's lists have some nouns, such as `part` and `sistema`.
        self.is_content = flags["word"] & (~self.is_stop_word | self.is_noun) & ~self.is_link
        self.has_capital, self.is_upper_case = flags["word"] & flags["capital"], flags["upper_case"]
        self.is_name_link, self.is_name_article = flags["name_link"], flags["name_article"]
        self.is_before_article, self.is_before_bracket = (
            following(flags["article"]),
            following(flags["bracket"]),
        )
        self.is_graded = is_graded | preceding(flags["degree_word"])
        self.is_foreign = in_foreign_sentence(self.opens_sentence, flags["word"], self.is_stop_word)
        if rules.gerund_ending:
            has_object = following(self.is_content) | self.is_before_article
            self.is_noun |= flags["gerund"] & preceding(self.is_noun) & ~has_object

    def forms_at(self, places: Ints) -> list[str]:
        forms: list[str] = self._forms.take(self._form_ids.take(places, mode="clip")).to_pylist()
        return forms

    def _of_tokens(self, **of_forms: pa.Array) -> dict[str, Flags]:
        """The flags go from the forms to the tokens as the bits of one number, which is quicker."""
        bits = [np.asarray(flags).astype(np.uint16) << bit for bit, flags in enumerate(of_forms.values())]
        packed = np.bitwise_or.reduce(bits).take(self._form_ids)
        return {name: (packed & (1 << bit)) != 0 for bit, name in enumerate(of_forms)}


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


def _syntax(shards: Sequence[Tokens | Trees]) -> _Syntax:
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
    return _Syntax(*map(np.concatenate, zip(*columns, strict=True)))


def _opens_sentence(tokens: Tokens) -> Flags:
    flags = np.zeros(len(tokens) + 1, np.bool_)
    flags[tokens.starts] = True
    return flags[:-1]
