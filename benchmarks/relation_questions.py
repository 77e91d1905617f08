"""Question files of frequent words, drawn from WordNet, with answers as strict or as loose as people's."""

import numpy as np

from wordkiln.models.relations.pair_files import PairSet
from wordkiln.models.wordnet.lexicon import load_wordnet
from wordkiln.models.wordnet.word_pairs import word_links

_FOOD, _ARTIFACT = 13, 6
_KINDS = ("hypernym", "ancestor", "has-substance", "is-member", "has-part", "synonym", "similar", "antonym")


def frequent_questions(vectors, seed=0, size=50):
    """Each file is drawn from the 600 commonest words that have an answer, or the commonest third."""
    wordnet, generator = load_wordnet("en"), np.random.default_rng(seed)
    words, rows = wordnet.words, vectors.rows(wordnet.words)
    links = word_links(wordnet, _KINDS, np.where(rows < 0, -1, np.arange(len(words))), len(words))
    synsets, members, _, counts = wordnet.senses.T
    is_plain = np.array([word.isalpha() and len(word) > 2 for word in words]) & (rows > 300)

    def mostly(is_wanted):
        """The words whose tagged uses are mostly of these synsets."""
        return np.bincount(members, (counts + 0.5) * np.where(is_wanted[synsets], 1, -2), len(words)) > 0

    is_noun = mostly(wordnet.parts_of_speech == 0)
    opposite, similar = links["antonym"], links["similar"]
    files = {
        "hypernyms, any, of food": (links["ancestor"], mostly(wordnet.lexfiles == _FOOD)),
        "hypernyms, any, of artifacts": (links["ancestor"], mostly(wordnet.lexfiles == _ARTIFACT)),
        "hypernyms, direct": (links["hypernym"], is_noun),
        "hyponyms, any": (links["ancestor"].T.tocsr(), is_noun),
        "has-substance": (links["has-substance"], is_noun),
        "is-member": (links["is-member"], is_noun),
        "has-part": (links["has-part"], is_noun),
        "synonyms": (links["synonym"], is_plain),
        "antonyms, loose": (opposite + opposite @ similar + similar @ opposite, is_plain),
        "antonyms, direct": (opposite, is_plain),
    }
    drawn = []
    for name, (answers, is_wanted) in files.items():
        sources = np.flatnonzero((np.diff(answers.indptr) > 0) & is_wanted & is_plain)
        common = sources[np.argsort(rows[sources])][: min(max(len(sources) // 3, size), 600)]
        asked = generator.permutation(common)[:size]
        drawn.append(PairSet(name, {words[n]: [words[m] for m in answers[[n]].indices] for n in asked}))
    return drawn
