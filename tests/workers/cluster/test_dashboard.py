"""The live page, held open in a browser while real runs complete, fail, are killed and are suspended."""

import json
import re
import shlex
import signal
import urllib.request
from functools import wraps

import pytest
from clusters import RELEASED
from faults import TOY_PARSER, started, wait_until, workers_of
from helpers import command
from playwright.sync_api import expect

import wordkiln
from wordkiln.workers.cluster import page_server

slow = pytest.mark.slow
expect.set_options(timeout=90_000)

MARKUP = "<img/src=x/onerror=alert(1)>"
ENDLESS = ["--model", "deps", "--dim", 8, "--min-count", 2, "--epochs", 1_000_000]


def run_line(text, run, *options):
    return ["run", text, "--out", run, "--parser-command", shlex.join(TOY_PARSER), *options]


def address_printed_by(driver):
    return next(line.split()[-1] for line in driver.stderr if line.startswith("Live page: "))


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


@pytest.fixture
def page(browser):
    """On a phone. A script's error or a dialog fails the test."""
    page, faults = browser.new_page(viewport={"width": 360, "height": 800}), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    yield page
    assert not faults


@slow
def test_an_open_page_follows_a_suspension_a_kill_a_resumption_and_an_interruption(village, page, tmp_path):
    text, run = tmp_path / "<img src=x>.txt", tmp_path / "a <b> run"
    text.write_text(f"{village.read_text()}\nThis {MARKUP} sentence RAISES an error.")
    state, estimate = page.locator(".state"), page.locator(".figures .estimate")
    resume = ["resume", str(run), "--workers", "1"]

    with started(*run_line(text, run, *ENDLESS, "--workers", 1, "--dashboard", 0)) as driver:
        wait_until(lambda: (run / "run.json").exists(), driver)
        first = wordkiln.status(run)
        assert first.seconds_left > 60
        assert first.progress < 0.1
        address = address_printed_by(driver)
        page.goto(address)
        expect(estimate).to_have_text(re.compile(r"about \d+:\d\d:\d\d left"))
        expect(page.locator("figcaption")).to_contain_text(re.compile(r"deps-8 epoch [\d,]+ of 1,000,000"))
        assert wordkiln.status(run).dashboard == address
        assert not workers_of(driver)
        with urllib.request.urlopen(address.replace("wordkiln", "status")) as dasks_own:
            assert b'href="wordkiln"' in dasks_own.read()

        assert all(part in page.inner_text("main") for part in (MARKUP, text.name, "parse <b>this</b>"))
        assert page.inner_text("h1") == run.name
        assert not page.locator("img, li b").count()
        assert fits(page)

        page.locator(".quarantine span").select_text()
        expect(page.locator(".elapsed")).not_to_have_text(page.inner_text(".elapsed"))
        expect(page.locator(".elapsed")).not_to_have_text(page.inner_text(".elapsed"))
        assert MARKUP in page.evaluate("getSelection().toString()")

        driver.send_signal(signal.SIGSTOP)
        stopped = wait_until(lambda: (status := wordkiln.status(run)).suspended and status)
        assert (stopped.state, stopped.seconds_left) == ("running", None)
        assert "its driver is suspended" in command("status", run).stdout
        expect(state).to_contain_text("suspended")
        expect(estimate).to_have_count(0)
        driver.send_signal(signal.SIGCONT)
        expect(state).to_have_text("running")
        woken = wait_until(
            lambda: (now := wordkiln.status(run)).seconds_elapsed > stopped.seconds_elapsed and now
        )
        assert woken.seconds_elapsed - stopped.seconds_elapsed < 5
        assert woken.seconds_left

        driver.kill()
        expect(state).to_contain_text("interrupted")
    expect(estimate).to_have_count(0)
    killed = wordkiln.status(run)
    assert page.inner_text(".resume") == killed.resume == shlex.join(["wordkiln", *resume])
    assert killed.seconds_left is None

    with started(*resume) as driver:
        assert address_printed_by(driver) == address
        expect(state).to_have_text("running")
        resumed = wordkiln.status(run)
        assert resumed.seconds_elapsed > killed.seconds_elapsed
        assert resumed.progress >= killed.progress
        expect(page.locator("figcaption")).to_be_visible()
        assert set(page.locator(".stages td:last-child").all_inner_texts()) == {"0"}
        driver.terminate()
        assert driver.communicate()[1].endswith(f"To go on: {killed.resume}\n")
    expect(state).to_have_text("interrupted")
    assert page.inner_text(".resume") == killed.resume
    times = [f"{stage.seconds:.1f} s" for stage in wordkiln.status(run).stages.values() if stage.seconds]
    assert [
        text for text in page.locator(".stages td:nth-child(4)").all_inner_texts() if text != "–"
    ] == times
    assert fits(page)


