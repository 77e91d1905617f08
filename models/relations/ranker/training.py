"""Trains the ranker by taking words out of WordNet, and asking it about them as if they were new."""

from collections.abc import Iterator, Set
from dataclasses import dataclass, replace

import numpy as np

from wordkiln.arrays import Flags, Floats, Ints, ceil_div
from wordkiln.errors import TrainingError

from ...wordnet.forms import FormIndex, look_alike
from ...wordnet.hiding import ALONE, WHOLE
from ..candidates import Links, is_linked, sources_of
from ..methods import Hidden
from ..training_pairs import TrainingPairs
from .calibration import calibration_split, fit_calibration
from .evidence import Evidence, Kind, distinct_kinds, stacked
from .features import FeatureExtractor
from .learning import Examples, train_network
from .metric import sibling_axes
from .model import SYNSET_OUTPUTS, Ranker, own_forms
from .network import EXCLUDED, Weights
from .space import Space
from .spelling import Spellings
from .synsets.training import train_synset_ranker

_SHORTLIST = 120
_WORDS_PER_RELATION = 1600
_SYNSET_WORDS = 8000
# A word's probability of being trained on falls with its frequency rank plus this.
_COMMON_WORDS = 3000
_CALIBRATION_WORDS = 1000
_WORDS_PER_FOLD = 2400
# So that most links are in view even if there are few.
_FEWEST_FOLDS = 3
_WORDS_PER_BATCH = 250
# How much a list with no target counts.
_EMPTY_WEIGHT = 0.1
_NEAR_MISS_CREDIT = 0.4
_EPOCHS = 3
_AXES = 16
# Hiding a word leaves its hyponyms with no hypernym, and its antonym with no antonym, as a new word does not.
# So each of these relations has a network of its own, which cannot see a candidate's links of these kinds.
_TELLTALE_LINKS = {
    "hyponym": [("hypernym", False), ("near-ancestor", False)],
    "antonym": [("antonym", False), ("antonym", True)],
}


def train_ranker(training_pairs: TrainingPairs, hidden: Hidden, wanted: Set[str]) -> Ranker:
    """It learns from all relations, and is calibrated for those `wanted`."""
    evidence = Evidence.without(hidden, training_pairs)
    links, relations = evidence.links(Hidden()), list(training_pairs.known)
    if not any(links[name].nnz for name in relations):
        raise TrainingError(
            "ranker: no known pair is left to learn from. Give more pairs, or fewer questions."
        )
    seed = training_pairs.options.seed
    generator = np.random.default_rng(seed)
    candidates, kinds = training_pairs.candidates, distinct_kinds(links)
    for_calibration = calibration_split(len(candidates), generator)
    axes = None
    if evidence.hider:
        axes = sibling_axes(candidates, evidence.hider.wordnet, for_calibration, generator)
    space = Space(candidates, axes)
    extractor = FeatureExtractor(space, Spellings(candidates.words), stacked(links, kinds), _SHORTLIST)
    forms = None if training_pairs.own else training_pairs.forms
    maker = _ExampleMaker(evidence, extractor, kinds, relations, links, forms)

    words = generator.permutation(
        _training_words([links[name] for name in relations], for_calibration, generator)
    )
    examples = Examples.joined(maker.examples(words), len(words), "describe words")
    networks, shares = _train_networks(maker, examples, generator)
    del examples
    synset_ranker = None
    if evidence.hider and wanted & (SYNSET_OUTPUTS.keys() - evidence.given.keys()):
        synset_ranker = train_synset_ranker(
            evidence.hider, space, generator, for_calibration=for_calibration, count=_SYNSET_WORDS
        )
    ranker = Ranker(extractor, relations, networks, shares, synset_ranker, forms, calibration={}, kinds=kinds)
    calibration: dict[str, Floats] = {}
    # The user's relations are calibrated on their own words, since their files say nothing of any other.
    for family in (training_pairs.own.keys(), training_pairs.known.keys() - training_pairs.own.keys()):
        if names := sorted(wanted & family):
            unseen = _calibration_words([links[name] for name in family], for_calibration, seed)
            calibration |= maker.calibration(ranker, unseen, names)
    return replace(ranker, calibration=calibration)


