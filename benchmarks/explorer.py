"""How long a word's page takes in the explorer, from its address to its last panel, in headless Chromium.

    python benchmarks/explorer.py RUN [WORD...]

It also gives the processor time that the server and its workers spent on each page, which other work on the
machine hardly changes. Each word is asked for once, so neither the page nor a worker has seen it before.
"""

import argparse
import shutil
import time
from pathlib import Path
from urllib.parse import urlencode

import psutil
from measure import describe_machine, print_row
from playwright.sync_api import sync_playwright

import wordkiln

# From rare to the commonest, with a term and a misspelling.
WORDS = ["lantern", "treaty", "river", "school", "year", "take", "high school", "recieeve", "be", "the"]
SHOW = """link => new Promise(resolve => {
  const started = performance.now();
  const check = () => document.querySelector("[aria-busy=true]")
    ? setTimeout(check, 5) : requestAnimationFrame(() => resolve((performance.now() - started) / 1000));
  addEventListener("hashchange", check, {once: true});
  location.hash = link;
})"""


def processor_seconds():
    workers = [each for each in psutil.Process().children() if "wordkiln.explorer.worker" in each.cmdline()]
    return sum(sum(each.cpu_times()[:2]) for each in [psutil.Process(), *workers])


def wait_until_idle():
    before = -1
    while (now := processor_seconds()) - before > 0.02:
        before = now
        time.sleep(1)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("run", type=Path)
    parser.add_argument("words", nargs="*", default=WORDS)
    arguments = parser.parse_args()
    describe_machine()
    with sync_playwright() as playwright, wordkiln.explore(arguments.run, port=0) as explorer:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(explorer.url)
        page.wait_for_selector("h1")
        print(page.inner_text("main dl"))
        wait_until_idle()
        print_row("word", "hits", "seconds", "processor seconds")
        for word in arguments.words:
            before = processor_seconds()
            seconds = page.evaluate(SHOW, "#word?" + urlencode({"q": word}))
            spent, hits = processor_seconds() - before, page.inner_text(".lead").partition(" hit")[0]
            print_row(word, hits if hits[0].isdigit() else 0, f"{seconds:.2f}", f"{spent:.2f}")


if __name__ == "__main__":
    main()