@slow
def test_an_open_page_shows_a_failure_and_then_the_completion(village, page, tmp_path):
    run = tmp_path / "run"
    line = ["run", village, "--out", run, "--model", "cbow", "--dim", 8, "--min-count", 2, "--workers", 1]
    with started(*line, "--dashboard", 0, "--learning-rate", 1e9) as driver:
        page.goto(address_printed_by(driver))
        assert driver.wait() == 1
    expect(page.locator(".state")).to_have_text("failed")
    assert "cbow-8 diverged" in page.inner_text(".error") == wordkiln.status(run).error

    scores = RELEASED / "scores.tsv"
    # The last attempt has nothing left to train, and must still show the loss.
    assert command(*line, "--reset", "learning-rate", "--until", "train").returncode == 0
    ended = command(*line, "--benchmark", scores)
    assert re.search(r"whole run: \d+% done, 0:00:\d\d elapsed, about 0:00:\d\d left", ended.stderr)
    assert "whole run: " in (run / "run.log").read_text()
    # Its server is gone by now, and the page still has the last word.
    page.wait_for_timeout(2500)
    assert page.locator(".state, .share").all_inner_texts() == ["complete", "100%"]
    page.goto("about:blank")
    page.go_back()
    expect(page.locator("#dask")).to_be_hidden()
    assert page.inner_text(".state") == "complete"
    paths = [run, run / "models/cbow-8", run / "report.html"]
    assert page.locator("dd code").all_inner_texts() == list(map(str, paths))
    assert page.inner_text("dd:has(.advice)") == f"{paths[1]}\nRecommended."
    assert not page.locator(".estimate").count()
    assert fits(page)

    losses = json.loads((run / "models/cbow-8/model.json").read_text())["losses"]
    assert page.locator(".scale.y span").all_inner_texts() == [f"{max(losses):.4g}", f"{min(losses):.4g}"]
    assert "epoch 5 of 5" in page.inner_text("figcaption")
    status = json.loads(command("status", run, "--json").stdout)
    assert (status["progress"], status["seconds_left"], status["resume"]) == (1, None, None)
    shown = command("status", run).stdout
    assert f"100% done, {page.inner_text('.elapsed')} elapsed\n" in shown
    assert shown.endswith(f"  Model   {paths[1]}  (recommended)\n  Report  {paths[2]}\n")


@slow
def test_a_users_scheduler_tells_a_suspended_driver_from_a_killed_one(village, scheduler, page, tmp_path):
    run = tmp_path / "on-a-cluster"
    section = page.locator(".run", has=page.locator("h1", has_text=run.name))
    with started(*run_line(village, run, *ENDLESS, "--scheduler", scheduler, "--threads", 1)) as driver:
        page.goto(address_printed_by(driver))
        expect(section.locator("figcaption")).to_be_visible()
        driver.send_signal(signal.SIGSTOP)
        expect(section.locator(".state")).to_have_text("suspended")
        expect(section.locator(".estimate")).to_have_count(0)
    expect(section.locator(".state")).to_have_text("interrupted")
    resume = f"wordkiln resume {run} --threads 1 --scheduler {scheduler}"
    assert section.locator(".resume").inner_text() == wordkiln.status(run).resume == resume

    wordkiln.run(village, run, scheduler=scheduler, until="train", epochs=1)
    expect(section.locator(".state")).to_have_text("complete")
    page.reload()
    assert "complete up to train" in section.inner_text()


@slow
@pytest.mark.parametrize("name", ["http_application", "get_metadata"])
def test_a_name_that_dask_changes_costs_only_the_page(name, village, messages, monkeypatch, tmp_path):
    class Changed:
        def __init__(self, scheduler):
            self.scheduler = scheduler

        def __getattr__(self, asked):
            return getattr(self.scheduler, f"{asked}_renamed" if asked == name else asked)

    serve = page_server.serve

    # Under the original's name, by which it is sent to the scheduler.
    @wraps(serve)
    def serve_changed(dask_scheduler):
        return serve(Changed(dask_scheduler))

    monkeypatch.setattr(page_server, "serve", serve_changed)
    parsed = tmp_path / "parsed.conllu"
    parsed.write_text("".join(f"{n}\tword\t_\t_\t_\t_\t{n - 1}\tdep\t_\t_\n" for n in range(1, 7)))
    assert wordkiln.run(parsed, tmp_path / "run", until="split", workers=1, dashboard="0").state == "complete"
    assert any(line.startswith("There is no live page") and name in line for line in messages)
    assert any(re.fullmatch("Dask dashboard: http://127.0.0.1:\\d+/status", line) for line in messages)


@slow
def test_the_performance_report_names_the_stages_and_needs_no_network(village, tmp_path):
    line = run_line(village, tmp_path / "run", "--until", "contexts", "--profile", "--workers", 1)
    assert command(*line).returncode == 0
    profile = (tmp_path / "run/profile.html").read_text()
    assert "Dask Performance Report" in profile
    assert all(f'"{stage}"' in profile for stage in ("split", "vocabulary", "parse", "contexts"))
    assert not re.search('<script[^>]* src="http', profile)


def test_a_loss_chart_spans_all_epochs_and_skips_those_without_a_loss():
    chart = page_server.loss_chart([3.0, None, 1.0, 1.5], epochs=5)
    assert chart == (1.0, 3.0, 1.5, [(0, 0), (50, 100), (75, 75)])
    assert page_server.loss_chart([2.0], epochs=1).points == [(0, 0)]
    assert page_server.loss_chart([None], epochs=1) is None
