"""A token's headword: what a dictionary would list it under, such as `tax`, `give up` or `long-term`."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wordkiln.arrays import Ints, ranges, starts_of
from wordkiln.formats.shards import Strings, Trees

from ..joining import replaced

PARTICLE_LABELS = ("prt", "compound:prt", "svp")


class Headwords(NamedTuple):
    # For each token. They have yet to be put in lower case.
    spellings: Strings
    # For each token, the one that stands for its word: itself, or the highest piece of a hyphenated word.
    carriers: Ints


def find_headwords(trees: Trees) -> Headwords:
    lemmas = trees.lemmas
    places = np.arange(len(trees.tokens))
    heads = trees.head_places(places)

    particles = np.flatnonzero(trees.labels.is_one_of(*PARTICLE_LABELS))
    verbs, words = (
        pa.array(each.trimmed().to_list(), pa.string())
        for each in (lemmas.take(heads[particles]), trees.tokens.forms.take(particles))
    )
    # A German particle is written before its verb's infinitive.
    is_prefix = trees.labels.take(particles).is_one_of("svp")
    phrasal = pc.if_else(
        is_prefix,
        pc.binary_join_element_wise(words, verbs, ""),
        pc.binary_join_element_wise(verbs, words, " "),
    )
    spellings = replaced(lemmas, heads[particles], Strings.from_arrow(phrasal))

    firsts, sizes = _hyphenated_words(trees)
    pieces, word_of_piece = ranges(firsts, sizes), np.repeat(np.arange(len(firsts)), sizes)
    above = heads[pieces]
    is_top = (above == pieces) | (above < firsts[word_of_piece]) | (above >= (firsts + sizes)[word_of_piece])
    # Every second piece is a hyphen.
    is_top &= (pieces - firsts[word_of_piece]) % 2 == 0
    tops = firsts + sizes - 1
    tops[word_of_piece[is_top]] = pieces[is_top]
    carriers = places.copy()
    carriers[pieces] = tops[word_of_piece]
    return Headwords(replaced(spellings, tops, _whole_words(trees, lemmas, firsts, sizes)), carriers)


def _hyphenated_words(trees: Trees) -> tuple[Ints, Ints]:
    """The first token and the number of tokens of each word that the parser has cut at its hyphens."""
    forms, is_glued = trees.tokens.forms, ~trees.space_after
    is_glued[trees.tokens.starts[1:][trees.tokens.lengths > 0] - 1] = False
    hyphens = np.flatnonzero(forms.is_one_of("-")[1:-1] & is_glued[:-2] & is_glued[1:-1]) + 1
    for side in (-1, 1):
        hyphens = hyphens[forms.take(hyphens + side).trimmed().flags(lambda form: form[:1].isalnum())]
    opens = np.diff(hyphens, prepend=-3) != 2
    return hyphens[opens] - 1, 2 * np.diff(np.flatnonzero(opens), append=len(hyphens)) + 1


def _whole_words(trees: Trees, lemmas: Strings, firsts: Ints, sizes: Ints) -> Strings:
    """Only a noun at the end loses its inflection: `by-products` is `by-product`, but `well-known` stays."""
    pieces, starts = trees.tokens.forms.take(ranges(firsts, sizes)), starts_of(sizes)
    if "upos" in trees.annotations:
        lasts = firsts + sizes - 1
        is_noun = trees.annotations["upos"].take(lasts).is_one_of("NOUN")
        pieces = replaced(pieces, starts[1:][is_noun] - 1, lemmas.take(lasts[is_noun]).trimmed())
    words = pa.LargeListArray.from_arrays(starts, pieces.trimmed().to_arrow().dictionary_decode())
    return Strings.from_arrow(pc.binary_join(words, ""))
