"""A language's wordnet as sparse matrices of senses, definitions and pointers, built once and cached."""

import json
import re
from dataclasses import dataclass
from itertools import compress
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array, load_npz, save_npz

from wordkiln.resources.fetching import make_once
from wordkiln.resources.stop_words import stop_words

from .glosses import GlossReader
from .lexicon import load_wordnet
from .matrices import pair_matrix, scaled_rows
from .reading import read_english
from .synsets import Wordnet

_CACHE_VERSION = 5
# The relations that each kind of pointer is made of.
_POINTERS = {
    "hypernym": ("hypernym", "instance-of"),
    "similar": ("similar", "see-also"),
    "derivation": ("derivation", "attribute"),
    "opposite": ("antonym",),
}
# After these, a definition tells what the word is not: `lacking courage`.
_NEGATION = re.compile(r"\b(?:not|no|non|without|lacking|lack|lacks|devoid|free|opposite|absence|never)\b.*")
_ASIDE = re.compile(r"\([^)]*\)")
# A stop word is left out unless SemCor often has WordNet's senses of it. A short one needs more uses, and
# is always left out of the other languages, which have no counts.
_FEWEST_USES, _FEWEST_USES_IF_SHORT, _LONGEST_SHORT_WORD = 20, 100, 2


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
    wordnet = load_wordnet(lang)
    if lang == "en":
        return _english(wordnet)
    english = _english(read_english(wordnet.version)).matrices
    function_words = {word for word in stop_words(lang) if len(word) <= _LONGEST_SHORT_WORD}
    is_kept = np.array([word not in function_words for word in wordnet.words])
    # Other wordnets do not rank a word's senses. A synset that English words often mean is the best guess.
    usage = np.sqrt(english["shares"].sum(axis=0))
    shares = scaled_rows(wordnet.word_senses(usage[wordnet.senses[:, 0]])[is_kept])
    translated = scaled_rows(english["shares"] @ shares.T)
    matrices = english | {
        "shares": shares,
        "definitions": english["definitions"] @ translated,
        "antonyms": csr_array(translated.T @ english["antonyms"] @ translated),
        "translation": csr_array(english["shares"].T @ english["shares"]),
    }
    return Senses(list(compress(wordnet.words, is_kept)), {}, matrices)


def _english(wordnet: Wordnet) -> Senses:
    # A sense weighs as often as SemCor has it. Where it has none, the rank decides.
    _, _, ranks, counts = wordnet.senses.T
    weights = wordnet.word_senses(counts + 1 / ranks)
    # WordNet's `in` is the inch, and its `or` is Oregon.
    function_words = stop_words("en")
    is_stop_word = np.array([word in function_words for word in wordnet.words])
    is_short = np.array([len(word) <= _LONGEST_SHORT_WORD for word in wordnet.words])
    is_kept = ~is_stop_word | (weights.sum(axis=1) >= np.where(is_short, _FEWEST_USES_IF_SHORT, _FEWEST_USES))
    words = list(compress(wordnet.words, is_kept))

    matrices = {kind: wordnet.matrix(*names).astype(np.float32) for kind, names in _POINTERS.items()}
    matrices["shares"] = scaled_rows(weights[is_kept])
    matrices["definitions"] = _definitions(wordnet, words)
    _, firsts, _, seconds = wordnet.sense_links["antonym"].T
    antonyms = pair_matrix(firsts, seconds, (len(wordnet.words), len(wordnet.words)))
    matrices["antonyms"] = antonyms[is_kept][:, is_kept].astype(np.float32)
    # Backwards, so that the first of a form's lemmas wins.
    irregular = {form: lemma for form, lemma in reversed(wordnet.forms.irregular) if form != lemma}
    return Senses(words, irregular, matrices)


def _definitions(wordnet: Wordnet, words: list[str]) -> csr_array:
    """A rare word tells more than a common one, and the words that open a definition tell most."""
    reader = GlossReader(words, wordnet.forms)
    entries = [
        (synset, word, place)
        for synset, definition in enumerate(wordnet.definitions)
        for clause in _ASIDE.sub("", definition.lower()).split(";")
        for place, word in enumerate(reader.words_in(_NEGATION.sub("", clause)), 1)
    ]
    synsets, defining, places = np.array(entries).T
    rarity = np.log(len(wordnet) / (np.bincount(defining)[defining] + 20))
    return scaled_rows(pair_matrix(synsets, defining, (len(wordnet), len(words)), rarity / places**0.5))
