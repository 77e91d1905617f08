"""A run keeps its dashboard's address, so that an open page or a tunnel finds it again when it is resumed."""

import socket

from .ledger import Ledger

_FACT = "dashboard address"


def note_address(ledger: Ledger, host: str, port: int | str) -> None:
    ledger.note(**{_FACT: {"machine": socket.gethostname(), "host": host, "port": port}})


def kept_address(ledger: Ledger) -> str | None:
    """On another machine only the port is kept, so that a copied folder never opens more than loopback."""
    kept = ledger.facts().get(_FACT)
    if kept is None:
        return None
    return f"{kept['host']}:{kept['port']}" if kept["machine"] == socket.gethostname() else str(kept["port"])
