"""What a wordnet has, by lemma and part of speech, in whatever spelling."""

import re
from collections import defaultdict

from wordkiln.analysis.propose.languages import language_of
from wordkiln.models.wordnet.synsets import PARTS_OF_SPEECH, Wordnet


class KnownWords:
    """Words are in lower case, and have spaces where the wordnet has underscores."""

    def __init__(self, wordnet: Wordnet) -> None:
        self.language, self.rules = language_of(wordnet.lang), wordnet.forms
        self.lang = wordnet.lang
        words = [word.replace("_", " ") for word in wordnet.words]
        senses = wordnet.senses[wordnet.senses[:, 2].argsort(kind="stable")]
        parts = wordnet.parts_of_speech[senses[:, 0]].tolist()
        self._synsets: dict[tuple[str, str], list[int]] = defaultdict(list)
        for (synset, word), part in zip(senses[:, :2].tolist(), parts, strict=True):
            self._synsets[words[word], PARTS_OF_SPEECH[part]].append(synset)
        self._spellings: dict[str, list[str]] = defaultdict(list)
        for word, spelling in zip(words, self.rules.normalized_spellings(words), strict=True):
            self._spellings[spelling].append(word)
        self._names = set(wordnet.matrix("instance-of").nonzero()[0].tolist())

    def has(self, word: str, part: str) -> bool:
        return (word, part) in self._synsets

    def synsets(self, word: str, part: str) -> list[int]:
        """Their numbers, the commonest first."""
        return self._synsets.get((word, part), [])

    def spelling_of(self, word: str, part: str) -> str | None:
        """The wordnet's own, if it has the word in this spelling or another. A name's does not count."""
        if self.has(word, part):
            return word
        modern = word
        for pattern, replacement in self.language.spellings:
            modern = re.sub(pattern, replacement, modern)
        letters = self.language.distinct_letters
        known = [
            other
            for spelling in self.rules.normalized_spellings([word, modern])
            for other in self._spellings.get(spelling, ())
            if not self._names.issuperset(self.synsets(other, part))
            and all((letter in word) == (letter in other) for letter in letters)
        ]
        return max(known, key=lambda other: len(self.synsets(other, part)), default=None)
