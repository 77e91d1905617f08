"""Tasks for real workers, which import them from here."""

import os

import pyarrow as pa

from wordkiln.errors import InputError
from wordkiln.workers.engine.jobs import Outcome


def act(script):
    """Do what the file's first word says, and strike that out."""
    action, *later = script.read_text().split() or ["succeed"]
    script.write_text(" ".join(later))
    if action == "raise":
        raise OSError("stale file handle")
    if action == "refuse":
        raise InputError("a.txt: is not text.")
    if action == "die":
        os._exit(1)
    return Outcome([script])


def count_sentences(shard):
    return pa.table({"sentences": [len(shard.texts())]})
