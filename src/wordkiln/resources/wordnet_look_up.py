"""Finds single words and synsets in WordNet's files, far sooner than by reading them all."""

from bisect import bisect_left
from functools import cache, partial

from wordkiln.resources.nltk_data import find_nltk_data, read_data_file
from wordkiln.resources.wordnet import FILE_SUFFIXES, Synset, damaged, parse_synset

# By part of speech, the endings that morphy(7WN) replaces, as NLTK has them.
_ENDINGS = {
    "n": [("s", ""), ("ses", "s"), ("ves", "f"), ("xes", "x"), ("zes", "z"), ("ches", "ch"), ("shes", "sh"),
          ("men", "man"), ("ies", "y")],
    "v": [("s", ""), ("ies", "y"), ("es", "e"), ("es", ""), ("ed", "e"), ("ed", ""), ("ing", "e"),
          ("ing", "")],
    "a": [("er", ""), ("est", ""), ("er", "e"), ("est", "e")],
    "r": [],
}  # fmt: skip


class WordNetFiles:
    """A synset is named by its key, such as `02084071-n`, which is its place in a file."""

    def __init__(self, resource: str) -> None:
        self._folder = find_nltk_data(resource)
        self._data = cache(partial(self._read, "data.{}"))
        self._index = cache(self._read_index)
        self._irregular_forms = cache(self._read_irregular_forms)

    def synsets(self, word: str) -> list[str]:
        """Those of a lower-case word, and of each word that it may be an inflection of."""
        return [
            key
            for part_of_speech in FILE_SUFFIXES
            for base in dict.fromkeys([word, *self._bases(word, part_of_speech)])
            for key in self._senses(base, part_of_speech)
        ]

    def has(self, key: str) -> bool:
        return self._data(key[-1]).startswith(f"{key[:8]} ".encode(), int(key[:8]))

    def synset(self, key: str) -> Synset:
        data, start = self._data(key[-1]), int(key[:8])
        try:
            if self.has(key):
                return parse_synset(data[start : data.index(b"\n", start)].decode(), key[-1])
        except (ValueError, IndexError):
            pass
        raise damaged(self._folder, f"data.{FILE_SUFFIXES[key[-1]]}")

    def name(self, key: str) -> str:
        """Its first word, and which of that word's senses it is, such as `dog.n.01`."""
        word, part_of_speech = self.synset(key).words[0], key[-1]
        return f"{word}.{part_of_speech}.{self._senses(word, part_of_speech).index(key) + 1:02}"

    def _bases(self, word: str, part_of_speech: str) -> list[str]:
        if irregular := self._irregular_forms(part_of_speech).get(word):
            return irregular
        return [word.removesuffix(old) + new for old, new in _ENDINGS[part_of_speech] if word.endswith(old)]

    def _senses(self, word: str, part_of_speech: str) -> list[str]:
        """A line of the index has a word, its part of speech and its number of synsets. They come last."""
        lines, opening = self._index(part_of_speech), f"{word} {part_of_speech} "
        at = bisect_left(lines, opening)
        if at == len(lines) or not lines[at].startswith(opening):
            return []
        fields = lines[at].split()
        return [f"{offset}-{part_of_speech}" for offset in fields[-int(fields[2]) :]]

    def _read_index(self, part_of_speech: str) -> list[str]:
        return sorted(self._read("index.{}", part_of_speech).decode().splitlines())

    def _read_irregular_forms(self, part_of_speech: str) -> dict[str, list[str]]:
        rows = map(str.split, self._read("{}.exc", part_of_speech).decode().splitlines())
        return {row[0]: row[1:] for row in rows}

    def _read(self, pattern: str, part_of_speech: str) -> bytes:
        return read_data_file(self._folder, pattern.format(FILE_SUFFIXES[part_of_speech]))
