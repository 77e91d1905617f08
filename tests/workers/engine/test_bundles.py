"""Quick jobs share a task on a large cluster."""

from wordkiln.workers.engine.bundles import bundle_size, bundled
from wordkiln.workers.engine.jobs import Job


def test_only_a_large_cluster_with_many_jobs_left_gets_bundles():
    assert [bundle_size(cores, 100_000) for cores in (1, 8, 32, 1000)] == [1, 1, 4, 8]
    assert [bundle_size(32, left) for left in (-5, 100, 130, 1000)] == [1, 1, 2, 4]


def test_each_job_is_in_one_bundle():
    tasks = bundled((Job(name, "", print) for name in "abcdefg"), iter([3, 1, 4]).__next__)
    assert ["".join(task.names) for task in tasks] == ["abc", "d", "efg"]
