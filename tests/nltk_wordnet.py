"""NLTK's reader of WordNet, which the tests take as the reference."""

import io
import warnings
from functools import cache

from wordkiln.resources.nltk_data import find_nltk_data, read_data_file


@cache
def open_wordnet(resource):
    from nltk.corpus.reader.wordnet import WordNetCorpusReader
    from nltk.data import PathPointer, SeekableUnicodeStreamReader

    folder = find_nltk_data(resource)

    class Root(PathPointer):
        """The reader wants one, but opens every file through its own `open`."""

        path = str(folder)
        open = file_size = join = None

    class Reader(WordNetCorpusReader):
        def open(self, file):
            return SeekableUnicodeStreamReader(io.BytesIO(read_data_file(folder, file)), "utf8")

        def map_wn(self, version="wordnet"):
            """NLTK would load WordNet 3.0 here to map its multilingual data, which goes unused."""

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The multilingual functions")
        reader = Reader(Root(), None)
    # NLTK reads its version from a file at every comparison.
    reader.get_version = cache(reader.get_version)
    return reader