def _calibration_words(relations: list[Links], for_calibration: Flags, seed: int) -> Ints:
    """Any word that these relations know is as likely as another, whether or not it has a target in each.

    They are drawn apart from the training, so that they are the same whichever relations are asked for.
    """
    known = np.unique(np.concatenate([words for links in relations for words in links.nonzero()]))
    return np.random.default_rng(seed).permutation(known[for_calibration[known]])[:_CALIBRATION_WORDS]


def _training_words(relations: list[Links], for_calibration: Flags, generator: np.random.Generator) -> Ints:
    drawn = []
    for sources in filter(len, map(sources_of, relations)):
        # The calibration split is left out, unless it is all that there is.
        if not for_calibration[sources].all():
            sources = sources[~for_calibration[sources]]
        weights, count = 1 / (sources + _COMMON_WORDS), min(len(sources), _WORDS_PER_RELATION)
        drawn.append(generator.choice(sources, count, replace=False, p=weights / weights.sum()))
    return np.unique(np.concatenate(drawn))


@dataclass(frozen=True, eq=False)
class _ExampleMaker:
    """Hides known words, and describes them as questions whose answers it has."""

    evidence: Evidence
    extractor: FeatureExtractor
    kinds: list[Kind]
    relations: list[str]
    # With no training word hidden: these are the answers.
    links: dict[str, Links]
    forms: FormIndex | None

    def is_wordnets(self, relation: str) -> bool:
        return relation in self.links and relation not in self.evidence.given

    def examples(self, words: Ints) -> Iterator[Examples]:
        """Each fold is described by links that were derived without it, as a test's questions are."""
        folds = min(max(ceil_div(len(words), _WORDS_PER_FOLD), _FEWEST_FOLDS), len(words))
        for fold in np.array_split(words, folds):
            yield from self._fold(fold)

    def calibration(self, ranker: Ranker, words: Ints, relations: list[str]) -> dict[str, Floats]:
        if ranker.synset_ranker and self.evidence.hider:
            hidden, vocabulary = self._hidden(words), ranker.synset_ranker.features.vocabulary
            shown = self.evidence.hider.without(hidden.whole, hidden.alone)
            ranker = replace(ranker, synset_ranker=ranker.synset_ranker.seeing(shown, vocabulary))
        scored: dict[str, list[tuple[Floats, Flags]]] = {name: [] for name in relations}
        for start, batch in zip(range(0, len(words), _WORDS_PER_BATCH), self._fold(words), strict=True):
            asked = words[start : start + _WORDS_PER_BATCH]
            opinions = ranker.opinions(self.extractor.space.candidates.rows[asked], batch.lists, relations)
            for name, each in zip(relations, opinions, strict=True):
                scored[name].append((each.scores, self._is_target(name, asked, each.words) & each.is_listed))
        coefficients = {}
        for name, batches in scored.items():
            if not batches:
                networks = 2 if ranker.synset_ranker and name in SYNSET_OUTPUTS else 1
                batches.append((np.empty((0, 1, networks), np.float32), np.empty((0, 1), np.bool_)))
            scores, is_right = zip(*batches, strict=True)
            coefficients[name] = fit_calibration(np.concatenate(scores), np.concatenate(is_right))
        return coefficients

    def _hidden(self, words: Ints) -> Hidden:
        texts = [self.extractor.space.candidates.words[word] for word in words]
        return Hidden(whole=texts[WHOLE], alone=texts[ALONE])

    def _fold(self, words: Ints) -> Iterator[Examples]:
        shown = self.evidence.links(self._hidden(words))
        extractor = replace(self.extractor, links=stacked(shown, self.kinds))
        for start in range(0, len(words), _WORDS_PER_BATCH):
            batch = words[start : start + _WORDS_PER_BATCH]
            rows = extractor.space.candidates.rows[batch]
            lists = extractor(rows, own_forms(extractor.space.candidates, rows, self.forms))
            credits = np.stack([self._credits(name, batch, lists.chosen) for name in self.relations], axis=2)
            if self.is_wordnets("synonym"):
                # The words that lost a synset with the question are a gap that no new word has.
                has_gap = is_linked(self.links["synonym"][batch], lists.chosen)
                has_gap[ALONE] = False
                lists.priors[has_gap] = EXCLUDED
            credits[lists.priors == EXCLUDED] = 0
            yield Examples(lists, credits, np.ones((len(batch), len(self.relations)), np.float32))

    def _is_target(self, relation: str, words: Ints, chosen: Ints) -> Flags:
        is_target = is_linked(self.links[relation][words], chosen)
        if relation == "synonym" and self.is_wordnets(relation):
            # These words were hidden with their synsets, so they have no synonym left to find.
            is_target[WHOLE] = False
            spelled = self.extractor.space.candidates.words
            for at, place in np.argwhere(is_target):
                is_target[at, place] = not look_alike(spelled[words[at]], spelled[chosen[at, place]])
        return is_target

    def _credits(self, relation: str, words: Ints, chosen: Ints) -> Floats:
        """1 for a target, and less for a near miss such as a hypernym's hypernym."""
        credits = np.zeros(chosen.shape, np.float32)
        if self.is_wordnets(relation) and (near_misses := self._near_misses(relation, words)) is not None:
            credits[is_linked(near_misses, chosen)] = _NEAR_MISS_CREDIT
        credits[self._is_target(relation, words, chosen)] = 1
        return credits

    def _near_misses(self, relation: str, words: Ints) -> Links | None:
        above, similar, opposite = (self.links[name] for name in ("near-ancestor", "similar", "antonym"))
        match relation:
            case "hypernym":
                return above[words]
            case "hyponym":
                return above[:, words].T.tocsr()
            case "synonym":
                return similar[words]
            case "antonym":
                return similar[words] @ opposite + opposite[words] @ similar
        return None


