"""Where in WordNet a new word or term belongs: under which synsets, and in which."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import NamedTuple

import numpy as np

from wordkiln.arrays import Flags, Floats, Ints
from wordkiln.errors import SettingsError

from ...senses.usage import WordUsage
from ...vectors import UNKNOWN, Vectors
from ...wordnet.hiding import Hider
from ...wordnet.lexicon import load_wordnet
from ...wordnet.synsets import PARTS_OF_SPEECH, Synset
from ..candidates import best_first, is_linked
from ..pair_files import as_word
from ..ranker.calibration import calibrated, fit_calibration
from ..ranker.evidence import require_unrefined
from ..ranker.synsets.features import Headword
from .checks import Check, reliable_bands
from .evidence import Reader, Shortlister
from .held_out import KINDS, draw_held_out, kind_of
from .network import fit_network
from .weights import weigh

# With fewer of a kind, a share of right answers would say nothing.
_FEWEST_HELD_OUT = 20


class Guess(NamedTuple):
    synset: Synset
    # That it is right. Only a `Check` says whether the number can be believed.
    probability: float


@dataclass(frozen=True)
class Placement:
    term: Headword
    # Best first. Adjectives and adverbs have none.
    hypernyms: list[Guess]
    # The synset that the term is likeliest to be a new word for, however unlikely that is.
    synset: Synset | None
    # The hypernym by two simple rules: WordNet's first sense of its head, and that of its nearest word.
    by_head: Synset | None
    by_neighbor: Synset | None
    # The first hypernym's probability, if such a one held on held-out words of its kind.
    confidence: float | None


@dataclass(frozen=True, eq=False)
class Placer:
    shortlister: Shortlister
    # By kind of word.
    calibrations: dict[str, Floats]
    checks: dict[str, Check]

    def place(self, terms: Iterable[Headword], top: int = 5) -> list[Placement]:
        """A term may have capitals and spaces. One with no vector is known by its parts and spelling."""
        given = list(terms)
        for term in given:
            if term.part_of_speech not in (None, *PARTS_OF_SPEECH):
                raise SettingsError(f"{term.text}: its part of speech must be n, v, a or r.")
        if not given:
            return []
        spelled = [replace(term, text=as_word(term.text)) for term in given]
        found, placements = self.shortlister(spelled), []
        kinds = list(map(kind_of, spelled))
        scores = weigh(found, [kind == "term" for kind in kinds])
        for at, kind in enumerate(kinds):
            # A kind with too few held-out words keeps its scores, and gets no confidence.
            check, chances = self.checks.get(kind), scores[at]
            if check:
                chances = calibrated(self.calibrations[kind], scores[[at], :, None])[0] * (chances > 0)
            hypernyms = [
                Guess(self.shortlister.wordnet.synset(found.synsets[at, place]), float(chances[place]))
                for place in best_first(chances[None], top)[0]
                if chances[place] > 0
            ]
            is_checked = hypernyms and check and check.vouches_for(hypernyms[0].probability)
            placements.append(
                Placement(
                    given[at],
                    hypernyms,
                    synset=self._synset(found.own[at]),
                    by_head=self._synset(found.by_head[at]) if hypernyms else None,
                    by_neighbor=self._synset(found.by_neighbor[at]),
                    confidence=hypernyms[0].probability if is_checked else None,
                )
            )
        return placements

    def _synset(self, number: int) -> Synset | None:
        return None if number == UNKNOWN else self.shortlister.wordnet.synset(number)


def fit_placer(
    vectors: Vectors,
    lang: str,
    *,
    typical: Iterable[str] = (),
    hidden: Sequence[str] = (),
    usage: WordUsage | None = None,
    reader: Reader | None = None,
    quoted: Callable[[list[Headword]], list[Headword]] = list,
) -> Placer:
    """Fit on the language's wordnet. The network, which takes longest, is kept in the cache.

    Args:
        vectors: Not refined with WordNet.
        lang: Their language.
        typical: Words and terms like those that will be placed, such as a corpus's. It learns first from
            those that the wordnet has, and is checked on others of them.
        hidden: Words that are taken out of the wordnet first, with their synsets, so that they can be a test.
        usage: What the vectors' corpus knows of its words, for the estimate of their senses.
        reader: An encoder, to read the definitions.
        quoted: Gives some of the typical words their sentences, for the encoder to read.
    """
    require_unrefined(vectors)
    hider, preferred = Hider(load_wordnet(lang)), frozenset(map(as_word, typical))
    if hidden:
        hider = Hider(hider.without(hidden).compacted())
    held_out = draw_held_out(hider.wordnet, vectors, preferred)
    without = hider.without(term.text for term in held_out)
    # A synonym has the same hypernym, so the network must not learn from that either.
    lost_a_sense = without.word_senses().sum(axis=1) < hider.senses.sum(axis=1)
    ranker = fit_network(vectors, hider, preferred, list(compress(without.words, lost_a_sense)), hidden)

    placer = Placer(Shortlister(ranker, usage, reader), {}, {})
    if not held_out:
        return placer
    shown = ranker.seeing(without, ranker.features.vocabulary)
    return _calibrated(placer, Shortlister(shown, usage, reader), quoted(held_out), hider)


def _calibrated(placer: Placer, without: Shortlister, held_out: list[Headword], whole: Hider) -> Placer:
    """With a calibration and a check for each kind, from a wordnet that is `without` the held-out words."""
    numbers = {word: number for number, word in enumerate(whole.wordnet.words)}
    answers = whole.senses[[numbers[term.text] for term in held_out]] @ whole.wordnet.matrix("hypernym")
    # A word is hidden in all its forms, which can take another's hypernym away.
    is_fair = answers @ (without.wordnet.word_senses().sum(axis=0) > 0)
    found, kinds = without(held_out), np.array(list(map(kind_of, held_out)))
    scores = weigh(found, (kinds == "term").tolist())

    def is_answer(synsets: Ints) -> Flags:
        return np.asarray(is_linked(answers, synsets.clip(0)) & (synsets != UNKNOWN))

    is_right = is_answer(found.synsets)
    first = found.synsets[np.arange(len(scores)), scores.argmax(axis=1)]
    by_method = is_answer(np.column_stack([first, found.by_head, found.by_neighbor]))
    calibrations, checks = {}, {}
    for kind in KINDS:
        own = np.flatnonzero(is_fair & (kinds == kind))
        if len(own) >= _FEWEST_HELD_OUT:
            right, by_head, by_neighbor = by_method[own].sum(axis=0).tolist()
            bands = reliable_bands(scores[own], is_right[own])
            checks[kind] = Check(kind, len(own), right, by_head, by_neighbor, bands)
            calibrations[kind] = fit_calibration(scores[own, :, None], is_right[own])
    return replace(placer, calibrations=calibrations, checks=checks)
