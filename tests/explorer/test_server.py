import csv
import io
import json
import re
import shutil
import signal
import subprocess
import time
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import pytest
from exploring import reply, sent, stalled_copy
from helpers import COMMAND
from typer.testing import CliRunner

import wordkiln
from wordkiln.cli.app import app
from wordkiln.explorer.worker import Worker

RELEASED = Path(__file__).parents[1] / "released"
QUESTIONS = [
    ("search", {"query": "don't", "where": ["year>=1990", "party=blue"]}),
    ("search", {"query": '[lemma="raise"] -dobj-> _', "sort": "right", "sample": 2, "seed": 3}),
    ("search", {"query": '"=SUM.*|\\$HOME|`id`|=|café"%c'}),
    ("search", {"query": "-term"}),
    ("counts", {"query": "taxes", "count_by": "party"}),
    ("sketch", {"word": "taxes", "limit": 3}),
    ("sketch", {"word": "raise", "versus": "cut", "pos": "VERB"}),
    ("sketch", {"word": "tax", "by": "party", "group": ["red", "blue"], "unit": "document"}),
    ("trend", {"queries": ["taxes", "income tax"], "over": "year:decade"}),
]


def answer(worker, question, **options):
    replied = worker.reply(json.dumps({"question": question, "options": options}).encode())
    assert "error" not in replied
    return json.loads(json.dumps(replied["answer"]))


def output_of(command, *more):
    """A real shell takes the command apart, and the command line runs in this process."""
    script = f"wordkiln() {{ printf '%s\\0' \"$@\"; }}; {command}"
    name, *rest = subprocess.check_output(["bash", "-c", script], text=True).split("\0")[:-1]
    result = CliRunner().invoke(app, [name, *more, *rest], catch_exceptions=False)
    assert result.exit_code == 0
    return result.stdout


def fetched(explorer, path, host=None, method="GET"):
    connection = HTTPConnection("127.0.0.1", explorer.port)
    body = '{"question": "overview"}' if method == "POST" else None
    connection.request(method, path, body, {"Host": host} if host else {})
    response = connection.getresponse()
    return response.status, response.headers, response.read().decode()


def workers_of(run, parent=None):
    return [each for each in (parent or psutil.Process()).children() if str(run) in each.cmdline()]


@pytest.mark.parametrize(("question", "options"), QUESTIONS)
def test_the_shown_command_gives_the_same_rows_and_file(explorer, tmp_path, question, options):
    found = reply(explorer, question, **options)["answer"]
    assert found["rows"]
    assert json.loads(output_of(found["command"], "--json")) == found["rows"]
    output_of(found["command"], "--out", str(tmp_path / "table.csv"))
    downloaded = reply(explorer, question, as_csv=True, **options)["answer"]
    assert downloaded == (tmp_path / "table.csv").read_text(encoding="utf-8-sig")


def test_the_shown_command_gives_the_same_keywords_and_each_leads_to_its_uses(authors):
    worker = Worker(authors)
    found = answer(worker, "keywords", by="party", group=["blue", "red"], control=["year"], limit=2)
    assert json.loads(output_of(found["command"], "--json")) == found["rows"]
    assert found["rows"][0]["word"] == "zebra"
    assert answer(worker, "search", query=found["queries"][0], where=["party=blue"])["total"] == 12 * 5 * 5


def test_the_shown_python_gives_the_same_passage(explorer):
    found = reply(explorer, "excerpt", sentence=3, around=1)["answer"]
    printed = subprocess.check_output(["bash", "-c", found["command"]], text=True)
    assert str({row["sentence"]: row["text"] for row in found["rows"]}) in printed


def test_a_formula_is_downloaded_as_text(explorer):
    [row] = csv.DictReader(io.StringIO(reply(explorer, "search", as_csv=True, query="is what")["answer"]))
    assert row["left"] == "'=SUM(A1)"


def test_the_page_and_its_answers_need_the_token(explorer):
    query = urlsplit(explorer.url).query
    for wrong in ("", "?token=", f"?{query}x", "?token=%C3%A9%FF"):
        assert fetched(explorer, f"/{wrong}")[0] == 403
        assert fetched(explorer, f"/ask{wrong}", method="POST")[0] == 403
    status, headers, _ = fetched(explorer, f"/?{query}")
    assert status == 200
    assert "default-src 'none'" in headers["Content-Security-Policy"]
    assert "unsafe" not in headers["Content-Security-Policy"]
    assert fetched(explorer, "/static/../handlers.py")[0] == 404


@pytest.mark.parametrize(
    ("host", "status"),
    [("localhost:9000", 200), ("[::1]:1", 200), ("corpus.example", 403), ("localhost.example:80", 403)],
)
def test_only_this_machines_names_are_served_at_any_port(explorer, host, status):
    assert fetched(explorer, f"/ask?{urlsplit(explorer.url).query}", host, "POST")[0] == status


def test_it_listens_on_loopback_and_names_a_port_that_is_taken(explorer, speeches):
    listening = [each.laddr for each in psutil.Process().net_connections() if each.status == "LISTEN"]
    assert [each.ip for each in listening if each.port == explorer.port] == ["127.0.0.1"]
    with pytest.raises(wordkiln.WordkilnError, match=f"--port {explorer.port}: .* Give another"):
        wordkiln.explore(speeches, port=explorer.port)


