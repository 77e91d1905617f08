"""Vectors on disk: wordkiln's model folder, word2vec and GloVe files, and spaCy pipelines."""

import json
from collections.abc import Iterable
from itertools import chain
from pathlib import Path

import numpy as np

from wordkiln.errors import InputError
from wordkiln.formats.atomic import published
from wordkiln.formats.shards import write_array
from wordkiln.formats.text import open_text
from wordkiln.models.vectors import Vectors
from wordkiln.resources.pipelines import find_pipeline

MODEL_FORMAT_VERSION = 1
TEXT_SUFFIXES = (".txt", ".vec")
_DESCRIPTION, _WORDS, _MATRIX = "model.json", "words.json", "vectors.npy"


def load_vectors(source: str | Path) -> Vectors:
    """Open a model folder, a word2vec or GloVe text file, a word2vec `.bin`, or `spacy:NAME|PATH`."""
    if str(source).startswith("spacy:"):
        return _read_spacy(str(source).removeprefix("spacy:"))
    path = Path(source).expanduser()
    if path.is_dir():
        return _read_folder(path)
    if not path.exists():
        raise InputError(f"{source}: no such model folder or vector file.")
    vectors = _read_binary(path) if ".bin" in path.suffixes else _read_text(path)
    if not np.isfinite(vectors.matrix).all():
        word = vectors.words[np.flatnonzero(~np.isfinite(vectors.matrix).all(axis=1))[0]]
        raise InputError(f"{path}: the vector of {word!r} is not finite. Remove it, or train again.")
    return vectors


def save_vectors(vectors: Vectors, path: str | Path) -> None:
    """Write word2vec text if `path` ends in .txt or .vec, and a model folder otherwise."""
    path = Path(path)
    check_free(path)
    with published(path) as draft:
        (_write_text if path.suffix in TEXT_SUFFIXES else _write_folder)(vectors, draft)


def check_free(path: Path) -> None:
    if path.exists() and (path.suffix in TEXT_SUFFIXES or not path.is_dir() or any(path.iterdir())):
        raise InputError(f"{path}: already exists. Remove it, or give another --out.")


def _write_folder(vectors: Vectors, folder: Path) -> None:
    folder.mkdir()
    write_array(folder / _MATRIX, vectors.matrix)
    (folder / _WORDS).write_text(json.dumps(vectors.words, ensure_ascii=False, indent=0), encoding="utf-8")
    description = {
        "wordkiln_model": MODEL_FORMAT_VERSION,
        "normalized": vectors.normalized,
        **vectors.provenance,
    }
    (folder / _DESCRIPTION).write_text(json.dumps(description, indent=1) + "\n", encoding="utf-8")


def _read_folder(folder: Path) -> Vectors:
    if not (folder / _DESCRIPTION).is_file():
        inside = [str(path.parent) for path in sorted(folder.glob(f"models/*/{_DESCRIPTION}"))]
        hint = f" Give one of its models: {', '.join(inside)}." if inside else ""
        raise InputError(f"{folder}: not a model folder (it has no {_DESCRIPTION}).{hint}")
    try:
        provenance = json.loads((folder / _DESCRIPTION).read_text(encoding="utf-8"))
        if provenance.pop("wordkiln_model") > MODEL_FORMAT_VERSION:
            raise InputError(f"{folder}: was made by a newer wordkiln. Upgrade to open it.")
        words = json.loads((folder / _WORDS).read_text(encoding="utf-8"))
        matrix = np.load(folder / _MATRIX, mmap_mode="r").reshape(len(words), -1)
        return Vectors(words, matrix, provenance.pop("normalized"), provenance)
    except (OSError, ValueError, KeyError, EOFError) as error:
        raise InputError(f"{folder}: the model is damaged ({error}). Copy or train it again.") from error


def _write_text(vectors: Vectors, path: Path) -> None:
    row_format = " %.9g" * vectors.matrix.shape[1] + "\n"
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.write(f"{len(vectors)} {vectors.matrix.shape[1]}\n")
        for word, row in zip(vectors.words, vectors.matrix, strict=True):
            file.write(word + row_format % tuple(row.tolist()))


def _read_text(path: Path) -> Vectors:
    with open_text(path, remedy="A binary word2vec file needs a name that ends in .bin.") as file:
        lines: Iterable[tuple[int, str]] = (row for row in enumerate(file, 1) if row[1].strip())
        first = next(iter(lines), (1, ""))
        fields = first[1].split()
        declared = None
        if len(fields) == 2 and all(field.isdecimal() for field in fields):
            declared, dim = map(int, fields)
        else:
            dim, lines = len(fields) - 1, chain([first], lines)
        words, rows = [], []
        for number, line in lines:
            # The last fields are the vector, since a word may hold spaces.
            word, *values = line.rstrip().replace("\t", " ").rsplit(" ", max(dim, 1))
            try:
                rows.append(np.array(values, np.float32).reshape(max(dim, 1)))
            except ValueError:
                raise InputError(
                    f"{path}, line {number}: not a word and its vector. Is this word2vec or GloVe text?"
                ) from None
            words.append(word.strip(" "))
    if not words or declared not in (None, len(words)):
        raise InputError(
            f"{path}: has {len(words)} vectors, not {declared or 'one or more'}. Is it truncated?"
        )
    return Vectors(words, np.array(rows))


def _read_binary(path: Path) -> Vectors:
    from gensim.models import KeyedVectors

    try:
        loaded = KeyedVectors.load_word2vec_format(str(path), binary=True, unicode_errors="replace")
    except (OSError, ValueError, EOFError) as error:
        raise InputError(f"{path}: not a whole word2vec binary file ({error}).") from error
    # gensim leaves a None for each repeated word.
    rows = [row for row, word in enumerate(loaded.index_to_key) if word is not None]
    return Vectors([loaded.index_to_key[row] for row in rows], loaded.vectors[rows])


def _read_spacy(name: str) -> Vectors:
    from spacy.vocab import Vocab

    vocab = Vocab().from_disk(find_pipeline(name) / "vocab")
    rows = vocab.vectors.key2row
    if not rows:
        raise InputError(f"spacy:{name}: this pipeline has no word vectors. The md and lg pipelines do.")
    return Vectors([vocab.strings[key] for key in rows], np.asarray(vocab.vectors.data)[list(rows.values())])
