import numpy as np
import pytest

from wordkiln import WordkilnError
from wordkiln.analysis.compare.documents import EncodedDocuments
from wordkiln.analysis.compare.group_sizes import measure_groups
from wordkiln.formats.shards import Strings


@pytest.mark.parametrize(
    ("size", "tokens", "distinct", "message"),
    [
        (2, 10**7, 2, "too few documents: 2"),
        (200, 1000, 3, "3, not counting 197 copies"),
        (10, 50, 10, "too little text: 500 tokens"),
    ],
)
def test_a_group_that_is_too_small_is_refused(size, tokens, distinct, message):
    sources, groups = Strings.of(["a.txt"] * size), np.zeros(size, int)
    documents = EncodedDocuments(sources, groups, np.full(size, tokens), np.arange(size) % distinct, [], [])
    with pytest.raises(WordkilnError, match=message):
        measure_groups(["a"], documents, has_field=False)