def test_bad_questions_get_a_line_and_write_nothing(explorer, tmp_path):
    assert "out: Unexpected" in reply(explorer, "search", query="tax", out=str(tmp_path / "a.csv"))["error"]
    assert not list(tmp_path.iterdir())
    assert "no question 'run'" in reply(explorer, "run")["error"]
    assert "ends too soon" in reply(explorer, "search", query="[lemma=")["error"]
    assert "no sentence 99" in reply(explorer, "excerpt", sentence=99)["error"]


def test_neighbours_are_those_of_the_command_and_lead_to_their_sentences(tmp_path):
    worker = Worker(shutil.copytree(RELEASED / "0.2.0" / "complete", tmp_path / "run"))
    found = answer(worker, "neighbors", word="the", top=200)
    by_model = json.loads(output_of(found["command"], "--json"))["the"]
    assert found["rows"] == [
        {"model": name, "neighbor": word, "cosine": pytest.approx(cosine, abs=1e-6)}
        for name, nearest in by_model.items()
        for word, cosine in nearest
    ]
    assert all(answer(worker, "search", query=query, limit=1)["total"] for query in set(found["queries"]))


@pytest.mark.slow
def test_an_unparsed_run_is_given_the_command_that_parses_it(unparsed_speeches, tmp_path, scheduler):
    worker = Worker(shutil.copytree(unparsed_speeches, tmp_path / "a run"))
    gaps = answer(worker, "overview")["gaps"]
    assert set(gaps) == {"parses", "models"}
    assert {row["relation"] for row in answer(worker, "sketch", word="taxes")["rows"]} == {"before", "after"}
    assert answer(worker, "neighbors", word="taxes") is None
    subprocess.run(
        ["bash", "-c", gaps["parses"].replace("wordkiln", COMMAND, 1) + f" --scheduler {scheduler}"]
    )
    assert set(answer(worker, "overview")["gaps"]) == {"models"}
    assert "object of" in {row["relation"] for row in answer(worker, "sketch", word="taxes")["rows"]}


@pytest.mark.parametrize("release", ["0.1.0", "0.2.0"])
def test_a_released_run_answers_and_keeps_its_files(release, tmp_path):
    def contents():
        files = (path for path in run.rglob("*") if path.is_file() and run / "index" not in path.parents)
        return {path: path.read_bytes() for path in files}

    run = shutil.copytree(RELEASED / release / "complete", tmp_path / "run")
    before, worker = contents(), Worker(run)
    assert "models" not in answer(worker, "overview")["gaps"]
    word = answer(worker, "completions", text="m")["rows"][0]["query"]
    assert answer(worker, "sketch", word=word)["rows"]
    assert answer(worker, "neighbors", word=word)["rows"]
    [line] = answer(worker, "search", query=word, limit=1)["rows"]
    [cited] = answer(worker, "excerpt", sentence=line["sentence"], around=0)["rows"]
    assert line["match"] in cited["text"]
    assert contents() == before


def test_an_interrupted_run_is_given_the_command_that_resumes_it(tmp_path):
    run = shutil.copytree(RELEASED / "0.2.0" / "killed-in-parsing", tmp_path / "run")
    gaps = answer(Worker(run), "overview")["gaps"]
    assert gaps["parses"] == gaps["models"]
    assert gaps["parses"].startswith(f"wordkiln resume {run}")


@pytest.mark.slow
def test_endless_work_holds_up_nothing_and_ends_when_it_is_dropped(speeches, tmp_path):
    run = stalled_copy(speeches, tmp_path)
    with wordkiln.explore(run, port=0) as explorer:
        # As many as there are workers at first.
        stalled = [sent(explorer, "excerpt", sentence=0) for _ in range(3)]
        assert reply(explorer, "search", query="taxes")["answer"]["total"] == 5
        workers = workers_of(run)
        for connection in stalled:
            connection.close()
        for _ in range(1200):
            if sum(not worker.is_running() for worker in workers) == len(stalled):
                break
            time.sleep(0.05)
        assert sum(not worker.is_running() for worker in workers) == len(stalled)
        assert reply(explorer, "search", query="taxes")["answer"]["total"] == 5
    assert workers_of(run) == []


@pytest.mark.slow
def test_the_command_serves_a_run_that_it_may_only_read(speeches, tmp_path, unprivileged, monkeypatch):
    run = shutil.copytree(speeches, tmp_path / "run", ignore=shutil.ignore_patterns("index"))
    subprocess.run(["chmod", "-R", "a-w", run], check=True)
    monkeypatch.setenv("WORDKILN_CACHE", str(tmp_path / "cache"))
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with psutil.Popen([*unprivileged, COMMAND, "explore", run, "--port", "0"], **pipes) as serving:
        try:
            serving.url = next(line.strip() for line in serving.stdout if re.match(r" +http", line))
            serving.port = urlsplit(serving.url).port
            assert reply(serving, "overview")["answer"]["documents"] == 5
            assert reply(serving, "search", query="taxes")["answer"]["total"] == 5
            workers = workers_of(run, serving)
        finally:
            serving.send_signal(signal.SIGTERM)
        assert "Traceback" not in serving.stderr.read()
    assert workers
    assert not any(worker.is_running() for worker in workers)
    assert not (run / "index").exists()
