"""One shard of a run's text. It holds only a path and a name, so it can be sent to a worker."""

from collections.abc import Sequence
from dataclasses import dataclass

import pyarrow as pa

from wordkiln.arrays import Ints
from wordkiln.formats import shard_files
from wordkiln.formats.run_folder import RunFolder
from wordkiln.formats.shards import Tokens, Trees


@dataclass(frozen=True)
class Shard:
    run: RunFolder
    name: str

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
        return shard_files.read_trees(self.run.parses(self.name), annotations)

    def passages(self) -> pa.Table:
        """A row for each run of sentences from one document, with its labels and its size."""
        return shard_files.read_passages(self.run.sentences(self.name))
