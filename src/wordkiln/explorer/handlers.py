"""The server's addresses, and who may ask for them."""

import asyncio
import hmac
from contextlib import aclosing, suppress
from importlib.resources import files
from pathlib import PurePath
from typing import Any

from tornado.iostream import StreamClosedError
from tornado.web import Application, Finish, RequestHandler

from wordkiln.explorer.pool import Pool

# A web site can point its own name at this machine, but not these. Any port will do, for `ssh -L`.
_OWN_HOSTS = ("127.0.0.1", "localhost", "[::1]")
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_FILES = {file.name: file for file in files("wordkiln.explorer").joinpath("static").iterdir()} | {
    "style.css": files("wordkiln.reporting").joinpath("templates/style.css")
}


def application(pool: Pool, token: str) -> Application:
    routes: list[Any] = [("/", _Page), ("/static/(.*)", _File), ("/ask", _Question)]
    # Tornado's log of requests would hold the token.
    return Application(routes, pool=pool, token=token, log_function=lambda handler: None)


class _Guarded(RequestHandler):
    def set_default_headers(self) -> None:
        for name, value in _HEADERS.items():
            self.set_header(name, value)

    def prepare(self) -> None:
        if self.request.host_name not in _OWN_HOSTS:
            raise self.refusal(403, "Open the explorer at 127.0.0.1 or localhost. Elsewhere, use ssh -L.")

    @property
    def has_token(self) -> bool:
        given = self.request.query_arguments.get("token", [b""])[0]
        return hmac.compare_digest(given, self.settings["token"].encode())

    def refusal(self, status: int, reason: str) -> Finish:
        self.set_status(status)
        self.set_header("Content-Type", "text/plain; charset=utf-8")
        return Finish(reason)

    def send_file(self, name: str) -> None:
        self.set_header("Content-Type", f"{_TYPES[PurePath(name).suffix]}; charset=utf-8")
        self.write(_FILES[name].read_bytes())


class _Page(_Guarded):
    def get(self) -> None:
        self.set_status(200 if self.has_token else 403)
        self.send_file("index.html" if self.has_token else "locked.html")


class _File(_Guarded):
    """These are the same for every run, so they need no token."""

    def get(self, name: str) -> None:
        if name not in _FILES:
            raise self.refusal(404, "There is no such file.")
        self.send_file(name)


class _Question(_Guarded):
    """Passes a question to a worker, and that one's lines back. To hang up is to cancel the work."""

    _relay: asyncio.Task[None] | None = None

    async def post(self) -> None:
        if not self.has_token:
            raise self.refusal(
                403, "This page's token is out of date. Open the address that was printed last."
            )
        self.set_header("Content-Type", "application/x-ndjson")
        self._relay = asyncio.create_task(self._pass_on())
        with suppress(asyncio.CancelledError, StreamClosedError):
            await self._relay

    def on_connection_close(self) -> None:
        if self._relay:
            self._relay.cancel()

    async def _pass_on(self) -> None:
        async with aclosing(self.settings["pool"].ask(self.request.body)) as lines:
            async for line in lines:
                self.write(line)
                await self.flush()
