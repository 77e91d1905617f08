"""The table of what each style of tree calls a subject, an object and so on."""

from enum import IntEnum, auto

import numpy as np

from wordkiln.arrays import Ints
from wordkiln.formats.shards import Strings


class Role(IntEnum):
    OTHER = auto()
    SUBJECT = auto()
    PASSIVE_SUBJECT = auto()
    OBJECT = auto()
    INDIRECT_OBJECT = auto()
    # A preposition's object, once the preposition has become part of its label.
    PREPOSITIONAL = auto()
    MODIFIER = auto()
    POSSESSOR = auto()
    PREDICATE = auto()
    COPULA = auto()
    CONJUNCT = auto()
    AUXILIARY = auto()
    PASSIVE_AUXILIARY = auto()
    NEGATION = auto()
    RELATIVE_CLAUSE = auto()
    # As `levied` in "taxes levied on imports".
    REDUCED_CLAUSE = auto()


# The labels of spaCy's English models, of Universal Dependencies, of TIGER and of PALAVRAS, in lower case.
_LABELS = {
    Role.SUBJECT: "nsubj obl:agent sb subj> <subj",
    Role.PASSIVE_SUBJECT: "nsubjpass nsubj:pass",
    Role.OBJECT: "dobj obj oa oa2 acc> <acc",
    Role.INDIRECT_OBJECT: "dative iobj da dat> <dat",
    Role.PREPOSITIONAL: "prep",
    Role.MODIFIER: "amod advmod compound nmod nk mo >n n< >a advl> <advl",
    Role.POSSESSOR: "poss nmod:poss det:poss ag",
    Role.PREDICATE: "acomp attr pd sc> <sc",
    Role.COPULA: "cop",
    Role.CONJUNCT: "conj cj cjt",
    Role.AUXILIARY: "aux",
    Role.PASSIVE_AUXILIARY: "auxpass aux:pass",
    Role.NEGATION: "neg ng",
    Role.RELATIVE_CLAUSE: "relcl acl:relcl rc",
    Role.REDUCED_CLAUSE: "acl",
    Role.OTHER: "compound:prt nmod:unmarked nmod:npmod nmod:tmod",
}
_ROLES = {label: role for role, labels in _LABELS.items() for label in labels.split()}

# In English, Portuguese, Spanish, French, Italian and German.
NEGATING_ADVERBS = "not n't never não nunca jamais nem tampouco no jamás ne pas non mai nicht nie niemals"
NEGATING_DETERMINERS = """no nenhum nenhuma nenhuns nenhumas ningún ninguna aucun aucune nessun nessuno
    nessuna kein keine keinen keinem keiner keines"""
CONTRASTING_CONJUNCTIONS = "but mas pero sino mais ma aber sondern"
RELATIVE_PRONOUNS = """that which who whom que qual quais quem cual qui che der die das den dem welcher
    welche welches"""


def roles_of(labels: Strings) -> Ints:
    """A label with a subtype that the table lacks, such as `nsubj:outer`, has the role of its main type."""
    roles = [_ROLES.get(label) or _ROLES.get(label.partition(":")[0], Role.OTHER) for label in labels.table]
    return np.array(roles, np.int8).take(labels.ids)
