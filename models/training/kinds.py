"""The table of model kinds. It imports nothing heavy, since `--help` and `status` read it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from wordkiln.lazy import Lazy

from . import memory

if TYPE_CHECKING:
    from wordkiln.settings import ModelSettings

# What a model can learn from, each named after the stage that counts it.
TOKENS, PAIRS, COOCCURRENCES, LEMMAS = "vocabulary", "contexts", "cooccurrences", "lemmas"
DEFAULT_DIM = 100


def _code(name: str) -> Lazy[Any]:
    return Lazy(f"{__package__}.{name}")


_IN_EPOCHS = _code("trainer:train_model")


@dataclass(frozen=True)
class ModelKind:
    # The `Learner` whose epochs the usual `trainer` runs.
    learner: Lazy[Any] | None
    # The training options that it has, with their defaults. It ignores all others.
    defaults: Mapping[str, float]
    # Its line in a report's glossary.
    description: str
    # Another must have the signature of the usual one.
    trainer: Lazy[Callable[..., Any]] = _IN_EPOCHS
    reads: tuple[str, ...] = (TOKENS,)
    # What it also reads where there is a parser.
    reads_if_parsed: tuple[str, ...] = ()
    # The kinds of model that it is made from, with its own defaults for each. It takes their options too.
    sources: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    default_dim: int = DEFAULT_DIM
    # Negatives are drawn in proportion to their counts to this power.
    noise_power: float = 0.75
    has_contexts: bool = True
    takes_init: bool = True
    # Whether a large corpus can do with fewer epochs.
    scales_epochs: bool = True
    # Whether it is the one to recommend, among models that the scores do not tell apart.
    is_recommended: bool = False
    # The benchmarks that its defaults were chosen with, whose scores are marked. Its sources' count too.
    tuned_on: tuple[str, ...] = ()
    # How many vectors it holds while it trains, for so many words and contexts, and how many records.
    rows_in_memory: Callable[["ModelSettings", int, int], int] = memory.word_and_context_rows
    records_in_memory: Callable[[int, int], int] = memory.records_of_batches
    # Seconds of the reference core for a million tokens: an epoch at 100 dimensions and the defaults,
    # and what it does only once, for the tokens and for their vocabulary.
    epoch_seconds: float = 0.25
    token_seconds: float = 0
    vocabulary_seconds: float = 0

    @property
    def has_words_of_pairs(self) -> bool:
        """Whether its words are those of the dependency pairs, and not those of the run's tokens."""
        return PAIRS in self.reads


_SKIPGRAM = {"epochs": 5, "learning_rate": 0.025, "window": 5, "negative": 5, "sample": 1e-3}
_CBOW = _SKIPGRAM | {"learning_rate": 0.05}
_FASTTEXT = _CBOW | {"sample": 1e-4, "minn": 3, "maxn": 6, "bucket": 2_000_000}

# The defaults are each original program's. docs/benchmarks.md explains those of `deps` and `hybrid`.
MODEL_KINDS = {
    "skipgram": ModelKind(
        _code("architectures:Skipgram"),
        _SKIPGRAM,
        "word2vec: each word learns to predict the words around it.",
    ),
    "cbow": ModelKind(
        _code("bag_models:Cbow"),
        _CBOW,
        "word2vec: the words around a word together learn to predict it.",
        epoch_seconds=0.16,
    ),
    "fasttext-skipgram": ModelKind(
        _code("bag_models:SubwordSkipgram"),
        _FASTTEXT,
        "Skip-gram that also learns pieces of words, and so has a vector for unseen words.",
        noise_power=0.5,
        rows_in_memory=memory.fasttext_rows,
        epoch_seconds=0.58,
    ),
    "fasttext-cbow": ModelKind(
        _code("bag_models:Cbow"),
        _FASTTEXT,
        "CBOW that also learns pieces of words, and so has a vector for unseen words.",
        noise_power=0.5,
        rows_in_memory=memory.fasttext_rows,
        epoch_seconds=0.52,
    ),
    "wang2vec-skipgram": ModelKind(
        _code("architectures:StructuredSkipgram"),
        _SKIPGRAM,
        "Skip-gram that also learns where each surrounding word stands.",
        rows_in_memory=memory.wang2vec_rows,
        epoch_seconds=0.5,
    ),
    "wang2vec-cbow": ModelKind(
        _code("bag_models:CWindow"),
        _CBOW,
        "CBOW that keeps the surrounding words in their order.",
        rows_in_memory=memory.cwindow_rows,
        epoch_seconds=0.55,
    ),
    "glove": ModelKind(
        _code("glove:Glove"),
        {"epochs": 25, "learning_rate": 0.05, "window": 10, "x_max": 100},
        "GloVe: fitted to counts of how often two words occur near each other.",
        reads=(COOCCURRENCES,),
        # An epoch meets each pair of words once, however often the text has it.
        scales_epochs=False,
        rows_in_memory=memory.glove_rows,
        epoch_seconds=0.14,
    ),
    "deps": ModelKind(
        _code("architectures:Deps"),
        {"epochs": 10, "learning_rate": 0.1, "negative": 5, "sample": 1e-3},
        "Each word learns to predict its grammatical partners, such as its subject or its object.",
        reads=(PAIRS,),
        tuned_on=("rg-65", "men", "rw", "simlex999", "wordsim353-sim"),
        epoch_seconds=0.1,
    ),
    "hybrid": ModelKind(
        _code("architectures:Hybrid"),
        {"epochs": 10, "learning_rate": 0.05, "window": 2, "negative": 5, "sample": 1e-4},
        "Each word learns to predict both the words around it and its grammatical partners.",
        reads=(PAIRS, TOKENS),
        tuned_on=("rg-65", "men", "rw"),
        rows_in_memory=memory.hybrid_rows,
    ),
    "blend": ModelKind(
        None,
        {},
        "Joins several kinds of evidence from the corpus, such as nearby words, grammar and spelling.",
        trainer=_code("blend.model:blend_model"),
        reads_if_parsed=(PAIRS, LEMMAS),
        sources={
            "deps": {"dim": DEFAULT_DIM},
            "skipgram": {"dim": 192, "epochs": 8, "learning_rate": 0.05, "window": 2, "sample": 5e-5},
            # It learns the rare names of places, and keeps its epochs for their sake.
            "cbow": {
                "dim": 192,
                "epochs": 7,
                "learning_rate": 0.075,
                "window": 6,
                "sample": 7e-5,
                "scale_epochs": False,
            },
        },
        default_dim=300,
        has_contexts=False,
        takes_init=False,
        is_recommended=True,
        tuned_on=("men", "rw", "wordsim353", "questions-words", "stsb-en-dev"),
        rows_in_memory=memory.blend_rows,
        records_in_memory=memory.records_of_ppmi,
        epoch_seconds=0,
        token_seconds=0.35,
        vocabulary_seconds=0.9,
    ),
}
