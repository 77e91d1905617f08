"""`open`: a run's text, documents and trees."""

from pathlib import Path

from wordkiln.pipeline.corpus.reader import Corpus
from wordkiln.workers.state.reading import open_catalog


def open(run: str | Path | Corpus) -> Corpus:
    """Open a run for reading. It need only have been split.

    Args:
        run: The run folder.

    Returns:
        Its corpus, which gives the documents with their fields, and the sentences with their trees.

    Example:
        >>> corpus = wordkiln.open("runs/first")
        >>> first = next(corpus.sentences())
        >>> first.document, first.words, first.lemmas
    """
    return run if isinstance(run, Corpus) else Corpus(open_catalog(run))
