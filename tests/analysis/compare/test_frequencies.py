import numpy as np

from wordkiln.analysis.compare.context_vectors import learn_context_vectors
from wordkiln.analysis.compare.frequencies import NO_GROUP, Frequencies, GroupedText


def test_the_first_file_of_ids_may_have_no_document_of_any_group():
    ids = np.random.default_rng(0).integers(0, 100, 2000).astype(np.int32)
    vectors = learn_context_vectors([ids], np.bincount(ids))
    starts, documents = np.array([0, 1000, 2000]), np.array([0, 1])
    texts = [GroupedText(ids, starts, documents, np.array(groups)) for groups in ([NO_GROUP] * 2, [0, 1])]
    frequencies = Frequencies.total(Frequencies.of(text, 2, 100, vectors) for text in texts)
    assert frequencies.uses.sum(axis=1).tolist() == [1000, 1000]
    assert np.isfinite(frequencies.styles).all()
