"""Time, memory and disk for each stage, on corpora of growing size, and the speed-up projected on more cores.

Other options go to `wordkiln run`.
"""

import argparse
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil
import pyarrow.parquet as pq
from measure import COMMAND, describe_machine, timed
from respelling import write_corpus
from speed_up import show_speed_up
from timeline import add_start_and_end, timeline_of

import wordkiln
from wordkiln.pipeline.inputs.files import find_files

_RECORDER = Path(__file__).with_name("timeline.py")
_TO_A_MODEL = "--model", "deps", "--no-scale-epochs", "--until", "train"
_FOLDERS = {"split": ["sentences", "tokens"], "parse": ["parses"], "train": ["models"]}
# With fewer cores than this at work, the run is in a serial step.
_SERIAL_CORES = 1.4


@dataclass
class Use:
    seconds: float = 0
    serial_seconds: float = 0
    worker_cpu: float = 0
    # The driver's process holds the scheduler too, on its busiest other thread.
    process_cpu: float = 0
    scheduler_cpu: float = 0
    driver_bytes: int = 0
    worker_bytes: int = 0


def watch(arguments: list[object], run: Path, uses: dict[str, Use], stages: list[str], kill: bool) -> None:
    """Run the command, and with `kill` end it once half the shards are parsed."""
    started = time.monotonic()
    process = psutil.Popen(
        [sys.executable, _RECORDER, timeline_of(run), *map(str, arguments)], stdout=subprocess.DEVNULL
    )
    spent: dict[object, float] = defaultdict(float)
    logged, clock = len(_log(run)), time.perf_counter()

    def growth(key: object, total: float) -> float:
        more, spent[key] = total - spent[key], total
        return more

    while process.poll() is None:
        with suppress(psutil.TimeoutExpired):
            process.wait(0.25)
        done = re.findall(r" (\w+): (?:already )?done", _log(run)[logged:])
        stage = next((name for name in stages if name not in done), stages[-1])
        use, elapsed = uses[stage], time.perf_counter() - clock
        use.seconds, clock = use.seconds + elapsed, clock + elapsed
        with suppress(psutil.Error):
            children = process.children(recursive=True)
            threads = [t for t in process.threads() if t.id != process.pid]
            own = growth("process", sum(process.cpu_times()[:2]))
            theirs = sum(growth(child.pid, sum(child.cpu_times()[:2])) for child in children)
            use.process_cpu, use.worker_cpu = use.process_cpu + own, use.worker_cpu + theirs
            use.scheduler_cpu += max(
                (growth(("thread", t.id), t.user_time + t.system_time) for t in threads), default=0
            )
            use.serial_seconds += elapsed * (own + theirs < _SERIAL_CORES * elapsed)
            use.driver_bytes = max(use.driver_bytes, process.memory_info().rss)
            use.worker_bytes = max([use.worker_bytes, *(child.memory_info().rss for child in children)])
        if kill and stage == "parse" and 2 * _files(run / "parses") > _files(run / "sentences"):
            process.kill()
            process.wait()
            return
    if process.returncode:
        raise SystemExit("The run failed.")
    add_start_and_end(timeline_of(run), started, time.monotonic())


def show(run: Path, uses: dict[str, Use]) -> None:
    status = wordkiln.status(run)
    print(f"{status.tokens:,} tokens in {sum(use.seconds for use in uses.values()):.0f} s")
    for path in sorted(run.glob("*/*s.parquet")):
        print(f"{path.relative_to(run)}: {pq.read_metadata(path).num_rows:,} over the minimum count")
    print(
        "stage | s | serial | workers' CPU | jobs | driver, scheduler ms a job | driver, worker MB | disk MB"
    )
    for name, use in uses.items():
        jobs = status.stages[name].total if name in status.stages else 1
        disk = sum(
            f.stat().st_size for folder in _FOLDERS.get(name, [name]) for f in (run / folder).rglob("*")
        )
        costs = (1000 * cpu / jobs for cpu in (use.process_cpu - use.scheduler_cpu, use.scheduler_cpu))
        print(
            f"{name} | {use.seconds:.1f} | {use.serial_seconds:.1f} | {use.worker_cpu:.0f} | {jobs} |",
            "{:.1f}, {:.1f} |".format(*costs),
            f"{use.driver_bytes / 1e6:.0f}, {use.worker_bytes / 1e6:.0f} | {disk / 1e6:.0f}",
            flush=True,
        )


def join_files(folder: Path) -> None:
    parts = sorted(folder.iterdir())
    with (folder / "whole.txt").open("wb") as whole:
        for part in parts:
            with part.open("rb") as file:
                shutil.copyfileobj(file, whole)
            part.unlink()


def count_types(run: Path) -> int:
    from wordkiln.normalization import normalize

    forms: set[str] = set()
    for path in (run / "tokens").iterdir():
        forms.update(pq.read_table(path, columns=["form"])["form"].chunk(0).dictionary.to_pylist())
    return len(set(map(normalize, forms)))


def _log(run: Path) -> str:
    return (run / "run.log").read_text(encoding="utf-8") if (run / "run.log").exists() else ""


def _files(folder: Path) -> int:
    return sum(1 for _ in folder.glob("*.parquet"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("corpus")
    parser.add_argument("--files", type=int, nargs="+", required=True, help="the size of each run")
    parser.add_argument("--one-file", action="store_true", help="join the files into one")
    parser.add_argument("--cores", type=int, nargs="+", default=[32], help="for the projection")
    parser.add_argument(
        "--kill", action="store_true", help="kill each run as it parses, resume it, and project nothing"
    )
    parser.add_argument("--keep", type=Path, help="a folder to keep the runs in")
    given, options = parser.parse_known_args()
    describe_machine()
    with tempfile.TemporaryDirectory() as scratch:
        # So that no run is timed as it compiles its kernels.
        first_file = find_files([given.corpus], Path(scratch))[0]
        timed(
            COMMAND, "run", first_file, "--out", Path(scratch) / "first", *_TO_A_MODEL, *options, quiet=True
        )
        for files in given.files:
            folder = (given.keep or Path(scratch)) / str(files)
            write_corpus(find_files([given.corpus], folder), files, folder / "corpus")
            if given.one_file:
                join_files(folder / "corpus")
            run, uses = folder / "run", defaultdict[str, Use](Use)
            stages = ["punkt", "split", "vocabulary", "parse", "contexts", "train"]
            command = ["run", folder / "corpus", "--out", run, *_TO_A_MODEL, *options]
            watch(command, run, uses, stages, given.kill)
            if given.kill:
                watch(command, run, uses, stages[3:], kill=False)
            show(run, uses)
            print(f"{count_types(run):,} word types", flush=True)
            if not given.kill and (run / "models").exists():
                show_speed_up(run, given.cores)


if __name__ == "__main__":
    main()
