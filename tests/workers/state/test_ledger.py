import random
import signal
import sys

import pytest
from faults import started, wait_until

from wordkiln.formats.run_folder import RunFolder
from wordkiln.workers.state import ledger
from wordkiln.workers.state.lock import is_suspended


def test_ctrl_c_inside_a_transaction_leaves_no_lock_behind(tmp_path, monkeypatch):
    monkeypatch.setattr(ledger, "_BUSY_SECONDS", 0.5)
    chance, before = random.Random(0), signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        with ledger.Ledger(tmp_path / "ledger.sqlite") as book:
            book.create()
            book.note(one=1, two=2)
            for number in range(150):
                with pytest.raises(KeyboardInterrupt) as _traceback_kept_alive:
                    signal.setitimer(signal.ITIMER_REAL, chance.uniform(0.0002, 0.002))
                    for _ in range(1000):
                        book.facts()
                book.note(number=number)
            assert book.facts()["number"] == 149
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, before)


def test_a_job_that_is_begun_again_has_not_been_retried(tmp_path):
    with ledger.Ledger(tmp_path / "ledger.sqlite") as book:
        book.create()
        for _ in range(3):
            book.begin_attempts("train", ["deps-8"])
        book.count_retry("parse")
        book.count_retry("parse")
        assert book.retries() == {"parse": 2}


STOPS_IN_A_WRITE = """
import os, pathlib, signal, sqlite3, sys
from wordkiln.formats.run_folder import RunFolder
from wordkiln.workers.state.lock import driving

folder = RunFolder(pathlib.Path(sys.argv[1]))
with driving(folder):
    connection = sqlite3.connect(folder.ledger)
    connection.execute("BEGIN EXCLUSIVE")
    connection.execute("DELETE FROM facts")
    os.kill(os.getpid(), signal.SIGSTOP)
"""


@pytest.mark.slow
def test_a_driver_that_is_suspended_in_a_write_does_not_lock_readers_out(tmp_path, monkeypatch):
    monkeypatch.setattr(ledger, "_BUSY_SECONDS", 0.5)
    with ledger.Ledger(tmp_path / "ledger.sqlite") as book:
        book.create(facts={"state": "running"})
    with started("-c", STOPS_IN_A_WRITE, tmp_path, program=sys.executable) as driver:
        wait_until(lambda: is_suspended(RunFolder(tmp_path)), driver)
        with ledger.Ledger.open(tmp_path / "ledger.sqlite") as book:
            assert book.facts() == {"state": "running"}
