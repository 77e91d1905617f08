"""`resume`: finish a run with nothing but its folder."""

from pathlib import Path

from wordkiln.api.finishing import finish_run
from wordkiln.api.status import Status, status
from wordkiln.formats.run_folder import RunFolder
from wordkiln.workers.cluster.connection import ClusterOptions
from wordkiln.workers.run import holding, resume_run


def resume(
    run: str | Path,
    *,
    workers: int | None = None,
    threads: int | None = None,
    scheduler: str | None = None,
    dashboard: str | None = None,
    worker_memory: str | None = None,
    profile: bool = False,
    time_limit: float | None = None,
    retry_quarantined: bool = False,
) -> Status:
    """Finish an interrupted run with the settings that its folder holds, and mend what is damaged.

    Args:
        run: The run folder.
        workers: Local workers. By default, as many as the machine has room for.
        threads: Training threads. By default, as many as `workers` if that is given, or else all cores.
        scheduler: The address of a Dask scheduler, whose workers are used instead.
        dashboard: The local dashboard's address. By default the run's last one, or else 127.0.0.1:8787.
        worker_memory: Each local worker's limit, such as "4GB".
        profile: Save Dask's performance report as profile.html.
        time_limit: The seconds after which a parser's call or a job counts as hung, in place of the run's.
        retry_quarantined: Give the parser the quarantined sentences again.

    Returns:
        The run's status.

    Example:
        >>> wordkiln.resume("runs/first", workers=16).state
        'complete'
    """
    options = ClusterOptions(workers, scheduler, dashboard, worker_memory, profile, threads)
    folder = RunFolder.open(run)
    with holding(folder) as held:
        resume_run(held, options, time_limit, retry_quarantined, finish=finish_run)
    return status(folder.root)
