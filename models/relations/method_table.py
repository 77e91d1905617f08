"""The table of relation methods. Choices, help, defaults, and what is fitted and saved all follow from it.

It imports no NumPy, so that `--help` stays quick.
"""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from wordkiln.errors import SettingsError
from wordkiln.lazy import Lazy

if TYPE_CHECKING:
    from wordkiln.arrays import Floats

    from .methods import Fitted, JointModel


@dataclass(frozen=True)
class Parameters:
    """What is learned from one relation's pairs. Several methods may share it."""

    # Its key in a saved fit.
    name: str
    # Called with the training pairs, the relation and `options`.
    fit: "Lazy[Callable[..., Fitted]]"
    options: Mapping[str, object] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Method:
    description: str
    # A fit answers with the method of highest merit that it has.
    merit: int
    # Whether `relations` tests it when no method is named, and whether a run does.
    is_default: bool = False
    is_in_runs: bool = False
    # A method with weights is asked for as NAME:WEIGHT. Its bare name stands for all of these.
    weights: tuple[float, ...] = ()


@dataclass(frozen=True, kw_only=True)
class SingleMethod(Method):
    """Learns each relation apart, and is tested by leaving out one question at a time."""

    parameters: Parameters
    # Called with a `QuestionBatch`, `options`, and the `weight` of a method that has weights.
    score: "Lazy[Callable[..., Floats]]"
    options: Mapping[str, object] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class JointMethod(Method):
    """One model for all relations, which is trained without any of a test's questions."""

    # Called with the training pairs, the `hidden` words, and the names of the `wanted` relations.
    train: "Lazy[Callable[..., JointModel]]"
    # Called with the candidates, the model's saved arrays, and the version of the fit's format.
    restore: "Lazy[Callable[..., JointModel]]"


_HERE = __package__
# Every fit has these, since they are the relation vectors.
OFFSET = Parameters("offset", Lazy(f"{_HERE}.offsets:fit_offset"))

METHODS: dict[str, SingleMethod | JointMethod] = {
    "only-b": SingleMethod(
        description="the nearest words, as a baseline",
        parameters=OFFSET,
        score=Lazy(f"{_HERE}.offsets:offset_scores"),
        options={"weight": 0.0},
        merit=10,
        is_default=True,
        is_in_runs=True,
    ),
    "3cosavg": SingleMethod(
        description="adds the relation's mean offset",
        parameters=OFFSET,
        score=Lazy(f"{_HERE}.offsets:offset_scores"),
        options={"weight": 1.0},
        merit=20,
        is_default=True,
        is_in_runs=True,
    ),
    "3cosweight": SingleMethod(
        description="adds W times that offset",
        parameters=OFFSET,
        score=Lazy(f"{_HERE}.offsets:offset_scores"),
        weights=tuple(range(-2, 6)),
        merit=20,
        is_default=True,
    ),
    "lrcos": SingleMethod(
        description="the cosine, times a classifier's probability of a target",
        parameters=Parameters("lrcos", Lazy(f"{_HERE}.lrcos:fit_classifier")),
        score=Lazy(f"{_HERE}.lrcos:lrcos_scores"),
        merit=40,
        is_default=True,
    ),
    "lrcos-random": SingleMethod(
        description="lrcos with random words as further negatives",
        parameters=Parameters("lrcos-random", Lazy(f"{_HERE}.lrcos:fit_classifier"), {"with_noise": True}),
        score=Lazy(f"{_HERE}.lrcos:lrcos_scores"),
        merit=30,
        is_default=True,
    ),
    "ranker": JointMethod(
        description="networks that weigh WordNet's other links and give probabilities",
        train=Lazy(f"{_HERE}.ranker.training:train_ranker"),
        restore=Lazy(f"{_HERE}.ranker.model:Ranker.from_arrays"),
        merit=50,
    ),
}


def best_first(names: Iterable[str]) -> list[str]:
    return sorted(names, key=lambda name: -METHODS[name].merit)


DEFAULT_METHODS = tuple(name for name, method in METHODS.items() if method.is_default)
RUN_METHODS = tuple(name for name, method in METHODS.items() if method.is_in_runs)
# What is fitted, to be asked or saved, when no method is named; and the same where the ranker does not suit.
DEFAULT_FIT_METHODS = (best_first(METHODS)[0], best_first(DEFAULT_METHODS)[0])
DEFAULT_PLAIN_METHODS = DEFAULT_FIT_METHODS[1:]


def method_names(given: Iterable[str]) -> list[str]:
    """The methods as results name them: in lower case, and once for each weight, as in `3cosweight:2`."""
    names = []
    for text in map(str.lower, given):
        name, colon, listed = text.partition(":")
        method = METHODS.get(name)
        if method is None or (colon and not method.weights):
            raise SettingsError(f"There is no method {text!r}. Choose from {', '.join(METHODS)}.")
        if method.weights:
            weights = [_weight(name, part) for part in listed.split(",")] if colon else method.weights
            names += [f"{name}:{weight:g}" for weight in weights]
        else:
            names.append(name)
    return list(dict.fromkeys(names))


def single_methods(names: Iterable[str]) -> dict[str, SingleMethod]:
    """Those among these results of `method_names` that learn each relation apart."""
    rows = {name: METHODS[name.partition(":")[0]] for name in names}
    return {name: method for name, method in rows.items() if isinstance(method, SingleMethod)}


def joint_methods(names: Iterable[str]) -> dict[str, JointMethod]:
    """Those among these results of `method_names` that learn all relations at once."""
    rows = {name: METHODS[name.partition(":")[0]] for name in names}
    return {name: method for name, method in rows.items() if isinstance(method, JointMethod)}


def describe_methods() -> str:
    """Each method's name and description, for a help text."""
    parts = []
    for name, method in METHODS.items():
        usage = f"{name}:W,..." if method.weights else name
        parts.append(f"{usage} ({method.description})")
    return ", ".join(parts)


def _weight(method: str, text: str) -> float:
    try:
        weight = float(text)
    except ValueError:
        weight = math.nan
    if not math.isfinite(weight):
        raise SettingsError(f"{method}: {text!r} is not a weight. Write numbers, as in {method}:2.5,8.")
    return weight
