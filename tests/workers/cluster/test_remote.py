"""A user's own cluster, with Dask's default settings unless a test says otherwise."""

import logging
from contextlib import ExitStack, contextmanager
from functools import partial

import dask
import pytest
from clusters import LOOPBACK, TINY
from distributed import LocalCluster
from distributed.core import Status
from faults import wait_until
from jobs_that_fail import act

import wordkiln
from wordkiln.errors import WorkerError
from wordkiln.formats.run_folder import RunFolder
from wordkiln.workers.cluster.connection import Cluster, ClusterOptions
from wordkiln.workers.cluster.preflight import Needs
from wordkiln.workers.engine.dispatch import Dispatch
from wordkiln.workers.engine.driver import Driver
from wordkiln.workers.engine.jobs import Job, JobContext
from wordkiln.workers.run import holding

pytestmark = pytest.mark.slow


def users_cluster(workers, **options):
    return LocalCluster(
        n_workers=workers, threads_per_worker=1, silence_logs=logging.CRITICAL, **LOOPBACK, **options
    )


@contextmanager
def dispatching(tmp_path, address, time_limit=60):
    with holding(RunFolder(tmp_path)) as held, ExitStack() as stack:
        held.ledger.create()
        cluster = Cluster(ClusterOptions(scheduler=address), Needs(held.lease), time_limit, stack)
        context = JobContext(held.folder, held.lease, 60, "the test")
        driver = Driver(catalog=None, ledger=held.ledger, cluster=cluster)
        yield cluster, Dispatch("contexts", driver, context, is_paced=False, is_long=False)


def job(path, script=""):
    path.write_text(script)
    return Job(path.name, "key", partial(act, path))


@pytest.mark.parametrize(("workers", "allowed_failures"), [(2, 3), (1, 100)])
def test_a_job_that_kills_its_worker_fails_after_six_deaths(tmp_path, workers, allowed_failures):
    with (
        users_cluster(workers, scheduler_kwargs={"allowed_failures": allowed_failures}) as users,
        dispatching(tmp_path, users.scheduler_address) as (_, dispatch),
        pytest.raises(WorkerError, match="failed 6 times on shard killer: its worker died"),
    ):
        list(dispatch.results([job(tmp_path / "killer", "die " * 20)]))
    assert len((tmp_path / "killer").read_text().split()) == 14


def test_an_adaptive_cluster_grows_from_zero_and_shrinks_again(village, tmp_path):
    with users_cluster(0) as users:
        adaptive = users.adapt(minimum=0, maximum=2, interval="200ms")
        options = TINY | {"shard_size": 1000, "until": "train", "scheduler": users.scheduler_address}
        assert len(wordkiln.run(village, tmp_path / "run", **options).models) == 2
        assert max(change["n"] for _, change in adaptive.log if change["status"] == "up") == 2
        wait_until(lambda: not users.scheduler.workers)


def test_a_memory_limit_that_would_stall_the_run_is_refused_before_it_starts(village, tmp_path):
    refusal = pytest.raises(WorkerError, match=r"can use only 200 MB .* --memory-limit of 625MB")
    with users_cluster(1, memory_limit="250MB") as users, refusal:
        wordkiln.run(village, tmp_path / "run", scheduler=users.scheduler_address, **TINY)
    assert not (tmp_path / "run").exists()


def pause(client, address):
    def on_worker(dask_worker):
        dask_worker.status = Status.paused

    client.run(on_worker, workers=[address])


def test_paused_workers_lose_their_jobs_and_stop_the_run_only_if_all_are(tmp_path):
    # Dask would wake a worker that has memory to spare.
    with (
        dask.config.set({"distributed.worker.memory.pause": False}),
        users_cluster(2) as users,
        dispatching(tmp_path, users.scheduler_address, time_limit=2) as (cluster, dispatch),
    ):
        first, second = cluster.roster()
        done = []
        for results in dispatch.results([job(tmp_path / f"job-{number}") for number in range(12)]):
            pause(cluster.client, first)
            done += results
        assert len(done) == 12
        pause(cluster.client, second)
        with pytest.raises(WorkerError, match="has paused for lack of memory"):
            list(dispatch.results([job(tmp_path / "late")]))
