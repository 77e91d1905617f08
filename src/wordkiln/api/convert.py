"""`convert`: any vectors, or a model's context vectors, in another format."""

from collections.abc import Iterable
from pathlib import Path

from wordkiln.api.sources import Source, files_of
from wordkiln.errors import InputError
from wordkiln.formats.text import read_small_text
from wordkiln.models.files.selection import Selection
from wordkiln.models.files.storage import VectorFormat, check_vectors_output, load_vectors, save_vectors
from wordkiln.models.vectors import Vectors


def convert(
    vectors: Source,
    out: str | Path,
    format: VectorFormat | None = None,
    *,
    limit: int | None = None,
    words: str | Path | Iterable[str] | None = None,
    contexts: bool = False,
    trust_pickle: bool = False,
    force: bool = False,
) -> Vectors:
    """Write vectors in another format.

    Args:
        vectors: A model folder, a vector file, `spacy:NAME`, a `Vectors` or gensim's `KeyedVectors`.
        out: A file, a folder, or `-` for standard output.
        format: As for `save_vectors`. The default follows the name of `out`.
        limit: Keep only the first rows.
        words: Keep only these words. A path is a file with a word on each line.
        contexts: Write the model's context vectors instead.
        trust_pickle: Open a pickled gensim model, which can run any code.
        force: Replace `out` if it exists, unless it is the input or a run's own.

    Returns:
        The vectors that were written.

    Example:
        >>> wordkiln.convert("runs/first/models/deps-100", "top.vec.gz", limit=50_000)
        <Vectors: 50,000 words, 100 dimensions>
    """
    inputs = files_of([vectors])
    if isinstance(words, str | Path):
        inputs.append(Path(words))
        words = _read_words(Path(words).expanduser())
    check_vectors_output(out, format, force=force, inputs=inputs)
    if contexts:
        side = load_vectors(vectors).contexts
        if side is None:
            raise InputError(f"{vectors}: has no context vectors. A model folder from `train` or `run` does.")
        chosen = Selection.of(limit, words).apply(side)
    else:
        chosen = load_vectors(vectors, limit=limit, words=words, trust_pickle=trust_pickle)
    if not len(chosen):
        raise InputError(f"{vectors}: has none of the words asked for.")
    save_vectors(chosen, out, format, force=force)
    return chosen


def _read_words(path: Path) -> list[str]:
    lines = (line.strip() for line in read_small_text(path).split("\n"))
    return [line for line in lines if line]
