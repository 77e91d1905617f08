"""Builds a corpus's index, and finds one that is built."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path

import numpy as np

from wordkiln.analysis.runner import Runner, Task
from wordkiln.cache import private_folder
from wordkiln.errors import InputError
from wordkiln.formats.array_files import read_table, write_table
from wordkiln.formats.atomic import published, remove, write_json
from wordkiln.formats.fingerprints import fingerprint
from wordkiln.pipeline.corpus.index.reader import CONTENTS, PASSAGES, VERSION, IndexFiles
from wordkiln.pipeline.corpus.reader import Corpus

# A query takes a little time for each segment, and a worker takes memory for each token of one.
_TOKENS_PER_SEGMENT = 3_000_000
_PARSED_ATTRIBUTES = ("word", "lemma", "headword", "upos", "xpos", "feats")
WORKSPACE, LOCK = "unfinished", "building.lock"


def index_key(corpus: Corpus) -> str:
    """It names the index's folder, so an index of other text is never found."""
    return fingerprint(VERSION, corpus.digest(parsed=corpus.has_trees), corpus.settings.lang)


def find_index(corpus: Corpus) -> IndexFiles | None:
    """None if there is none, or it is damaged."""
    for home in _homes(corpus):
        with suppress(OSError, ValueError, LookupError):
            folder = home / index_key(corpus)
            files = _opened(folder, (folder / CONTENTS).stat().st_mtime_ns)
            # Reading them from every shard would take longer than a query.
            if "passages" not in vars(corpus):
                corpus.passages = read_table(folder / PASSAGES)
            return files
    return None


def index_home(corpus: Corpus) -> Path:
    """In the run or, for a user who may only read that, in the user's cache."""
    for home in _homes(corpus):
        if os.access(home if home.exists() else home.parent, os.W_OK):
            return home
    raise InputError(f"{corpus.folder.root}: has no index, and none can be written. Set WORDKILN_CACHE.")


def build_index(corpus: Corpus, runner: Runner, home: Path) -> None:
    from wordkiln.pipeline.corpus.index.building import build_segment, describe_segment
    from wordkiln.pipeline.corpus.index.merging import merge_strings

    is_parsed = corpus.has_trees
    shards = list(zip(corpus.shards(parsed=is_parsed), np.diff(corpus.sentence_starts).tolist(), strict=True))
    count = min(max(round(corpus.token_count / _TOKENS_PER_SEGMENT), 1), len(shards))
    tasks: dict[str, Task] = {}
    for number, members in enumerate(np.array_split(np.arange(len(shards)), count)):
        own = [shards[at] for at in members]
        tasks[f"segment-{number:06d}.arrow"] = partial(build_segment, own, corpus.settings.lang, is_parsed)
    segments = runner.make("index", tasks)
    attributes = _PARSED_ATTRIBUTES if is_parsed else ("word", "headword")
    lexicons = runner.make(
        "lexicons", {f"{a}.arrow": partial(merge_strings, segments, a) for a in attributes}
    )
    for stale in set(home.iterdir()) - {home / WORKSPACE, home / LOCK}:
        remove(stale)
    with published(home / index_key(corpus), durable=False) as draft:
        draft.mkdir()
        write_table(draft / PASSAGES, corpus.passages)
        write_json(
            draft / CONTENTS, {"attributes": attributes, "segments": list(map(describe_segment, segments))}
        )
        for path in (*segments, *lexicons):
            path.rename(draft / path.name)


def _homes(corpus: Corpus) -> Iterator[Path]:
    yield corpus.folder.index
    if cache := private_folder("indexes"):
        yield cache / fingerprint(str(corpus.folder.root.resolve()))


@lru_cache(maxsize=4)
def _opened(folder: Path, written_at: int) -> IndexFiles:
    return IndexFiles(folder)
