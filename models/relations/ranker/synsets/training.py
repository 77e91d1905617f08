"""Trains the synset ranker by taking words out of WordNet, and asking it to put them back."""

from collections.abc import Iterator, Set
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from wordkiln.arrays import Flags, Floats, Ints, ceil_div
from wordkiln.errors import TrainingError

from ....vectors import UNKNOWN
from ....wordnet.hiding import ALONE, WHOLE, Hider
from ....wordnet.matrices import pair_matrix, row_of_entries
from ....wordnet.synsets import PARTS_OF_SPEECH
from ...candidates import is_linked
from ..calibration import calibration_split, fit_calibration
from ..learning import Examples, train_network
from ..network import EXCLUDED, predict
from ..space import Space
from .features import Headword, SynsetFeatures
from .graph import SynsetGraph
from .model import HYPERNYM, OWN, SynsetRanker
from .vocabulary import Vocabulary, tokens_of

_WORDS_PER_CALIBRATION_WORD = 5
_WORDS_PER_FOLD = 2400
_WORDS_PER_BATCH = 250
# Of the words learned from, those with no vector: terms of several words, and single words.
_TERM_SHARE, _UNKNOWN_SHARE = 0.15, 0.03
_EPOCHS = 4
_AXES = 32


def train_synset_ranker(
    hider: Hider,
    space: Space,
    generator: np.random.Generator,
    for_calibration: Flags,
    count: int,
    typical: Set[str] = frozenset(),
    unseen: Set[str] = frozenset(),
) -> SynsetRanker:
    """It is calibrated on the candidates `for_calibration`, and learns from up to `count` other words.

    For both, the `typical` words and terms are taken first. It does not learn from the `unseen` ones.
    """
    wordnet = hider.wordnet
    vocabulary = Vocabulary(wordnet, space.candidates)
    features = SynsetFeatures(space, vocabulary, SynsetGraph(wordnet, vocabulary))
    maker = _ExampleMaker(hider, features, generator, np.array([word in typical for word in wordnet.words]))
    numbers = vocabulary.candidate_of_word
    is_set_aside = np.where(
        numbers == UNKNOWN, calibration_split(len(numbers), generator), for_calibration[numbers]
    )
    is_set_aside[[vocabulary.numbers[word] for word in unseen]] = True
    training_words = maker.drawn_words(~is_set_aside, count)
    # A new word commonly has one sense, and a word of many has many right answers.
    has_one_sense = np.diff(hider.senses.indptr) == 1
    calibration_words = maker.drawn_words(is_set_aside & has_one_sense, count // _WORDS_PER_CALIBRATION_WORD)
    if not len(training_words):
        raise TrainingError("ranker: WordNet has no word left to learn from. Give fewer questions.")
    words = np.concatenate([calibration_words, training_words])
    examples = Examples.joined(maker.examples(words), len(words), "describe synsets")
    held_out = examples[: len(calibration_words)]
    network = train_network(
        examples[len(calibration_words) :],
        space.points,
        generator,
        label="train synset ranker",
        epochs=_EPOCHS,
        dim=_AXES,
    )
    scores = predict(network, held_out.lists, space.points)
    calibration = []
    for output in (HYPERNYM, OWN):
        counted = held_out.importance[:, output] > 0
        if output == HYPERNYM:
            # Only the words that took their synset with them, which are the harder kind.
            counted[ALONE] = False
        is_right = held_out.credits[counted, :, output] == 1
        calibration.append(fit_calibration(scores[counted, :, output, None], is_right))
    return SynsetRanker(wordnet, features, network, np.stack(calibration))


@dataclass(frozen=True, eq=False)
class _ExampleMaker:
    """Hides WordNet's words, and describes them as terms whose places it knows."""

    hider: Hider
    # With all of WordNet in view.
    features: SynsetFeatures
    generator: np.random.Generator
    is_typical: Flags

    def drawn_words(self, among: Flags, count: int) -> Ints:
        """In random order. Names are left out, since they have a class and no hypernym."""
        vocabulary, vectors = self.features.vocabulary, self.features.space.candidates.vectors
        is_common = np.diff(self.hider.wordnet.matrix("instance-of").indptr) == 0
        is_usable = (self.hider.senses @ is_common) & among
        has_vector = vocabulary.candidate_of_word != UNKNOWN
        known = self._typical_first(is_usable & has_vector)
        known = known[: round(count * (1 - _TERM_SHARE - _UNKNOWN_SHARE))]
        terms, unknown = [], []
        for number in self._typical_first(is_usable & ~has_vector)[: 4 * len(known)]:
            tokens = tokens_of(vocabulary.words[number])
            if len(tokens) == 1:
                unknown.append(number)
            elif UNKNOWN not in map(vectors.row, tokens):
                terms.append(number)
        terms = terms[: round(len(known) * _TERM_SHARE)]
        unknown = unknown[: round(len(known) * _UNKNOWN_SHARE)]
        return self.generator.permutation(np.array([*known, *terms, *unknown], np.int64))

    def _typical_first(self, among: Flags) -> Ints:
        words = self.generator.permutation(np.flatnonzero(among))
        return words[np.argsort(~self.is_typical[words], kind="stable")]

    def examples(self, words: Ints) -> Iterator[Examples]:
        """Each fold of words is described by a WordNet that lacks them, just as a test's questions are."""
        vocabulary = self.features.vocabulary
        # So that most of even a small wordnet stays in view. It is even, so that the two kinds alternate.
        size = min(_WORDS_PER_FOLD, 2 * ceil_div(int(self.features.graph.is_named.sum()), 30))
        for first in range(0, len(words), size):
            fold = words[first : first + size]
            # A new word may have a new meaning, or be a new word for an old one.
            texts = [vocabulary.words[word] for word in fold]
            shown = self.hider.without(whole=texts[WHOLE], alone=texts[ALONE])
            features = replace(self.features, graph=SynsetGraph(shown, vocabulary))
            for start in range(0, len(fold), _WORDS_PER_BATCH):
                yield self._batch(features, fold[start : start + _WORDS_PER_BATCH])

    def _batch(self, features: SynsetFeatures, words: Ints) -> Examples:
        whole, is_shown = self.features.graph, features.graph.is_named
        terms, senses = self._terms(words)
        lists = features(terms)
        parents = senses @ whole.parents
        credits = np.zeros((*lists.chosen.shape, 2), np.float32)
        credits[is_linked(parents, lists.chosen), HYPERNYM] = 1
        credits[is_linked(senses, lists.chosen), OWN] = 1
        # A synset that has lost its parent is a gap that no new word has, so it is not shown.
        orphans = self.hider.senses[words].multiply(~is_shown[None]).tocsr() @ whole.children
        lists.priors[is_linked(orphans, lists.chosen)] = EXCLUDED
        credits[lists.priors == EXCLUDED] = 0
        importance: Floats = np.ones((len(words), 2), np.float32)
        # Nor does a new word's hypernym go missing because another word was hidden.
        importance[(parents.sum(axis=1) > 0) & (parents @ is_shown == 0), HYPERNYM] = 0
        return Examples(lists, credits, importance)

    def _terms(self, words: Ints) -> tuple[list[Headword], csr_array]:
        """Half are given the part of speech of one of their senses, and then only those senses count."""
        senses, parts_of_speech = self.hider.senses[words], self.features.graph.parts_of_speech
        picked = senses.indices[senses.indptr[:-1] + self.generator.integers(np.diff(senses.indptr))]
        wanted = np.where(self.generator.random(len(words)) < 0.5, parts_of_speech[picked], UNKNOWN)
        terms = [
            Headword(self.features.vocabulary.words[word], None if code == UNKNOWN else PARTS_OF_SPEECH[code])
            for word, code in zip(words, wanted, strict=True)
        ]
        rows = row_of_entries(senses)
        is_kept = (wanted[rows] == UNKNOWN) | (wanted[rows] == parts_of_speech[senses.indices])
        return terms, pair_matrix(rows[is_kept], senses.indices[is_kept], senses.shape, 1)
