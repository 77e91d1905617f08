"""A corpus as the trainer sees it: vocabularies, and files of ids that are read a chunk at a time."""

import json
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wordkiln.arrays import Ints, starts_of
from wordkiln.errors import InputError
from wordkiln.formats.counts import SENTENCE_END, Vocabulary, read_pair_vocabularies
from wordkiln.formats.run_folder import RunFolder
from wordkiln.formats.shards import Strings
from wordkiln.formats.text import open_text, read_blocks
from wordkiln.settings import Model

_BLOCK_CHARACTERS = 8_000_000


class IdFile(NamedTuple):
    """32-bit ids from byte `offset` on: token ids with sentence ends, or (word, context) pairs."""

    # A path, or the descriptor of a temporary file that has no name to leave behind.
    file: Path | int
    offset: int
    rows: int
    columns: int

    def read(self, first: int, end: int) -> Ints:
        row_bytes = 4 * self.columns
        with open(self.file, "rb", buffering=0, closefd=isinstance(self.file, Path)) as file:
            data = os.pread(file.fileno(), (end - first) * row_bytes, self.offset + first * row_bytes)
        return np.frombuffer(data, np.int32)


@dataclass(frozen=True)
class Corpus:
    words: Vocabulary
    # None where a word's contexts are the words around it.
    contexts: Vocabulary | None
    files: list[IdFile]
    # Whether the words went through `normalize`, which look-ups must then do too.
    normalized: bool
    # What a model's provenance says of its corpus.
    origin: dict[str, Any]


def counting_stage(model: Model) -> str:
    return "contexts" if model == "deps" else "vocabulary"


def read_run_corpus(run: RunFolder, model: Model) -> Corpus:
    folder = run.counts(counting_stage(model))
    files = []
    for path in folder.id_files():
        ids = np.load(path, mmap_mode="r")
        files.append(IdFile(path, ids.offset, len(ids), ids.ndim))
    origin = json.loads(folder.origin.read_text(encoding="utf-8"))
    if model == "deps":
        return Corpus(*read_pair_vocabularies(folder), files, normalized=True, origin=origin)
    return Corpus(Vocabulary.read(folder.words), None, files, normalized=True, origin=origin)


def read_text_corpus(path: Path, model: Model, scratch: IO[bytes]) -> Corpus:
    """Read tokenised text, or for `deps` a word2vecf pairs file. The ids are kept in the file `scratch`."""
    words, contexts = _Counter(), _Counter()
    rows = 0
    for tokens, lengths in _token_blocks(path, whole_lines=model == "deps"):
        if model == "deps":
            ids = np.column_stack([words.add(tokens[0::2]), contexts.add(tokens[1::2])])
        else:
            ids = np.insert(words.add(tokens), starts_of(lengths)[1:-1], SENTENCE_END)
        scratch.write(ids.tobytes())
        rows += len(ids)
    scratch.flush()
    files = [IdFile(scratch.fileno(), 0, rows, 2 if model == "deps" else 1)]
    context_vocabulary = contexts.vocabulary() if model == "deps" else None
    return Corpus(words.vocabulary(), context_vocabulary, files, normalized=False, origin={"file": path.name})


def _token_blocks(path: Path, whole_lines: bool) -> Iterator[tuple[pa.Array, Ints]]:
    """Each block's tokens, and how many stand on each of its lines. Its last line may go on in the next."""
    line = 1
    with open_text(path) as file:
        for text in read_blocks(file, _BLOCK_CHARACTERS, ["\n"] if whole_lines else ["\n", " "], path):
            lines = pc.split_pattern(pa.array([text], pa.large_string()), "\n").flatten()
            split = pc.ascii_split_whitespace(lines)
            tokens = split.flatten()
            is_token = pc.binary_length(tokens).to_numpy() > 0
            lengths = np.diff(starts_of(is_token)[split.offsets.to_numpy()])
            if whole_lines and len(wrong := np.flatnonzero((lengths != 2) & (lengths != 0))):
                raise InputError(
                    f"{path}, line {line + wrong[0]}: has {lengths[wrong[0]]} fields, but `deps` trains on "
                    "lines of `word context`. For raw text, use `wordkiln run`."
                )
            yield tokens if is_token.all() else tokens.filter(is_token), lengths
            line += len(lengths) - 1


class _Counter:
    """Numbers strings as they first appear, and counts them."""

    def __init__(self) -> None:
        self._ids: dict[str, int] = {}
        self._counts = np.zeros(0, np.int64)

    def add(self, tokens: pa.Array) -> Ints:
        strings = Strings.from_arrow(tokens)
        ids = np.array([self._ids.setdefault(string, len(self._ids)) for string in strings.table], np.int32)
        self._counts = np.pad(self._counts, (0, len(self._ids) - len(self._counts)))
        self._counts[ids] += np.bincount(strings.ids, minlength=len(ids))
        return ids[strings.ids]

    def vocabulary(self) -> Vocabulary:
        return Vocabulary(list(self._ids), self._counts)
