"""A language's wordnet as sparse matrices of senses, definitions and pointers, built once and cached."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array, diags_array, load_npz, save_npz

from wordkiln.resources.fetching import make_once
from wordkiln.resources.stop_words import stop_words
from wordkiln.resources.wordnet import (
    WORDNET_30,
    WORDNET_31,
    Synset,
    omw_lemmas,
    read_irregular_forms,
    read_sense_index,
    read_synsets,
)

_CACHE_VERSION = 4
# Pointer symbols, as in wninput(5WN).
_POINTERS = {
    "hypernym": ("@", "@i"),
    "similar": ("&", "^", "$"),
    "derivation": ("+", "\\", "="),
    "opposite": ("!",),
}
_ENDINGS = (
    ("ies", "y"),
    ("ied", "y"),
    ("s", ""),
    ("es", ""),
    ("ed", "e"),
    ("ed", ""),
    ("ing", "e"),
    ("ing", ""),
)
# After these, a definition tells what the word is not: `lacking courage`.
_NEGATION = re.compile(r"\b(?:not|no|non|without|lacking|lack|lacks|devoid|free|opposite|absence|never)\b.*")
_ASIDE = re.compile(r"\([^)]*\)")
# In a definition, these tell nothing of what is defined.
_EMPTY_WORDS = {
    "the", "and", "are", "was", "has", "have", "having", "had", "its", "his", "who", "been", "being", "can",
    "may", "does", "but", "out", "one", "some", "any", "all", "more", "especially", "usually", "often",
    "something", "someone", "used", "using", "such", "very", "other",
}  # fmt: skip
_SHORTEST_DEFINING_WORD = 3
# A stop word is left out unless SemCor often has WordNet's senses of it. A short one needs more uses, and
# is always left out of the other languages, which have no counts.
_FEWEST_USES, _FEWEST_USES_IF_SHORT, _LONGEST_SHORT_WORD = 20, 100, 2

_Entry = tuple[int, int, float]


@dataclass(frozen=True)
class Senses:
    words: list[str]
    # Irregular forms, such as `mice`, with their lemmas.
    irregular: dict[str, str]
    # `shares` is words by synsets: how much of each word's use is in each of its senses.
    # `definitions` is synsets by words, and `antonyms` words by words. Each kind of pointer is synsets by
    # synsets, as is `translation`, which joins the synsets that share an English word.
    matrices: dict[str, csr_array]


def load_senses(lang: str) -> Senses:
    """The first call fetches the wordnet, if need be, and builds the matrices."""

    def build(scratch: Path) -> Path:
        senses, draft = _build(lang), scratch / "senses"
        draft.mkdir()
        (draft / "words.json").write_text(json.dumps([senses.words, senses.irregular]))
        for name, matrix in senses.matrices.items():
            save_npz(draft / f"{name}.npz", matrix, compressed=False)
        return draft

    folder = make_once(f"lexicon/senses-{lang}-v{_CACHE_VERSION}", build)
    words, irregular = json.loads((folder / "words.json").read_bytes())
    return Senses(words, irregular, {path.stem: load_npz(path) for path in sorted(folder.glob("*.npz"))})


def _build(lang: str) -> Senses:
    translations = None if lang == "en" else omw_lemmas(lang)
    resource = WORDNET_31 if translations is None else WORDNET_30
    synsets = list(read_synsets(resource))
    english = _read_english(resource, synsets)
    if translations is None:
        return english

    function_words = {word for word in stop_words(lang) if len(word) <= _LONGEST_SHORT_WORD}
    words = sorted({word for synset in synsets for word in translations.get(synset.key, ())} - function_words)
    rows = {word: row for row, word in enumerate(words)}
    english_shares = english.matrices["shares"]
    # Other wordnets do not rank a word's senses. A synset that English words often mean is the best guess.
    usage = np.sqrt(english_shares.sum(axis=0))
    entries = [
        (rows[word], column, usage[column])
        for column, synset in enumerate(synsets)
        for word in set(translations.get(synset.key, ())) - function_words
    ]
    shares = rows_summing_to_one(_matrix(entries, len(words), len(synsets)))
    translated = rows_summing_to_one(english_shares @ shares.T)
    matrices = english.matrices | {
        "shares": shares,
        "definitions": english.matrices["definitions"] @ translated,
        "antonyms": translated.T @ english.matrices["antonyms"] @ translated,
        "translation": english_shares.T @ english_shares,
    }
    return Senses(words, {}, {name: csr_array(matrix, dtype=np.float32) for name, matrix in matrices.items()})


def _read_english(resource: str, synsets: list[Synset]) -> Senses:
    weighted = list(_weighted_senses(resource))
    uses: dict[str, float] = defaultdict(float)
    for word, _, weight in weighted:
        uses[word] += weight
    # WordNet's `in` is the inch, and its `or` is Oregon.
    for word in stop_words("en") & uses.keys():
        if uses[word] < (_FEWEST_USES_IF_SHORT if len(word) <= _LONGEST_SHORT_WORD else _FEWEST_USES):
            del uses[word]
    words = sorted(uses)
    rows = {word: row for row, word in enumerate(words)}
    columns = {synset.key: column for column, synset in enumerate(synsets)}
    senses = [(rows[word], columns[key], weight) for word, key, weight in weighted if word in rows]
    irregular = _irregular_forms(resource)

    kinds = {symbol: kind for kind, symbols in _POINTERS.items() for symbol in symbols}
    pointers: dict[str, list[_Entry]] = defaultdict(list)
    antonyms = set()
    for column, synset in enumerate(synsets):
        for pointer in synset.pointers:
            if kind := kinds.get(pointer.symbol):
                target = columns[pointer.target]
                pointers[kind].append((column, target, 1))
                if kind == "opposite":
                    word = synset.words[pointer.source_word - 1]
                    other = synsets[target].words[pointer.target_word - 1]
                    if word in rows and other in rows:
                        antonyms.add((rows[word], rows[other], 1))
    matrices = {kind: _matrix(pointers[kind], len(synsets), len(synsets)).minimum(1) for kind in _POINTERS}
    matrices["shares"] = rows_summing_to_one(_matrix(senses, len(words), len(synsets)))
    matrices["antonyms"] = _matrix(sorted(antonyms), len(words), len(words))
    matrices["definitions"] = _definitions(synsets, rows, irregular)
    return Senses(words, irregular, matrices)


def _weighted_senses(resource: str) -> Iterator[tuple[str, str, float]]:
    """Each word and synset, with how often SemCor has that sense. Where it has none, the rank decides."""
    for (word, key), (rank, count) in read_sense_index(resource).items():
        yield word, key, count + 1 / rank


def _irregular_forms(resource: str) -> dict[str, str]:
    # Backwards, so that the first of a form's lemmas wins.
    return {form: lemma for form, lemma in reversed(list(read_irregular_forms(resource))) if form != lemma}


def _definitions(synsets: list[Synset], rows: dict[str, int], irregular: dict[str, str]) -> csr_array:
    """A rare word tells more than a common one, and the words that open a definition tell most."""
    lemmas: dict[str, int | None] = {}
    entries = []
    for column, synset in enumerate(synsets):
        # Examples follow the definition, in quotes.
        definition = _ASIDE.sub("", synset.gloss.partition('"')[0].lower())
        for clause in definition.split(";"):
            place = 0
            for token in re.findall("[a-z]+(?:-[a-z]+)*", _NEGATION.sub("", clause)):
                if token not in lemmas:
                    lemmas[token] = _lemma_row(token, rows, irregular)
                if (row := lemmas[token]) is not None:
                    place += 1
                    entries.append((column, row, place**-0.5))
    uses = Counter(row for _, row, _ in entries)
    rarity = {row: np.log(len(synsets) / (count + 20)) for row, count in uses.items()}
    weighted = [(column, row, weight * rarity[row]) for column, row, weight in entries]
    return rows_summing_to_one(_matrix(weighted, len(synsets), len(rows)))


def _lemma_row(token: str, rows: dict[str, int], irregular: dict[str, str]) -> int | None:
    if len(token) < _SHORTEST_DEFINING_WORD or token in _EMPTY_WORDS:
        return None
    stems = [token.removesuffix(ending) + rest for ending, rest in _ENDINGS if token.endswith(ending)]
    return next((rows[form] for form in (token, irregular.get(token, ""), *stems) if form in rows), None)


def _matrix(entries: Sequence[_Entry], height: int, width: int) -> csr_array:
    rows, columns, values = np.array(entries, np.float64).reshape(-1, 3).T
    places = rows.astype(np.int32), columns.astype(np.int32)
    return csr_array((values.astype(np.float32), places), shape=(height, width))


def rows_summing_to_one(matrix: csr_array, plus: float = 0) -> csr_array:
    """Each row over its sum. With `plus` added to the sums, a row of few and weak entries stays weak."""
    sums = np.maximum(matrix.sum(axis=1) + plus, 1e-12)
    return csr_array(diags_array(1 / sums) @ matrix, dtype=np.float32)
