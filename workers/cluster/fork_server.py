"""A process that imports the workers' libraries once, and then forks each local worker.

It starts while the driver is still importing, and a worker then takes milliseconds to start or to replace.
The driver itself must not fork, since it has threads. multiprocessing's own fork server would be shared
with the caller's program, and would outlive a killed driver for as long as a hung worker does.
"""

import gc
import io
import multiprocessing.context
import os
import pkgutil
import select
import signal
import socket
import subprocess
import sys
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from multiprocessing import forkserver, popen_forkserver, reduction, spawn, util
from typing import Any, NamedTuple, NoReturn

from wordkiln.compute.machine import raise_open_file_limit

# The name by which Dask's settings ask for these processes.
START_METHOD = "wordkiln"
# Libraries read these as they load. The cluster's parallelism is one job a core.
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "MKL_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
# Arrow would start a thread as it loads, and a process that forks must have none.
_NO_ARROW_THREAD = {"JE_ARROW_MALLOC_CONF": "background_thread:false"}
# Dask's value makes malloc return each block's scratch arrays to the system, to be faulted in again.
MALLOC_SETTINGS = {"MALLOC_TRIM_THRESHOLD_": "256000000", "MALLOC_MMAP_THRESHOLD_": "32000000"}
_PROGRAM = f"import sys; sys.path[:] = sys.argv[2:]; from {__name__} import serve; serve(int(sys.argv[1]))"
# Any other request is the name of a function to call.
_FORK = b"fork"
_LONGEST_REQUEST, _MOST_DESCRIPTORS = 1024, 64

# A process of `START_METHOD` is forked by this server. Where there is none, it is spawned.
chosen_server: ContextVar["ForkServer | None"] = ContextVar("chosen_server", default=None)
# In a worker, the descriptors that the driver has sent it.
_received: list[int] = []


class ForkServer:
    """The driver's side. The process starts at the first request, and again if it has died."""

    # Elsewhere, some system libraries cannot be used after a fork.
    is_available = sys.platform == "linux"

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._preparations: list[str] = []
        self._running: tuple[subprocess.Popen[bytes], socket.socket] | None = None
        self._is_closed = False

    def prepare(self, function: str) -> None:
        """Have `module:function` called before any more workers are forked. This does not wait for it."""
        if self.is_available and function not in self._preparations:
            # Whatever is wrong is reported when a worker is needed.
            with self._lock, suppress(OSError):
                self._connection().send(function.encode())
            self._preparations.append(function)

    def fork(self, descriptors: list[int]) -> None:
        with self._lock:
            socket.send_fds(self._connection(), [_FORK], descriptors)

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            self._stop()

    def _connection(self) -> socket.socket:
        if self._is_closed:
            raise BrokenPipeError("The fork server is closed.")
        if self._running is None or self._running[0].poll() is not None:
            self._stop()
            self._running = _launch()
            for function in self._preparations:
                self._running[1].send(function.encode())
        return self._running[1]

    def _stop(self) -> None:
        if self._running:
            (process, connection), self._running = self._running, None
            connection.close()
            process.kill()
            process.wait()


@contextmanager
def deaf_to_ctrl_c() -> Iterator[None]:
    """Ctrl-C reaches the whole process group, but stopping the workers is the driver's job.

    Threads and processes that are started here inherit the blocked signal, and pass it on.
    """
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _launch() -> tuple["subprocess.Popen[bytes]", socket.socket]:
    ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    flags = subprocess._args_from_interpreter_flags()  # type: ignore[attr-defined]
    command = [spawn.get_executable(), *flags, "-c", _PROGRAM, str(theirs.fileno()), *map(str, sys.path)]
    # Dask expects all its workers to hash strings alike, and this is its own seed.
    environment = {
        "PYTHONHASHSEED": "6640",
        **MALLOC_SETTINGS,
        **_NO_ARROW_THREAD,
        **os.environ,
        **_ONE_THREAD,
    }
    with theirs, deaf_to_ctrl_c():
        process = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, env=environment, pass_fds=[theirs.fileno()]
        )
    return process, ours


