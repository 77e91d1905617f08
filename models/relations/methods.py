"""What a method in the table provides, and how it is called."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, Protocol

from numpy.typing import NDArray

from wordkiln.arrays import Floats, Ints

from .method_table import Parameters, SingleMethod, weight_in
from .training_pairs import Relation, TrainingPairs


class Fitted(Protocol):
    """The parameters that have been learned for one relation."""

    @property
    def whole(self) -> Floats:
        """From all its pairs."""

    def held_out(self, questions: Ints) -> Floats:
        """A row for each of these candidates, from the pairs whose source is another word."""


@dataclass(frozen=True)
class Hidden:
    """The words that a joint model must take for new, in all their forms."""

    # New meanings: their synsets go with them.
    whole: Sequence[str] = ()
    # New words for old meanings: their synonyms stay, or there would be none to find.
    alone: Sequence[str] = ()


class JointModel(Protocol):
    @property
    def is_calibrated(self) -> bool:
        """Whether its scores are probabilities of being right."""

    @property
    def relations(self) -> list[str]:
        """Those that it can be asked about."""

    def scores(self, rows: Ints, relation: str) -> Floats:
        """For the words at these rows of the vectors, a score for each candidate."""

    def with_hidden(self, training_pairs: TrainingPairs, folds: Sequence[Hidden]) -> Iterator["JointModel"]:
        """For each fold, the model as it has just been trained, but with all other words' links in view."""

    def arrays(self) -> dict[str, NDArray[Any]]:
        """What a saved fit keeps of it."""


@dataclass(frozen=True, eq=False)
class QuestionBatch:
    """What a method scores from. Methods with the same parameters share one, so they must not change it."""

    # The unit vectors of the questions and of the candidates, and their cosines by question and candidate.
    questions: Floats
    candidates: Floats
    cosines: Floats
    _find_parameters: Callable[[], Floats]

    @cached_property
    def parameters(self) -> Floats:
        """A row for each question."""
        return self._find_parameters()

    @cached_property
    def products(self) -> Floats:
        """Of each question's parameters with each candidate."""
        return self.parameters @ self.candidates.T


def fit_parameters(parameters: Parameters, training_pairs: TrainingPairs, relation: Relation) -> Fitted:
    return parameters.fit.load()(training_pairs, relation, **parameters.options)


def candidate_scores(
    questions: Floats,
    candidates: Floats,
    methods: Mapping[str, SingleMethod],
    rows_of: Callable[[Parameters], Floats],
) -> Iterator[tuple[str, Floats]]:
    """Each method's score of each candidate. `rows_of` gives those parameters, a row for each question."""
    if not methods:
        return
    cosines = questions @ candidates.T
    batches: dict[str, QuestionBatch] = {}
    for name, method in methods.items():
        key = method.parameters.name
        if key not in batches:
            batches[key] = QuestionBatch(questions, candidates, cosines, partial(rows_of, method.parameters))
        options = dict(method.options)
        if method.weights:
            options["weight"] = weight_in(name)
        yield name, method.score.load()(batches[key], **options)
