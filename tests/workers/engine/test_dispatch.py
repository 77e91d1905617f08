"""Handing jobs to real workers, and what happens when they fail."""

from contextlib import ExitStack
from functools import partial

import pytest
from jobs_that_fail import act

from wordkiln.errors import InputError, WorkerError
from wordkiln.formats.run_folder import RunFolder
from wordkiln.workers.cluster.connection import Cluster, ClusterOptions
from wordkiln.workers.cluster.preflight import Needs
from wordkiln.workers.engine.dispatch import Dispatch
from wordkiln.workers.engine.driver import Driver
from wordkiln.workers.engine.jobs import Job, JobContext
from wordkiln.workers.run import holding


@pytest.fixture(scope="module")
def held(tmp_path_factory):
    with holding(RunFolder(tmp_path_factory.mktemp("dispatch"))) as held:
        held.ledger.create()
        yield held


@pytest.fixture(scope="module")
def cluster(held):
    with ExitStack() as stack:
        yield Cluster(ClusterOptions(workers=1), Needs(held.lease), 60, stack)


@pytest.fixture
def dispatch(held, cluster, request):
    context = JobContext(held.folder, held.lease, 60, "the test")
    driver = Driver(catalog=None, ledger=held.ledger, cluster=cluster)
    return Dispatch(request.node.name, driver, context, is_paced=False, is_long=False)


def job(held, name, script=""):
    path = held.folder.root / name
    path.write_text(script)
    return Job(name, "key", partial(act, path))


def finished(dispatch, jobs):
    return [result.record.name for results in dispatch.results(jobs) for result in results]


def test_jobs_are_drawn_only_as_workers_come_free(held, dispatch):
    drawn, ahead, done = [], [], 0

    def jobs():
        for number in range(20):
            drawn.append(number)
            yield job(held, f"job-{number}")

    for results in dispatch.results(jobs()):
        ahead.append(len(drawn) - done)
        done += len(results)
    assert (done, max(ahead)) == (20, 2)


def test_a_job_that_raises_or_loses_its_worker_is_tried_again(held, dispatch, request):
    jobs = [job(held, "unlucky", "raise die"), job(held, "plain")]
    assert sorted(finished(dispatch, jobs)) == ["plain", "unlucky"]
    assert held.ledger.retries()[request.node.name] >= 2


def test_a_job_that_always_fails_stops_the_stage_by_name(held, dispatch):
    with pytest.raises(WorkerError, match="failed 6 times on shard doomed: it raised OSError"):
        finished(dispatch, [job(held, "doomed", "raise " * 10)])
    assert (held.folder.root / "doomed").read_text().split() == ["raise"] * 4


def test_an_expected_error_is_not_tried_again(held, dispatch):
    with pytest.raises(InputError, match="is not text"):
        finished(dispatch, [job(held, "refused", "refuse refuse")])
    assert (held.folder.root / "refused").read_text() == "refuse"
