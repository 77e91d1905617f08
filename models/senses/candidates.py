"""The senses that a word could have: those of its own entry in a wordnet, and those of its lemmas."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from wordkiln.arrays import Floats, Ints, ranges, starts_of

from ..vectors import UNKNOWN, Vectors
from ..wordnet.synsets import PARTS_OF_SPEECH, Wordnet

# The parts of speech that an ending inflects, so that `news` has no sense of the adjective `new`.
_INFLECTED_PARTS = {"en": {"s": "nv", "men": "n", "ed": "v", "ing": "v", "er": "ar", "est": "ar"}}
# The share of a lemma's uses that one of its forms has. It is less if the parser chose another lemma.
_FORM_SHARE, _DOUBTFUL_FORM_SHARE = 0.4, 0.1


class Candidates(NamedTuple):
    """Each array has an item for each pair of a word and one of its senses, in the order of the words."""

    # The word's place among those that were asked about.
    words: Ints
    synsets: Ints
    # The wordnet's word that has this sense: the word itself, or its lemma.
    entries: Ints
    # How often the sense is expected, before the corpus is heard.
    priors: Floats


def find_rows(vectors: Vectors, words: Sequence[str]) -> Ints:
    """Each word's row as it is written, or else in any case. Unlike a look-up, this takes no 7 for a 0."""
    backwards = range(len(vectors) - 1, -1, -1)
    exact = vectors.finder.rows
    plain = {plain_spelling(vectors, vectors.words[row]): row for row in backwards}
    rows = [
        exact[word] if word in exact else plain.get(plain_spelling(vectors, word), UNKNOWN) for word in words
    ]
    return np.array(rows, np.int64)


def plain_spelling(vectors: Vectors, word: str) -> str:
    return vectors.rule.lower(word).replace(" ", "_")


def sense_priors(wordnet: Wordnet) -> Floats:
    """For each row of its `senses`, how often SemCor has it. Where it has none, the rank decides."""
    _, _, ranks, counts = wordnet.senses.T
    # Other wordnets only borrow the counts of the English synsets, which say less.
    priors = counts + 1 / ranks if wordnet.lang == "en" else np.sqrt(counts + 1)
    return np.asarray(priors, np.float32)


def find_candidates(vectors: Vectors, wordnet: Wordnet, words: Sequence[str]) -> Candidates:
    numbers = {word: number for number, word in enumerate(wordnet.words)}
    found = [
        (place, numbers[entry], share, *(part in parts for part in PARTS_OF_SPEECH))
        for place, word in enumerate(words)
        for entry, share, parts in possible_entries(vectors, wordnet, word)
        if entry in numbers
    ]
    table = np.array(found, np.float64).reshape(-1, 3 + len(PARTS_OF_SPEECH))
    places, entries = table[:, :2].astype(np.int64).T

    by_entry = np.argsort(wordnet.senses[:, 1], kind="stable")
    sizes = np.bincount(wordnet.senses[:, 1], minlength=len(wordnet.words))
    senses = by_entry[ranges(starts_of(sizes)[entries], sizes[entries])]
    owners = np.repeat(np.arange(len(table)), sizes[entries])
    is_possible = table[owners, 3 + wordnet.parts_of_speech[wordnet.senses[senses, 0]]] > 0
    senses, owners = senses[is_possible], owners[is_possible]
    priors = (sense_priors(wordnet)[senses] * table[owners, 2]).astype(np.float32)
    return Candidates(places[owners], wordnet.senses[senses, 0], entries[owners], priors)


def possible_entries(vectors: Vectors, wordnet: Wordnet, word: str) -> Iterator[tuple[str, float, str]]:
    """Spellings to look up, each with the word's share of its uses and the parts of speech allowed."""
    spelling = plain_spelling(vectors, word)
    yield spelling, 1, PARTS_OF_SPEECH
    parsed = [plain_spelling(vectors, vectors.lemmas.of(word))] if vectors.lemmas else []
    endings = _INFLECTED_PARTS.get(wordnet.lang, {})
    for lemma in dict.fromkeys([*parsed, *wordnet.forms.bases(spelling)]):
        if lemma != spelling:
            parts = next((each for end, each in endings.items() if spelling.endswith(end)), PARTS_OF_SPEECH)
            yield lemma, _DOUBTFUL_FORM_SHARE if parsed and lemma not in parsed else _FORM_SHARE, parts
