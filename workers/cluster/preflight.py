"""Checks that a machine of the user's cluster would do a run's jobs just as the driver's would."""

import asyncio
import math
import os
from dataclasses import dataclass, field
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

from wordkiln.errors import WordkilnError, WorkerError
from wordkiln.formats.atomic import draft_beside
from wordkiln.formats.manifest import ParserIdentity
from wordkiln.resources.parsers import require_unchanged

# These decide the sentences, tokens and trees.
_PACKAGES = ("wordkiln", "spacy")
PAUSED = (
    "has paused for lack of memory, and cannot free any. Give it a higher --memory-limit, "
    "or start it with DASK_DISTRIBUTED__WORKER__MEMORY__PAUSE=False."
)


@dataclass
class Needs:
    """What the workers must have. Each stage with work to do adds its own."""

    # A file that the driver has just made in the run folder.
    lease: Path
    parser: ParserIdentity | None = None
    splits_text: bool = False
    inputs: list[Path] = field(default_factory=list)

    @property
    def comfortable_bytes(self) -> int:
        """The memory in which a worker gets through shards of the usual size, with a small parser."""
        if self.parser and not self.parser.command:
            return 1_000_000_000
        return 500_000_000 if self.splits_text else 300_000_000


def check_scheduler(client: Any) -> None:
    """Dask's scheduler unpickles every task, so it needs wordkiln too."""
    try:
        found = client.run_on_scheduler(version, "wordkiln")
    except PackageNotFoundError as error:
        found = error
    if problem := _version_problem("wordkiln", found):
        raise WorkerError(f"The scheduler at {client.scheduler.address} {problem}")


def worker_problems(client: Any, addresses: list[str], needs: Needs) -> dict[str, str]:
    """By address, what is wrong with each worker, or "". One that has left in the meantime has no entry."""
    problems = dict.fromkeys(addresses, "")

    def ask(function: Any, argument: object) -> dict[str, Any]:
        sound = [address for address, problem in problems.items() if not problem]
        answers = client.run(function, argument, workers=sound, on_error="return") if sound else {}
        for address in sound:
            has_left = address not in answers or isinstance(answers[address], OSError)
            if has_left:
                del problems[address]
        return {address: answer for address, answer in answers.items() if address in problems}

    # The standard library's function comes first, since a worker without wordkiln could not unpickle ours.
    for package in _PACKAGES:
        problems |= {address: _version_problem(package, v) for address, v in ask(version, package).items()}
    return problems | {address: str(answer) for address, answer in ask(_check, needs).items()}


def _version_problem(package: str, found: object) -> str:
    if found == version(package):
        return ""
    has = f"{package} {found}" if isinstance(found, str) else f"no {package}"
    return f"has {has}, and the driver has {version(package)}. Install the same version there."


async def _check(needs: Needs, dask_worker: Any) -> str:
    if problem := _memory_problem(needs, dask_worker):
        return problem
    # On a thread, so that the worker's heartbeat goes on while a large parser is hashed.
    return await asyncio.to_thread(_problem, needs)


def _memory_problem(needs: Needs, worker: Any) -> str:
    """Dask pauses a worker at a share of its limit until it has spilled data, but a parser cannot spill."""
    manager = worker.memory_manager
    if worker.status.name == "paused":
        return PAUSED
    ceiling = (manager.memory_limit or math.inf) * (manager.memory_pause_fraction or 1)
    # With less than half, a worker cannot even load what it needs.
    if ceiling < needs.comfortable_bytes // 2:
        return (
            f"can use only {ceiling / 1e6:.0f} MB before it pauses or is killed, so the run would stall. "
            f"Give it a --memory-limit of {needs.comfortable_bytes / 0.8 / 1e6:.0f}MB or more."
        )
    return ""


def _problem(needs: Needs) -> str:
    folder = needs.lease.parent
    try:
        if not needs.lease.exists():
            return f"does not see the run folder {folder}. Mount the shared filesystem at the same path."
        (trial := draft_beside(needs.lease)).touch()
        trial.unlink()
    except OSError as error:
        return f"cannot write to {folder}: {error.strerror}."
    if hidden := [path for path in needs.inputs if not os.access(path, os.R_OK)]:
        return f"cannot read the input {hidden[0]}. Put the inputs on the shared filesystem."
    try:
        if needs.parser:
            require_unchanged(needs.parser)
    except (WordkilnError, OSError) as error:
        return f"lacks the driver's parser. {error}"
    return ""