class _Sent(NamedTuple):
    """Stands for a descriptor in the pickle of a worker's arguments."""

    place: int

    def detach(self) -> int:
        return _received[self.place]


class _Handle(popen_forkserver.Popen):
    """A forked worker, as the driver sees it. The server writes its id, and later its exit status."""

    DupFd = _Sent  # type: ignore[assignment]
    _fds: list[int]

    def __init__(self, process: Any, server: ForkServer) -> None:
        self._server = server
        super().__init__(process)

    def _launch(self, process: Any) -> None:
        arguments = io.BytesIO()
        multiprocessing.context.set_spawning_popen(self)
        try:
            reduction.dump(spawn.get_preparation_data(process.name), arguments)
            reduction.dump(process, arguments)
        finally:
            multiprocessing.context.set_spawning_popen(None)
        (self.sentinel, status), (received, sent) = os.pipe(), os.pipe()
        self.finalizer = util.Finalize(self, _close, (sent, self.sentinel))
        try:
            self._server.fork([status, received, *self._fds])
        finally:
            _close(status, received)
        with open(sent, "wb", closefd=False) as pipe:
            pipe.write(arguments.getbuffer())
        self.pid = forkserver.read_signed(self.sentinel)


class _Process(multiprocessing.context.SpawnProcess):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._server = chosen_server.get()

    @staticmethod
    def _Popen(process: Any) -> Any:
        # The process is pickled for the worker, which has no use for the server.
        server = vars(process).pop("_server")
        if server and server.is_available:
            return _Handle(process, server)
        return multiprocessing.context.SpawnProcess._Popen(process)


class _Context(multiprocessing.context.SpawnContext):
    Process = _Process


# Dask takes a start method only by its name. joblib's loky registers its own in the same way.
multiprocessing.context._concrete_contexts[START_METHOD] = _Context()  # type: ignore[attr-defined]


def serve(descriptor: int) -> NoReturn:
    """The server's side. It ends when the driver does, and Linux then kills its workers."""
    raise_open_file_limit()
    # Imports leave next to no garbage, and a collection would unshare the pages that it visits.
    gc.disable()
    connection = socket.socket(fileno=descriptor)
    alarm, bell = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    signal.set_wakeup_fd(bell, warn_on_full_buffer=False)
    # By worker, the pipe that the driver reads its exit status from.
    statuses: dict[int, int] = {}
    while True:
        if alarm in select.select([descriptor, alarm], [], [])[0]:
            os.read(alarm, _LONGEST_REQUEST)
            _report_exits(statuses)
            continue
        request, descriptors, *_ = socket.recv_fds(connection, _LONGEST_REQUEST, _MOST_DESCRIPTORS)
        if not request:
            os._exit(0)
        if request != _FORK:
            # A job that needs what failed here will say why.
            with suppress(Exception):
                pkgutil.resolve_name(request.decode())()
            continue
        status, *given = descriptors
        gc.freeze()
        if (pid := os.fork()) == 0:
            signal.set_wakeup_fd(-1)
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            _close(connection.detach(), alarm, bell, status, *statuses.values())
            _become_worker(*given)
        _close(*given)
        statuses[pid] = status
        with suppress(BrokenPipeError):
            forkserver.write_signed(status, pid)


def _report_exits(statuses: dict[int, int]) -> None:
    for pid in list(statuses):
        has_ended, status = os.waitpid(pid, os.WNOHANG)
        if has_ended:
            with suppress(BrokenPipeError):
                forkserver.write_signed(statuses[pid], os.waitstatus_to_exitcode(status))
            os.close(statuses.pop(pid))


def _become_worker(arguments: int, *descriptors: int) -> NoReturn:
    gc.enable()
    _received[:] = descriptors
    status = 1
    try:
        status = spawn._main(arguments, os.dup(arguments))
    except (EOFError, FileNotFoundError):
        # The driver has gone, and its semaphores with it.
        pass
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(status)


def _close(*descriptors: int) -> None:
    for descriptor in descriptors:
        os.close(descriptor)
