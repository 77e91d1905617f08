"""wordkiln's own format: a folder of arrays that can be memory-mapped, and JSON."""

import json
from contextlib import AbstractContextManager
from dataclasses import asdict
from functools import partial
from importlib.metadata import version
from pathlib import Path
from tokenize import TokenError
from typing import Any, NamedTuple

import numpy as np
from pydantic import BaseModel, NonNegativeInt, PositiveInt

from wordkiln.errors import InputError
from wordkiln.formats.shards import write_array
from wordkiln.normalization import PLAIN_RULE, WordRule

from ..marks import Source
from ..subwords import Hashing, Subwords
from ..vectors import Vectors
from .damage import damage_named, read_description, read_words

# Format 2 adds `rule`. A model with the plain rule is written as format 1, which release 0.1.0 reads.
MODEL_FORMAT_VERSION = 2


class _RowFiles(NamedTuple):
    names: str
    matrix: str


_DESCRIPTION = "model.json"
_COUNTS = "counts.npy"
_BUCKETS = "buckets.npy"
_NGRAMS = "ngrams.npy"
_WORDS = _RowFiles("words.json", "vectors.npy")
_CONTEXTS = _RowFiles("contexts.json", "contexts.npy")
# NumPy's letters for kinds of type.
_INTEGERS = "iu"
_NUMBERS = "iuf"


class _Hashing(BaseModel, extra="forbid"):
    minn: NonNegativeInt
    maxn: PositiveInt
    bucket: PositiveInt


class _Rule(BaseModel, extra="forbid"):
    keep_case: bool
    keep_numbers: bool
    dotless_i: bool


class _Corpus(BaseModel):
    lang: str | None = None
    recipe: str | None = None


class _Training(BaseModel):
    model: str = ""
    window: int = 0
    epochs: int = 0
    min_count: int = 0
    negative: int = 0
    sample: float = 0


class _Description(BaseModel):
    """The types of what is read from model.json. A field with a default may be absent."""

    wordkiln_model: PositiveInt
    wordkiln_version: str = ""
    normalized: bool
    rule: _Rule | None = None
    subwords: _Hashing | None = None
    corpus: _Corpus = _Corpus()
    training: _Training = _Training()
    losses: list[float | None] = []
    seconds: float = 0
    refined: list[Source] = []


def write_folder(vectors: Vectors, folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    description: dict[str, Any] = {
        "wordkiln_model": 1,
        "wordkiln_version": version("wordkiln"),
        "normalized": vectors.normalized,
    }
    if vectors.rule != PLAIN_RULE:
        description |= {"wordkiln_model": MODEL_FORMAT_VERSION, "rule": asdict(vectors.rule)}
    _write_rows(vectors, folder, _WORDS)
    if (contexts := vectors.contexts) is not None:
        _write_rows(contexts, folder, _CONTEXTS)
    if vectors.counts is not None:
        write_array(folder / _COUNTS, vectors.counts)
    if subwords := vectors.subwords:
        write_array(folder / _BUCKETS, subwords.buckets)
        write_array(folder / _NGRAMS, subwords.matrix)
        description["subwords"] = subwords.hashing._asdict()
    # The provenance comes last, so a copy of a model keeps the version that trained it.
    text = json.dumps(description | vectors.provenance, indent=1)
    (folder / _DESCRIPTION).write_text(text + "\n", encoding="utf-8")


def read_provenance(folder: Path) -> dict[str, Any]:
    """All of model.json."""
    if not (folder / _DESCRIPTION).is_file():
        inside = [str(path.parent) for path in sorted(folder.glob(f"models/*/{_DESCRIPTION}"))]
        hint = f" Give one of its models: {', '.join(inside)}." if inside else ""
        raise InputError(f"{folder}: not a model folder (it has no {_DESCRIPTION}).{hint}")
    with _damage_named(folder):
        return read_description(folder / _DESCRIPTION, _Description, "wordkiln_model", MODEL_FORMAT_VERSION)


def read_folder(folder: Path) -> Vectors:
    provenance = read_provenance(folder)
    del provenance["wordkiln_model"]
    normalized, hashing = provenance.pop("normalized"), provenance.pop("subwords", None)
    rule = WordRule(**provenance.pop("rule", None) or {})
    rows = _read_rows(folder, _WORDS, normalized, rule)
    counts = subwords = read_contexts = None
    with _damage_named(folder):
        if (folder / _COUNTS).exists():
            counts = _mapped(folder / _COUNTS, (len(rows),), _INTEGERS)
        if hashing:
            buckets = _mapped(folder / _BUCKETS, (None,), _INTEGERS)
            ngrams = _mapped(folder / _NGRAMS, (len(buckets), rows.matrix.shape[1]), _NUMBERS)
            subwords = Subwords(Hashing(**hashing), buckets, ngrams)
    if (folder / _CONTEXTS.matrix).exists():
        read_contexts = partial(_read_rows, folder, _CONTEXTS, normalized, rule)
    return Vectors(
        rows.words,
        rows.matrix,
        normalized=normalized,
        provenance=provenance,
        counts=counts,
        subwords=subwords,
        read_contexts=read_contexts,
        rule=rule,
    )


def _write_rows(rows: Vectors, folder: Path, files: _RowFiles) -> None:
    (folder / files.names).write_text(json.dumps(rows.words, ensure_ascii=False, indent=0), encoding="utf-8")
    write_array(folder / files.matrix, rows.matrix)


def _read_rows(folder: Path, files: _RowFiles, normalized: bool, rule: WordRule) -> Vectors:
    with _damage_named(folder):
        words = read_words(folder / files.names)
        matrix = _mapped(folder / files.matrix, (None, None), _NUMBERS)
        if len(words) != len(matrix):
            raise ValueError(
                f"{files.names} has {len(words)} words, and {files.matrix} {len(matrix)} vectors"
            )
    return Vectors(words, matrix, normalized, rule=rule)


def _mapped(path: Path, shape: tuple[int | None, ...], kinds: str) -> Any:
    """In `shape`, None stands for any size."""
    try:
        array = np.lib.format.open_memmap(path, mode="r")
    except (ValueError, EOFError, SyntaxError, TokenError) as error:
        raise ValueError(f"{path.name} is cut short, or is not an array") from error
    if array.dtype.kind not in kinds:
        raise ValueError(f"{path.name} holds values of type {array.dtype}")
    sizes = zip(shape, array.shape, strict=False)
    if array.ndim != len(shape) or any(wanted not in (None, size) for wanted, size in sizes):
        raise ValueError(f"{path.name} has the wrong shape, {array.shape}")
    return array


def _damage_named(folder: Path) -> AbstractContextManager[None]:
    return damage_named(folder, "model", "Copy or train it again.")
