"""Explorers of small runs, and a client that asks them as the page does."""

import json
import os
import shutil
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

import wordkiln


def sent(explorer, question, as_csv=False, **options):
    """The connection on which the reply will come."""
    connection = HTTPConnection("127.0.0.1", explorer.port, timeout=120)
    body = json.dumps({"question": question, "options": options, "as_csv": as_csv})
    connection.request("POST", f"/ask?{urlsplit(explorer.url).query}", body)
    return connection


def reply(explorer, question, **options):
    connection = sent(explorer, question, **options)
    lines = connection.getresponse().read().splitlines()
    connection.close()
    return json.loads(lines[-1])


def stalled_copy(run, folder):
    """An indexed run in which reading a passage never ends, since its sentences are in an empty pipe."""
    wordkiln.search(run, "tax")
    copy = shutil.copytree(run, folder / "stalled")
    for shard in copy.glob("sentences/*.parquet"):
        shard.unlink()
        os.mkfifo(shard)
    return copy


@pytest.fixture(scope="session")
def explorer(speeches):
    with wordkiln.explore(speeches, port=0) as serving:
        yield serving
