"""WordNet as synsets and the links between them, from which words can be taken out."""

from dataclasses import dataclass, replace
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array

from wordkiln.arrays import Arrays, Flags, Ints, packed_lines, prefixed, under, unpacked_lines

from .forms import WordForms
from .matrices import pair_matrix

PARTS_OF_SPEECH = "nvar"
# The place that is given to all the words of a gloss's examples, and that no word of a definition reaches.
EXAMPLE_PLACE = 30
LEXFILES = 45


@dataclass(frozen=True)
class Synset:
    """One meaning in WordNet.

    Attributes:
        version: The Princeton WordNet whose `offset` this is: `3.1` for English, and `3.0` for the others.
        offset: Eight digits, such as `02084071`.
        part_of_speech: `n`, `v`, `a` or `r`. A satellite adjective counts as `a`.
        lemmas: Its words in the language, in lower case and with `_` for a space.
        definition: In English, without the examples.
    """

    version: str
    offset: str
    part_of_speech: str
    lemmas: tuple[str, ...]
    definition: str

    @property
    def id(self) -> str:
        """Such as `02084071-n`."""
        return f"{self.offset}-{self.part_of_speech}"


@dataclass(frozen=True, eq=False, repr=False)
class Wordnet:
    version: str
    forms: WordForms
    words: list[str]
    # By synset. A part of speech is a place in PARTS_OF_SPEECH.
    offsets: Ints
    parts_of_speech: Ints
    lexfiles: Ints
    definitions: list[str]
    # Rows of synset, word, the sense's number among the word's, and how often it was tagged in a corpus.
    # They are in the order of the synsets, and then of each one's words.
    senses: Ints
    # By relation, rows of two synsets.
    links: dict[str, Ints]
    # By relation, rows of a synset, one of its words, another synset and one of its words.
    sense_links: dict[str, Ints]
    # Rows of a synset, a word of its gloss, and that word's place there. Glosses are in English, so in
    # any other language the second column has the commonest synset of the English word.
    mentions: Ints

    def __len__(self) -> int:
        return len(self.offsets)

    @property
    def lang(self) -> str:
        return self.forms.lang

    def synset(self, number: int) -> Synset:
        first, end = np.searchsorted(self.senses[:, 0], np.array([number, number + 1], self.senses.dtype))
        return Synset(
            version=self.version,
            offset=f"{self.offsets[number]:08}",
            part_of_speech=PARTS_OF_SPEECH[self.parts_of_speech[number]],
            lemmas=tuple(self.words[word] for word in self.senses[first:end, 1]),
            definition=self.definitions[number],
        )

    def synset_ids(self) -> list[str]:
        """Each synset's `id`, in the order of their numbers."""
        pairs = zip(self.offsets.tolist(), self.parts_of_speech.tolist(), strict=True)
        return [f"{offset:08}-{PARTS_OF_SPEECH[part]}" for offset, part in pairs]

    def matrix(self, *relations: str) -> csr_array:
        """True from each synset to those that it, or one of its words, has any of these links to."""
        pairs = [self.links[name] for name in relations if name in self.links]
        pairs += [self.sense_links[name][:, ::2] for name in relations if name in self.sense_links]
        sources, targets = np.concatenate([np.empty((0, 2), np.int32), *pairs]).T
        return pair_matrix(sources, targets, (len(self), len(self)))

    def word_senses(self, weights: ArrayLike = True) -> csr_array:
        """From each word to its synsets. `weights` has one for each row of `senses`."""
        return pair_matrix(self.senses[:, 1], self.senses[:, 0], (len(self.words), len(self)), weights)

    def members(self, numbers: Ints, size: int, weights: ArrayLike = True) -> csr_array:
        """From each synset to its words, which are given these `numbers`. Those with -1 are left out."""
        return pair_matrix(self.senses[:, 0], numbers[self.senses[:, 1]], (len(self), size), weights)

    def gloss_words(self) -> Ints:
        """`mentions` with words of the language: a synset is translated by its first word."""
        if self.lang == "en":
            return self.mentions
        first_word = np.full(len(self), -1, np.int32)
        first_word[self.senses[::-1, 0]] = self.senses[::-1, 1]
        rows = self.mentions.copy()
        rows[:, 1] = first_word[rows[:, 1]]
        return np.asarray(rows[rows[:, 1] >= 0])

    def without(self, words: Flags, with_synsets: Flags) -> "Wordnet":
        """As if it had never had these words. Synsets and words keep their numbers.

        The synsets of the words in `with_synsets` go whole, and so does any that is left with no word.
        Nothing is put in the place of a path through a synset that goes.
        """
        synsets, members = self.senses[:, 0], self.senses[:, 1]
        is_gone = np.zeros(len(self), np.bool_)
        is_gone[synsets[words[members]]] = True
        is_gone[synsets[~words[members]]] = False
        is_gone[synsets[with_synsets[members]]] = True

        def kept(rows: Ints, *gone_by_column: Flags) -> Ints:
            is_lost = np.any([gone[rows[:, at]] for at, gone in enumerate(gone_by_column)], axis=0)
            return rows.compress(~is_lost, axis=0)

        return replace(
            self,
            senses=kept(self.senses, is_gone, words),
            links={name: kept(rows, is_gone, is_gone) for name, rows in self.links.items()},
            sense_links={
                name: kept(rows, is_gone, words, is_gone, words) for name, rows in self.sense_links.items()
            },
            mentions=kept(self.mentions, is_gone, words if self.lang == "en" else is_gone),
        )

    def compacted(self) -> "Wordnet":
        """Without the words that are neither in a synset nor in a gloss, and so with the rest renumbered."""
        is_used = np.zeros(len(self.words), np.bool_)
        is_used[self.senses[:, 1]] = is_used[self.gloss_words()[:, 1]] = True
        numbers = np.cumsum(is_used, dtype=np.int32) - 1

        def renumbered(rows: Ints, *columns: int) -> Ints:
            rows = rows.copy()
            rows[:, columns] = numbers[rows[:, columns]]
            return rows

        return replace(
            self,
            words=list(compress(self.words, is_used)),
            senses=renumbered(self.senses, 1),
            sense_links={name: renumbered(rows, 1, 3) for name, rows in self.sense_links.items()},
            mentions=renumbered(self.mentions, 1) if self.lang == "en" else self.mentions,
        )

    def arrays(self) -> dict[str, NDArray[Any]]:
        return {
            **self.forms.arrays(),
            "version": packed_lines([self.version]),
            "words": packed_lines(self.words),
            "definitions": packed_lines(self.definitions),
            **{name: getattr(self, name) for name in _PLAIN_ARRAYS},
            **prefixed(self.links, "link:"),
            **prefixed(self.sense_links, "sense_link:"),
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Wordnet":
        return cls(
            version=unpacked_lines(arrays["version"])[0],
            forms=WordForms.from_arrays(arrays),
            words=unpacked_lines(arrays["words"]),
            definitions=unpacked_lines(arrays["definitions"]),
            links=under(arrays, "link:"),
            sense_links=under(arrays, "sense_link:"),
            **{name: arrays[name] for name in _PLAIN_ARRAYS},
        )


_PLAIN_ARRAYS = ("offsets", "parts_of_speech", "lexfiles", "senses", "mentions")
