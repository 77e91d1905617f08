"""The recipes' functions, which turn dependency trees into (word, relation, other word) triples."""

import re

from wordkiln.formats.shards import Trees

from .arcs import Triples, content_arcs
from .prepositions import collapse_prepositions
from .recipes import RECIPES, PairSettings
from .tiger import has_tiger_labels

# The relations that Vulić et al. (2017) found useful for some word class.
_VULIC_RELATIONS = re.compile(
    r"""
    # The English models and Universal Dependencies, with any subtype: "amod", "prep:with", "acl:relcl"
    ( prep | amod | compound | nmod(?!:poss) | obl | appos | conj | acl | relcl
    | nsubj | nsubjpass | d?obj | iobj | dative | [cx]comp | advmod | advcl
    ) (:.*)?
    # PALAVRAS, whose arrows point to the head: "subj>", "<acc"
    | <? (subj | acc | dat | advl) >? | n< | app | cjt
    """,
    re.VERBOSE,
)


def extract_triples(trees: Trees, settings: PairSettings) -> Triples:
    row, lang = RECIPES[settings.recipe], settings.lang
    if row.extract_tiger and not settings.has_first_rules and has_tiger_labels(trees):
        return row.extract_tiger.load()(trees, lang)
    return row.extract.load()(trees, lang)


def levy_goldberg(trees: Trees, lang: str) -> Triples:
    return collapse_prepositions(content_arcs(trees), trees.tokens.forms, lang).both_ways()


def vulic(trees: Trees, lang: str) -> Triples:
    arcs = collapse_prepositions(content_arcs(trees), trees.tokens.forms, lang)
    return arcs.only(_VULIC_RELATIONS.fullmatch).both_ways()


def berlitz(trees: Trees, lang: str) -> Triples:
    return content_arcs(trees).one_way()
