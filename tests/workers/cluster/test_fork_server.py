import multiprocessing
import os
import signal
import sys
import time
from contextlib import closing
from urllib.request import urlopen

import psutil
import pytest
from faults import is_fork_server, started, survivors, wait_until, workers_of

import wordkiln
from wordkiln.workers.cluster import preloading
from wordkiln.workers.cluster.fork_server import START_METHOD, ForkServer, chosen_server
from wordkiln.workers.cluster.local import local_cluster
from wordkiln.workers.cluster.process_state import prepared_for_a_cluster

pytestmark = pytest.mark.slow
CONTEXT = multiprocessing.get_context(START_METHOD)


@pytest.fixture
def server():
    with prepared_for_a_cluster(), closing(ForkServer()) as server:
        token = chosen_server.set(server)
        yield server
        chosen_server.reset(token)


def running(target, *arguments):
    process = CONTEXT.Process(target=target, args=arguments)
    process.start()
    return process


def answer_to(expression):
    ours, theirs = CONTEXT.Pipe()
    process = running(exec, f"import os, sys; pipe.send({expression})", {"pipe": theirs})
    assert ours.poll(60)
    process.join()
    return ours.recv()


def test_a_workers_exit_status_reaches_the_driver(server):
    quitter, sleeper = running(sys.exit, 3), running(time.sleep, 60)
    sleeper.kill()
    for process in (quitter, sleeper):
        process.join(60)
    assert (quitter.exitcode, sleeper.exitcode) == (3, -signal.SIGKILL)


def test_workers_have_the_imports_of_a_server_with_no_threads(server):
    for function in (preloading.FOR_ANY_JOB, "no_such_module:function", preloading.FOR_SPLITTING):
        server.prepare(function)
    parent, modules = answer_to("(os.getppid(), list(sys.modules))")
    assert psutil.Process(parent).num_threads() == 1
    assert {"distributed", "wordkiln.pipeline.splitting.splitter"} <= set(modules)
    assert not {"nltk", "spacy", "numba", "bokeh"} & set(modules)


def test_a_module_in_the_working_folder_shadows_nothing(server, tmp_path, monkeypatch):
    (tmp_path / "select.py").write_text("raise SystemExit")
    (tmp_path / "traceback.py").write_text("raise SystemExit")
    monkeypatch.setattr(sys, "path", [folder for folder in sys.path if folder])
    monkeypatch.chdir(tmp_path)
    assert answer_to("os.getcwd()") == str(tmp_path)


def test_without_a_server_a_worker_is_spawned(server, monkeypatch):
    monkeypatch.setattr(ForkServer, "is_available", False)
    assert answer_to("os.getppid()") == os.getpid()


def test_a_run_goes_on_when_its_server_is_killed(village, tmp_path):
    flags = ["--model", "skipgram", "--until", "split", "--shard-size", 1000]
    with started("run", village, "--out", tmp_path / "run", *flags) as driver:
        workers = wait_until(lambda: workers_of(driver))
        workers[0].parent().kill()
        assert not survivors(workers)
        messages = driver.communicate(timeout=120)[1]
    assert driver.returncode == 0 and "Traceback" not in messages, messages
    assert wordkiln.status(tmp_path / "run").stages["vocabulary"].complete


def test_a_run_leaves_no_server_behind(village, tmp_path):
    def servers():
        return {child for child in psutil.Process().children() if is_fork_server(child)}

    before = servers()
    wordkiln.run(village, tmp_path / "run", model="skipgram", until="split")
    assert servers() <= before


def test_dasks_own_pages_come_at_the_first_visit(server):
    with local_cluster(server, "127.0.0.1:0", 10**9, 60) as workers:
        root = workers.cluster.dashboard_link.removesuffix("status")
        for path in ("", "status", "workers"):
            with urlopen(root + path) as page:
                assert b"Bokeh" in page.read()
