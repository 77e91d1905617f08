"""What each stage and model costs on a reference machine. Only the proportions matter for long.

The figures are seconds of one Zen 5 core, and `benchmarks/estimate.py` holds a run against them.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, NamedTuple

from wordkiln.formats.counts import SHARDS_PER_ID_FILE
from wordkiln.formats.manifest import Manifest
from wordkiln.models.training.kinds import PAIRS
from wordkiln.pipeline.inputs.sources import text_size
from wordkiln.settings import ModelSettings

from ..graph.products import Product

# What follows the last stage.
REPORT = "report"
# Of plain text, and of files that hold much else.
_TOKENS_PER_CHARACTER = 0.19
_TOKENS_PER_CHARACTER_BY_SUFFIX = {".xml": 0.07, ".html": 0.05, ".conllu": 0.02}
# Twice the threads train a little less than twice as fast.
_THREAD_EFFICIENCY = 0.9


class Scale(NamedTuple):
    """The size of the corpus and of the machine, as far as they are known."""

    characters: float
    tokens: float
    shards: int
    # The jobs that the cluster works on at once, and the driver's training threads.
    workers: int
    threads: int


def guessed_scale(manifest: Manifest, workers: int, threads: int) -> Scale:
    """From the files' names and sizes alone."""
    characters = tokens = 0.0
    for file in manifest.files:
        size, name = text_size(file), Path(file.path).name
        rates = (rate for suffix, rate in _TOKENS_PER_CHARACTER_BY_SUFFIX.items() if suffix in name)
        characters += size
        tokens += size * next(rates, _TOKENS_PER_CHARACTER)
    shards = max(round(characters / manifest.settings.shard_size), 1)
    return Scale(characters, tokens, shards, workers, threads)


@dataclass(frozen=True)
class Cost:
    per_million_tokens: float
    per_million_characters: float = 0.0
    # For the vocabulary of a million tokens, which grows with their square root. It is one thread's work.
    per_vocabulary: float = 0.0
    # Before the first sign of progress, and after it, whatever the corpus's size.
    startup: float = 0.0
    fixed: float = 0.3
    shared_among: Literal["shards", "groups of shards", "workers", "threads", "nothing"] = "groups of shards"
    # Otherwise the figures are a guess, and its pace says nothing of the machine's.
    is_typical: bool = True

    def seconds(self, scale: Scale) -> float:
        """By the clock, after the start-up."""
        cores = {
            "shards": min(scale.workers, scale.shards),
            "groups of shards": min(scale.workers, scale.shards / SHARDS_PER_ID_FILE),
            "workers": scale.workers,
            "threads": scale.threads**_THREAD_EFFICIENCY,
            "nothing": 1,
        }[self.shared_among]
        shared = (
            self.per_million_tokens * scale.tokens + self.per_million_characters * scale.characters
        ) / 1e6
        return self.fixed + self.per_vocabulary * math.sqrt(scale.tokens / 1e6) + shared / max(cores, 1)


# For each product. A stage that is not listed is taken for a common one. A model's figures are in its row.
_COUNTING = Cost(0.2)
_STAGES = {
    "punkt": Cost(0, startup=0.7, fixed=0.1),
    "split": Cost(0, per_million_characters=0.12, startup=0.2, fixed=0.1, shared_among="shards"),
    "parse": Cost(3.0, startup=1.7, shared_among="shards"),
    "phrases": Cost(0.8, startup=1.0),
    "contexts": Cost(0.35),
    "cooccurrences": Cost(0.85),
}
REPORT_COST = Cost(0, per_vocabulary=0.15, fixed=0.3, is_typical=False)
# NLTK learns from a sample of at most so many characters, and says nothing until it has.
_PUNKT_SAMPLE, _PUNKT_SECONDS = 1_000_000, 1.7
# The stage's own figures are those of en_core_web_sm, and these of pt_core_news_md.
_OTHER_PIPELINE = Cost(5.2, startup=3.0, shared_among="shards", is_typical=False)
_PARSER_COMMAND = Cost(20, startup=2.0, shared_among="shards", is_typical=False)
_EVALUATING_A_MODEL = Cost(0, per_vocabulary=0.5, fixed=0.7, shared_among="nothing", is_typical=False)


def costs_of(
    stage: str, products: Sequence[Product], manifest: Manifest, tokens: float, is_remote: bool
) -> dict[str, Cost]:
    """The cost of each model by its name, or of any other stage as a whole under the stage's."""
    if stage == "train":
        costs = {model.name: _model_cost(model, manifest, tokens) for model in products}
        if is_remote and len(costs) > 1:
            return {name: replace(cost, shared_among="workers") for name, cost in costs.items()}
        return costs
    settings, cost, times = manifest.settings, _STAGES.get(stage, _COUNTING), len(products)
    if stage == "evaluate":
        # Comparing the models takes about as long as measuring one.
        cost, times = _EVALUATING_A_MODEL, len(products[0].reads) + len(settings.baseline) + 1
    elif stage == "punkt" and settings.punkt != "pretrained":
        sampled = min(sum(map(text_size, manifest.files)) / _PUNKT_SAMPLE, 1)
        cost = replace(cost, startup=cost.startup + sampled * _PUNKT_SECONDS)
    elif stage == "parse" and settings.parser_command:
        cost = _PARSER_COMMAND
    elif stage == "parse" and (settings.parser or settings.lang != "en"):
        cost = _OTHER_PIPELINE
    elif stage == "split" and manifest.parsed_input:
        cost = replace(cost, is_typical=False)
    repeated = replace(
        cost,
        per_million_tokens=times * cost.per_million_tokens,
        per_vocabulary=times * cost.per_vocabulary,
        fixed=times * cost.fixed,
    )
    return {stage: repeated}


def _model_cost(model: Product, manifest: Manifest, tokens: float) -> Cost:
    settings = ModelSettings(**model.settings).for_corpus(tokens)
    # A source that learns from pairs is left out without parses, and taken from a run that has it.
    sources = [
        source.for_corpus(tokens)
        for source in settings.sources
        if PAIRS not in source.kind.reads
        or (PAIRS in model.reads and source.model not in manifest.settings.model)
    ]
    epochs = _training(settings)
    per_million_tokens = epochs + sum(map(_training, sources)) + settings.kind.token_seconds
    # Each epoch also goes through all of the vectors, and threads wait for each other in a small one.
    per_vocabulary = epochs / 4 + settings.kind.vocabulary_seconds
    return Cost(per_million_tokens, per_vocabulary=per_vocabulary, fixed=0.15, shared_among="threads")


def _training(training: ModelSettings) -> float:
    """For a million tokens. About half of an epoch grows with each of these options."""
    defaults = training.kind.defaults
    seconds = training.kind.epoch_seconds * (training.epochs or 1) * (1 + training.dim / 100) / 2
    for option in ("window", "negative"):
        if option in defaults:
            seconds *= (1 + getattr(training, option) / defaults[option]) / 2
    if "sample" in defaults:
        # Subsampling keeps about half as many words at a tenth of the threshold. 0 keeps them all.
        kept = [min(sample or 1, 3e-3) ** 0.3 for sample in (training.sample, defaults["sample"])]
        seconds *= kept[0] / kept[1]
    return seconds
