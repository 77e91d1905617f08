"""NLTK's reader of WordNet, on the files that `find_nltk_data` finds. It is slow to import."""

import io
import warnings
from functools import cache
from importlib.resources.abc import Traversable
from typing import Any

from nltk.corpus.reader.wordnet import WordNetCorpusReader
from nltk.data import PathPointer

from wordkiln.resources.nltk_data import find_nltk_data, read_data_file


class _Folder(PathPointer):  # type: ignore[misc]
    """The reader needs a root, but opens every file through its own `open`."""

    open = file_size = join = None


class _Reader(WordNetCorpusReader):  # type: ignore[misc]
    def __init__(self, folder: Traversable) -> None:
        self.folder = folder
        super().__init__(_Folder(), omw_reader=None)
        # NLTK would read its version from a file at every comparison.
        self.get_version = cache(super().get_version)

    def open(self, file: str) -> io.TextIOWrapper:
        return io.TextIOWrapper(io.BytesIO(read_data_file(self.folder, file)), "utf-8")

    def map_wn(self, version: str = "wordnet") -> None:
        """NLTK would load a second WordNet here, for multilingual data of a later version than ours."""


@cache
def open_wordnet(resource: str) -> Any:
    """A `WordNetCorpusReader`, which knows only English."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The multilingual functions")
        return _Reader(find_nltk_data(resource))
