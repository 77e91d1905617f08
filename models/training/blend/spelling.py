"""What a rare word's spelling says of it: the vectors of the other words that have its character n-grams."""

import numpy as np
from scipy.sparse import csr_array

from wordkiln.arrays import Floats, Ints, batches, row_lengths, starts_of

from ...subwords import Hashing
from .evidence import trust
from .sparse import product
from .terms import JOINER

# So many buckets that n-grams seldom share one.
_HASHING = Hashing(minn=4, maxn=6, bucket=2**31 - 1)
# A word with this count is half trusted to say what its n-grams mean.
_HALF_TRUSTED_COUNT = 30
# Spelling's weight falls in a line from the first number to nothing at the second, a word's count.
_WEIGHT, _SELF_RELIANT_COUNT = 2.3, 60
# There are several n-grams to a word, so their vectors are made a few dimensions at a time.
_DIMENSIONS_AT_ONCE = 64


def add_spelling(words: list[str], counts: Floats, matrix: Floats, threads: int) -> None:
    """Move each rare word's row towards the mean over its n-grams, and bring it back to length 1.

    That mean is short where the n-grams are unknown or disagree.
    """
    has_ngram, sizes = _shared_ngrams(words)
    trusted = trust(counts, _HALF_TRUSTED_COUNT)
    # With one more in the divisor, an n-gram that few words have is drawn towards zero.
    shrinkage = 1 / (has_ngram.T @ trusted + 1)
    weights = (_WEIGHT * np.maximum(1 - counts / _SELF_RELIANT_COUNT, 0) / np.maximum(sizes, 1)).astype(
        np.float32
    )
    summing = csr_array(has_ngram.T.multiply(trusted[None, :]))
    averaging = has_ngram
    averaging.data = shrinkage[has_ngram.indices] * np.repeat(weights, np.diff(has_ngram.indptr))
    # A word is among those that have its n-grams, and must not count for itself.
    kept = (1 - averaging.sum(axis=1) * trusted)[:, None]
    for some in batches(matrix.shape[1], _DIMENSIONS_AT_ONCE):
        spelt = product(averaging, product(summing, matrix[:, some], threads), threads)
        matrix[:, some] *= kept
        matrix[:, some] += spelt
    matrix /= row_lengths(matrix)[:, None]


def _shared_ngrams(words: list[str]) -> tuple[csr_array, Ints]:
    """Which words have each n-gram that several have, and how many n-grams each word has in all."""
    # The n-grams of a term would say only which words it is made of.
    buckets, sizes = _HASHING.buckets_of(["" if JOINER in word else word for word in words])
    distinct, ngrams = np.unique(buckets, return_inverse=True)
    has_ngram = csr_array(
        (np.ones(len(ngrams), np.float32), ngrams.astype(np.int32), starts_of(sizes).astype(np.int32)),
        (len(words), len(distinct)),
    )
    has_ngram.sum_duplicates()
    has_ngram.data[:] = 1
    return has_ngram[:, np.bincount(has_ngram.indices, minlength=len(distinct)) > 1], sizes
