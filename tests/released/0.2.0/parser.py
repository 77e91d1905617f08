"""A parser command that hangs each word on the one before, and misbehaves where a sentence says so.

TOY_MENDED makes it behave. TOY_FED names a file that logs its input, and TOY_DELAY is seconds a sentence.
"""

import os
import signal
import subprocess
import sys
import time

sentences = [line.split() for line in sys.stdin.buffer.read().decode().splitlines()]
if "TOY_FED" in os.environ:
    with open(os.environ["TOY_FED"], "a", encoding="utf-8") as fed:  # noqa: PTH123
        fed.write("".join(" ".join(words) + "\n" for words in sentences))
if os.path.exists(os.environ.get("TOY_OUTAGE", "")):  # noqa: PTH110
    sys.exit("the licence server does not answer")

held = []
for number, words in enumerate(sentences, 1):
    time.sleep(float(os.environ.get("TOY_DELAY", 0)))
    orders = [] if "TOY_MENDED" in os.environ else words
    if "RAISES" in orders:
        raise ValueError("cannot parse <b>this</b>")
    if "CRASHES" in orders:
        os.kill(os.getpid(), signal.SIGSEGV)
    if "HANGS" in orders:
        subprocess.run(["sleep", "600"])
    while "BABBLES" in orders:
        print("#" * 100_000)
    if "GARBLES" in orders:
        print("this is no tree")
    if "MERGES" in orders and number < len(sentences):
        held += words
        continue
    words, held = held + words, []
    for piece in [] if "VANISHES" in orders else [words[:2], words[2:]] if "SPLITS" in orders else [words]:
        rows = (
            f"{n}\t{w}\t{w.rstrip('s') or w}\t_\t_\t_\t{n - 1}\t{'next' if n > 1 else 'root'}\t_\t_\n"
            for n, w in enumerate(piece, 1)
        )
        sys.stdout.buffer.write(("".join(rows) + "\n").encode())
