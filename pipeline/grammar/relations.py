"""The grammatical relations between content words, which a word sketch counts.

Passive subjects are objects, and agents subjects. Conjuncts share their head, and conjoined verbs their
subject. A relative pronoun stands for its noun. A negated relation has `NEGATED` before its name.
"""

from typing import NamedTuple

import numpy as np

from wordkiln.arrays import Flags, Ints, ranges, sorted_with_order
from wordkiln.formats.shards import Strings, Trees

from ..contexts.arcs import NO_HEAD, Arcs, content_arcs
from ..contexts.prepositions import collapse_prepositions
from ..contexts.tiger import collapse_tiger, has_tiger_labels
from .names import AND_OR, NEGATED
from .roles import (
    CONTRASTING_CONJUNCTIONS,
    NEGATING_ADVERBS,
    NEGATING_DETERMINERS,
    RELATIVE_PRONOUNS,
    Role,
    roles_of,
)

_NAMES = {
    Role.SUBJECT: "subject",
    Role.OBJECT: "object",
    Role.INDIRECT_OBJECT: "indirect_object",
    Role.MODIFIER: "modifier",
    Role.POSSESSOR: "possessor",
    Role.PREDICATE: "predicate",
    Role.CONJUNCT: AND_OR,
}
# In a long list, a word is paired with only this many others, so that the pairs grow no faster than the text.
_MOST_PARTNERS = 5
_LONGEST_VERB_CHAIN = 3


class Relations(NamedTuple):
    """Each has an item for each relation. Heads and dependents are places in the shard."""

    heads: Ints
    names: Strings
    dependents: Ints


class _Edges(NamedTuple):
    heads: Ints
    dependents: Ints
    # A `Role`, or past the roles, a preposition's label.
    kinds: Ints
    is_negated: Flags


def find_relations(trees: Trees, carriers: Ints, lang: str) -> Relations:
    """`carriers` says which token stands for each token's word."""
    grammar = _Grammar(trees, carriers, lang)
    parts = [
        grammar.complements(),
        *grammar.subjects_and_predicates(),
        grammar.participles(),
        grammar.conjuncts(),
    ]
    heads, dependents, kinds, is_negated = map(np.concatenate, zip(*parts, strict=True))
    names = [
        _NAMES.get(Role(kind), "") if kind else "" for kind in range(len(Role) + 1)
    ] + grammar.labels.table
    is_real = heads != dependents
    named = Strings(names + [NEGATED + name for name in names], kinds + len(names) * is_negated)
    return Relations(heads[is_real], named.take(is_real).trimmed(), dependents[is_real])


