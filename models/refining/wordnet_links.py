"""A wordnet's links between a model's words, through the senses that the corpus gives them."""

import re

import numpy as np
from scipy.sparse import csr_array, eye_array

from wordkiln.arrays import Flags, Floats, Ints

from ..senses.candidates import find_rows
from ..senses.estimate import SenseEstimate
from ..vectors import UNKNOWN, Vectors
from ..wordnet.matrices import row_of_entries, scaled_rows
from ..wordnet.senses import Senses
from ..wordnet.synsets import Wordnet
from .forms import pair_cosines, parsed_inflections, random_cosines
from .kept_axes import find_kept_axes
from .links import Links, without

# Each of these pairs is for a field's text, and then for general text.
# A word moves all the way if the probability that no sense fits is under the first, and not at all over
# the second. Both are low, since to overwrite a field's own sense costs more than to miss an everyday one.
_SURE_FIT, _NO_FIT = (0.003, 0.03), (0.12, 0.2)
# A vector shows little but a word's main sense, so its everyday senses have this share too.
_EVERYDAY_SHARE = 0, 0.5
# A sense's weight is its share of the word's use to this power. Under 1, a rare sense still counts.
_SHARE_POWER = 1, 0.45
# With less of its use in its own entry than this, a word only follows its lemma.
_LEAST_OWN_SHARE = 0.3
# A link has its full strength if its words are nearer than this share of random pairs, or else less.
_NEAR_QUANTILE, _LEAST_SUPPORT = 0.998, 0.2
# Weaker links cost time and change nothing.
_WEAKEST_LINK = 0.01
# Siblings, such as `cat` and `dog`, share a hypernym. That says little if it has this many hyponyms.
_LARGEST_FAMILY, _WEAKEST_SIBLINGS = 30, 0.15
# The lexicographer file noun.person, and what marks a definition there as that of a man, a woman or kin.
_PERSONS = 18
_GENDER = re.compile(
    r"\b(?:male|female|man|woman|husband|wife|son|daughter|father|mother|brother|sister|parent)\b"
)
_MOST_GENDERED_SHARE = 0.4


def wordnet_links(vectors: Vectors, units: Floats, senses: Senses, estimate: SenseEstimate) -> Links:
    """The `estimate` is of all the model's words, and `units` are their centred vectors."""
    inflections, own_shares = _inflections(vectors, estimate)
    is_form = np.isin(np.arange(len(vectors)), inflections[:, 0])
    is_parsed_as_form = np.isin(np.arange(len(vectors)), parsed_inflections(vectors)[:, 0])
    # The botanist Banks does not make `banks` a word of its own.
    is_lemma = (own_shares > 0) & ~(is_form & (is_parsed_as_form | (own_shares < _LEAST_OWN_SHARE)))
    rows, entries = np.unique(find_rows(vectors, senses.words), return_index=True)
    is_kept = (rows != UNKNOWN) & is_lemma[rows]
    rows, entries = rows[is_kept], entries[is_kept]

    everyday = senses.matrices["shares"][entries]
    used = scaled_rows(csr_array(estimate.weights[rows].multiply(everyday > 0)))
    sure_fit, no_fit, share, power = (
        float(np.interp(estimate.generality, (0, 1), each))
        for each in (_SURE_FIT, _NO_FIT, _EVERYDAY_SHARE, _SHARE_POWER)
    )
    doubt = np.log(estimate.none_fits[rows].clip(sure_fit / 2))
    trust = np.interp(doubt, np.log([sure_fit, no_fit]), (1, 0)).astype(np.float32)
    trust[used @ _is_gendered(estimate.wordnet) >= _MOST_GENDERED_SHARE] = 0
    strengths = _strengths(((1 - share) * used + share * everyday).power(power), senses, entries)
    strengths = {kind: _tidied(each, trust) for kind, each in strengths.items()}
    _weaken_far_links(strengths, units[rows], estimate.reliability)
    return Links(rows, strengths, trust, inflections, find_kept_axes(units, estimate, inflections[:, 0]))


