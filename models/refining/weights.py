"""How much each kind of link counts. docs/refining.md says how these were chosen."""

from typing import NamedTuple


class Pull(NamedTuple):
    """A kind of link's part in a word's profile."""

    # How much a word's links of this kind count together. A negative weight subtracts them.
    weight: float
    # The summed strength at which they have half of that weight.
    half: float = 1
    # A strength is raised to this power: the higher it is, the less a rare sense counts.
    power: float = 1


class Bound(NamedTuple):
    """The cosine that a kind of link asks of its two words."""

    cosine: float
    # How far a step goes. If it is positive the cosine is a floor, and if negative a ceiling.
    step: float
    power: float = 1


PULLS = {
    "synonym": Pull(0.6, half=1.3, power=1.15),
    "similar": Pull(0.8, half=2.6, power=1.55),
    "hyponym": Pull(5, half=11, power=1.1),
    "sibling": Pull(0.3, half=1.15, power=1.5),
    "derivation": Pull(0.55, half=0.7, power=1),
    "definition": Pull(0.18, half=1.15, power=0.7),
    "defined": Pull(0.25, half=2, power=0.65),
    "translation": Pull(0.5),
    "antonym": Pull(-0.05),
    "opposite": Pull(-1.9, half=3.3, power=0.6),
}
PROFILE_ROUNDS = 3
# Beside its links, a word's own weight in each round.
OWN_WEIGHT = 0.25
# The length of a profile, beside a vector of length 1.
PROFILE_WEIGHT = 1.35

# Synonyms are not drawn all the way, or `larger` would be as near `big` as `bigger` is.
BOUNDS = {
    "synonym": Bound(0.8, step=1.1, power=1.55),
    "similar": Bound(0.8, step=0.65, power=1.85),
    "hypernym": Bound(0.65, step=0.4, power=2),
    "sibling": Bound(0.45, step=-1.4, power=0.5),
    "opposite": Bound(0.25, step=-0.95, power=0.1),
    "antonym": Bound(0, step=-1),
}
BOUND_ROUNDS = 5
# A weaker link asks for no cosine.
WEAKEST_BOUND_LINK = 0.08
