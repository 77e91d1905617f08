"""The command that goes on after an interruption."""

import sys
from contextlib import AbstractContextManager
from dataclasses import fields
from pathlib import Path

import typer

from wordkiln.cli.stopping import outlast_the_terminal, stoppable
from wordkiln.compute.without_torch import import_thinc_without_torch


def resumable(folder: Path, context: typer.Context) -> AbstractContextManager[None]:
    def settings_stamp() -> int | None:
        return manifest.stat().st_ino if manifest.exists() else None

    def arguments() -> list[str]:
        # Until this command's settings are in the folder, only the same command can go on.
        if context.info_name == "resume" or settings_stamp() == before:
            return sys.argv[1:]
        from wordkiln.workers.cluster.connection import ClusterOptions

        names = [field.name for field in fields(ClusterOptions) if field.name in context.params]
        cluster = ClusterOptions(**{name: context.params[name] for name in names})
        return ["resume", str(folder), *cluster.resume_flags]

    outlast_the_terminal()
    import_thinc_without_torch()
    manifest = folder / "run.json"
    before = settings_stamp()
    return stoppable(arguments)
