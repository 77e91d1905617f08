"""What a word's spelling says of it: the vectors of the other words that have its character n-grams."""

import numpy as np
from scipy.sparse import csr_array

from wordkiln.arrays import Floats, batches, starts_of

from ...subwords import Hashing
from .sparse import product

# So many buckets that n-grams seldom share one.
_HASHING = Hashing(minn=4, maxn=6, bucket=2**31 - 1)
# A word with this count is half trusted to say what its n-grams mean.
_HALF_TRUSTED_COUNT = 30
# There are several n-grams to a word, so their vectors are made a few dimensions at a time.
_DIMENSIONS_AT_ONCE = 64


def spelling_vectors(words: list[str], counts: Floats, matrix: Floats, threads: int) -> Floats:
    """The mean over each word's n-grams. It is short where the n-grams are unknown or disagree."""
    buckets, sizes = _HASHING.buckets_of(words)
    distinct, ngrams = np.unique(buckets, return_inverse=True)
    has_ngram = csr_array(
        (np.ones(len(ngrams), np.float32), ngrams, starts_of(sizes)), (len(words), len(distinct))
    )
    has_ngram.sum_duplicates()
    has_ngram.data[:] = 1
    has_ngram = has_ngram[:, np.bincount(has_ngram.indices, minlength=len(distinct)) > 1]

    trust = counts / (counts + _HALF_TRUSTED_COUNT)
    # With one more in the divisor, an n-gram that few words have is drawn towards zero.
    shrinkage = 1 / (has_ngram.T @ trust + 1)
    summing = csr_array(has_ngram.T.multiply(trust[None, :]))
    averaging = csr_array(has_ngram.multiply(shrinkage[None, :]))
    spelt: Floats = -(averaging.sum(axis=1) * trust)[:, None].astype(np.float32) * matrix
    for some in batches(matrix.shape[1], _DIMENSIONS_AT_ONCE):
        spelt[:, some] += product(averaging, product(summing, matrix[:, some], threads), threads)
    spelt /= np.maximum(sizes, 1)[:, None]
    return spelt
