"""A training's whole state on disk. The rate and the random numbers follow from its position."""

import json
import time
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np

from wordkiln.arrays import Floats
from wordkiln.formats.array_files import write_array
from wordkiln.formats.atomic import published, remove
from wordkiln.formats.fingerprints import checksum
from wordkiln.progress import log

SECONDS_BETWEEN_SAVES = 25.0
# A model that is slow to write is saved less often, so that saving takes a thirtieth of the time at most.
_TRAINING_TIME_PER_SAVE_TIME = 29
_POSITION = "position.json"


@dataclass
class Position:
    epoch: int = 0
    # The batches of the epoch that are done. Release 0.1.0 counted its smaller portions instead.
    batch: int = 0
    portion: int = 0
    # The sums of the epoch under way, and the mean loss of each finished one.
    loss: float = 0.0
    examples: int = 0
    losses: list[float | None] = field(default_factory=list)
    seconds: float = 0.0

    def add(self, loss: float, examples: int) -> None:
        """Count a finished batch."""
        self.batch += 1
        self.loss += loss
        self.examples += examples

    def next_epoch(self) -> "Position":
        mean_loss = self.loss / self.examples if self.examples else None
        return Position(self.epoch + 1, losses=[*self.losses, mean_loss])


class Checkpoints:
    """Each is a folder named by its position and checksum. The one before goes once the next is whole."""

    def __init__(self, folder: Path | None) -> None:
        self._folder = folder
        self._due_at = time.monotonic() + SECONDS_BETWEEN_SAVES

    @property
    def is_due(self) -> bool:
        return self._folder is not None and time.monotonic() >= self._due_at

    def restore(self, state: dict[str, Floats]) -> Position:
        for saved in sorted(self._folder.glob("[0-9]*") if self._folder else [], reverse=True):
            if saved.name.endswith(checksum(saved)):
                for name, array in state.items():
                    array[:] = np.load(saved / f"{name}.npy", mmap_mode="r")
                return Position(**json.loads((saved / _POSITION).read_bytes()))
            log.warning("%s: this checkpoint is damaged, and is not used.", saved)
        return Position()

    def save(self, state: dict[str, Floats], position: Position) -> None:
        assert self._folder
        started = time.monotonic()
        remove(unnamed := self._folder / "latest")
        with published(unnamed) as draft:
            draft.mkdir()
            for name, array in state.items():
                write_array(draft / f"{name}.npy", array)
            (draft / _POSITION).write_text(json.dumps(asdict(position)), encoding="utf-8")
        saved = self._folder / f"{position.epoch:09d}-{position.batch:09d}-{checksum(unnamed)}"
        remove(saved)
        unnamed.rename(saved)
        for older in set(self._folder.iterdir()) - {saved}:
            remove(older)
        now = time.monotonic()
        self._due_at = now + max(SECONDS_BETWEEN_SAVES, _TRAINING_TIME_PER_SAVE_TIME * (now - started))
