"""Where messages go, in programs that configure logging in various ways."""

import subprocess
import sys

import pytest

PROGRAM = """
import logging, logging.config, sys
from wordkiln.progress import log, logging_to
{configuration}
with logging_to("run.log"):
    log.debug("detail"), log.info("progress"), log.warning("trouble")
"""
TO_STDOUT = "stream=sys.stdout, format='%(message)s'"
BY_DICTIONARY = "logging.config.dictConfig({'version': 1, 'loggers': {'wordkiln': {'level': 'DEBUG'}}})"


@pytest.mark.parametrize(
    ("configuration", "handled", "printed"),
    [
        ("", "", "progress trouble"),
        ("logging.root.addHandler(logging.NullHandler())", "", "progress trouble"),
        (f"logging.basicConfig({TO_STDOUT})", "trouble", ""),
        (f"logging.basicConfig({TO_STDOUT}, level='INFO')", "progress trouble", ""),
        ("log.addHandler(logging.StreamHandler(sys.stdout))", "progress trouble", ""),
        (f"{BY_DICTIONARY}; logging.basicConfig({TO_STDOUT})", "detail progress trouble", ""),
    ],
)
def test_each_message_is_shown_once_and_the_runs_log_has_all(tmp_path, configuration, handled, printed):
    program = PROGRAM.format(configuration=configuration)
    result = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True)
    assert (result.stdout.split(), result.stderr.split()) == (handled.split(), printed.split())
    assert (tmp_path / "run.log").read_text().split()[2::3] == ["detail", "progress", "trouble"]
