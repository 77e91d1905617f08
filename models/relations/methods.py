"""What a method in the table provides, and what it is given."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol

from numpy.typing import NDArray

from wordkiln.arrays import Floats, Ints

from .training_pairs import TrainingPairs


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
