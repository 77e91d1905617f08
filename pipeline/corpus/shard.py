"""One shard of a run's text. It holds none of it, so it can be sent to a worker."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import pyarrow as pa

from wordkiln.arrays import Ints
from wordkiln.compute.machine import usable_cores
from wordkiln.compute.threads import in_order
from wordkiln.formats import shard_files
from wordkiln.formats.run_folder import RunFolder
from wordkiln.formats.shards import Tokens, Trees

from ..counting.counters import summed
from .lemmas import corrected, count_lemmas

_UNSUMMED_SHARDS = 64


@dataclass(frozen=True)
class Shard:
    run: RunFolder
    name: str
    # From `lemma_corrections`. Without them, its trees have the parser's own lemmas.
    corrections: pa.Table | None = field(default=None, compare=False, repr=False)

    def texts(self, numbers: Sequence[int] | Ints | None = None) -> list[str]:
        """All of its sentences, or those with these numbers."""
        return shard_files.read_sentences(self.run.sentences(self.name), numbers)

    def tokens(self) -> Tokens:
        """The tokens as they were written, before any parser saw them."""
        return shard_files.read_tokens(self.run.tokens(self.name))

    def parsed_tokens(self) -> Tokens:
        """The tokens of `trees`. A parser may cut a word such as `well-known` into several."""
        return shard_files.read_tokens(self.run.parses(self.name))

    def trees(self, annotations: Sequence[str] | None = None) -> Trees:
        """With all that the parser gave of lemmas and tags, or only with the `annotations` named."""
        path = self.run.parses(self.name)
        if self.corrections is None or (annotations is not None and "lemma" not in annotations):
            return shard_files.read_trees(path, annotations)
        if annotations is None or "upos" in annotations:
            return corrected(shard_files.read_trees(path, annotations), self.corrections)
        trees = self.trees([*annotations, "upos"])
        return replace(
            trees, annotations={name: tags for name, tags in trees.annotations.items() if name != "upos"}
        )

    def passages(self) -> pa.Table:
        """A row for each run of sentences from one document, with its labels and its size."""
        return shard_files.read_passages(self.run.sentences(self.name))


def count_lemmas_of(shards: Sequence[Shard]) -> pa.Table:
    """The counts that `lemma_corrections` needs. Memory grows only with the distinct words."""
    parts: list[pa.Table] = []
    for counts in in_order(
        lambda shard: count_lemmas(shard.trees(["lemma", "upos"])), shards, usable_cores()
    ):
        parts.append(counts)
        if len(parts) == _UNSUMMED_SHARDS:
            parts = [summed(parts)]
    return summed(parts)
