"""Opens a run's index for the commands that query it, and builds it on first use."""

from collections.abc import Sequence
from pathlib import Path
from weakref import WeakKeyDictionary

from wordkiln.analysis.indexing import LOCK, WORKSPACE, build_index, find_index, index_home, index_key
from wordkiln.api.open import open as open_corpus
from wordkiln.cache import taking_turns
from wordkiln.pipeline.corpus.index.reader import Index, IndexFiles
from wordkiln.pipeline.corpus.reader import Corpus
from wordkiln.progress import log

# Indexing is quick, so it takes a large corpus for a cluster to pay for its start.
_SMALL_CORPUS = 30_000_000
# An index measures its corpus's documents once, which takes longer than most queries.
_INDEXES: WeakKeyDictionary[Corpus, Index] = WeakKeyDictionary()


def open_indexed(run: str | Path | Corpus, where: str | Sequence[str] = ()) -> tuple[Corpus, Index]:
    whole = open_corpus(run)
    files = find_index(whole) or _built(whole)
    corpus = open_corpus(whole, where=where)
    index = _INDEXES.get(corpus)
    if index is None or index.segments is not files.segments:
        index = _INDEXES[corpus] = Index(files, corpus.documents, stays_mapped=isinstance(run, Corpus))
    return corpus, index


def _built(corpus: Corpus) -> IndexFiles:
    from wordkiln.workers.analysis import running

    home = index_home(corpus)
    home.mkdir(exist_ok=True)
    # Another command may be building it just now.
    with taking_turns(home / LOCK):
        if find_index(corpus) is None:
            log.info("Indexing %s tokens. This is done once.", f"{corpus.token_count:,}")
            with running(corpus, index_key(corpus), None, home / WORKSPACE, _SMALL_CORPUS) as runner:
                build_index(corpus, runner, home)
    files = find_index(corpus)
    assert files is not None
    return files