def _train_networks(
    maker: _ExampleMaker, examples: Examples, generator: np.random.Generator
) -> tuple[list[Weights], Floats]:
    """The networks, and each one's share in each relation. The last serves those without their own."""
    points, relations = maker.extractor.space.points, maker.relations
    # A rare relation counts for more, and a list with no target for less.
    best = examples.credits.max(axis=1)
    lists = np.count_nonzero(best, axis=0).clip(1)
    examples.importance[:] = np.where(best > 0, best * np.sqrt(lists.mean() / lists), _EMPTY_WEIGHT)

    def trained(chosen: Examples, share: Floats, label: str, unseen: Flags | None = None) -> Weights:
        weighted = replace(chosen, importance=chosen.importance * share)
        return train_network(
            weighted, points, generator, label=label, epochs=_EPOCHS, dim=_AXES, unseen=unseen
        )

    networks, shares = [], []
    for name, telltale in _TELLTALE_LINKS.items():
        if not (maker.is_wordnets(name) and best[:, relations.index(name)].any()):
            continue
        at = relations.index(name)
        kinds = [maker.kinds.index(kind) for kind in telltale if kind in maker.kinds]
        unseen = maker.extractor.measures_of(kinds, examples.lists.features.shape[2])
        # Of the words with no target, a few are enough.
        chosen = np.flatnonzero((best[:, at] > 0) | (generator.random(len(best)) < _EMPTY_WEIGHT))
        examples.importance[best[:, at] == 0, at] = 1
        shares.append(np.eye(len(relations), dtype=np.float32)[at])
        networks.append(trained(examples[chosen], shares[-1], f"train {name} ranker", unseen))
    if maker.is_wordnets("hyponym"):
        # The last network is not shown the hyponyms that lost their hypernym.
        at = relations.index("hyponym")
        is_orphan = (examples.credits[..., at] == 1) & ~np.delete(examples.credits, at, axis=2).any(axis=2)
        examples.lists.priors[is_orphan] = EXCLUDED
    shares.append(np.ones(len(relations), np.float32) - sum(shares))
    networks.append(trained(examples, shares[-1], "train word ranker"))
    return networks, np.array(shares)
