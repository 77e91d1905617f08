"""The local pool fits the cores, the memory, the open files and the work."""

import subprocess
import sys
from pathlib import Path

import pytest
from faults import family_of, started, survivors, wait_until, workers_of
from helpers import COMMAND, conllu_of

import wordkiln
from wordkiln.compute import machine
from wordkiln.workers.cluster.sizing import size_pool

TREES = conllu_of("the/2/det cat/3/nsubj sleeps/0/root") * 10


def limited(limits, *arguments):
    return ["-c", f'{limits}; exec "$@"', "-", COMMAND, *arguments]


def trees(tmp_path, shards):
    (tmp_path / "a.conllu").write_text(TREES * shards)
    return ["run", tmp_path / "a.conllu", "--out", tmp_path / "run", "--until", "split", "--shard-size", 1000]


@pytest.mark.parametrize(
    ("asked", "limit", "expected"),
    [(None, 0, (5, 1.6)), (6, 0, (6, 1.3)), (32, 0, (8, 1.0)), (32, 4e8, (20, 0.4)), (2, 6e9, (1, 6.0))],
)
def test_workers_are_fitted_to_the_memory(monkeypatch, asked, limit, expected):
    monkeypatch.setattr(machine, "usable_cores", lambda: 64)
    monkeypatch.setattr(machine, "total_memory", lambda: 8 * 10**9)
    pool = size_pool(asked, int(limit), least_bytes=10**9)
    assert (pool.most_workers, round(pool.bytes_per_worker / 1e9, 1)) == expected
    assert ("of the 8.0 GB of memory" in pool.shortage) == (pool.most_workers != asked)


@pytest.mark.slow
def test_no_more_workers_start_than_there_is_work_for(tmp_path):
    most = 0
    with started(*trees(tmp_path, shards=1), "--workers", 16) as driver:
        while driver.poll() is None:
            most = max(most, len(workers_of(driver)))
    assert driver.returncode == 0
    assert 1 <= most <= 2


@pytest.mark.slow
def test_a_hard_limit_on_open_files_gives_fewer_workers_or_one_line(tmp_path):
    line = [*trees(tmp_path, shards=20), "--workers", 8]
    with started(*limited("ulimit -n 40", *line), program="bash") as driver:
        _formats_found, error = driver.communicate()[1].splitlines()
    assert error.startswith("error: No worker can start, since only 40 files")
    with started(*limited("ulimit -n 80", *line), program="bash") as driver:
        said = driver.communicate()[1]
    assert driver.returncode == 0, said
    assert "Using at most 2 of 8 workers, since only 80 files may be open" in said


@pytest.mark.slow
@pytest.mark.parametrize("limit", ["ulimit -v 2500000", "ulimit -d 500000"])
def test_a_low_limit_on_memory_is_named_before_any_work(tmp_path, limit):
    with started(*limited(limit, *trees(tmp_path, shards=1)), program="bash") as driver:
        said = driver.communicate()[1]
    assert driver.returncode == 1 and f"`{limit}`" in said and len(said.splitlines()) <= 2, said
    assert not (tmp_path / "run").exists()


@pytest.mark.slow
def test_any_command_that_runs_into_a_limit_on_memory_names_it(tmp_path):
    (tmp_path / "a.txt").write_text(" ".join(f"w{a}{b}" for a in "abcdefghij" for b in "abcdefghij") + "\n")
    line = ["train", tmp_path / "a.txt", "--out", tmp_path / "model", "--min-count", 1, "--dim", 4096]
    with started(*limited("ulimit -d 200000", *line), program="bash") as driver:
        said = driver.communicate(timeout=60)[1]
    assert "Traceback" not in said and said.endswith(
        "`ulimit -d 200000` probably leaves too little memory. Raise it.\n"
    ), said


@pytest.mark.slow
def test_sixty_four_workers_start_work_and_stop_under_a_low_soft_limit(tmp_path):
    if machine.free_memory() < 14e9 or machine.total_memory() < 64 * 300e6:
        pytest.skip("needs 20 GB of memory")
    (tmp_path / "a.txt").write_text("The cat sat on the mat.\n" * 42 * 64)
    # Each call waits until 64 are under way, so every worker must have started and taken a shard.
    (tmp_path / "calls").mkdir()
    wait = "while [ $(ls | wc -l) -lt 64 ]; do sleep 2; done"
    meet = f'cd {tmp_path}/calls; touch $PPID; {wait}; exec "$@"'
    (tmp_path / "meet.sh").write_text(meet)
    toy = Path(__file__).parents[2] / "toy_parser.py"
    line = ["run", tmp_path / "a.txt", "--out", tmp_path / "run", "--shard-size", 1000]
    subprocess.run(list(map(str, [COMMAND, *line, "--until", "split", "--workers", 1])), check=True)
    line += ["--until", "parse", "--workers", 64, "--worker-memory", "300MB", "--time-limit", 600]
    line += ["--parser-command", f"sh {tmp_path}/meet.sh {sys.executable} -IS {toy}"]
    with started(*limited("ulimit -Sn 256", *line), program="bash") as driver:
        wait_until(lambda: len(workers_of(driver)) == 64, driver)
        family = family_of(driver)
        said = driver.communicate(timeout=600)[1]
    assert driver.returncode == 0, said
    assert "Traceback" not in said and "tried again" not in said
    assert len(list((tmp_path / "calls").iterdir())) == 64
    assert wordkiln.status(tmp_path / "run").parsed == 42 * 64
    assert not survivors(family)
