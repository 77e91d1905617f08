"""What a teacher has for each of a model's words."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from wordkiln.arrays import Floats, Ints, to_unit_length
from wordkiln.resources.encoders import is_encoder

from ..encoder import Encoder
from ..files.storage import load_vectors
from ..vectors import Vectors


class OtherCases(NamedTuple):
    """The teacher's further vectors for some words: those of `Bush` and `BUSH` for `bush`."""

    # The model's row that each vector is for.
    rows: Ints
    matrix: Floats


def read_teacher(teacher: str | Path | Vectors, vectors: Vectors) -> tuple[Floats, OtherCases]:
    """A vector of length 1 for each of the model's words, or zero where the teacher has none."""
    if not isinstance(teacher, Vectors) and is_encoder(teacher):
        matrix = Encoder(teacher).embed(vectors.words, "layers")
        return matrix, OtherCases(np.zeros(0, np.int64), matrix[:0])

    # A model that keeps case has chosen its spellings already.
    spellings = [[word] if vectors.rule.keep_case else _cases(word) for word in vectors.words]
    if not isinstance(teacher, Vectors):
        # A model folder is mapped, and so costs little whole.
        is_folder = Path(teacher).expanduser().is_dir()
        teacher = load_vectors(teacher, words=None if is_folder else (s for each in spellings for s in each))
    matrix, _ = teacher.look_up(vectors.words)
    rows, teacher_rows = [], []
    for row, each in enumerate(spellings):
        found = [at for at in dict.fromkeys(map(teacher.row, each)) if at >= 0 and teacher.matrix[at].any()]
        if found:
            matrix[row] = teacher.matrix[found[0]]
        for other in found[1:]:
            rows.append(row)
            teacher_rows.append(other)
    others = OtherCases(np.array(rows, np.int64), teacher.unit(np.array(teacher_rows, np.int64)))
    return to_unit_length(matrix), others


def _cases(word: str) -> list[str]:
    if not word.islower():
        return [word]
    return list(dict.fromkeys([word, word.capitalize(), word.title(), word.upper()]))
