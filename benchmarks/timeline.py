"""Runs a wordkiln command, and records the steps that a projection to more cores needs.

    python benchmarks/timeline.py TIMELINE.json run corpus.txt --out RUN

A step is a set of jobs that must all end before the run goes on, or a call that trains. Between the steps,
the driver works alone.
"""

import json
import pickle
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

# The calls that projection.py stands in for.
_TRAINING_CALLS = ("read_run_corpus", "train_vectors")


@dataclass
class Step:
    stage: str
    # By the machine's monotonic clock.
    start: float
    end: float = 0
    worker_cpu: float = 0
    # The processor time that the driver takes to find the jobs' inputs and make the jobs, on any thread.
    preparing_cpu: float = 0
    # One job's work, pickled, in hexadecimal.
    sample: str = ""
    # The seconds of each job, in the order of their ends. Training has none.
    jobs: list[float] = field(default_factory=list)
    workers: int = 0


class Timeline(NamedTuple):
    steps: list[Step]
    # Of the command's process, which only the one that started it can see.
    start: float
    end: float


def timeline_of(run: Path) -> Path:
    return run.with_name("timeline.json")


def add_start_and_end(path: Path, start: float, end: float) -> None:
    path.write_text(json.dumps(json.loads(path.read_text()) | {"start": start, "end": end}))


def read_timeline(path: Path) -> Timeline:
    saved = json.loads(path.read_text())
    return Timeline([Step(**step) for step in saved["steps"]], saved["start"], saved["end"])


def _worker_cpu() -> float:
    import psutil

    seconds = 0.0
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            seconds += sum(child.cpu_times()[:2])
    return seconds


def _preparing(step: Step, make: Callable[..., Iterable[Any]], *arguments: Any) -> Iterator[Any]:
    started = time.thread_time()
    for item in make(*arguments):
        step.preparing_cpu += time.thread_time() - started
        yield item
        started = time.thread_time()


def _sampled(step: Step, jobs: Iterable[Any]) -> Iterator[Any]:
    for job in jobs:
        step.sample = step.sample or pickle.dumps(job.work).hex()
        yield job


def record(steps: list[Step], stack: ExitStack) -> None:
    from wordkiln.workers.engine.stage_run import StageRun

    run_jobs, run_here = StageRun.run, StageRun.run_here

    @contextmanager
    def timed(stage: str) -> Iterator[Step]:
        step = Step(stage, time.monotonic())
        before = _worker_cpu()
        yield step
        step.worker_cpu, step.end = _worker_cpu() - before, time.monotonic()

    def recorded_jobs(run: StageRun, jobs: Any, **options: Any) -> None:
        before = set(run.records)
        with timed(run._stage) as step, ExitStack() as patches:
            if run._stage == "split":
                split = sys.modules["wordkiln.workers.stages.split"]
                contents = split.blocks_for_workers
                timed_contents = partial(_preparing, step, contents)
                patches.enter_context(patch.object(split, "blocks_for_workers", timed_contents))
            if isinstance(jobs, list):
                step.sample = pickle.dumps(jobs[0].work).hex() if jobs else ""
                run_jobs(run, jobs, **options)
            else:
                run_jobs(run, _sampled(step, _preparing(step, iter, jobs)), **options)
        step.jobs = [job.seconds for name, job in run.records.items() if name not in before]
        step.workers = run._driver.cluster.slots if step.jobs else 0
        if step.jobs:
            steps.append(step)

    def recorded_call(function: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: Any) -> Any:
            with timed("train") as step:
                steps.append(step)
                return function(*arguments)

        return call

    def recorded_training(run: StageRun, job: Any) -> None:
        modules = [
            module for name, module in list(sys.modules.items()) if name.startswith("wordkiln.workers.")
        ]
        with ExitStack() as patches:
            for module in modules:
                for name in vars(module).keys() & _TRAINING_CALLS:
                    patches.enter_context(patch.object(module, name, recorded_call(vars(module)[name])))
            run_here(run, job)

    stack.enter_context(patch.object(StageRun, "run", recorded_jobs))
    stack.enter_context(patch.object(StageRun, "run_here", recorded_training))


def main() -> None:
    from wordkiln.cli.main import main as run_command

    path, steps = Path(sys.argv.pop(1)), list[Step]()
    with ExitStack() as stack:
        stack.callback(lambda: path.write_text(json.dumps({"steps": list(map(asdict, steps))})))
        record(steps, stack)
        run_command()


if __name__ == "__main__":
    main()
