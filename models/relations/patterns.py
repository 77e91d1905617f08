"""What a parsed corpus says that things are kinds of: "X is a Y", "Y such as X", "X and other Y", "X, a Y".

After Hearst (1992), on dependency trees with Universal Dependencies' labels or those of spaCy's English.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from wordkiln.arrays import Flags, Ints
from wordkiln.formats.shards import Trees, read_trees

_BE = ("be", "ser")
_OF = ("of", "de", "de o", "do", "da", "dos", "das")
_FOR_EXAMPLE = ("including", "include", "like", "como", "incluir", "incluindo")
_OTHER = ("other", "outro", "outra", "outros", "outras")
_INDEFINITE = ("a", "an", "any", "um", "uma")
# In "a kind of tree" the kind is `tree`.
_KINDS = ("kind", "type", "sort", "form", "species", "variety", "breed", "class", "style", "genre")
_KINDS_PT = ("tipo", "espécie", "forma", "variedade", "género", "gênero", "raça", "classe")
_LONGEST_LIST = 8
# How far each pattern is believed.
_COPULA, _EXAMPLE, _APPOSITION = 1.0, 0.7, 0.4


def kinds_in(parses: Iterable[Path]) -> dict[str, dict[str, float]]:
    """By noun or two-word term, what these shards call it, and how firmly. Those with no tags say nothing."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for path in parses:
        trees = read_trees(path, ["lemma", "upos"])
        if len(trees.tokens) and {"lemma", "upos"} <= trees.annotations.keys():
            for term, kind, firmness in _Sentences(trees).statements():
                counts[term][kind] += firmness  # type: ignore[assignment]
    # What everything is called, such as `thing` or `part`, says little.
    spread = Counter(kind for kinds in counts.values() for kind in kinds)
    return {
        term: {kind: round(count / math.log(spread[kind] + 10), 4) for kind, count in kinds.most_common(20)}
        for term, kinds in counts.items()
    }


class _Sentences:
    def __init__(self, trees: Trees) -> None:
        tokens = trees.tokens
        self._lemmas, self._labels = trees.words(lemmas=True).forms, trees.labels
        self._is_noun = trees.annotations["upos"].is_one_of("NOUN")
        self._is_nominal = trees.annotations["upos"].is_one_of("NOUN", "PROPN")
        self._places = np.arange(len(tokens))
        # A root is its own head.
        first = tokens.starts[tokens.sentence_of_token]
        self._heads = np.where(trees.heads > 0, first + trees.heads - 1, self._places)

    def statements(self) -> Iterator[tuple[str, str, float]]:
        meant = self._meant_kinds()
        for members, kinds, firmness in self._patterns():
            kinds = meant[kinds]
            is_kept = self._is_nominal[members] & self._is_noun[kinds]
            members, kinds = members[is_kept], kinds[is_kept]
            for member_terms, kind_terms in zip(self._terms(members), self._terms(kinds), strict=True):
                # What is said of `live oak` is not said of `oak`.
                for term in member_terms[-1:]:
                    yield from ((term, kind, firmness) for kind in kind_terms if kind != term)

    def _patterns(self) -> Iterator[tuple[Ints, Ints, float]]:
        heads, labelled, is_word = self._heads, self._labels.is_one_of, self._lemmas.is_one_of
        subjects = np.flatnonzero(labelled("nsubj"))
        # spaCy's English hangs the complement on the verb, and UD the verb on the complement.
        complements = self._child(labelled("attr") & is_word(*_BE)[heads])
        complements = np.where(self._child(labelled("cop") & is_word(*_BE)) >= 0, self._places, complements)
        subjects = subjects[complements[heads[subjects]] >= 0]
        yield subjects, complements[heads[subjects]], _COPULA

        is_marker = is_word(*_FOR_EXAMPLE) | (is_word("as") & np.roll(is_word("such"), 1))
        examples = np.full(len(heads), -1)
        is_object = labelled("pobj") & is_marker[heads]
        examples[is_object] = heads[heads[is_object]]
        is_marked = self._child(is_marker & labelled("case", "mark", "fixed")) >= 0
        examples[is_marked] = heads[is_marked]
        yield *self._through_lists(examples), _EXAMPLE

        others = np.flatnonzero(labelled("conj") & (self._child(is_word(*_OTHER)) >= 0))
        members = heads[others]
        for _ in range(_LONGEST_LIST):
            yield members, others, _EXAMPLE
            goes_on = labelled("conj")[members]
            members, others = heads[members[goes_on]], others[goes_on]

        appositions = np.flatnonzero(labelled("appos") & (self._child(is_word(*_INDEFINITE)) >= 0))
        yield heads[appositions], appositions, _APPOSITION

    def _through_lists(self, kinds: Ints) -> tuple[Ints, Ints]:
        """From each token's kind or -1: the tokens that have one, with those that are listed after them."""
        listed = np.flatnonzero(self._labels.is_one_of("conj") & (kinds < 0))
        for _ in range(_LONGEST_LIST):
            kinds[listed] = kinds[self._heads[listed]]
        members = np.flatnonzero(kinds >= 0)
        return members, kinds[members]

    def _meant_kinds(self) -> Ints:
        """Each token itself, or for one such as `kind`, what it is a kind of."""
        heads, is_of = self._heads, self._lemmas.is_one_of(*_OF)
        meant = self._child(self._labels.is_one_of("nmod") & (self._child(is_of) >= 0))
        objects = np.flatnonzero(self._labels.is_one_of("pobj") & is_of[heads])
        meant[heads[heads[objects]]] = objects
        return np.where(self._lemmas.is_one_of(*_KINDS, *_KINDS_PT) & (meant >= 0), meant, self._places)

    def _child(self, is_wanted: Flags) -> Ints:
        """For each token, one of its wanted children, or -1."""
        children = np.full(len(self._heads), -1)
        wanted = np.flatnonzero(is_wanted & (self._heads != self._places))[::-1]
        children[self._heads[wanted]] = wanted
        return children

    def _terms(self, nouns: Ints) -> Iterator[list[str]]:
        """Each noun's lemma, and then the term that it makes with a modifier beside it, if it has one."""
        table, ids, heads = self._lemmas.table, self._lemmas.ids, self._heads
        is_modifier = self._labels.is_one_of("compound", "amod") & ~self._lemmas.is_one_of(*_OTHER)
        for noun in nouns.tolist():
            terms = [table[ids[noun]]]
            for first, beside in ((noun - 1, noun - 1), (noun, noun + 1)):
                if 0 <= beside < len(ids) and is_modifier[beside] and heads[beside] == noun:
                    terms[1:] = [f"{table[ids[first]]}_{table[ids[first + 1]]}"]
            yield [term.lower() for term in terms]
