"""What the fork server imports, so that no local worker has to."""

import importlib
from collections.abc import Iterator
from contextlib import closing, contextmanager

from wordkiln.compute.without_torch import import_thinc_without_torch

from .fork_server import ForkServer

FOR_ANY_JOB = f"{__name__}:import_for_any_job"
FOR_SPLITTING = f"{__name__}:import_for_splitting"


@contextmanager
def head_start(is_local: bool, will_split: bool = False) -> Iterator[ForkServer]:
    """A run's fork server, which imports on another core while the driver does its own imports and checks."""
    with closing(ForkServer()) as server:
        if is_local:
            server.prepare(FOR_ANY_JOB)
            if will_split:
                server.prepare(FOR_SPLITTING)
        yield server


def import_for_any_job() -> None:
    import_thinc_without_torch()
    _import("distributed", "distributed.http.worker.prometheus", "threadpoolctl")
    _import("wordkiln.workers.cluster.local", "wordkiln.workers.stages.vocabulary")


def import_for_splitting() -> None:
    _import(
        "wordkiln.pipeline.splitting.splitter",
        "wordkiln.pipeline.text.sentences.punkt",
        "wordkiln.workers.stages.punkt",
    )


def _import(*modules: str) -> None:
    for name in modules:
        importlib.import_module(name)
