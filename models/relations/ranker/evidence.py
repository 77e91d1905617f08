"""The links between candidates that the ranker may see, derived only after words have been hidden."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy import sparse

from wordkiln.arrays import Flags, Ints
from wordkiln.errors import SettingsError

from ...marks import has_seen_wordnet
from ...vectors import UNKNOWN, Vectors
from ...wordnet.hiding import Hider
from ...wordnet.matrices import pair_matrix
from ...wordnet.synsets import EXAMPLE_PLACE, Wordnet
from ...wordnet.word_pairs import word_links
from ..candidates import Links
from ..methods import Hidden
from ..training_pairs import TrainingPairs

_SIDE_LINKS = ("near-ancestor", "instance-of", "similar", "derivation")
# A kind of link, and whether it is followed backwards.
Kind = tuple[str, bool]


@dataclass(frozen=True, eq=False)
class Evidence:
    """WordNet and the user's pairs, as a test's questions have left them."""

    training_pairs: TrainingPairs
    hider: Hider | None
    # The candidate that each of the wordnet's words is.
    numbers: Ints
    # The relations that are known only as pairs of words.
    given: dict[str, Links]

    @classmethod
    def without(cls, hidden: Hidden, training_pairs: TrainingPairs) -> "Evidence":
        hider, words = None, []
        if wordnet := training_pairs.lexicon.wordnet:
            require_unrefined(training_pairs.candidates.vectors)
            hider = Hider(wordnet)
            if hidden.whole or hidden.alone:
                hider = Hider(hider.without(hidden.whole, hidden.alone).compacted())
            words = hider.wordnet.words
        is_shown = _shown(training_pairs, hidden)
        given = {
            name: _among(relation.links, is_shown)
            for name, relation in training_pairs.known.items()
            if not (hider and relation.is_wordnets)
        }
        return cls(training_pairs, hider, training_pairs.numbers(words), given)

    def links(self, hidden: Hidden) -> dict[str, Links]:
        """Of each relation, and of other kinds that are never asked about, with more words hidden."""
        is_shown = _shown(self.training_pairs, hidden)
        given = {name: _among(links, is_shown) for name, links in self.given.items()}
        if not self.hider:
            return given
        return self._derived(self.hider.without(hidden.whole, hidden.alone)) | given

    def _derived(self, wordnet: Wordnet) -> dict[str, Links]:
        size, is_transitive = len(self.training_pairs.candidates), self.training_pairs.options.transitive
        names = [name for name in self.training_pairs.lexicon.pairs if name != "hyponym"]
        names += _SIDE_LINKS
        if is_transitive:
            names.append("ancestor")
        links = word_links(wordnet, names, self.numbers, size)
        if is_transitive:
            links["hypernym"] = links.pop("ancestor")
        links["hyponym"] = links["hypernym"].T.tocsr()
        # From a word to those that define it.
        glossed, mentioned, places = wordnet.gloss_words().T
        defining = np.where(places < EXAMPLE_PLACE, self.numbers[mentioned], UNKNOWN)
        senses = wordnet.members(self.numbers, size).T.tocsr()
        links["definition"] = senses @ pair_matrix(glossed, defining, (len(wordnet), size))
        return links


def require_unrefined(vectors: Vectors) -> None:
    """Words that the ranker hides would still have their links in such vectors, as a new word's do not."""
    if has_seen_wordnet(vectors.provenance):
        raise SettingsError(
            "The vectors were refined with WordNet, so the ranker would learn to trust them too much. "
            "Give the model as it was trained."
        )


def distinct_kinds(links: Mapping[str, Links]) -> list[Kind]:
    """Each kind of link and its reverse, without repeats: hyponyms only reverse hypernyms."""
    kinds: dict[Kind, Links] = {}
    names = [name for name in links if links[name].nnz]
    for kind in product(names, (False, True)):
        followed = _followed(links, kind)
        if not any(_are_the_same(followed, earlier) for earlier in kinds.values()):
            kinds[kind] = followed
    return list(kinds)


def _are_the_same(links: Links, other: Links) -> bool:
    """Whether the two have at least 99% of their links in common."""
    return bool(0.99 < other.nnz / links.nnz < 1.01 and links.multiply(other).nnz > 0.99 * links.nnz)


def stacked(links: Mapping[str, Links], kinds: Sequence[Kind]) -> Links:
    whole = sparse.vstack([_followed(links, kind) for kind in kinds], format="csr").sorted_indices()
    whole.indptr, whole.indices = whole.indptr.astype(np.int32), whole.indices.astype(np.int32)
    return whole


def _followed(links: Mapping[str, Links], kind: Kind) -> Links:
    name, is_reversed = kind
    return links[name].T.tocsr() if is_reversed else links[name]


def _shown(training_pairs: TrainingPairs, hidden: Hidden) -> Flags:
    words = [*hidden.whole, *hidden.alone]
    numbers = list(training_pairs.candidates.numbers(words))
    if training_pairs.own and training_pairs.forms:
        numbers += [number for word in words for number in training_pairs.forms.forms_of(word)]
    return ~np.isin(np.arange(len(training_pairs.candidates)), numbers)


def _among(links: Links, is_shown: Flags) -> Links:
    sources, targets = links.nonzero()
    return pair_matrix(
        np.where(is_shown[sources] & is_shown[targets], sources, UNKNOWN), targets, links.shape
    )
