"""Fixtures for tests of many small runs, which share one cluster of real processes to spare its start."""

import logging
import shutil
from pathlib import Path

import pytest
from distributed import LocalCluster
from faults import TOY_PARSER

import wordkiln

RELEASED = Path(__file__).with_name("released") / "0.1.0"
LOOPBACK = {
    "host": "127.0.0.1",
    "dashboard_address": "127.0.0.1:0",
    "worker_dashboard_address": "127.0.0.1:0",
}
TINY = {
    "model": ["skipgram", "deps"],
    "shard_size": 4000,
    "dim": 8,
    "min_count": 2,
    "epochs": 1,
    "parser_command": TOY_PARSER,
}


@pytest.fixture(scope="session")
def scheduler():
    with LocalCluster(
        n_workers=1, threads_per_worker=1, silence_logs=logging.CRITICAL, **LOOPBACK
    ) as cluster:
        yield cluster.scheduler_address


@pytest.fixture(scope="session")
def village(tmp_path_factory):
    """Four shards of text."""
    return Path(shutil.copy(RELEASED / "village.txt", tmp_path_factory.mktemp("village")))


@pytest.fixture(scope="session")
def _tiny_run(tmp_path_factory, village, scheduler):
    out = tmp_path_factory.mktemp("tiny") / "run"
    return wordkiln.run(village, out, scheduler=scheduler, benchmark=RELEASED / "scores.tsv", **TINY).folder


@pytest.fixture
def tiny_run(_tiny_run, tmp_path):
    """A copy of a complete run of `village`."""
    return shutil.copytree(_tiny_run, tmp_path / "run")


@pytest.fixture
def again(village, scheduler, tiny_run):
    """Gives `run` again on `tiny_run`, with only the options named."""

    def run(inputs=village, **options):
        return wordkiln.run(inputs, tiny_run, **{"scheduler": scheduler} | options)

    return run


@pytest.fixture
def messages():
    """What wordkiln logs during a test."""
    lines, handler = [], logging.Handler(logging.INFO)
    handler.emit = lambda record: lines.append(record.getMessage())
    logging.getLogger("wordkiln").addHandler(handler)
    yield lines
    logging.getLogger("wordkiln").removeHandler(handler)
