"""Loads vectors from any source, by its content, and saves them in the format asked for."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from pickle import UnpicklingError
from typing import Any, Literal, get_args

from wordkiln.errors import InputError, SettingsError
from wordkiln.formats.outputs import (
    MODEL_FOLDER,
    check_output,
    check_output_folder,
    is_stream,
    open_output,
    output_folder,
)
from wordkiln.formats.text import compression_of, open_bytes
from wordkiln.progress import log
from wordkiln.resources.encoders import NO_VOCABULARY, is_encoder
from wordkiln.settings.base import listed

from ..vectors import GensimVectors, Vectors
from . import fasttext
from .binary import read_binary, write_binary
from .folder import read_folder, read_model_description, read_provenance, write_folder
from .selection import Selection
from .sidecar import read_sidecar, write_sidecar
from .spacy_pipeline import DESCRIPTION, SPACY_FOLDER, read_spacy, write_spacy
from .text import read_text, write_text

VectorFormat = Literal["folder", "word2vec", "word2vec-binary", "glove", "fasttext", "spacy"]
Source = str | Path | Vectors | GensimVectors
_OPENING_BYTES = 4096
# The rows and the dimensions, as in `71291 200`.
_HEADER = re.compile(rb"\d{1,12} [1-9]\d{0,5} ?\r?\n")
_TEXT_ROWS = re.compile(
    rb"""
    \s* [^\n\0]* [ \t] [-+.\deE]+ [ \t\r]*  # A line that ends in a number, as in `the 0.4 -1e-3`,
    ( \n [^\0-\x08]* )?                     # and no control bytes after it;
    | \s*                                   # or no rows at all.
    """,
    re.VERBOSE,
)
_SEPARATORS = re.compile("[ \t\n\r\v\f\0]")
_PICKLE = rb"\x80[\x02-\x05]"
_IMPOSTORS = {
    rb"version https://git-lfs": "is a Git LFS pointer, not the vectors. Run `git lfs pull`",
    rb"(?i)\W*<(!doctype |html>\s*<|html \w+=|\?xml )": "is a web page, not vectors. Download it again",
    _PICKLE: "is a pickle, which can run any code. If you trust it, `wordkiln convert --trust-pickle` it",
    rb"PK\x03\x04": "is a zip archive. Unpack it first",
}


def as_source(given: Source) -> str | Path | Vectors:
    """With gensim's vectors, or a gensim model's, as `Vectors`."""
    if isinstance(given, str | Vectors):
        return given
    if isinstance(given, os.PathLike):
        return Path(given)
    if not is_gensims(given):
        raise InputError(
            f"A {type(given).__name__} is not vectors. Give a path, gensim's KeyedVectors, "
            "or `wordkiln.Vectors(words, matrix)`."
        )
    from .gensim_vectors import from_gensim

    return from_gensim(given)


def is_gensims(given: object) -> bool:
    # Without importing gensim, which takes a second.
    return hasattr(getattr(given, "wv", given), "index_to_key")


def load_vectors(
    source: Source,
    *,
    limit: int | None = None,
    words: Iterable[str] | None = None,
    trust_pickle: bool = False,
) -> Vectors:
    """Open vectors in any format, which is recognised from the content.

    Args:
        source: A model folder; a word2vec, GloVe or fastText file, perhaps compressed; `spacy:NAME|PATH`;
            or gensim's `KeyedVectors`.
        limit: Keep only the first rows.
        words: Keep only the rows that look-ups of these words need.
        trust_pickle: Open a pickled gensim model, which can run any code as it loads.

    Returns:
        The vectors. A model folder's arrays are memory-mapped.

    Example:
        >>> wordkiln.load_vectors("cc.pt.300.vec.gz", limit=200_000)
        <Vectors: 200,000 words, 300 dimensions>
    """
    selection = Selection.of(limit, words)
    source = as_source(source)
    if isinstance(source, Vectors):
        return selection.apply(source)
    if str(source).startswith("spacy:"):
        return read_spacy(str(source).removeprefix("spacy:"), selection)
    if is_encoder(source):
        raise InputError(f"{source}: {NO_VOCABULARY}")
    path = Path(source).expanduser()
    if (path / DESCRIPTION).is_file():
        return read_spacy(str(path), selection)
    if path.is_dir():
        return selection.apply(read_folder(path))
    if not path.exists():
        raise InputError(f"{source}: no such model folder or vector file.")
    provenance = read_sidecar(path)
    vectors = _read_file(path, selection, trust_pickle)
    return replace(vectors, provenance=vectors.provenance | provenance) if provenance else vectors


def provenance_of(source: Source) -> dict[str, Any]:
    """What is known of how a model was made, without loading it."""
    source = as_source(source)
    if isinstance(source, Vectors):
        return source.provenance
    path = Path(str(source).removeprefix("spacy:")).expanduser()
    if (path / DESCRIPTION).is_file():
        return read_model_description(path / DESCRIPTION)
    if str(source).startswith("spacy:"):
        return {}
    return read_provenance(path) if path.is_dir() else read_sidecar(path)


def _read_file(path: Path, selection: Selection, trust_pickle: bool) -> Vectors:
    with open_bytes(path) as file:
        opening = file.read(_OPENING_BYTES)
    if trust_pickle and re.match(_PICKLE, opening):
        return selection.apply(_read_gensim(path))
    for pattern, verdict in _IMPOSTORS.items():
        if re.match(pattern, opening):
            raise InputError(f"{path}: {verdict}.")
    with open_bytes(path) as file:
        if opening.startswith(fasttext.MAGIC):
            with path.open("rb") as raw:
                is_uncompressed = raw.read(len(fasttext.MAGIC)) == fasttext.MAGIC
            return fasttext.read_fasttext(file, path, selection, is_mappable=is_uncompressed)
        if (header := _HEADER.match(opening)) and not _is_text(opening[header.end() :]):
            return read_binary(file, path, selection)
    return read_text(path, selection)


def save_vectors(
    vectors: Vectors | GensimVectors,
    path: str | Path,
    format: VectorFormat | None = None,
    *,
    force: bool = False,
) -> None:
    """Write vectors to a file or a model folder.

    Args:
        vectors: The vectors to write.
        path: A file, a folder, or `-` for standard output. `.gz`, `.bz2`, `.xz` and `.zst` are compressed.
        format: `word2vec`, `word2vec-binary`, `glove`, `fasttext`, `spacy` or `folder`. By default, `.txt`,
            `.vec` and streams are word2vec text, `.bin` is binary, and any other name is a folder.
        force: Replace a file or a model that is there. A run's own files are never replaced.

    Example:
        >>> wordkiln.save_vectors(vectors, "vectors.vec.gz")
    """
    path = Path(path).expanduser()
    check_vectors_output(path, format, force=force)
    vectors = load_vectors(vectors)
    format = format or _format_for(path, has_subwords=vectors.subwords is not None)
    if format == "folder":
        with output_folder(path, MODEL_FOLDER, force=force) as draft:
            write_folder(vectors, draft)
        return
    if format == "spacy":
        write_spacy(vectors, path, force=force)
        return
    vectors = _with_plain_keys(vectors, path)
    with open_output(path, force=force) as file:
        if format == "fasttext":
            fasttext.write_fasttext(vectors, file)
        elif format == "word2vec-binary":
            write_binary(vectors.words, vectors.matrix, file)
        else:
            write_text(vectors.words, vectors.matrix, file, header=format == "word2vec")
    write_sidecar(path, vectors.provenance, force=force)
    _warn_of_lost_look_ups(vectors, path)


def check_vectors_output(
    path: str | Path, format: VectorFormat | None = None, *, force: bool, inputs: Sequence[str | Path] = ()
) -> None:
    """Raise, before any long work, what `save_vectors` would. `inputs` are the files that are being read."""
    path = Path(path).expanduser()
    format = format or _format_for(path, has_subwords=False)
    if format not in get_args(VectorFormat):
        choices = ", ".join(get_args(VectorFormat))
        raise SettingsError(f"There is no format {format!r}. Choose from {choices}.")
    if format == "folder":
        check_output_folder(path, MODEL_FOLDER, force=force, inputs=inputs)
    elif format == "spacy":
        check_output_folder(path, SPACY_FOLDER, force=force, inputs=inputs)
    else:
        check_output(path, force=force, inputs=inputs)


def _format_for(path: Path, has_subwords: bool) -> VectorFormat:
    is_compressed = compression_of(path) is not None
    ending = (Path(path.stem) if is_compressed else path).suffix.lower()
    if ending == ".bin":
        return "fasttext" if has_subwords else "word2vec-binary"
    if ending in (".txt", ".vec") or is_compressed or is_stream(path):
        return "word2vec"
    return "folder"


def _is_text(rows: bytes) -> bool:
    """Whether what follows a header is text. Floats are full of control bytes, and do not end in digits."""
    is_cut_short = len(rows) > _OPENING_BYTES // 2 and b"\n" not in rows.strip()
    return bool(_TEXT_ROWS.fullmatch(rows.rpartition(b" ")[0] if is_cut_short else rows))


def _warn_of_lost_look_ups(vectors: Vectors, path: Path) -> None:
    if not vectors.normalized:
        return
    lost = {
        "capitals (King)": not vectors.rule.keep_case,
        "numbers (1999)": not vectors.rule.keep_numbers,
        "phrases with spaces": vectors.provenance.get("corpus", {}).get("phrases"),
        "inflected forms": vectors.lemmas and vectors.lemmas.answers_for_forms,
        "addresses": True,
    }
    log.warning(
        "%s: a plain vector file cannot hold the model's word rule, so other tools will miss or misread %s. "
        "`convert --format spacy` and `to_gensim()` keep the rule.",
        path,
        listed([kind for kind, is_lost in lost.items() if is_lost]),
    )


def _with_plain_keys(vectors: Vectors, path: Path) -> Vectors:
    """Other tools' readers end a word at a space, so such a word gets underscores."""
    if all(vectors.words) and not _SEPARATORS.search("".join(vectors.words)):
        return vectors
    taken, words, changed = set(vectors.words), [], []
    for word in vectors.words:
        plain = _SEPARATORS.sub("_", word) or "_"
        if plain != word:
            while plain in taken:
                plain += "_"
            taken.add(plain)
            changed.append((word, plain))
        words.append(plain)
    log.warning(
        "%s: this format has no spaces in words. %d are respelt, such as %r as %r.",
        path,
        len(changed),
        *changed[0],
    )
    return replace(vectors, words=words)


def _read_gensim(path: Path) -> Vectors:
    from gensim.utils import SaveLoad

    from .gensim_vectors import from_gensim

    try:
        return from_gensim(SaveLoad.load(str(path)), path)
    except (OSError, EOFError, AttributeError, ImportError, ValueError, UnpicklingError) as error:
        raise InputError(f"{path}: is not a whole gensim 4 model ({error}).") from error
