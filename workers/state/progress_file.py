"""progress.json: the driver's latest word on the whole run, for `status` and for the next driver.

It is written every second, so it is kept out of the ledger, where each write waits for the disk.
"""

from contextlib import suppress

from pydantic import BaseModel

from wordkiln.errors import WordkilnError
from wordkiln.formats.atomic import published
from wordkiln.formats.run_folder import RunFolder


class ProgressFile(BaseModel):
    share: float
    # Over all attempts, without the pauses between them.
    elapsed: float
    left: float | None = None
    stage: str | None = None
    # The time of the stage in hand, by its name. The ledger has it only as of its latest job.
    stage_seconds: dict[str, float] = {}
    # By stage, the seconds that some of its work took, those expected, and whether it is typical work.
    paces: dict[str, tuple[float, float, bool]] = {}


def read_progress(folder: RunFolder) -> ProgressFile | None:
    """None if it is missing or damaged. Nothing of value is lost with it."""
    try:
        return ProgressFile.model_validate_json(folder.progress.read_bytes())
    except (OSError, ValueError):
        return None


def write_progress(folder: RunFolder, progress: ProgressFile) -> None:
    # A full disk or a lost folder is reported by the work that it stops.
    with suppress(OSError, WordkilnError), published(folder.progress, durable=False) as draft:
        draft.write_text(progress.model_dump_json(), encoding="utf-8")
