"""Compiled kernels on disk.

numba's own cache watches only a kernel's own file, raises where it cannot write, and lets every process
compile at once. This one leaves numba's settings alone, and if it fails, a kernel is only compiled again.
"""

import hashlib
import logging
import pickle
import sys
import time
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numpy as np

from wordkiln.cache import private_folder, taking_turns
from wordkiln.compute.sources import source_hash
from wordkiln.errors import summary_of

# A process that is frozen while it compiles holds the others up for no longer than this.
_LONGEST_WAIT_SECONDS = 60
_UNUSED_SECONDS_BEFORE_REMOVAL = 30 * 24 * 3600
_DIGEST_BYTES = hashlib.sha256().digest_size
_has_warned = False


@contextmanager
def _at_worst_compiling() -> Iterator[None]:
    """Every use of the disk or of numba's internals is within this. Only the first failure is logged."""
    global _has_warned
    try:
        yield
    except Exception as error:
        if not _has_warned:
            _has_warned = True
            message = "The cache of kernels failed, so they are compiled again (%s)."
            logging.getLogger("wordkiln").warning(message, summary_of(error))


def keep_on_disk(dispatcher: Any) -> None:
    """Have a numba function load its machine code from the cache, or else save it there."""
    with _at_worst_compiling():
        # Hashed now, as the module loads: by the first call, an upgrade may have replaced its files.
        if sources := source_hash(dispatcher.py_func.__module__):
            dispatcher.compile = _CachedKernel(dispatcher, sources).compile


class _CachedKernel:
    """A file for each signature of one kernel, named by a hash of all that its machine code depends on."""

    def __init__(self, dispatcher: Any, sources: str) -> None:
        self._dispatcher, self._sources = dispatcher, sources
        self._compile = dispatcher.compile

    def compile(self, signature: Any) -> Any:
        """Of processes that need a kernel together, one compiles and the others then find its file."""
        path = None
        with ExitStack() as locks:
            with _at_worst_compiling():
                # numba's lock comes first, so that a thread never waits for it while it holds a file's.
                locks.enter_context(numba.core.compiler_lock.global_compiler_lock)
                arguments, _ = numba.core.sigutils.normalize_signature(signature)
                if arguments in self._dispatcher.overloads:
                    return self._dispatcher.overloads[arguments].entry_point
                path = self._path(arguments)
                if not path.exists():
                    locks.enter_context(taking_turns(path.with_suffix(".lock"), _LONGEST_WAIT_SECONDS))
                if path.exists():
                    return self._load(path)
            entry_point = self._compile(signature)
            if path:
                with _at_worst_compiling():
                    _save(self._dispatcher.overloads[arguments], path)
            return entry_point

    def _load(self, path: Path) -> Any:
        content = path.read_bytes()
        digest, payload = content[:_DIGEST_BYTES], content[_DIGEST_BYTES:]
        if hashlib.sha256(payload).digest() != digest:
            raise ValueError(f"{path} is damaged")
        with suppress(OSError):
            path.touch()
        context = self._dispatcher.targetctx
        context.refresh()
        compiled = numba.core.compiler.CompileResult._rebuild(context, *pickle.loads(payload))
        context.insert_user_function(compiled.entry_point, compiled.fndesc, [compiled.library])
        self._dispatcher.add_overload(compiled)
        return compiled.entry_point

    def _path(self, arguments: Any) -> Path:
        function = self._dispatcher.py_func
        key = (
            self._sources,
            function.__module__,
            function.__qualname__,
            function.__code__.co_firstlineno,
            # A named tuple's type does not print its fields.
            [(str(each), getattr(each, "fields", None)) for each in arguments],
            # The platform, the processor's model and its features.
            self._dispatcher.targetctx.codegen().magic_tuple(),
            (sys.version, numba.__version__, llvmlite.__version__, np.__version__),
            (numba.config.BOUNDSCHECK, int(numba.config.OPT), numba.config.DEBUGINFO_DEFAULT),
        )
        digest = hashlib.sha256(repr(key).encode()).hexdigest()[:32]
        return _kernel_folder() / f"{function.__name__}-{digest}.kernel"


@cache
def _kernel_folder() -> Path:
    # Loading a kernel runs its code, so none is taken from another user.
    if folder := private_folder("kernels"):
        return folder
    raise PermissionError("there is no folder that only you can write; set WORDKILN_CACHE to one")


def _save(compiled: Any, path: Path) -> None:
    # Such code holds addresses that are valid in this process only.
    if compiled.library.has_dynamic_globals:
        return
    payload = numba.core.serialize.dumps(compiled._reduce())
    draft = path.with_suffix(f".{uuid.uuid4().hex}.draft")
    try:
        draft.write_bytes(hashlib.sha256(payload).digest() + payload)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    # Each upgrade leaves its predecessor's kernels behind. Loading one renews its time.
    for other in path.parent.iterdir():
        with suppress(FileNotFoundError):
            if other.stat().st_mtime < time.time() - _UNUSED_SECONDS_BEFORE_REMOVAL:
                other.unlink()
