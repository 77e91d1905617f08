"""A term's few likeliest hypernyms, and what the corpus's senses and an encoder say of each."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array

from wordkiln.arrays import Floats, Ints, batches

from ...senses.estimate import estimate_senses
from ...senses.evidence import Evidence
from ...senses.usage import WordUsage
from ...vectors import UNKNOWN
from ...wordnet.matrices import pair_matrix, scaled_rows
from ...wordnet.synsets import PARTS_OF_SPEECH
from ..ranker.synsets.features import Headword
from ..ranker.synsets.kernels import most_voted, rows_of
from ..ranker.synsets.model import HYPERNYM, OWN, SynsetRanker
from ..ranker.synsets.vocabulary import tokens_of
from .familiarity import strangeness
from .suitability import suitability

_FROM_NETWORK, _FROM_HEAD = 10, 5
_VOTERS = 20
_TERMS_PER_BATCH = 250
# These keep logarithms finite: of the network's probability, what its list leaves, and a sense's share.
_LEAST_PROBABILITY, _LEAST_LEFT, _LEAST_SHARE = 1e-3, 0.05, 0.02
# How fast a neighbour's vote falls with its cosine.
_SHARPNESS = 5

# Gives each text a vector of length 1.
Reader = Callable[[Sequence[str]], Floats]


@dataclass(frozen=True)
class Shortlist:
    """By term, and then by place. A synset is its number in the wordnet, or UNKNOWN where there is none."""

    synsets: Ints
    # By the name of each kind of evidence, its value.
    evidence: dict[str, Floats]
    # The synset that the term is likeliest to be a new word for.
    own: Ints
    # The answers of two simple rules: WordNet's first sense of its head, and its nearest word's hypernym.
    by_head: Ints
    by_neighbor: Ints


class Shortlister:
    def __init__(self, ranker: SynsetRanker, usage: WordUsage | None, reader: Reader | None) -> None:
        self.ranker, self._reader, self.wordnet = ranker, reader, ranker.wordnet
        self._graph, self._vocabulary = ranker.features.graph, ranker.features.vocabulary
        vectors = ranker.features.space.candidates.vectors
        self.estimate = estimate_senses(vectors, self.wordnet, self.wordnet.words, usage)
        self._evidence = Evidence(vectors, self.wordnet, usage, (), ())
        self._strangeness = strangeness(self.wordnet, vectors)
        # From each of WordNet's words to its own synsets, as the corpus uses them.
        self._senses = scaled_rows(self.estimate.weights.multiply(self._graph.senses > 0).tocsr())

    def __call__(self, terms: Sequence[Headword]) -> Shortlist:
        parts = [self._batch(terms[some]) for some in batches(len(terms), _TERMS_PER_BATCH)]
        synsets = np.concatenate([each.synsets for each in parts])
        evidence = {
            name: np.concatenate([each.evidence[name] for each in parts]) for name in parts[0].evidence
        }
        if self._reader:
            evidence |= self._readings(self._reader, terms, synsets)
        return Shortlist(
            synsets,
            evidence,
            own=np.concatenate([each.own for each in parts]),
            by_head=np.concatenate([each.by_head for each in parts]),
            by_neighbor=np.concatenate([each.by_neighbor for each in parts]),
        )

    def _batch(self, terms: Sequence[Headword]) -> Shortlist:
        graph, numbers, texts = self._graph, self._vocabulary.numbers, [term.text for term in terms]
        ranked, probabilities = self.ranker.rank(terms)
        # A word that WordNet has is being given a new sense, which is none of its old ones.
        old_senses = _of_words(np.array([numbers.get(text, UNKNOWN) for text in texts]), graph.senses)
        probabilities *= (_at(old_senses, ranked) == 0)[..., None]
        head_texts = list(map(self._vocabulary.head, texts))
        heads = np.array([numbers.get(text, UNKNOWN) for text in head_texts])
        head_senses = scaled_rows(self._in_part_of_speech(_of_words(heads, self._senses), terms))
        first_senses = self._in_part_of_speech(_of_words(heads, graph.senses), terms)

        network = _sparse(ranked, probabilities[..., HYPERNYM], len(self.wordnet))
        synsets = self._listed(network, head_senses)
        around = self.ranker.features.neighborhoods(texts)
        neighbors = self._vocabulary.word_of_candidate[around.nearest]
        cosines = np.take_along_axis(around.cosines, around.nearest[:, :_VOTERS], axis=1)
        votes = self._votes(neighbors[:, :_VOTERS], cosines, terms)

        listed, is_head = _at(network, synsets), _at(first_senses, synsets) > 0
        left = (1 - listed.sum(axis=1, keepdims=True)).clip(_LEAST_LEFT)
        telling_words = list(map(self._telling_words, texts, head_texts))
        suits = suitability(self._evidence, telling_words, heads, synsets)
        best_of_head = suits.max(axis=1, keepdims=True, where=is_head, initial=suits.min())
        evidence = {
            "network": np.log((listed + _LEAST_PROBABILITY) / left),
            "head": is_head,
            "head's sense": is_head * np.log(_at(head_senses, synsets) + _LEAST_SHARE),
            "head's sense here": is_head * (suits - best_of_head),
            "head's ambiguity": is_head * np.log(np.diff(first_senses.indptr).clip(1))[:, None],
            "head misfits": is_head * self.estimate.none_fits[heads][:, None],
            "long head": is_head * np.array([[len(tokens_of(text)) > 1] for text in head_texts]),
            "modifier": ~is_head & (_at(self._modifier_senses(texts), synsets) > 0),
            "strangeness": self._strangeness[synsets],
            "suitability": suits,
            "neighbor": np.sqrt(_at(votes, synsets)),
            "neighbor's hypernym": np.sqrt(_at(votes @ graph.parents, synsets)),
        }
        return Shortlist(
            synsets,
            {name: np.asarray(values, np.float32) for name, values in evidence.items()},
            own=_strongest(_sparse(ranked, probabilities[..., OWN], len(self.wordnet)), 1)[:, 0],
            by_head=_strongest(first_senses, 1)[:, 0],
            by_neighbor=np.array(list(map(self._nearest_hypernym, terms, neighbors))),
        )

    def _listed(self, network: csr_array, head_senses: csr_array) -> Ints:
        """The network's first guesses, and then the head's likeliest senses that are not among them."""
        first, more = _strongest(network, _FROM_NETWORK), _strongest(head_senses, _FROM_HEAD)
        more[(more[..., None] == first[:, None]).any(axis=2)] = UNKNOWN
        synsets = np.hstack([first, more])
        # Only nouns and verbs have hypernyms.
        synsets[self.wordnet.parts_of_speech[synsets] >= PARTS_OF_SPEECH.index("a")] = UNKNOWN
        return synsets

    def _telling_words(self, text: str, head: str) -> list[str]:
        """A single word itself, or a term's modifiers."""
        if "_" not in text:
            return [text]
        return [token for token in tokens_of(text) if token not in tokens_of(head)]

    def _modifier_senses(self, texts: list[str]) -> csr_array:
        """The senses of a term's outermost modifier. A single word has none."""
        tokens = map(self._vocabulary.head_first, texts)
        words = [self._vocabulary.numbers.get(each[-1], UNKNOWN) if each[1:] else UNKNOWN for each in tokens]
        return _of_words(np.array(words), self._graph.senses)

    def _votes(self, neighbors: Ints, cosines: Floats, terms: Sequence[Headword]) -> csr_array:
        """Each neighbour votes for the senses that the corpus gives it, if it gives it any of WordNet's."""
        weights = np.exp(_SHARPNESS * cosines) * (1 - self.estimate.none_fits[neighbors])
        voters = _sparse(neighbors, weights, len(self.wordnet.words))
        return scaled_rows(self._in_part_of_speech(voters @ self._senses, terms))

    def _in_part_of_speech(self, senses: csr_array, terms: Sequence[Headword]) -> csr_array:
        codes = np.array([PARTS_OF_SPEECH.find(term.part_of_speech or "?") for term in terms])
        wanted = np.repeat(codes, np.diff(senses.indptr))
        senses.data *= (wanted < 0) | (wanted == self.wordnet.parts_of_speech[senses.indices])
        senses.eliminate_zeros()
        return senses

    def _nearest_hypernym(self, term: Headword, neighbors: Ints) -> int:
        """That of the first sense of the nearest word which has one in the term's part of speech."""
        senses, parents = self._graph.senses, self._graph.parents
        for word in neighbors[neighbors != UNKNOWN]:
            entries = slice(*senses.indptr[word : word + 2])
            for synset in senses.indices[entries][np.argsort(-senses.data[entries], kind="stable")]:
                part = PARTS_OF_SPEECH[self.wordnet.parts_of_speech[synset]]
                first, end = parents.indptr[synset : synset + 2]
                if term.part_of_speech in (None, part) and first < end:
                    return int(parents.indices[first])
        return UNKNOWN

    def _readings(self, read: Reader, terms: Sequence[Headword], synsets: Ints) -> dict[str, Floats]:
        """How near each synset's definition is to the term, and to the corpus's sentences that have it."""
        distinct, places = np.unique(synsets, return_inverse=True)
        entries = [self.wordnet.synset(number) for number in distinct.clip(0)]
        definitions = read([f"{' '.join(each.lemmas[:1])}: {each.definition}" for each in entries])
        said = read([term.text for term in terms] + [each for term in terms for each in term.sentences])
        ends = len(terms) + np.cumsum([0, *(len(term.sentences) for term in terms)])
        contexts = np.array([said[first:end].sum(axis=0) for first, end in pairwise(ends)])

        def nearness(vectors: Floats) -> Floats:
            pairs = zip(vectors, places.reshape(synsets.shape), strict=True)
            return _standardised(
                np.array([definitions[listed] @ vector for vector, listed in pairs]), synsets
            )

        return {"definition": nearness(said[: len(terms)]), "sentences": nearness(contexts)}


