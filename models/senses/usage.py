"""What a run knows of a model's words beyond their vectors."""

from dataclasses import dataclass

from scipy.sparse import csr_array

from wordkiln.arrays import Floats


@dataclass(frozen=True)
class WordUsage:
    # For each of the model's rows, its uses as each of `PARTS_OF_SPEECH`. All are 0 if the run has no tags.
    parts_of_speech: Floats
    # Sentences of the corpus by the model's rows: 1 where the sentence has the word.
    sentences: csr_array
