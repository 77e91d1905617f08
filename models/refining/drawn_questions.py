"""Vectors that were refined with WordNet know its answers, so they are asked only about held-out words."""

from collections.abc import Sequence

from wordkiln.errors import SettingsError
from wordkiln.progress import log

from ..lexicon import Lexicon
from ..marks import WORDNET, footnote, mark_of, sources_of
from ..relations.options import RelationOptions
from ..relations.pair_files import PairSet
from ..relations.questions import drawn_tests
from ..relations.training_pairs import TrainingPairs
from ..vectors import Vectors

# The name under which `--hold-out` takes the questions that `relations` draws by default.
RELATIONS = "relations"


def drawn_words(
    vectors: Vectors, lexicon: Lexicon, options: RelationOptions | None = None, pairs: Sequence[PairSet] = ()
) -> list[str]:
    """The words that are asked about in the tests that are drawn from WordNet."""
    tests = drawn_tests(TrainingPairs(vectors, lexicon, options or RelationOptions(), pairs))
    own = {each.name for each in pairs}
    return sorted({word for test in tests if test.name not in own for word in test.words})


def has_seen_answers(
    vectors: Vectors, lexicon: Lexicon, options: RelationOptions | None = None, pairs: Sequence[PairSet] = ()
) -> bool:
    wordnets = [source for source in sources_of(vectors.provenance) if source.get("lexicon") == WORDNET]
    if not wordnets:
        return False
    asked = set(drawn_words(vectors, lexicon, options, pairs))
    return any(not asked <= set(source.get("held_out_words", ())) for source in wordnets)


def why_not_scored(name: str) -> str:
    return (
        f"{name} is not scored on WordNet's relations, since it was refined with their answers. "
        f"To score it, refine with --hold-out {RELATIONS}."
    )


def require_fair_questions(
    vectors: Vectors,
    lexicon: Lexicon,
    options: RelationOptions,
    *,
    questions: Sequence[PairSet],
    pairs: Sequence[PairSet],
) -> None:
    """Refuse to draw questions whose answers the vectors were given, and else say that they are refined."""
    if not questions and has_seen_answers(vectors, lexicon, options, pairs):
        raise SettingsError(
            "These vectors were refined with WordNet, and have seen the answers to questions drawn from it. "
            f"Give --questions, or refine with --hold-out {RELATIONS} and test with the default questions."
        )
    if mark := mark_of(vectors.provenance):
        log.warning(footnote("This model", mark))