def _inflections(vectors: Vectors, estimate: SenseEstimate) -> tuple[Ints, Floats]:
    """The rows of forms and lemmas, the likeliest first, and for each row the share of its own entry."""
    shares = estimate.entries.tocoo()
    entry_rows = find_rows(vectors, estimate.wordnet.words)[shares.col]
    is_own = entry_rows == shares.row
    own_shares = np.bincount(shares.row[is_own], shares.data[is_own], len(vectors))
    others = np.flatnonzero(~is_own & (entry_rows != UNKNOWN))
    others = others[np.argsort(-shares.data[others], kind="stable")]
    return np.column_stack([shares.row[others], entry_rows[others]]), own_shares.astype(np.float32)


def _is_gendered(wordnet: Wordnet) -> Flags:
    """Synsets such as `king` and `aunt`, whose words stay where they are.

    A corpus gives these one regular difference, which the wordnet's antonyms and siblings would undo.
    """
    persons = np.flatnonzero(wordnet.lexfiles == _PERSONS)
    is_gendered = np.zeros(len(wordnet), np.bool_)
    is_gendered[persons] = [bool(_GENDER.search(wordnet.definitions[each])) for each in persons.tolist()]
    is_gendered[persons] |= wordnet.matrix("antonym").sum(axis=1)[persons] > 0
    return is_gendered


def _strengths(weights: csr_array, senses: Senses, entries: Ints) -> dict[str, csr_array]:
    """With S as these entries' `weights` of senses, a relation R between synsets links words by S R Sᵀ."""
    matrices, members = senses.matrices, csr_array(weights.T)
    similar, opposite = matrices["similar"], matrices["opposite"]
    hypernym = weights @ matrices["hypernym"] @ members
    definition = weights @ matrices["definitions"][:, entries]
    # Only the head of a cluster of adjectives has an antonym: `huge` is opposed to `small` by `large`.
    indirect = weights @ similar @ opposite @ members
    is_small_family = matrices["hypernym"].sum(axis=0) < _LARGEST_FAMILY
    parents = weights @ matrices["hypernym"][:, np.flatnonzero(is_small_family)]
    siblings = parents @ parents.T
    strengths = {
        "synonym": weights @ members,
        "similar": weights @ similar @ members,
        "hypernym": hypernym,
        "hyponym": hypernym.T,
        "sibling": siblings.multiply(siblings > _WEAKEST_SIBLINGS),
        "derivation": weights @ matrices["derivation"] @ members,
        "definition": definition,
        "defined": definition.T,
        "antonym": matrices["antonyms"][entries][:, entries],
        "opposite": weights @ opposite @ members + indirect + indirect.T,
    }
    if "translation" in matrices:
        strengths["translation"] = weights @ matrices["translation"] @ members
    return strengths


def _weaken_far_links(strengths: dict[str, csr_array], units: Floats, reliability: float) -> None:
    """A link between words that the corpus keeps apart is most likely through a sense that it seldom uses."""
    if len(units) < 2 or not reliability:
        return
    near = max(float(np.quantile(random_cosines(units), _NEAR_QUANTILE)), 1e-6)
    for kind in strengths.keys() - {"antonym", "opposite"}:
        links = strengths[kind]
        support = (pair_cosines(units, row_of_entries(links), links.indices) / near).clip(_LEAST_SUPPORT, 1)
        links.data *= 1 - reliability * (1 - support)


def _tidied(strengths: csr_array, trust: Floats) -> csr_array:
    """A link is as strong as both its words are trusted to have the wordnet's senses."""
    strengths = csr_array(strengths, dtype=np.float32, copy=True)
    strengths.data *= np.sqrt(trust[row_of_entries(strengths)] * trust[strengths.indices])
    strengths.data[strengths.data < _WEAKEST_LINK] = 0
    return without(strengths, eye_array(strengths.shape[0], dtype=bool, format="csr"))
