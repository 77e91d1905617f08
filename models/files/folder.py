"""wordkiln's own format: a folder of arrays that can be memory-mapped, and JSON."""

import json
from contextlib import AbstractContextManager
from dataclasses import asdict, replace
from functools import partial
from importlib.metadata import version
from pathlib import Path
from tokenize import TokenError
from typing import Any, NamedTuple

import numpy as np
from pydantic import BaseModel, NonNegativeInt, PositiveInt

from wordkiln.compute.threads import in_order
from wordkiln.errors import InputError
from wordkiln.formats.array_files import write_array
from wordkiln.formats.text_tables import StoredText
from wordkiln.normalization import PLAIN_RULE, WordRule

from ..marks import Source
from ..subwords import Hashing, Subwords
from ..vectors import Vectors
from ..word_lookup import LemmaTable
from .damage import damage_named, read_description, read_words

# Format 2 added `rule`, and format 3 `answers_for_forms`.
MODEL_FORMAT_VERSION = 3


class _RowFiles(NamedTuple):
    names: str
    matrix: str


_DESCRIPTION = "model.json"
_COUNTS = "counts.npy"
_BUCKETS = "buckets.npy"
_NGRAMS = "ngrams.npy"
_TEXT = "text.json"
_LEMMAS = "lemmas.json"
TABLE_FILES = (_TEXT, _LEMMAS)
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


class _Lemmas(BaseModel):
    wordkiln_lemmas: PositiveInt
    usual: dict[str, str]
    own_words: list[str]


class CorpusFacts(BaseModel):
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
    answers_for_forms: bool = False
    subwords: _Hashing | None = None
    corpus: CorpusFacts = CorpusFacts()
    training: _Training = _Training()
    losses: list[float | None] = []
    seconds: float = 0
    refined: list[Source] = []


def write_folder(vectors: Vectors, folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    files: dict[str, Any] = {_WORDS.names: vectors.words, _WORDS.matrix: vectors.matrix}
    if (contexts := vectors.contexts) is not None:
        files |= {_CONTEXTS.names: contexts.words, _CONTEXTS.matrix: contexts.matrix}
    if vectors.counts is not None:
        files[_COUNTS] = vectors.counts
    if subwords := vectors.subwords:
        files |= {_BUCKETS: subwords.buckets, _NGRAMS: subwords.matrix}
    list(in_order(lambda name: _write_file(folder / name, files[name]), files, threads=len(files)))
    write_description(vectors, folder / _DESCRIPTION, with_subwords=True)


def write_description(vectors: Vectors, path: Path, *, with_subwords: bool) -> None:
    """All but the words and arrays: the description at `path`, and the tables beside it."""
    description: dict[str, Any] = {
        "wordkiln_model": MODEL_FORMAT_VERSION,
        "wordkiln_version": version("wordkiln"),
        "normalized": vectors.normalized,
        "rule": asdict(vectors.rule),
        "answers_for_forms": bool(vectors.lemmas and vectors.lemmas.answers_for_forms),
    }
    if vectors.subwords and with_subwords:
        description["subwords"] = vectors.subwords.hashing._asdict()
    if vectors.text:
        # A copy must not pass on damage in silence.
        vectors.text.parsed()
        path.with_name(_TEXT).write_bytes(vectors.text.content)
    if lemmas := vectors.lemmas:
        table = _Lemmas(wordkiln_lemmas=1, usual=dict(lemmas.usual), own_words=sorted(lemmas.own_words))
        path.with_name(_LEMMAS).write_text(table.model_dump_json(), encoding="utf-8")
    # The provenance comes last, so a copy of a model keeps the version that trained it.
    path.write_text(json.dumps(description | vectors.provenance, indent=1) + "\n", encoding="utf-8")


def read_provenance(folder: Path) -> dict[str, Any]:
    """All of model.json."""
    if not (folder / _DESCRIPTION).is_file():
        inside = [str(path.parent) for path in sorted(folder.glob(f"models/*/{_DESCRIPTION}"))]
        hint = f" Give one of its models: {', '.join(inside)}." if inside else ""
        raise InputError(f"{folder}: not a model folder (it has no {_DESCRIPTION}).{hint}")
    return read_model_description(folder / _DESCRIPTION)


def read_model_description(path: Path) -> dict[str, Any]:
    with _damage_named(path.parent):
        return read_description(path, _Description, "wordkiln_model", MODEL_FORMAT_VERSION)


def described(rows: Vectors, path: Path) -> Vectors:
    """Words and their vectors, with what `write_description` wrote of them."""
    provenance, folder = read_model_description(path), path.parent
    del provenance["wordkiln_model"]
    provenance.pop("subwords", None)
    normalized, rule = provenance.pop("normalized"), WordRule(**provenance.pop("rule", None) or {})
    answers_for_forms = provenance.pop("answers_for_forms", False)
    text = lemmas = None
    with _damage_named(folder):
        if (folder / _TEXT).exists():
            text = StoredText((folder / _TEXT).read_bytes(), str(folder))
        if answers_for_forms or (folder / _LEMMAS).exists():
            table = read_description(folder / _LEMMAS, _Lemmas, "wordkiln_lemmas", 1)
            lemmas = LemmaTable(table["usual"], answers_for_forms, frozenset(table["own_words"]))
    return replace(rows, normalized=normalized, rule=rule, provenance=provenance, text=text, lemmas=lemmas)


def read_folder(folder: Path) -> Vectors:
    hashing = read_provenance(folder).get("subwords")
    rows = described(_read_rows(folder, _WORDS, False, PLAIN_RULE), folder / _DESCRIPTION)
    counts = subwords = read_contexts = None
    with _damage_named(folder):
        if (folder / _COUNTS).exists():
            counts = _mapped(folder / _COUNTS, (len(rows),), _INTEGERS)
        if hashing:
            buckets = _mapped(folder / _BUCKETS, (None,), _INTEGERS)
            ngrams = _mapped(folder / _NGRAMS, (len(buckets), rows.matrix.shape[1]), _NUMBERS)
            subwords = Subwords(Hashing(**hashing), buckets, ngrams)
    if (folder / _CONTEXTS.matrix).exists():
        read_contexts = partial(_read_rows, folder, _CONTEXTS, rows.normalized, rows.rule)
    return replace(rows, counts=counts, subwords=subwords, read_contexts=read_contexts)


def _write_file(path: Path, content: Any) -> None:
    """An array, or a list of words with one on each line."""
    if isinstance(content, np.ndarray):
        write_array(path, content)
    else:
        # With `indent`, json takes twice as long.
        lines = json.dumps(content, ensure_ascii=False, separators=(",\n", ":"))[1:-1]
        path.write_text(f"[\n{lines}\n]", encoding="utf-8")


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
