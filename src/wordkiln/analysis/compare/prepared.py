"""What every comparison of a run needs, whatever its groups. It is made once, and kept in the cache."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from wordkiln.analysis.compare.texts import WordIds, join_vocabularies
from wordkiln.analysis.compare.windows import DIM
from wordkiln.arrays import Floats, Ints
from wordkiln.cache import private_folder
from wordkiln.formats.counts import Vocabulary
from wordkiln.formats.fingerprints import fingerprint
from wordkiln.formats.mapped import map_arrays, write_arrays
from wordkiln.pipeline.corpus.reader import Corpus
from wordkiln.progress import log

# Raise it whenever the same run would give other arrays.
_VERSION = 1


class SentenceFile(NamedTuple):
    ids: WordIds
    # Its run's place among those compared, and the number there of its first sentence.
    run: int
    first_sentence: int
    # The offset of each of its sentences, and then the number of its ids.
    offsets: Ints


class Prepared(NamedTuple):
    vocabulary: Vocabulary
    files: list[SentenceFile]
    context_vectors: Floats
    # The squared distance that counts as a shift of 1.
    scale: float


def prepare(corpora: Sequence[Corpus]) -> Prepared:
    vocabulary, joint_ids = join_vocabularies([corpus.vocabulary(verify=False) for corpus in corpora])
    texts = [(run, text) for run, corpus in enumerate(corpora) for text in corpus.encoded(verify=False)]
    ids = [WordIds(text.path, joint_ids[run]) for run, text in texts]
    arrays = _kept_arrays(corpora, ids, vocabulary.counts)
    files = [
        SentenceFile(ids[at], run, int(text.sentence_starts[0]), arrays[f"offsets {at}"])
        for at, (run, text) in enumerate(texts)
    ]
    return Prepared(vocabulary, files, arrays["vectors"].reshape(-1, DIM), float(arrays["scale"][0]))


def _kept_arrays(corpora: Sequence[Corpus], ids: list[WordIds], counts: Ints) -> dict[str, NDArray[Any]]:
    # The file is named by the runs' places, so that a run which is made again leaves no old file behind.
    name = fingerprint([str(corpus.folder.root.resolve()) for corpus in corpora])
    inputs = [(each.digest(), each.require("vocabulary", verify=False).digest) for each in corpora]
    key, folder = fingerprint(_VERSION, inputs), private_folder("context-vectors")
    if folder:
        with suppress(OSError, ValueError, LookupError):
            kept = map_arrays(folder / name)
            if kept.pop("key")[0].as_py() == key:
                return {label: array.to_numpy() for label, array in kept.items()}
    arrays = _make_arrays(corpora, ids, counts)
    if folder:
        with suppress(OSError):
            write_arrays(folder / name, {**arrays, "key": pa.array([key])})
    return arrays


def _make_arrays(corpora: Sequence[Corpus], ids: list[WordIds], counts: Ints) -> dict[str, NDArray[Any]]:
    # It loads numba, which alone would take most of the time that a question about one word does.
    from wordkiln.analysis.compare.context_vectors import learn_context_vectors

    log.info("Learning the vectors of the contexts. This is done once.")
    arrays: dict[str, NDArray[Any]] = {}
    for at, text in enumerate(text for corpus in corpora for text in corpus.encoded()):
        present, ends = text.sentences()
        sentences = np.arange(text.sentence_starts[0], text.sentence_starts[-1] + 1)
        arrays[f"offsets {at}"] = np.append(0, ends + 1)[np.searchsorted(present, sentences)].astype(np.int32)
    # On one thread, so that the vectors have the same bits on any number of cores.
    with threadpool_limits(1):
        vectors, scale = learn_context_vectors(ids, counts)
    return arrays | {"vectors": vectors.ravel(), "scale": np.array([scale])}
