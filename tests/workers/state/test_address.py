import socket

from wordkiln.workers.state.address import kept_address, note_address
from wordkiln.workers.state.ledger import Ledger


def test_another_machine_keeps_only_the_port(tmp_path, monkeypatch):
    with Ledger(tmp_path / "ledger.sqlite") as ledger:
        ledger.create()
        assert kept_address(ledger) is None
        note_address(ledger, "0.0.0.0", 9100)
        assert kept_address(ledger) == "0.0.0.0:9100"
        monkeypatch.setattr(socket, "gethostname", lambda: "another machine")
        assert kept_address(ledger) == "9100"
