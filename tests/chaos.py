"""Takes a run to its end through seeded blows to its driver and workers.

`python tests/chaos.py ROUNDS` plays many rounds against a clean run, and counts the blows.
"""

import os
import random
import signal
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import psutil
from faults import attempts, exports, family_of, started, survivors, trained_vectors, wait_until, workers_of
from helpers import SMALL, SMALL_FLAGS, write_corpus

import wordkiln

STAGES = ["start", "split", "vocabulary", "parse", "contexts", "train", "evaluate"]
BLOWS = ["SIGKILL", "SIGKILL", "SIGTERM", "SIGINT", "worker", "worker"]


class Chaos:
    def __init__(self, seed):
        self._random = random.Random(seed)
        self.blows = []
        self.slowest_stop = 0

    def finish(self, line, run):
        stages = sorted(self._random.choices(STAGES, k=self._random.randint(1, 3)), key=STAGES.index)
        finished = {}
        while True:
            with started(*line, "--workers", self._random.randint(1, 3)) as driver:
                blow = None
                while stages and blow in (None, "worker") and driver.poll() is None:
                    self._wait_for(stage := stages.pop(0), run, driver)
                    blow = self._random.choice(BLOWS)
                    # There is none before the cluster starts, or once training has.
                    blow = blow if blow != "worker" or workers_of(driver) else "SIGKILL"
                    self._strike(blow, stage, driver)
                messages = driver.communicate(timeout=300)[1]
            # A worker that is being born when its driver is killed complains as it goes.
            assert blow == "SIGKILL" or "Traceback" not in messages, messages
            assert driver.returncode in ((0,) if blow in (None, "worker") else (0, 130, -9, -15, -2)), (
                messages
            )
            assert driver.returncode != 130 or "To go on: wordkiln " in messages
            if (run / "ledger.sqlite").exists() and wordkiln.status(run).stages["split"].done:
                now = {stage: attempts(run, stage) for stage in ("split", "parse", "train")}
                assert all(shards.items() <= now[stage].items() for stage, shards in finished.items())
                finished = now
            if driver.returncode == 0:
                break
        status = wordkiln.status(run)
        assert (status.state, status.quarantined) == ("complete", 0)
        assert status.read == status.parsed + sum(status.dropped["sentences"].values())

    def _wait_for(self, stage, run, driver):
        """Until a random share of the stage is done, and then a random moment."""
        share, pause = self._random.random(), self._random.random()

        def has_come():
            if driver.poll() is not None or not (run / "run.json").exists():
                return driver.poll() is not None
            status = wordkiln.status(run)
            before, progress = status.stages.get(STAGES[STAGES.index(stage) - 1]), status.stages[stage]
            has_begun = status.dashboard and (not before or before.complete)
            return has_begun and progress.done >= int(share * progress.total)

        if stage != "start":
            wait_until(has_come)
        time.sleep(0.3 + 2 * pause if stage == "start" else pause / 10)

    def _strike(self, blow, stage, driver):
        family, workers, luck = family_of(driver), workers_of(driver), self._random.random()
        if driver.poll() is not None:
            return
        self.blows.append((blow, stage))
        if blow == "worker":
            with suppress(psutil.NoSuchProcess, IndexError):
                workers[int(luck * len(workers))].kill()
            return
        struck = time.monotonic()
        (os.killpg if blow == "SIGINT" else os.kill)(driver.pid, getattr(signal, blow))
        driver.wait(60)
        self.slowest_stop = max(self.slowest_stop, time.monotonic() - struck)
        assert not survivors(family)


def main(rounds, first_seed=0):
    blows, slowest_stop = [], 0
    with tempfile.TemporaryDirectory() as scratch:
        corpus = write_corpus(Path(scratch) / "wiki.txt", characters=200_000)
        clean = exports(wordkiln.run(corpus, Path(scratch) / "clean", **SMALL).folder, Path(scratch) / "out")
        vectors = trained_vectors(Path(scratch) / "clean")
        for seed in range(first_seed, first_seed + rounds):
            chaos, run = Chaos(seed), Path(scratch) / f"run-{seed}"
            chaos.finish(["run", corpus, "--out", run, *SMALL_FLAGS], run)
            assert exports(run, Path(scratch) / "out") == clean
            assert trained_vectors(run) == vectors
            print(f"seed {seed}: identical after", chaos.blows, f"{chaos.slowest_stop:.1f} s", flush=True)
            blows, slowest_stop = blows + chaos.blows, max(slowest_stop, chaos.slowest_stop)
    print(*(Counter(column) for column in zip(*blows, strict=True)), f"slowest stop: {slowest_stop:.1f} s")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
