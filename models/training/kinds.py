"""The table of model kinds. It imports nothing heavy, since `--help` and `status` read it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from wordkiln.lazy import Lazy

if TYPE_CHECKING:
    from wordkiln.settings import ModelSettings

    from .learner import Learner

# What a model can learn from, each named after the stage that counts it.
TOKENS, PAIRS, COOCCURRENCES, LEMMAS = "vocabulary", "contexts", "cooccurrences", "lemmas"
DEFAULT_DIM = 100
# About how many distinct n-grams a word brings in a large vocabulary.
_NGRAMS_PER_WORD = 8
_BLEND_SOURCE_FLOATS = 2000


def _word_and_context_rows(training: "ModelSettings", words: int, contexts: int) -> int:
    return words + contexts


def _fasttext_rows(training: "ModelSettings", words: int, contexts: int) -> int:
    return words + contexts + min(training.bucket or 0, _NGRAMS_PER_WORD * words)


def _wang2vec_rows(training: "ModelSettings", words: int, contexts: int) -> int:
    return words + contexts * 2 * (training.window or 0)


def _glove_rows(training: "ModelSettings", words: int, contexts: int) -> int:
    """Each vector has its AdaGrad sums."""
    return 2 * (words + contexts)


def _hybrid_rows(training: "ModelSettings", words: int, contexts: int) -> int:
    """Words are contexts too."""
    return 2 * words + contexts


def _blend_rows(training: "ModelSettings", words: int, contexts: int) -> int:
    """The sources' vectors apart and joined, and a few matrices of the model's size."""
    return words * (3 + _BLEND_SOURCE_FLOATS // training.dim)


@dataclass(frozen=True)
class ModelKind:
    # None for a kind that joins its `sources`, and has no epochs of its own.
    learner: "Lazy[type[Learner]] | None"
    # The training options that it has, with their defaults. It ignores all others.
    defaults: Mapping[str, float]
    reads: tuple[str, ...] = (TOKENS,)
    # How many vectors it holds while it trains, for so many words and contexts.
    rows_in_memory: Callable[["ModelSettings", int, int], int] = _word_and_context_rows
    # Negatives are drawn in proportion to their counts to this power.
    noise_power: float = 0.75
    default_dim: int = DEFAULT_DIM
    # The kinds of model that it is made from, with its own defaults for each. It takes their options too.
    sources: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    # What it also reads where there is a parser.
    reads_if_parsed: tuple[str, ...] = ()


def _learner(name: str) -> "Lazy[type[Learner]]":
    return Lazy(f"{__package__}.{name}")


_SKIPGRAM = {"epochs": 5, "learning_rate": 0.025, "window": 5, "negative": 5, "sample": 1e-3}
_CBOW = _SKIPGRAM | {"learning_rate": 0.05}
_FASTTEXT = _CBOW | {"sample": 1e-4, "minn": 3, "maxn": 6, "bucket": 2_000_000}

# The defaults are each original program's. docs/benchmarks.md explains those of `deps` and `hybrid`.
MODEL_KINDS = {
    "skipgram": ModelKind(_learner("architectures:Skipgram"), _SKIPGRAM),
    "cbow": ModelKind(_learner("bag_models:Cbow"), _CBOW),
    "fasttext-skipgram": ModelKind(
        _learner("bag_models:SubwordSkipgram"), _FASTTEXT, rows_in_memory=_fasttext_rows, noise_power=0.5
    ),
    "fasttext-cbow": ModelKind(
        _learner("bag_models:Cbow"), _FASTTEXT, rows_in_memory=_fasttext_rows, noise_power=0.5
    ),
    "wang2vec-skipgram": ModelKind(
        _learner("architectures:StructuredSkipgram"), _SKIPGRAM, rows_in_memory=_wang2vec_rows
    ),
    "wang2vec-cbow": ModelKind(_learner("bag_models:CWindow"), _CBOW, rows_in_memory=_wang2vec_rows),
    "glove": ModelKind(
        _learner("glove:Glove"),
        {"epochs": 25, "learning_rate": 0.05, "window": 10, "x_max": 100},
        reads=(COOCCURRENCES,),
        rows_in_memory=_glove_rows,
    ),
    "deps": ModelKind(
        _learner("architectures:Deps"),
        {"epochs": 10, "learning_rate": 0.1, "negative": 5, "sample": 1e-3},
        reads=(PAIRS,),
    ),
    "hybrid": ModelKind(
        _learner("architectures:Hybrid"),
        {"epochs": 10, "learning_rate": 0.05, "window": 2, "negative": 5, "sample": 1e-4},
        reads=(PAIRS, TOKENS),
        rows_in_memory=_hybrid_rows,
    ),
    "blend": ModelKind(
        learner=None,
        defaults={},
        rows_in_memory=_blend_rows,
        default_dim=300,
        sources={
            "deps": {"dim": DEFAULT_DIM},
            "skipgram": {"dim": 192, "epochs": 8, "learning_rate": 0.05, "window": 2, "sample": 5e-5},
            "cbow": {"dim": 192, "epochs": 7, "learning_rate": 0.075, "window": 6, "sample": 7e-5},
        },
        reads_if_parsed=(PAIRS, LEMMAS),
    ),
}
