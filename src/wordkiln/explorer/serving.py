"""Starts and stops an explorer."""

import asyncio
import errno
import secrets
import socket
import threading
from concurrent.futures import Future
from html import escape
from pathlib import Path
from typing import Self

from tornado.httpserver import HTTPServer
from tornado.netutil import bind_sockets

from wordkiln.api.index import open_indexed
from wordkiln.errors import SettingsError
from wordkiln.explorer.handlers import application
from wordkiln.explorer.pool import Pool

_LOOPBACK, _USUAL_PORT, _ANY_PORT, _LAST_PORT = "127.0.0.1", 8788, 0, 65535
_MOST_REQUEST_BYTES = 100_000


class Explorer:
    """A page that is served in the background until it is closed, or the program ends.

    Attributes:
        url: Its address, with the token that opens it.
        port: The port of that address.
    """

    def __init__(self, run: Path, sockets: list[socket.socket]) -> None:
        token = secrets.token_urlsafe(24)
        self.port: int = sockets[0].getsockname()[1]
        self.url = f"http://{_LOOPBACK}:{self.port}/?token={token}"
        self._closing: Future[None] = Future()
        self._thread = threading.Thread(
            target=asyncio.run, args=[self._serve(run, sockets, token)], name="explorer", daemon=True
        )
        self._thread.start()

    def wait(self) -> None:
        """Serve until Ctrl-C, or until another thread closes it."""
        # Once a `join` is interrupted, Python takes the thread for ended, and `close` would not wait for it.
        self._closing.result()

    def close(self) -> None:
        """Stop serving, and end any work in hand."""
        if not self._closing.done():
            self._closing.set_result(None)
        self._thread.join()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Explorer at {self.url}>"

    def _repr_html_(self) -> str:
        return f'<a href="{escape(self.url)}" target="_blank" rel="noreferrer">{escape(self.url)}</a>'

    async def _serve(self, run: Path, sockets: list[socket.socket], token: str) -> None:
        pool = Pool(run)
        server = HTTPServer(application(pool, token), max_body_size=_MOST_REQUEST_BYTES)
        server.add_sockets(sockets)
        try:
            await asyncio.wrap_future(self._closing)
        finally:
            server.stop()
            await server.close_all_connections()
            await pool.close()


def explore(run: str | Path, *, port: int | None = None) -> Explorer:
    """Serve a page on which to look up a run's words, in the background. The first call builds its index.

    Args:
        run: The run folder. It need only have been split.
        port: The port on this machine's loopback address. By default 8788, or any if that is taken.

    Returns:
        An `Explorer`, whose `url` opens the page. `close()` stops it, and `wait()` keeps a script serving.

    Example:
        >>> with wordkiln.explore("runs/speeches") as explorer:
        ...     print(explorer.url)
        ...     explorer.wait()
    """
    if port is not None and not _ANY_PORT <= port <= _LAST_PORT:
        raise SettingsError(f"--port {port}: give a number from 1 to {_LAST_PORT}, or 0 for any.")
    corpus, _ = open_indexed(run)
    return Explorer(corpus.folder.root, _listening(port))


def _listening(port: int | None) -> list[socket.socket]:
    try:
        return bind_sockets(_USUAL_PORT if port is None else port, _LOOPBACK)
    except OSError as error:
        if error.errno not in (errno.EADDRINUSE, errno.EACCES):
            raise
        if port is None:
            return _listening(_ANY_PORT)
        raise SettingsError(f"--port {port}: {error.strerror}. Give another, or leave it out.") from None