class _Grammar:
    """The arrays have an item for each token."""

    def __init__(self, trees: Trees, carriers: Ints, lang: str) -> None:
        self._trees, self._places = trees, np.arange(len(trees.tokens))
        written, is_tiger = content_arcs(trees), has_tiger_labels(trees)
        arcs = collapse_tiger(trees) if is_tiger else written
        arcs = arcs._replace(heads=_between_words(arcs.heads, carriers))
        self._is_passive = np.zeros(len(self._places), np.bool_)
        if is_tiger:
            arcs = self._with_main_verbs_as_heads(arcs)
        self._own_roles = np.where(arcs.heads == NO_HEAD, Role.OTHER, roles_of(arcs.labels))
        self._own_heads = arcs.heads
        self._firsts = self._first_conjuncts()
        # In "in Rome and in Paris", the second preposition takes the first one's head to be collapsed.
        arcs = Arcs(arcs.heads[self._firsts], arcs.labels.take(self._firsts))
        if not is_tiger:
            arcs = collapse_prepositions(arcs, trees.tokens.forms, lang)
        # In UD's "em Roma e Paris", the second noun has no preposition of its own.
        givers = np.where(roles_of(arcs.labels) == Role.PREPOSITIONAL, self._places, self._firsts)
        self._heads, self.labels = arcs.heads[givers], arcs.labels.take(givers)
        self._roles = self._settled_roles(written)
        self._is_passive |= self._has(Role.PASSIVE_AUXILIARY) | self._has(Role.PASSIVE_SUBJECT)
        self._is_negated, self._is_denied = self._negations()
        self._referents = self._antecedents()

    def complements(self) -> _Edges:
        """All the relations that one arc gives."""
        roles = (Role.OBJECT, Role.INDIRECT_OBJECT, Role.PREPOSITIONAL, Role.MODIFIER, Role.POSSESSOR)
        places = self._with_role(*roles)
        heads, roles_there = self._heads[places], self._roles[places]
        kinds = np.where(
            roles_there == Role.PREPOSITIONAL, len(Role) + 1 + self.labels.ids[places], roles_there
        )
        # "Not a new tax" is still about a new tax.
        is_negated = self._is_negated[heads] & ~self._tagged("NOUN", "PROPN")[heads]
        return _Edges(heads, self._referents[places], kinds, is_negated | self._is_denied[places])

    def subjects_and_predicates(self) -> tuple[_Edges, _Edges]:
        verbs, subjects = self._subjects()
        is_negated = self._is_negated[verbs] | self._is_denied[subjects]
        subjects = self._referents[subjects]
        # UD hangs the subject on the predicate, and the other styles hang both on the copula.
        is_predicate = self._has(Role.COPULA)
        is_predicate |= is_predicate[self._firsts] & self._tagged("ADJ", "NOUN")
        complements = self._with_role(Role.PREDICATE)
        rows, partners = _join(verbs, self._heads[complements])
        # "She is in Rome" does not describe her as Rome.
        own = np.flatnonzero((is_predicate & ~self._has_child(self._trees.labels.is_one_of("case")))[verbs])
        predicates = np.concatenate([complements[partners], verbs[own]])
        rows = np.concatenate([rows, own])
        is_denied = is_negated[rows] | self._is_negated[predicates] | self._is_denied[predicates]
        described = _Edges(subjects[rows], predicates, np.full(len(rows), Role.PREDICATE), is_denied)

        is_copula = self._has(Role.PREDICATE) & self._tagged("AUX")
        acts = ~(is_predicate | is_copula)[verbs]
        is_agent = self._is_agent[subjects] & (self._heads[subjects] == verbs)
        kinds = np.where(self._is_passive[verbs] & ~is_agent, Role.OBJECT, Role.SUBJECT)
        return _Edges(verbs[acts], subjects[acts], kinds[acts], is_negated[acts]), described

    def participles(self) -> _Edges:
        """The noun is the object in "taxes levied on imports"."""
        verbs = self._with_role(Role.REDUCED_CLAUSE)
        has_argument = self._has(Role.OBJECT) | self._has(Role.PASSIVE_SUBJECT) | self._has(Role.AUXILIARY)
        has_argument |= self._has_child((self._roles == Role.SUBJECT) & ~self._is_agent)
        verbs = verbs[(self._is_past_participle() & ~has_argument)[verbs]]
        return _Edges(verbs, self._heads[verbs], np.full(len(verbs), Role.OBJECT), self._is_negated[verbs])

    def conjuncts(self) -> _Edges:
        later = np.flatnonzero(self._firsts != self._places)
        members = np.union1d(later, self._firsts[later])
        lists, order = sorted_with_order(self._firsts[members])
        members = members[order]
        steps = range(1, _MOST_PARTNERS + 1)
        lefts = [np.flatnonzero(lists[:-step] == lists[step:]) for step in steps]
        rights = np.concatenate([left + step for left, step in zip(lefts, steps, strict=True)])
        kinds, is_negated = np.full(len(rights), Role.CONJUNCT), np.zeros(len(rights), np.bool_)
        return _Edges(members[np.concatenate(lefts)], members[rights], kinds, is_negated)

    def _subjects(self) -> tuple[Ints, Ints]:
        """Verbs and their subjects. A conjoined verb that has none takes that of the one before it."""
        subjects = self._with_role(Role.SUBJECT, Role.PASSIVE_SUBJECT)
        lent = subjects[~self._is_agent[subjects]]
        has_subject = np.zeros(len(self._places), np.bool_)
        has_subject[self._heads[lent]] = True
        borrowers = np.flatnonzero((self._own_roles == Role.CONJUNCT) & ~has_subject)
        lenders = self._own_heads[borrowers]
        lenders = np.where(has_subject[lenders], lenders, self._firsts[borrowers])
        # In "was raised and cut" and "will not raise or cut", one auxiliary serves both verbs.
        is_bare = ~(self._has(Role.AUXILIARY) | self._has(Role.PASSIVE_AUXILIARY))[borrowers]
        self._is_passive[borrowers] |= (
            is_bare & self._is_passive[lenders] & self._is_past_participle()[borrowers]
        )
        rows, partners = _join(lenders, self._heads[lent])
        return np.concatenate([self._heads[subjects], borrowers[rows]]), np.concatenate(
            [subjects, lent[partners]]
        )

    def _first_conjuncts(self) -> Ints:
        firsts = np.where(self._own_roles == Role.CONJUNCT, self._own_heads, self._places)
        later = np.flatnonzero(firsts != self._places)
        # Each round doubles the steps that have been taken.
        for _ in range(int(self._trees.tokens.lengths.max(initial=0)).bit_length()):
            firsts[later] = firsts[firsts[later]]
        return firsts

    def _settled_roles(self, written: Arcs) -> Ints:
        roles = np.where(self._heads == NO_HEAD, Role.OTHER, roles_of(self.labels))
        # A preposition that kept its own label has no object.
        roles[self.labels.is_one_of("prep")] = Role.OTHER
        by_agent = written.labels.is_one_of("agent", "sbp")[written.heads] & (roles == Role.PREPOSITIONAL)
        self._is_agent = (by_agent | written.labels.is_one_of("obl:agent"))[self._firsts]
        roles[self._is_agent & (self._heads != NO_HEAD)] = Role.SUBJECT
        is_modifier = roles == Role.MODIFIER
        roles[is_modifier & self._spelt(NEGATING_ADVERBS)] = Role.NEGATION
        roles[is_modifier & self._tagged("DET", "NUM", "ADP", "SCONJ", "CCONJ")] = Role.OTHER
        # UD's "became rich".
        is_complement = (
            self.labels.is_one_of("xcomp") & self._tagged("ADJ", "NOUN") & (self._heads != NO_HEAD)
        )
        has_object = np.zeros(len(roles), np.bool_)
        has_object[self._heads[roles == Role.OBJECT]] = True
        roles[is_complement & ~has_object[self._heads]] = Role.PREDICATE
        return roles

    def _negations(self) -> tuple[Flags, Flags]:
        """Whether a token has a negation such as `not`, and whether it has a determiner such as `no`."""
        is_negated = self._has(Role.NEGATION)
        later = np.flatnonzero(self._own_roles == Role.CONJUNCT)
        # In "will not raise or cut" and "is not wise or kind", one negation serves both.
        is_clause = self._has(Role.SUBJECT) | self._has(Role.AUXILIARY) | self._has(Role.COPULA)
        may_share = ~is_clause & (self._verb_form("VB", "VerbForm=Inf") | self._tagged("ADJ"))
        has_but = self._has_child(self._spelt(CONTRASTING_CONJUNCTIONS))
        later = later[may_share[later] & ~has_but[later] & ~has_but[self._own_heads[later]]]
        is_negated[later] |= is_negated[self._firsts[later]]
        is_no = self._spelt(NEGATING_DETERMINERS) & self._trees.labels.is_one_of("det", "nk")
        return is_negated, self._has_child(is_no)

    def _antecedents(self) -> Ints:
        """Each token itself, or for a relative pronoun, the noun that its clause describes."""
        referents = self._places.copy()
        pronouns = np.flatnonzero(self._spelt(RELATIVE_PRONOUNS) & (self._heads != NO_HEAD))
        clauses = self._heads[pronouns]
        is_relative = self._roles[clauses] == Role.RELATIVE_CLAUSE
        referents[pronouns[is_relative]] = self._heads[clauses[is_relative]]
        return referents

    def _with_main_verbs_as_heads(self, arcs: Arcs) -> Arcs:
        """TIGER hangs a clause on its auxiliary, as in "hat ... erhöht" or the passive "wurde ... erhöht"."""
        heads, label_ids = arcs.heads.copy(), arcs.labels.ids.copy()
        is_lower = arcs.labels.is_one_of("oc") & self._tagged("VERB", "AUX") & (heads != NO_HEAD)
        is_auxiliary = self._tagged("AUX")
        links = np.flatnonzero(is_lower & is_auxiliary[heads])
        main = self._places.copy()
        main[heads[links]] = links
        is_passive = self._trees.lemmas.is_one_of("werden")[heads[links]] & self._is_past_participle()[links]
        self._is_passive[links[is_passive]] = True
        for _ in range(_LONGEST_VERB_CHAIN):
            main = main[main]
        # The main verb takes the place of the highest auxiliary.
        tops = np.setdiff1d(heads[links], links)
        heads[main[tops]], label_ids[main[tops]] = arcs.heads[tops], arcs.labels.ids[tops]
        heads = np.where((heads == NO_HEAD) | (main != self._places), NO_HEAD, main[heads])
        return Arcs(heads, Strings(arcs.labels.table, label_ids))

    def _with_role(self, *roles: Role) -> Ints:
        return np.flatnonzero(np.isin(np.arange(len(Role) + 1), roles).take(self._roles))

    def _has(self, role: Role) -> Flags:
        return self._has_child(self._roles == role)

    def _has_child(self, is_wanted: Flags) -> Flags:
        """By the token's own arc, which a conjunct keeps to its first."""
        heads = self._own_heads[is_wanted & (self._own_roles != Role.CONJUNCT)]
        flags = np.zeros(len(self._places), np.bool_)
        flags[heads[heads != NO_HEAD]] = True
        return flags

    def _tagged(self, *tags: str) -> Flags:
        upos = self._trees.annotations.get("upos")
        return upos.is_one_of(*tags) if upos else np.zeros(len(self._places), np.bool_)

    def _spelt(self, words: str) -> Flags:
        cased = [each for word in words.split() for each in (word, word.capitalize(), word.upper())]
        return self._trees.tokens.forms.is_one_of(*cased)

    def _is_past_participle(self) -> Flags:
        return self._verb_form("VBN", "VerbForm=Part") & ~self._verb_form("VBG", "Tense=Pres")

    def _verb_form(self, tag: str, feature: str) -> Flags:
        flags, annotations = np.zeros(len(self._places), np.bool_), self._trees.annotations
        if "xpos" in annotations:
            flags |= annotations["xpos"].is_one_of(tag)
        if "feats" in annotations:
            flags |= annotations["feats"].flags(lambda features: feature in features)
        return flags


def _between_words(heads: Ints, carriers: Ints) -> Ints:
    """The arcs to a hyphenated word go to its carrier, and those within it go."""
    is_kept = (heads != NO_HEAD) & (carriers == np.arange(len(heads)))
    return np.where(is_kept, carriers[heads], NO_HEAD)


def _join(left: Ints, right: Ints) -> tuple[Ints, Ints]:
    """The pairs of places at which the two have the same value, with only a few for each on the left."""
    values, order = sorted_with_order(right)
    firsts = np.searchsorted(values, left)
    sizes = np.minimum(np.searchsorted(values, left, side="right") - firsts, _MOST_PARTNERS)
    return np.repeat(np.arange(len(left)), sizes), order[ranges(firsts, sizes)]
