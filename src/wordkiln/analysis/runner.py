"""What an analysis asks of whoever does its work. `workers/analysis.py` does it, here or on Dask."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path

import pyarrow as pa

from wordkiln.formats.array_files import read_table, write_table
from wordkiln.pipeline.corpus.shard import Shard

# It writes the file that it is given, and returns any others that it wrote. It must pickle, for Dask.
Task = Callable[[Path], list[Path] | None]


class Runner(ABC):
    """After an interruption, the tasks that were finished are not done again."""

    # The folder of the tasks' files, which lasts until the analysis is complete.
    root: Path

    @abstractmethod
    def make(self, step: str, tasks: Mapping[str, Task]) -> list[Path]:
        """Have the files with these names written."""

    def map(
        self, step: str, function: Callable[[Shard], pa.Table], shards: Sequence[Shard]
    ) -> Iterator[pa.Table]:
        """The function's table for each shard, in their order. Only one is in memory at a time."""
        tasks: dict[str, Task] = {
            f"{step}-{shard.name}.parquet": partial(_write, function, shard) for shard in shards
        }
        return map(read_table, self.make(step, tasks))


# For an analysis that may find its work done already. It takes a fingerprint of all that decides the work.
RunnerFactory = Callable[[str], AbstractContextManager[Runner]]


def _write(function: Callable[[Shard], pa.Table], shard: Shard, path: Path) -> None:
    write_table(path, function(shard))
