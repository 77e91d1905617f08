"""Vectors that were refined with WordNet know its answers, so they are asked only about held-out words."""

from collections.abc import Sequence, Set
from dataclasses import dataclass, replace
from functools import partial

from wordkiln.errors import SettingsError
from wordkiln.progress import log

from ..marks import WORDNET, footnote, mark_of, sources_of
from ..vectors import Vectors
from ..wordnet.lexicon import Lexicon
from .options import RelationOptions
from .pair_files import PairSet
from .results import RelationScore
from .scoring import score_relations

# The name under which `--hold-out` takes the questions that `relations` draws by default.
RELATIONS = "relations"
# It has nothing to learn, so it is the quick way to see a test's questions.
_QUICKEST_METHODS = ["only-b"]


class SeenAnswersError(SettingsError):
    pass


@dataclass(frozen=True)
class RefinedRelationScore(RelationScore):
    # What the vectors were refined with.
    refined: str = ""


def drawn_words(vectors: Vectors, lexicon: Lexicon) -> list[str]:
    """The words that are asked about by default."""
    scores = score_relations(vectors, lexicon, _QUICKEST_METHODS, options=RelationOptions(answers=True))
    return sorted(_question_words(scores))


def score_fairly(
    vectors: Vectors,
    lexicon: Lexicon,
    methods: Sequence[str],
    questions: Sequence[PairSet] = (),
    pairs: Sequence[PairSet] = (),
    options: RelationOptions | None = None,
    shared_words: Set[str] | None = None,
) -> list[RelationScore]:
    """As `score_relations`, but refined vectors are marked, and get no drawn question that they have seen."""
    score = partial(
        score_relations, vectors, lexicon, questions=questions, pairs=pairs, shared_words=shared_words
    )
    options = options or RelationOptions()
    wordnets = [source for source in sources_of(vectors.provenance) if source.get("lexicon") == WORDNET]
    if wordnets and not questions:
        own = {each.name for each in pairs}
        trial = score(methods=_QUICKEST_METHODS, options=replace(options, answers=True))
        asked = _question_words([row for row in trial if row.test not in own])
        if any(not asked <= set(source.get("held_out_words", ())) for source in wordnets):
            raise SeenAnswersError(
                "The vectors were refined with WordNet, and have seen the answers to questions drawn from "
                f"it. Give --questions, or refine with --hold-out {RELATIONS} and keep the default questions."
            )
    scores = score(methods=methods, options=options)
    if not (mark := mark_of(vectors.provenance)):
        return scores
    log.info(footnote("The model whose relations are scored", mark))
    return [RefinedRelationScore(**vars(row), refined=mark) for row in scores]


def why_not_scored(name: str) -> str:
    return (
        f"{name} is not scored on WordNet's relations, since it was refined with their answers. "
        f"To score it, refine with --hold-out {RELATIONS}."
    )


def _question_words(scores: Sequence[RelationScore]) -> set[str]:
    return {answer.question for score in scores for answer in score.answers or ()}
