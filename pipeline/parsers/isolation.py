"""A spaCy pipeline in a process of its own, for a shard that may crash or hang it.

That process loads the pipeline once and forks for each call, so a failure costs no reload and leaves no
damaged state behind. The worker itself cannot fork safely, because it has threads.
"""

import multiprocessing
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import psutil

from wordkiln.compute.without_torch import import_thinc_without_torch
from wordkiln.errors import ResourceError, WordkilnError, summary_of
from wordkiln.formats.shards import Trees

from .interface import Parser, ParserFailure, ParserTimeout
from .processes import describe_exit, guarded

_POLL_SECONDS = 0.02


@contextmanager
def isolated_parser(pipeline: Path, columns: Sequence[str], memory_limit: int | None) -> Iterator[Parser]:
    ours, theirs = multiprocessing.Pipe()
    command = [sys.executable, "-P", "-m", __name__, str(theirs.fileno())]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}

    def ask(*request: object) -> Any:
        ours.send(request)
        answer = ours.recv()
        if isinstance(answer, Exception):
            raise answer
        return answer

    with ours, guarded(command, pass_fds=[theirs.fileno()], stdin=subprocess.DEVNULL, env=environment):
        theirs.close()
        description, is_quick = ask(pipeline, columns, memory_limit)
        yield Parser(parse=ask, description=description, is_quick=is_quick)


def _serve(worker: Connection) -> None:
    import_thinc_without_torch()
    from threadpoolctl import threadpool_limits

    from .loading import load_parser

    pipeline, columns, memory_limit = worker.recv()
    threadpool_limits(1)
    try:
        parser = load_parser(pipeline, columns)
    except WordkilnError as error:
        worker.send(error)
        return
    except Exception as error:
        worker.send(ResourceError(f"{pipeline}: fails as it loads: {summary_of(error)}."))
        return
    worker.send((parser.description, parser.is_quick))
    while True:
        sentences, limit = worker.recv()
        worker.send(_in_a_fork(parser.parse, sentences, limit, memory_limit))


def _in_a_fork(
    parse: Callable[[Sequence[str], float], Trees],
    sentences: list[str],
    limit: float,
    memory_limit: int | None,
) -> Trees | ParserFailure:
    def answer() -> None:
        try:
            sender.send(parse(sentences, limit))
        except Exception as error:
            sender.send(ParserFailure(summary_of(error)))

    receiver, sender = multiprocessing.Pipe(duplex=False)
    child = multiprocessing.get_context("fork").Process(target=answer)
    child.start()
    sender.close()
    deadline, usage = time.monotonic() + limit, psutil.Process(child.pid)
    try:
        while not receiver.poll(_POLL_SECONDS):
            if time.monotonic() > deadline:
                return ParserTimeout(f"no answer in {limit:g} s")
            if memory_limit and usage.memory_info().rss > memory_limit:
                return ParserFailure(f"needs more than the worker's {memory_limit / 1e9:.1f} GB of memory")
        result: Trees | ParserFailure = receiver.recv()
    except (EOFError, OSError, psutil.NoSuchProcess):
        child.join()
        return ParserFailure(describe_exit(child.exitcode or 0))
    finally:
        child.kill()
        child.join()
        receiver.close()
    return result


if __name__ == "__main__":
    with suppress(EOFError, BrokenPipeError):
        _serve(Connection(int(sys.argv[1])))