def _standardised(cosines: Floats, synsets: Ints) -> Floats:
    """Within each list, since every encoder has its own range of cosines."""
    listed = np.ma.masked_array(cosines, synsets == UNKNOWN)
    scores = (listed - listed.mean(axis=1, keepdims=True)) / listed.std(axis=1, keepdims=True)
    return np.asarray(scores.filled(0), np.float32)


def _sparse(columns: Ints, values: ArrayLike, width: int) -> csr_array:
    """A matrix whose rows have these values in these columns."""
    rows = np.repeat(np.arange(len(columns)), columns.shape[1])
    return pair_matrix(
        rows, columns.ravel(), (len(columns), width), np.broadcast_to(values, columns.shape).ravel()
    )


def _of_words(words: Ints, senses: csr_array) -> csr_array:
    """The rows of these words. That of an UNKNOWN one is empty."""
    return _sparse(words[:, None], 1, senses.shape[0]) @ senses


def _at(matrix: csr_array, columns: Ints) -> Floats:
    """Each row's values in its own columns."""
    rows = np.repeat(np.arange(len(columns)), columns.shape[1])
    values = matrix[rows, columns.ravel().clip(0)].reshape(columns.shape)
    return np.asarray(values * (columns != UNKNOWN))


def _strongest(matrix: csr_array, count: int) -> Ints:
    columns, amounts = most_voted(rows_of(matrix), count)
    return np.where(amounts > 0, columns, UNKNOWN)
