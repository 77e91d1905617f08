"""TLS for a local cluster: a server's other users reach loopback too, and a worker runs any code.

With OpenSSL 3.4 or later, CPython leaves a broken connection's error in the thread's queue (its issue
148594). The thread's other connections then fail with it, so one closed socket would end the cluster.
"""

import ssl
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from distributed import Security


def _clearing_errors(method: Callable[..., Any]) -> Any:
    def call(socket: ssl.SSLSocket, *arguments: Any, **options: Any) -> Any:
        try:
            return method(socket, *arguments, **options)
        except OSError as error:
            if not isinstance(error, ssl.SSLError):
                # `ssl` has no function that empties the queue, but it does so when it refuses a cipher.
                with suppress(ssl.SSLError):
                    ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).set_ciphers("no such cipher")
            raise

    return call


class _Socket(ssl.SSLSocket):
    do_handshake = _clearing_errors(ssl.SSLSocket.do_handshake)
    read = _clearing_errors(ssl.SSLSocket.read)
    send = _clearing_errors(ssl.SSLSocket.send)


class LocalSecurity(Security):
    def get_connection_args(self, role: str) -> Any:
        return _with_own_sockets(super().get_connection_args(role))  # type: ignore[no-untyped-call]

    def get_listen_args(self, role: str) -> Any:
        return _with_own_sockets(super().get_listen_args(role))  # type: ignore[no-untyped-call]


def _with_own_sockets(arguments: dict[str, Any]) -> dict[str, Any]:
    arguments["ssl_context"].sslsocket_class = _Socket
    return arguments
