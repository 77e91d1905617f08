"""Starting runs as real processes, doing them harm, and comparing what comes out."""

import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import psutil
from helpers import COMMAND

import wordkiln

TOY_PARSER = [sys.executable, "-IS", str(Path(__file__).with_name("toy_parser.py"))]
_PATIENCE_SECONDS = 120


def exports(run, out):
    for what in ("sentences", "tokens", "conllu", "contexts"):
        wordkiln.export(run, what, out / what, force=True)
    return contents(out)


def trained_vectors(run):
    return {path.name: wordkiln.load_vectors(path).matrix.tobytes() for path in wordkiln.status(run).models}


def contents(folder):
    """Every file's bytes, to show that a command has changed nothing."""
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def written_at(folder):
    """When each file was written, to show that none was made again."""
    return {path.name: path.stat().st_mtime_ns for path in folder.iterdir()}


def attempts(run, stage):
    """By name, the attempts of each finished shard."""
    with closing(sqlite3.connect(run / "ledger.sqlite")) as ledger:
        return dict(
            ledger.execute("select name, attempts from shards where stage = ? and state = 'done'", [stage])
        )


def wait_until(condition, process=None):
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not (result := condition()):
        assert time.monotonic() < deadline
        assert process is None or process.poll() is None, process.stderr and process.stderr.read()
        time.sleep(0.02)
    return result


def done(run, stage):
    return (run / "run.json").exists() and wordkiln.status(run).stages[stage].done


@contextmanager
def started(*arguments, program=COMMAND, **options):
    options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, **options}
    # A shell starts its background jobs deaf to Ctrl-C, and these would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    line = list(map(str, [program, *arguments]))
    with subprocess.Popen(line, text=True, start_new_session=True, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def family_of(driver):
    """Every process that the driver has started, however far down."""
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(driver.pid).children(recursive=True)
    return []


def workers_of(driver):
    workers = []
    for process in family_of(driver):
        with suppress(psutil.Error):
            if "--multiprocessing-fork" in process.cmdline():
                workers.append(process)
    return workers


def survivors(processes):
    def is_alive(process):
        with suppress(psutil.NoSuchProcess):
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
        return False

    deadline = time.monotonic() + 15
    while (alive := list(filter(is_alive, processes))) and time.monotonic() < deadline:
        time.sleep(0.05)
    return alive
