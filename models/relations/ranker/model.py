"""The trained ranker."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordkiln.arrays import Arrays, Flags, Floats, Ints, prefixed, under

from ...vectors import UNKNOWN
from ...wordnet.forms import FormIndex, WordForms
from ..candidates import Candidates, Links
from ..methods import Hidden
from ..training_pairs import TrainingPairs
from .calibration import calibrated
from .evidence import Evidence, Kind, stacked
from .features import FeatureExtractor
from .migration import migrated
from .network import EXCLUDED, Shortlists, Weights, predict
from .space import Space
from .spelling import Spellings
from .synsets.features import Headword
from .synsets.model import HYPERNYM, OWN, SynsetRanker
from .synsets.vocabulary import Vocabulary

# The relations that the synset ranker has a say in, each with its output there.
SYNSET_OUTPUTS = {"hypernym": HYPERNYM, "synonym": OWN}


@dataclass(frozen=True)
class Opinions:
    """What the networks say of one relation, by question and place."""

    words: Ints
    is_listed: Flags
    # A probability from the word networks, and one from the synset ranker if it has a say.
    scores: Floats
    # In that case, the likeliest synset that has the word, or else UNKNOWN.
    synsets: Ints | None = None


@dataclass(frozen=True, eq=False)
class Ranker:
    extractor: FeatureExtractor
    relations: list[str]
    networks: list[Weights]
    # By network and relation, its share in the answer.
    shares: Floats
    synset_ranker: SynsetRanker | None
    # What keeps a question's other forms off its list. A relation of the user's may be one between forms.
    forms: FormIndex | None
    # The coefficients for each relation. Fits of format 1 have none.
    calibration: dict[str, Floats]
    # What the extractor's links are. A saved fit does not keep this.
    kinds: Sequence[Kind] = ()

    @property
    def is_calibrated(self) -> bool:
        return bool(self.calibration)

    def scores(self, rows: Ints, relation: str) -> Floats:
        """For the words at these rows of the vectors, each candidate's probability, or -inf if unlisted."""
        lists = self.extractor(rows, own_forms(self.extractor.space.candidates, rows, self.forms))
        [opinions] = self.opinions(rows, lists, [relation])
        probabilities, is_kept = opinions.scores[..., 0], opinions.is_listed
        if self.is_calibrated:
            probabilities = calibrated(self.calibration[relation], opinions.scores)
        if relation == "hypernym" and opinions.synsets is not None:
            # One word for each synset, so that ten answers are ten different guesses.
            is_kept = is_kept & _is_best_of_its_group(opinions.synsets, probabilities * is_kept)
        scores = np.full((len(rows), len(self.extractor.space.candidates)), -np.inf, np.float32)
        scores[is_kept.nonzero()[0], opinions.words[is_kept]] = probabilities[is_kept]
        return scores

    def with_hidden(self, training_pairs: TrainingPairs, folds: Sequence[Hidden]) -> Iterator["Ranker"]:
        evidence, synset_ranker = Evidence.without(Hidden(), training_pairs), self.synset_ranker
        if synset_ranker and evidence.hider:
            vocabulary = Vocabulary(evidence.hider.wordnet, training_pairs.candidates)
        for hidden in folds:
            if synset_ranker and evidence.hider:
                shown = evidence.hider.without(hidden.whole, hidden.alone)
                synset_ranker = synset_ranker.seeing(shown, vocabulary)
            extractor = replace(self.extractor, links=stacked(evidence.links(hidden), self.kinds))
            yield replace(self, extractor=extractor, synset_ranker=synset_ranker)

    def opinions(self, rows: Ints, lists: Shortlists, relations: Sequence[str]) -> list[Opinions]:
        space = self.extractor.space
        by_network = [predict(weights, lists, space.points) for weights in self.networks]
        # By question, place and relation: the networks' mean, weighted by their shares.
        scores = np.einsum("nqpr,nr->qpr", by_network, self.shares)
        is_listed = lists.priors > EXCLUDED
        found = {
            name: Opinions(lists.chosen, is_listed, scores[..., [self.relations.index(name)]])
            for name in relations
        }
        if self.synset_ranker and (joined := found.keys() & SYNSET_OUTPUTS):
            terms = [Headword(space.candidates.vectors.words[row].lower()) for row in rows]
            synsets, probabilities = self.synset_ranker.rank(terms)
            for name in joined:
                found[name] = self._with_synsets(
                    found[name], synsets, probabilities[..., SYNSET_OUTPUTS[name]]
                )
        return list(found.values())

    def _with_synsets(self, own: Opinions, synsets: Ints, probabilities: Floats) -> Opinions:
        """Each likely synset adds its best word to the list, and its probability to each of its words."""
        assert self.synset_ranker
        names = np.where(probabilities > 0, self.synset_ranker.features.graph.names[synsets], UNKNOWN)
        words = np.hstack([own.words, names])
        is_listed = np.hstack([own.is_listed, names != UNKNOWN])
        # A word that is listed twice keeps its first place.
        is_listed &= _is_best_of_its_group(words, -np.indices(words.shape)[1])
        scores = np.zeros((*words.shape, 2), np.float32)
        scores[:, : own.words.shape[1], 0] = own.scores[..., 0]
        likeliest = np.full(words.shape, UNKNOWN)
        for at, listed in enumerate(words):
            places, members = self._members[synsets[at]].nonzero()
            support = (listed[:, None] == members) * probabilities[at, places]
            if len(members):
                scores[at, :, 1] = support.sum(axis=1).clip(0, 1)
                likeliest[at] = np.where(
                    support.any(axis=1), synsets[at, places[support.argmax(axis=1)]], UNKNOWN
                )
        return Opinions(words.clip(0), is_listed, scores * is_listed[..., None], likeliest)

    @cached_property
    def _members(self) -> Links:
        """From each synset to its candidates."""
        assert self.synset_ranker
        wordnet, vocabulary = self.synset_ranker.wordnet, self.synset_ranker.features.vocabulary
        return wordnet.members(vocabulary.candidate_of_word, len(self.extractor.space.candidates))

    def arrays(self) -> dict[str, NDArray[Any]]:
        links, space = self.extractor.links, self.extractor.space
        stacks = {name: np.stack([each[name] for each in self.networks]) for name in self.networks[0]}
        return {
            "relations": np.array(self.relations),
            "link_starts": links.indptr,
            "link_targets": links.indices,
            "axes": space.axes,
            "traits": space.traits,
            "shortlist": np.array(self.extractor.shortlist),
            "shares": self.shares,
            **prefixed(stacks, "network_"),
            **{f"calibration:{self.relations.index(name)}": row for name, row in self.calibration.items()},
            **prefixed(self.forms.rules.arrays() if self.forms else {}, "forms:"),
            **prefixed(self.synset_ranker.arrays() if self.synset_ranker else {}, "synsets:"),
        }

    @classmethod
    def from_arrays(cls, candidates: Candidates, arrays: Arrays, version: int) -> "Ranker":
        arrays = migrated(arrays, version)
        starts, targets = arrays["link_starts"], arrays["link_targets"]
        links = Links(
            (np.ones(len(targets), np.float32), targets, starts), (len(starts) - 1, len(candidates))
        )
        # The kernels do not check their indices.
        links.check_format()
        if not links.shape[0] or links.shape[0] % len(candidates):
            raise ValueError("each kind of link needs a row for each candidate")
        space = Space(candidates, arrays["axes"], arrays.get("traits"))
        relations, stacks = arrays["relations"].tolist(), under(arrays, "network_")
        networks = [dict(zip(stacks, each, strict=True)) for each in zip(*stacks.values(), strict=True)]
        synset_arrays, form_arrays = under(arrays, "synsets:"), under(arrays, "forms:")
        return cls(
            extractor=FeatureExtractor(space, Spellings(candidates.words), links, int(arrays["shortlist"])),
            relations=relations,
            networks=networks,
            shares=arrays["shares"],
            synset_ranker=SynsetRanker.from_arrays(space, synset_arrays) if synset_arrays else None,
            forms=FormIndex(WordForms.from_arrays(form_arrays), candidates.words) if form_arrays else None,
            calibration={relations[int(at)]: row for at, row in under(arrays, "calibration:").items()},
        )


def own_forms(candidates: Candidates, rows: Ints, forms: FormIndex | None) -> list[list[int]]:
    """For the word at each of these rows of the vectors, the candidates that are that word."""
    found = [[] if number == UNKNOWN else [number] for number in candidates.at_rows(rows)]
    if forms:
        found = [
            own + forms.forms_of(candidates.vectors.words[row]) for own, row in zip(found, rows, strict=True)
        ]
    return found


def _is_best_of_its_group(groups: Ints, merits: np.ndarray) -> Flags:
    """Within each row. A place whose group is UNKNOWN has no rivals."""
    order = np.lexsort((-merits, groups), axis=1)
    in_order = np.take_along_axis(groups, order, axis=1)
    is_first = np.diff(in_order, axis=1, prepend=UNKNOWN) != 0
    is_best = np.empty(groups.shape, np.bool_)
    np.put_along_axis(is_best, order, is_first | (in_order == UNKNOWN), axis=1)
    return is_best
