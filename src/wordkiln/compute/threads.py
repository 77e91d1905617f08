"""Work on threads, for functions that release the GIL."""

import _thread
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from queue import SimpleQueue
from typing import Any, TypeVar, cast

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


def in_order(
    function: Callable[[_Item], _Result], items: Iterable[_Item], threads: int, ahead: int = 1
) -> Generator[_Result, None, None]:
    """As `map`, on threads. It draws only `ahead` more items than are being worked on."""
    pool = ThreadPoolExecutor(threads)
    pending: deque[Future[_Result]] = deque()
    try:
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) >= threads + ahead:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def interleaved(
    generators: Sequence[Generator[_Item, None, None]], threads: int, ahead: int
) -> Generator[_Item, None, None]:
    """The items of all, as they come. Each is run to its end on one of the threads.

    At most `ahead` items wait, and one more on each thread.
    """
    room, is_stopped = threading.Semaphore(ahead), threading.Event()
    # Items, and the future of each generator that has ended.
    arrivals: SimpleQueue[tuple[_Item] | Future[None]] = SimpleQueue()

    def drain(generator: Generator[_Item, None, None]) -> None:
        with closing(generator):
            for item in generator:
                room.acquire()
                if is_stopped.is_set():
                    return
                arrivals.put((item,))

    pool, left = ThreadPoolExecutor(threads), len(generators)
    try:
        for generator in generators:
            pool.submit(drain, generator).add_done_callback(arrivals.put)
        while left:
            arrival = arrivals.get()
            if isinstance(arrival, Future):
                arrival.result()
                left -= 1
            else:
                room.release()
                yield arrival[0]
    finally:
        is_stopped.set()
        pool.shutdown(wait=False, cancel_futures=True)
        room.release(threads)
        pool.shutdown()


def uninterrupted(function: Callable[[], _Result]) -> _Result:
    """Call on another thread, where Ctrl-C does not land. The caller may still be interrupted as it waits.

    Futures and `threading.Thread` wait on locks that an interrupt can leave held. These two are in C.
    """
    answer: SimpleQueue[tuple[Any, BaseException | None]] = SimpleQueue()

    def call() -> None:
        try:
            answer.put((function(), None))
        except BaseException as error:
            answer.put((None, error))

    _thread.start_new_thread(call, ())
    result, error = answer.get()
    if error:
        raise error
    return cast(_Result, result)
