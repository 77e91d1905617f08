"""The threads of a training. Some prepare the coming batches, while the rest share one batch's tasks."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import count
from queue import SimpleQueue
from threading import Thread
from typing import Any, NamedTuple

from .learner import Batch, Work
from .memory import batches_ahead


class Result(NamedTuple):
    batch: Batch
    loss: float
    examples: int


class _Job:
    """A function that so many threads call. A future for each would keep them queuing for the GIL."""

    def __init__(self, function: Callable[[], Any], calls: int) -> None:
        self._function, self.calls, self._finished = function, calls, count(1)
        self._outcome: SimpleQueue[Any] = SimpleQueue()

    def call(self) -> None:
        try:
            result = self._function()
        except BaseException as error:
            self._outcome.put(error)
        else:
            if next(self._finished) == self.calls:
                self._outcome.put(result)

    def result(self) -> Any:
        """That of the last call to end, or the first error."""
        outcome = self._outcome.get()
        if isinstance(outcome, BaseException):
            raise outcome
        return outcome


class ThreadPool:
    def __init__(self, threads: int) -> None:
        self._size, self._is_closed = threads, False
        self._threads: list[Thread] = []
        self._queue: SimpleQueue[_Job | None] = SimpleQueue()
        self._under_way: deque[tuple[Batch, Work, _Job]] = deque()

    def prepared(
        self, prepare: Callable[[Batch], Work], batches: Iterable[Batch]
    ) -> Iterator[tuple[Batch, Work]]:
        coming: deque[tuple[Batch, _Job]] = deque()
        for batch in batches:
            coming.append((batch, _Job(partial(prepare, batch), 1)))
            self._submit(coming[-1][1])
            if len(coming) > batches_ahead(self._size):
                yield coming[0][0], coming.popleft()[1].result()
        while coming:
            yield coming[0][0], coming.popleft()[1].result()

    def start(self, batch: Batch, work: Work) -> None:
        """Its tasks follow those of the one batch that may be under way, with no turn for this thread."""
        task_state = (
            work.task_state.after(self._under_way[-1][1].task_state) if self._under_way else work.task_state
        )
        calls = max(min(self._size, len(work.tasks)), 1)
        job = _Job(partial(work.kernel, task_state, work.tasks, *work.arguments), calls)
        self._under_way.append((batch, work, job))
        self._submit(job)

    def finish(self, leaving: int) -> Iterator[Result]:
        """Wait for all but the latest batch, or for all."""
        while len(self._under_way) > leaving:
            batch, work, job = self._under_way[0]
            job.result()
            self._under_way.popleft()
            yield Result(batch, float(work.task_state.losses.sum()), work.examples)

    def close(self) -> None:
        self._is_closed = True
        for _, work, _ in self._under_way:
            work.task_state.cancel()
        self._queue.put(None)
        for thread in self._threads:
            thread.join()

    def _submit(self, job: _Job) -> None:
        while len(self._threads) < self._size:
            thread = Thread(target=self._serve, daemon=True)
            thread.start()
            self._threads.append(thread)
        for _ in range(job.calls):
            self._queue.put(job)

    def _serve(self) -> None:
        while (job := self._queue.get()) and not self._is_closed:
            job.call()
            # A thread that rests would otherwise keep its last batch in memory.
            del job
        # For the next thread.
        self._queue.put(None)
