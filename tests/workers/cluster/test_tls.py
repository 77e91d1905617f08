"""These sockets matter with OpenSSL 3.4 or later, which CI has with its newest Python."""

import socket
import ssl
from contextlib import suppress

import pytest

from wordkiln.workers.cluster.tls import LocalSecurity


def connected(security):
    contexts = security.get_listen_args("scheduler"), security.get_connection_args("client")
    ends = [
        given["ssl_context"].wrap_socket(end, server_side=is_server, do_handshake_on_connect=False)
        for given, end, is_server in zip(contexts, socket.socketpair(), (True, False), strict=True)
    ]
    for end in ends * 3:
        end.setblocking(False)
        with suppress(ssl.SSLWantReadError):
            end.do_handshake()
    return ends


def test_a_broken_connection_does_not_break_the_threads_others():
    security = LocalSecurity.temporary()
    (server, gone), (other_server, other) = connected(security), connected(security)
    with server, other_server, other:
        gone.close()
        with pytest.raises(OSError):
            server.send(b"lost")
        with pytest.raises(ssl.SSLWantReadError):
            other_server.recv(4)
        other.send(b"kept")
        assert other_server.recv(4) == b"kept"
