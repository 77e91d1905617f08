"""The page in headless Chromium."""

import csv
import re
import socket
import socketserver
import threading
from contextlib import contextmanager, suppress

import pytest
from authors import run_of_rows
from exploring import stalled_copy
from playwright.sync_api import expect

import wordkiln

pytestmark = pytest.mark.slow
expect.set_options(timeout=30_000)
MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture
def page(browser):
    """On a phone in dark mode. A script's error, or a breach of the page's policy, fails the test."""
    opened, faults = browser.new_page(viewport={"width": 360, "height": 740}, color_scheme="dark"), []
    opened.on("pageerror", faults.append)
    opened.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
    yield opened
    assert faults == []


@pytest.fixture(scope="module")
def by_authors(authors):
    with wordkiln.explore(authors, port=0) as serving:
        yield serving


@contextmanager
def forwarded(port):
    """Another port that leads to this one, as `ssh -L` gives."""

    def copy(source, sink):
        with suppress(OSError):
            while received := source.recv(65536):
                sink.sendall(received)
            sink.shutdown(socket.SHUT_WR)

    class Relay(socketserver.BaseRequestHandler):
        def handle(self):
            with socket.create_connection(("127.0.0.1", port)) as far:
                threading.Thread(target=copy, args=(self.request, far), daemon=True).start()
                copy(far, self.request)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        yield server.server_address[1]
        server.shutdown()


def fits(page):
    expect(page.locator("[aria-busy=true]")).to_have_count(0)
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_from_a_word_to_a_passage_and_back_by_keyboard_through_a_forwarded_port(page, explorer):
    with forwarded(explorer.port) as port:
        page.goto(explorer.url.replace(f"127.0.0.1:{explorer.port}", f"localhost:{port}"))
        expect(page.locator("#query")).to_be_focused()
        page.keyboard.type("ta")
        expect(page.locator("[role=option] span")).to_have_text(["taxes", "tax"])
        page.keyboard.press("ArrowDown")
        page.keyboard.press("Enter")
        expect(page.locator(".lead")).to_contain_text("5 hits in 4 documents")
        expect(page.locator("#neighbors")).to_contain_text("wordkiln run")
        assert fits(page)

        page.locator("#sketch table", has_text="object of").first.get_by_text("raise").press("Enter")
        expect(page.locator("h1")).to_have_text("tax · object of · raise")
        expect(page.locator("mark")).to_have_text(["raise taxes", "raised taxes", "Taxes were raised"])
        line = page.locator(".lines a").nth(1)
        line.press("Enter")
        expect(page.locator(".passage")).to_have_text(
            "They raised taxes and fees. Taxes were raised by Congress in the spring."
        )
        expect(page.locator(".fields")).to_contain_text("year 1954")
        page.keyboard.press("Escape")
        expect(line).to_be_focused()
        page.go_back()
        expect(page.locator("h1")).to_have_text("taxes")

        page.locator(".series a").first.press("ArrowRight")
        expect(page.locator(".readout")).to_have_text(re.compile("1954: .* 2 hits"))
        page.keyboard.press("Enter")
        expect(page.locator("mark")).to_have_text(["taxes", "Taxes"])
        with page.expect_download() as download:
            page.get_by_text("Download CSV").click()
        with download.value.path().open(encoding="utf-8-sig") as file:
            assert [row["year"] for row in csv.DictReader(file)] == ["1954", "1954"]


def test_a_misspelling_and_a_broken_query_are_each_told_once(page, explorer):
    page.goto(f"{explorer.url}#word?q=cafe")
    page.locator(".lead").get_by_text("café").click()
    expect(page.locator("mark")).to_have_text(["CAFÉ"])
    page.goto(f"{explorer.url}#word?q=[lemma=")
    expect(page.locator(".lead")).to_contain_text("ends too soon")
    assert fits(page)
    expect(page.get_by_role("alert")).to_have_count(1)


def test_a_bookmark_outlasts_its_token_only_in_a_browser_that_has_the_new_one(page, explorer):
    bookmark = f"http://127.0.0.1:{explorer.port}/?token=earlier#words?q=raise&versus=cut"
    assert page.goto(bookmark).status == 403
    expect(page.locator("h1")).to_have_text("This page needs its token")
    page.goto(explorer.url)
    expect(page.locator("main")).to_contain_text("5 documents")
    page.goto(bookmark)
    expect(page.locator("#contrast")).to_contain_text("raise (VERB, 4 uses) against cut (VERB, 2 uses)")
    assert fits(page)


def test_two_parts_give_keywords_whose_counts_open_as_many_lines(page, by_authors):
    page.goto(f"{by_authors.url}#parts")
    page.locator("#by").select_option("party")
    page.locator("#contrast-parts").click()
    row = page.locator("#keywords tr", has_text="zebra")
    expect(row.locator(".significant")).to_have_count(1)
    assert fits(page)
    row.get_by_role("link", name="300", exact=True).click()
    expect(page.locator("#sentences")).to_contain_text("300 hits in 60 documents")

    page.goto(f"{by_authors.url}#word?q=zebra&over=party")
    page.locator("#filter").click()
    page.locator("#filters [name=field]").select_option("year")
    page.locator("#filters [name=operator]").select_option(">=")
    page.locator("#filter-value").fill("1972")
    page.keyboard.press("Enter")
    expect(page.locator("#frequency tbody tr").first).to_have_text(re.compile(r"^blue.*25$"))


def test_markup_in_a_corpus_stays_text(page, tmp_path, scheduler):
    rows = [{"genre": genre, "text": "A harbour lay quiet <b all night."} for genre in (MARKUP, "plain")]
    with wordkiln.explore(run_of_rows(tmp_path, scheduler, rows, ["genre"]), port=0) as explorer:
        page.goto(f"{explorer.url}#word?q=harbour")
        page.locator("#frequency").get_by_text(MARKUP).click()
        expect(page.locator(".lines a")).to_have_text([re.compile("quiet <b all night")])
        page.locator(".lines a").click()
        expect(page.locator(".fields")).to_contain_text(MARKUP)
        expect(page.locator("img, b")).to_have_count(0)


def test_slow_work_shows_that_it_is_going_on_and_can_be_cancelled(page, speeches, tmp_path):
    with wordkiln.explore(stalled_copy(speeches, tmp_path), port=0) as explorer:
        page.goto(f"{explorer.url}#lines?q=taxes&sentence=0")
        expect(page.locator("dialog progress")).to_be_visible()
        expect(page.locator("mark")).to_have_count(5)
        page.locator("dialog").get_by_text("Cancel").click()
        expect(page.get_by_text("Try again")).to_be_focused()
    page.get_by_text("Try again").click()
    expect(page.locator("dialog")).to_contain_text("does not answer")
