"""The recipes for TIGER's labels, which German spaCy parsers use.

A label there names a function and not a kind of word: `mo` may be an adverb or a preposition, and `nk` an
article, an adjective or a preposition's object. So these go by tags, and where there are none, by word lists.
"""

import re

import numpy as np

from wordkiln.arrays import Flags
from wordkiln.formats.shards import Trees

from .arcs import NO_HEAD, Arcs, Triples, content_arcs
from .prepositions import named_after

_CONTRACTIONS = {
    "am": "an", "ans": "an", "aufs": "auf", "beim": "bei", "durchs": "durch", "fürs": "für", "im": "in",
    "ins": "in", "überm": "über", "übers": "über", "ums": "um", "unterm": "unter", "vom": "von",
    "vorm": "vor", "zum": "zu", "zur": "zu",
}  # fmt: skip
_PREPOSITION = re.compile(
    r"""ab|als|an|anhand|angesichts|anstatt|auf|aufgrund|aus|außer|außerhalb|bei|binnen|bis|durch|entgegen
    |entlang|für|gegen|gegenüber|gemäß|hinsichtlich|hinter|in|infolge|innerhalb|jenseits|laut|mit|mittels|nach
    |neben|ohne|per|pro|samt|seit|statt|trotz|über|um|unter|von|vor|während|wegen|wider|zu|zufolge|zwischen""",
    re.VERBOSE,
)
_DETERMINER_OR_NUMBER = re.compile(
    r"""
      d(er|ie|as|en|em|es|essen|eren)
    | (k?ein | [mds]ein | ihr | unser | eue?r | dies | jen | jed | all | manch | solch | welch) (e[mnrs]?)?
    | zwei | drei | vier | fünf | sechs | sieben | acht | neun | zehn | [\d.,]+
    """,
    re.VERBOSE,
)
# Subjects, objects, clauses, modifiers, genitives, appositions, conjuncts, and parts of names and phrases.
_VULIC_RELATIONS = re.compile(r"prep:.*|sb|oa2?|da|og|op|oc|rc|mo|mnr|ag|app|cj|pnc|nk")


def has_tiger_labels(trees: Trees) -> bool:
    # Case counts, since `Sb` is the Prague treebanks'.
    return not {"sb", "nk", "SB", "NK"}.isdisjoint(trees.labels.table)


def levy_goldberg(trees: Trees, lang: str) -> Triples:
    return collapse_tiger(trees).both_ways()


def vulic(trees: Trees, lang: str) -> Triples:
    heads, labels = collapse_tiger(trees)
    is_left_out = labels.is_one_of("nk") & _is_a(trees, _DETERMINER_OR_NUMBER, "DET", "NUM")
    return Arcs(np.where(is_left_out, NO_HEAD, heads), labels).only(_VULIC_RELATIONS.fullmatch).both_ways()


def collapse_tiger(trees: Trees) -> Arcs:
    """governor -mo-> preposition -nk-> object becomes governor -prep:<preposition>-> object."""
    arcs = content_arcs(trees)
    heads, labels, forms = arcs.heads.copy(), arcs.labels, trees.tokens.forms
    attached = heads != NO_HEAD
    # In "Hund und Katze", Katze hangs on "und". Other schemes join the conjuncts themselves.
    conjuncts = labels.is_one_of("cj") & attached & labels.is_one_of("cd")[heads]
    heads[conjuncts] = arcs.heads[arcs.heads[conjuncts]]

    is_preposition = _is_a(trees, _PREPOSITION, "ADP") | forms.lowered().is_one_of(*_CONTRACTIONS)
    is_preposition &= attached & ~labels.is_one_of("cj")
    parts = np.flatnonzero(labels.is_one_of("nk") & attached & is_preposition[arcs.heads])
    # The treebank itself hangs the article and the adjectives on the preposition too. The noun comes last.
    object_of = np.full(len(heads), NO_HEAD)
    np.maximum.at(object_of, arcs.heads[parts], parts)
    heads[parts] = object_of[arcs.heads[parts]]
    prepositions = np.flatnonzero(object_of != NO_HEAD)
    objects = object_of[prepositions]
    heads[objects], heads[prepositions] = arcs.heads[prepositions], NO_HEAD
    return Arcs(heads, named_after(labels, objects, forms.take(prepositions), _CONTRACTIONS))


def _is_a(trees: Trees, listed: re.Pattern[str], *tags: str) -> Flags:
    is_listed = trees.tokens.forms.lowered().flags(listed.fullmatch)
    upos = trees.annotations.get("upos")
    return is_listed | upos.is_one_of(*tags) if upos else is_listed
