"""The processes that answer questions. Unlike threads, they do not slow each other, and can be ended."""

import asyncio
import json
import os
import sys
from asyncio.subprocess import PIPE, Process
from collections.abc import AsyncGenerator, Coroutine
from contextlib import suppress
from pathlib import Path
from typing import Any

# A worker's every line is progress, but for the last of an answer.
_PROGRESS = b'{"progress"'
_LOST = json.dumps({"error": "The work was stopped, perhaps for want of memory. The terminal may say more."})
_LONGEST_LINE = 2**30
_USUAL_WORKERS, _MOST_WORKERS = 3, 8
# After this, a question that is still waiting gets a new worker, and work that was cancelled loses its own.
_SECONDS_OF_PATIENCE = 0.5


class Pool:
    def __init__(self, run: Path) -> None:
        self._run = run
        self._workers: set[Process] = set()
        self._starting = 0
        # The one that worked last has the most of the index at hand.
        self._idle: asyncio.LifoQueue[Process] = asyncio.LifoQueue()
        self._chores: set[asyncio.Task[None]] = set()
        self._is_closed = False
        for _ in range(_USUAL_WORKERS):
            self._add_worker()

    async def ask(self, question: bytes) -> AsyncGenerator[bytes, None]:
        """Lines of JSON: any progress, and then the answer. If they are not all taken, the work is ended."""
        worker, is_answered = await self._free_worker(), False
        assert worker.stdin and worker.stdout
        try:
            worker.stdin.write(question.replace(b"\n", b" ") + b"\n")
            while not is_answered:
                line = await worker.stdout.readline()
                if not line.endswith(b"\n"):
                    yield _LOST.encode() + b"\n"
                    return
                if is_answered := not line.startswith(_PROGRESS):
                    self._idle.put_nowait(worker)
                yield line
        finally:
            if not is_answered:
                self._start(self._recall(worker))

    async def close(self) -> None:
        self._is_closed = True
        await asyncio.gather(*map(self._end, list(self._workers)), *self._chores)

    async def _free_worker(self) -> Process:
        while True:
            with suppress(TimeoutError):
                async with asyncio.timeout(_SECONDS_OF_PATIENCE):
                    return await self._idle.get()
            if not self._starting and len(self._workers) < _MOST_WORKERS:
                self._add_worker()

    async def _recall(self, worker: Process) -> None:
        """Most cancelled work, as after a keystroke, ends sooner than a new worker would start."""
        with suppress(TimeoutError):
            if await asyncio.wait_for(_last_line(worker), _SECONDS_OF_PATIENCE):
                self._idle.put_nowait(worker)
                return
        await self._end(worker)
        if len(self._workers) < _USUAL_WORKERS:
            self._add_worker()

    def _add_worker(self) -> None:
        if not self._is_closed:
            self._starting += 1
            self._start(self._spawn())

    async def _spawn(self) -> None:
        try:
            worker = await asyncio.create_subprocess_exec(
                *[sys.executable, "-P", "-m", "wordkiln.explorer.worker", str(self._run)],
                stdin=PIPE,
                stdout=PIPE,
                # The workers share the cores, on which idle threads of BLAS would spin.
                env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"},
                limit=_LONGEST_LINE,
                # Ctrl-C is for the server. If that dies, a worker ends as its input does.
                start_new_session=True,
            )
            self._workers.add(worker)
            if self._is_closed:
                await self._end(worker)
                return
            # It says when it is ready. If it dies first, the question that it is given says so.
            await _last_line(worker)
            self._idle.put_nowait(worker)
        finally:
            self._starting -= 1

    async def _end(self, worker: Process) -> None:
        self._workers.discard(worker)
        with suppress(ProcessLookupError):
            worker.kill()
        await worker.wait()

    def _start(self, chore: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(chore)
        self._chores.add(task)
        task.add_done_callback(self._chores.discard)


async def _last_line(worker: Process) -> bytes:
    """It is empty if the worker has died."""
    assert worker.stdout
    while (line := await worker.stdout.readline()).startswith(_PROGRESS):
        pass
    return line
