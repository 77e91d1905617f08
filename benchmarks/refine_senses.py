"""Whether refining with WordNet keeps a corpus's own senses.

python benchmarks/refine_senses.py plurals MODEL           how far plurals move from their singulars
python benchmarks/refine_senses.py planted MODEL           how many planted foreign senses are kept
python benchmarks/refine_senses.py words MODEL WORD...     the neighbours of some words, before and after
"""

import argparse
import logging
from dataclasses import replace

import numpy as np

import wordkiln
from wordkiln import Vectors
from wordkiln.models.wordnet.lexicon import load_wordnet
from wordkiln.resources.stop_words import stop_words

PLURALS, PLANTED, NEIGHBORS = 200, 100, 10
# Common words have these ranks. Unrelated ones have a cosine, once centred, under the last.
FIRST_RANK, LAST_RANK, MOST_RELATED = 200, 5000, 0.1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("table", choices=["plurals", "planted", "words"])
    parser.add_argument("model")
    parser.add_argument("words", nargs="*")
    parser.add_argument("--seed", type=int, default=0, help="for the choice of words to plant")
    given = parser.parse_args()
    logging.getLogger("wordkiln").setLevel(logging.ERROR)
    model = wordkiln.load_vectors(given.model)
    if given.table == "planted":
        show_planted(model, given.seed)
        return
    refined = wordkiln.refine(given.model, lexicon="wordnet")
    if given.table == "plurals":
        show_plurals(model, refined)
    for word in given.words:
        for name, vectors in (("as trained", model), ("refined", refined)):
            print(word, name, " ".join(other for other, _ in vectors.nearest(word, NEIGHBORS)), sep=" | ")


def show_plurals(model: Vectors, refined: Vectors) -> None:
    """A plural is a word in -s whose singular is mainly a noun in WordNet."""
    wordnet = load_wordnet("en")
    synsets, entries, _, counts = wordnet.senses.T
    balance = np.bincount(entries, (counts + 1) * np.where(wordnet.parts_of_speech[synsets] == 0, 1, -1))
    nouns = {wordnet.words[entry] for entry in np.flatnonzero(balance > 0)} & set(model.words)
    function_words = stop_words("en")
    plurals = [word for word in model.words if word.endswith("s") and word not in function_words]
    singulars = (
        (word, [base for base in wordnet.forms.bases(word)[1:] if base in nouns]) for word in plurals
    )
    pairs = [(word, min(bases, key=model.row)) for word, bases in singulars if bases][:PLURALS]
    changes = np.array([refined.similarity(*pair) - model.similarity(*pair) for pair in pairs])
    print(f"{np.count_nonzero(np.abs(changes) <= 0.1)} of {len(pairs)} plurals keep their cosine within 0.1.")
    print(f"The changes run from {changes.min():+.3f} to {changes.max():+.3f}.")


def show_planted(model: Vectors, seed: int) -> None:
    """Each host gets the vector of an unrelated donor, which is then taken out of the model.

    A host keeps the sense if, after refining, it is nearer the donor's neighbours than its own old ones.
    """
    hosts, donors = _hosts_and_donors(model, seed)
    matrix = np.array(model.matrix)
    matrix[hosts] = matrix[donors]
    kept = np.setdiff1d(np.arange(len(model)), donors)
    counts = None if model.counts is None else model.counts[kept]
    planted = replace(model, words=[model.words[row] for row in kept], matrix=matrix[kept], counts=counts)
    refined = wordkiln.refine(planted, lexicon="wordnet")

    changed = {model.words[row] for row in (*hosts, *donors)}
    host_words, donor_words = ([model.words[row] for row in rows] for rows in (hosts, donors))

    def nearness(words: list[str]) -> np.ndarray:
        lists = [model.nearest(word, NEIGHBORS) for word in words]
        return np.array(
            [
                np.mean([refined.similarity(host, word) for word, _ in found if word not in changed])
                for host, found in zip(host_words, lists, strict=True)
            ]
        )

    is_kept = nearness(donor_words) > nearness(host_words)
    cosines = np.array([refined.similarity(word, planted[word]) for word in host_words])
    print(f"{is_kept.sum()} of {PLANTED} keep the planted sense.")
    print(f"{np.count_nonzero(cosines > 0.7)} have a cosine of over 0.7 with their planted vector.")
    print("Lost:", *(f"{host_words[at]} ({donor_words[at]})" for at in np.flatnonzero(~is_kept)))


def _hosts_and_donors(model: Vectors, seed: int) -> tuple[list[int], list[int]]:
    wordnet, function_words = load_wordnet("en"), stop_words("en")
    known = set(wordnet.words) - function_words
    rows = [
        row
        for row, word in enumerate(model.words[:LAST_RANK])
        if row >= FIRST_RANK
        and word in known
        and word.isalpha()
        and known.isdisjoint(wordnet.forms.bases(word)[1:])
    ]
    units = model.unit(np.arange(LAST_RANK))
    units -= units.mean(axis=0)
    units /= np.linalg.norm(units, axis=1, keepdims=True)
    pairs = np.random.default_rng(seed).permutation(rows)[: len(rows) // 2 * 2].reshape(-1, 2).tolist()
    unrelated = [(host, donor) for host, donor in pairs if units[host] @ units[donor] < MOST_RELATED][
        :PLANTED
    ]
    return [host for host, _ in unrelated], [donor for _, donor in unrelated]


if __name__ == "__main__":
    main()
