import os
import shutil
import socket
import subprocess

import nltk.data
import pytest
from helpers import DATA, SMALL, write_corpus
from hypothesis import settings

import wordkiln
from wordkiln.resources.pipelines import find_pipeline

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=150)
settings.load_profile("seeded")

# No test reaches for the publishers' benchmarks. This port is the suite's own, and refuses every connection.
_CLOSED_PORT = socket.socket()
_CLOSED_PORT.bind(("127.0.0.1", 0))
os.environ["WORDKILN_MIRROR"] = f"http://127.0.0.1:{_CLOSED_PORT.getsockname()[1]}"

if (DATA / "nltk_data").is_dir():
    nltk.data.path.append(str(DATA / "nltk_data"))
    os.environ.setdefault("NLTK_DATA", str(DATA / "nltk_data"))


def lacking(reason):
    (pytest.fail if os.environ.get("WORDKILN_REQUIRE_ALL") else pytest.skip)(reason)


@pytest.fixture(scope="session")
def data():
    if not DATA.is_dir():
        lacking("needs the public test data; see docs/development.md")
    return DATA


@pytest.fixture(scope="session")
def program():
    return lambda name: shutil.which(name) or lacking(f"needs {name} on the path")


@pytest.fixture(scope="session")
def chromium(program):
    return program("chromium")


@pytest.fixture
def browser(chromium):
    """Headless Chromium, driven by Playwright: `browser.new_page(viewport=..., color_scheme=...)`.

    It lasts for one test, since Playwright keeps an event loop running in this thread while it is open.
    """
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium) as opened:
        yield opened


@pytest.fixture(scope="session")
def root(program):
    if subprocess.run([program("unshare"), "--mount", "--net", "true"], capture_output=True).returncode:
        lacking("needs the right to make mount and network namespaces")


@pytest.fixture(scope="session")
def english_parser():
    return find_pipeline("en_core_web_sm")


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    return write_corpus(tmp_path_factory.mktemp("corpus") / "wiki.txt", characters=600_000)


@pytest.fixture(scope="session")
def finished_run(tmp_path_factory, corpus):
    """An uninterrupted run through every stage. Tests that change it must copy it."""
    return wordkiln.run(corpus, tmp_path_factory.mktemp("runs") / "whole", workers=2, **SMALL).folder


@pytest.fixture(scope="session")
def unprivileged(program):
    """The start of a command line whose process file permissions bind, even when the tests run as root."""
    if os.geteuid() != 0:
        return []
    return [program("setpriv"), "--bounding-set=-dac_override,-dac_read_search,-fowner", "--"]
