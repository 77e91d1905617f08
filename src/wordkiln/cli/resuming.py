"""The command that goes on after an interruption."""

import sys
from contextlib import AbstractContextManager
from pathlib import Path

import typer

from wordkiln.cli import options
from wordkiln.cli.stopping import outlast_the_terminal, stoppable
from wordkiln.compute.without_torch import import_thinc_without_torch

_KEPT_ON_RESUME = ("workers", "threads", "scheduler", "dashboard", "worker_memory")


def resumable(folder: Path, context: typer.Context) -> AbstractContextManager[None]:
    def settings_stamp() -> int | None:
        return manifest.stat().st_ino if manifest.exists() else None

    def arguments() -> list[str]:
        # Until this command's settings are in the folder, only the same command can go on.
        if context.info_name == "resume" or settings_stamp() == before:
            return sys.argv[1:]
        kept = {name: value for name, value in options.given(context).items() if name in _KEPT_ON_RESUME}
        return [
            "resume",
            str(folder),
            *(str(p) for n, v in kept.items() for p in (f"--{n.replace('_', '-')}", v)),
        ]

    outlast_the_terminal()
    import_thinc_without_torch()
    manifest = folder / "run.json"
    before = settings_stamp()
    return stoppable(arguments)
