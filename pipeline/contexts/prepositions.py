"""Collapses prepositions into the arcs around them, as Levy and Goldberg (2014) do, in each style of tree."""

import numpy as np

from wordkiln.arrays import Ints
from wordkiln.formats.shards import Strings
from wordkiln.normalization import normalize

from .arcs import NO_HEAD, Arcs

_DEMONSTRATIVES = [stem + end for stem in ("est", "ess", "aquel") for end in ("e", "a", "es", "as")]
_ARTICLES = ["o", "a", "os", "as"]
_AFTER_DE_OR_EM = [
    *_ARTICLES,
    *_DEMONSTRATIVES,
    *["um", "uma", "uns", "umas", "isto", "isso", "aquilo", "ele", "ela", "eles", "elas"],
    *["outro", "outra", "outros", "outras"],
    *["algum", "alguma", "alguns", "algumas"],
]
# Portuguese parsers keep a preposition and the word fused to it as one token.
_PORTUGUESE_CONTRACTIONS = {
    **{"d" + rest: "de" for rest in [*_AFTER_DE_OR_EM, "aqui", "aí", "ali", "onde", "'"]},
    **{"n" + rest: "em" for rest in _AFTER_DE_OR_EM},
    **{"pel" + rest: "por" for rest in _ARTICLES},
    **{"pr" + rest: "para" for rest in _ARTICLES},
    **dict.fromkeys(
        ["ao", "aos", "à", "às", "aonde", "àquilo", "àquele", "àquela", "àqueles", "àquelas"], "a"
    ),
}


def collapse_prepositions(arcs: Arcs, forms: Strings, lang: str) -> Arcs:
    """Join each preposition's object to its governor with `prep:<preposition>`, and drop the preposition."""
    heads, labels = arcs.heads.copy(), arcs.labels
    attached = heads != NO_HEAD
    preposition_of = np.full(len(heads), NO_HEAD)

    # English models: governor -prep-> preposition -pobj-> object. PALAVRAS has `p<` for the object.
    governed = labels.is_one_of("prep", "agent", "dative") & attached
    is_english_object = labels.is_one_of("pobj") & governed[heads]
    is_palavras_object = labels.is_one_of("p<") & attached[heads]
    objects = np.flatnonzero((is_english_object | is_palavras_object) & attached)
    preposition_of[objects] = arcs.heads[objects]
    heads[objects] = arcs.heads[preposition_of[objects]]
    heads[preposition_of[objects]] = NO_HEAD

    # Universal Dependencies: governor -> object -case-> preposition. The English possessive is `case` too.
    has_possessor_head = labels.is_one_of("poss", "nmod:poss")[arcs.heads]
    possessive = forms.is_one_of("'s", "'", "’s", "’", "'S") | has_possessor_head
    markers = np.flatnonzero(labels.is_one_of("case") & attached & ~possessive)
    heads[markers] = NO_HEAD
    # In "of Rome and of Paris", Paris is joined to Rome by "and", not by "of".
    markers = markers[~labels.is_one_of("conj", "appos", "parataxis")[arcs.heads[markers]]]
    # Of "out of", the later one, as in the English models' trees.
    np.maximum.at(preposition_of, arcs.heads[markers], markers)

    collapsed = np.flatnonzero(preposition_of != NO_HEAD)
    contractions = _PORTUGUESE_CONTRACTIONS if lang == "pt" else {}
    return Arcs(heads, named_after(labels, collapsed, forms.take(preposition_of[collapsed]), contractions))


def named_after(
    labels: Strings, objects: Ints, prepositions: Strings, contractions: dict[str, str]
) -> Strings:
    """The labels, with `prep:<preposition>` for each of these objects."""
    spellings, spelling_of = np.unique(prepositions.ids, return_inverse=True)
    words = (normalize(prepositions.table[spelling]) for spelling in spellings)
    names = [f"prep:{contractions.get(word, word)}" for word in words]
    label_ids = labels.ids.astype(np.int64)
    label_ids[objects] = len(labels.table) + spelling_of
    return Strings(labels.table + names, label_ids)
