from dataclasses import replace

import numpy as np
import pytest

from wordkiln import Vectors
from wordkiln.models.wordnet.lexicon import load_wordnet


@pytest.fixture(scope="session")
def artifacts():
    """WordNet's vehicles, containers, tools and furniture."""
    wordnet = load_wordnet("en")
    synsets, words, numbers, _ = wordnet.senses.T
    roots = [wordnet.words.index(word) for word in ("vehicle", "container", "tool", "furniture")]
    inside = np.zeros(len(wordnet), bool)
    inside[synsets[np.isin(words, roots) & (numbers == 1) & (wordnet.parts_of_speech[synsets] == 0)]] = True
    for _ in range(8):
        inside |= wordnet.matrix("hypernym") @ inside
    return replace(
        wordnet,
        senses=wordnet.senses[inside[synsets]],
        links={name: rows[inside[rows].all(axis=1)] for name, rows in wordnet.links.items()},
        sense_links={
            name: rows[inside[rows[:, ::2]].all(axis=1)] for name, rows in wordnet.sense_links.items()
        },
        mentions=wordnet.mentions[inside[wordnet.mentions[:, 0]]],
    ).compacted()


@pytest.fixture(scope="session")
def family_vectors(artifacts):
    """A synset's point is its hypernym's and some noise, and a word's is its synsets' and some more."""
    generator = np.random.default_rng(0)
    used = np.unique(artifacts.senses[:, 0])
    parents = artifacts.matrix("hypernym")[used][:, used].astype(np.float32)
    points = own = generator.normal(size=(len(used), 32))
    for _ in range(4):
        points = own + 0.7 * (parents @ points)
    words = np.unique(artifacts.senses[:, 1])
    matrix = np.zeros((len(artifacts.words), 32))
    np.add.at(matrix, artifacts.senses[:, 1], points[np.searchsorted(used, artifacts.senses[:, 0])])
    matrix = matrix[words] + generator.normal(size=(len(words), 32))
    return Vectors([artifacts.words[word] for word in words], matrix.astype(np.float32))


@pytest.fixture
def own_fits(monkeypatch, tmp_path):
    """An empty cache of fits, beside the usual cache of resources."""
    folder = tmp_path / "fits"
    folder.mkdir()
    monkeypatch.setattr("wordkiln.models.relations.fit_cache.private_folder", lambda name: folder)
    return folder
