"""`open`: a run's text, documents and trees."""

from collections.abc import Sequence
from pathlib import Path

from wordkiln.pipeline.corpus.reader import Corpus
from wordkiln.workers.state.reading import open_catalog


def open(run: str | Path | Corpus, *, where: str | Sequence[str] | None = None) -> Corpus:
    """Open a run for reading. It need only have been split.

    Args:
        run: The run folder.
        where: Conditions that the documents must meet, such as "year>=1945" or "genre=news,sport".

    Returns:
        Its corpus, which gives the documents with their fields, and the sentences with their trees.

    Example:
        >>> corpus = wordkiln.open("runs/first")
        >>> first = next(corpus.sentences())
        >>> first.document, first.words, first.lemmas
    """
    corpus = run if isinstance(run, Corpus) else Corpus(open_catalog(run))
    return corpus.where(where) if isinstance(where, str) else corpus.where(*where or ())
