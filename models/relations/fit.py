"""Relations fitted on all their pairs, to ask about any word that the vectors have."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from wordkiln.arrays import Floats, Ints
from wordkiln.errors import SettingsError

from ..vectors import UNKNOWN, Vectors
from ..wordnet.forms import FormIndex, WordForms
from .candidates import Candidates
from .method_table import (
    METHODS,
    OFFSET,
    Parameters,
    SingleMethod,
    best_first,
    joint_methods,
    method_names,
    single_methods,
)
from .methods import Fitted, Hidden, JointModel, QuestionBatch
from .options import MIN_PROBABILITY
from .results import top_words
from .training_pairs import Relation, TrainingPairs


@dataclass(frozen=True, eq=False, repr=False)
class RelationFit:
    """Relations fitted to one set of vectors, as `fit_relations` and `load_relations` return them.

    Attributes:
        relations: Each relation's name, and where its pairs came from.

    Example:
        >>> fit = wordkiln.fit_relations("spacy:en_core_web_lg")
        >>> fit.methods
        ['ranker', 'lrcos', '3cosavg', 'only-b']
    """

    candidates: Candidates
    relations: dict[str, str]
    # By the name of the parameters, a row for each relation.
    parameters: dict[str, Floats]
    # By method.
    joint_models: dict[str, JointModel]
    # In these relations, which are WordNet's, a word's inflections and respellings are not its targets.
    wordnet_relations: tuple[str, ...] = ()
    forms: WordForms | None = None

    def __repr__(self) -> str:
        return f"<RelationFit: {', '.join(self.relations)}; {', '.join(self.methods)}>"

    @property
    def methods(self) -> list[str]:
        """Those that can be asked, best first. Any weight of `3cosweight` can be asked as well."""
        return best_first(name for name, method in METHODS.items() if self._has(name) and not method.weights)

    @property
    def offsets(self) -> Vectors:
        """Each relation's vector, under its name: Table 2 of Kafe (2019)."""
        return Vectors(list(self.relations), self.parameters[OFFSET.name])

    def targets(
        self,
        word: str,
        relation: str,
        method: str | None = None,
        top: int = 10,
        min_probability: float = MIN_PROBABILITY,
    ) -> list[tuple[str, float]]:
        """The likeliest targets of a word in one relation.

        Args:
            word: Any word that the vectors have, whether or not WordNet does.
            relation: One of `relations`.
            method: One of `methods`, or a weight as in `3cosweight:3`. The default is the best.
            top: How many targets to give.
            min_probability: The ranker gives no targets if even its best is less likely than this.

        Returns:
            The targets with their scores, best first. The ranker's are the probabilities that each is right.

        Example:
            >>> for target, score in fit.targets("labradoodle", "hypernym", top=3):
            ...     print(target, score)
        """
        if relation not in self.relations:
            raise SettingsError(f"The fit has no relation {relation!r}. It has {', '.join(self.relations)}.")
        if top < 1:
            raise SettingsError(f"top = {top}: give 1 or more.")
        if not 0 <= min_probability <= 1:
            raise SettingsError(f"min_probability = {min_probability}: give a number from 0 to 1.")
        method = self._checked(method or self.methods[0])
        rows = self.candidates.vectors.rows([word])
        if rows[0] == UNKNOWN:
            raise SettingsError(f"{word}: not in the vectors' vocabulary. Ask about another word.")
        scores = self._scores(rows, relation, method)
        # Cased vectors have the word in other forms, and those are no answers either.
        itself = self.candidates.numbers([word, word.lower()])
        scores[0, itself[itself != UNKNOWN]] = -np.inf
        if self._form_index and relation in self.wordnet_relations:
            scores[0, self._form_index.forms_of(word)] = -np.inf
        if self.gives_probabilities(method) and scores.max() < min_probability:
            return []
        return top_words(scores, self.candidates.words, top)[0]

    def gives_probabilities(self, method: str) -> bool:
        """Whether a method's scores are probabilities, and not just an order.

        Args:
            method: One of `methods`.

        Returns:
            True for the ranker, unless it was saved by release 0.1.0.

        Example:
            >>> fit.gives_probabilities("lrcos")
            False
        """
        return method in self.joint_models and self.joint_models[method].is_calibrated

    @cached_property
    def _form_index(self) -> FormIndex | None:
        return FormIndex(self.forms, self.candidates.words) if self.forms else None

    def _scores(self, rows: Ints, relation: str, method: str) -> Floats:
        if method in self.joint_models:
            return self.joint_models[method].scores(rows, relation)
        at = list(self.relations).index(relation)
        [(_, scores)] = candidate_scores(
            questions=self.candidates.vectors.unit(rows),
            candidates=self.candidates.units,
            methods=single_methods([method]),
            rows_of=lambda parameters: self.parameters[parameters.name][[at]],
        )
        return scores

    def _has(self, name: str) -> bool:
        if method := single_methods([name]).get(name):
            return method.parameters.name in self.parameters
        return name in self.joint_models

    def _checked(self, given: str) -> str:
        name, *others = method_names([given])
        if others:
            bare = name.partition(":")[0]
            raise SettingsError(f"{bare} needs one weight here, as in {bare}:3.")
        if not self._has(name):
            raise SettingsError(f"The fit has no {name}. Fit again with --method {name}.")
        return name


def fit_all_pairs(training_pairs: TrainingPairs, methods: Sequence[str]) -> RelationFit:
    names, relations = method_names(methods), training_pairs.chosen
    if not any(relation.links.nnz for relation in relations):
        listed = ", ".join(relation.name for relation in relations)
        raise SettingsError(f"{listed}: no pair has both words in the vectors. Is --lang their language?")
    wanted = {OFFSET.name: OFFSET}
    wanted |= {method.parameters.name: method.parameters for method in single_methods(names).values()}
    wordnet = training_pairs.lexicon.wordnet
    return RelationFit(
        candidates=training_pairs.candidates,
        relations={relation.name: relation.origin for relation in relations},
        parameters={
            name: np.stack([fit_parameters(parameters, training_pairs, each).whole for each in relations])
            for name, parameters in wanted.items()
        },
        joint_models={
            name: method.train.load()(
                training_pairs, hidden=Hidden(), wanted={each.name for each in relations}
            )
            for name, method in joint_methods(names).items()
        },
        wordnet_relations=tuple(relation.name for relation in relations if relation.is_wordnets),
        forms=wordnet.forms if wordnet else None,
    )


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
            options["weight"] = float(name.partition(":")[2])
        yield name, method.score.load()(batches[key], **options)
