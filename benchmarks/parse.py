"""The parse stage beside spaCy's `nlp.pipe`, on the same sentences, and how far their trees agree."""

import argparse
import tempfile
import time
import timeit
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import spacy
from measure import COMMAND, describe_machine, timed
from spacy.language import Language
from thinc.api import NumpyOps, set_current_ops
from threadpoolctl import threadpool_limits

import wordkiln
from wordkiln.formats.shards import write_trees
from wordkiln.pipeline.parsers.loading import load_parser
from wordkiln.resources.pipelines import find_pipeline


@Language.component("one_sentence")
def one_sentence(document: spacy.tokens.Doc) -> spacy.tokens.Doc:
    for token in document:
        token.is_sent_start = token.i == 0
    return document


def for_each_core(sentences: list[str], name: str) -> None:
    """On one core, from text to trees, with the tokenizers warmed on the first half."""
    warm, rest = sentences[: len(sentences) // 2], sentences[len(sentences) // 2 :]
    ours, speeds = load_parser(find_pipeline(name)), {}

    def parse_and_write(texts: list[str]) -> int:
        with tempfile.TemporaryDirectory() as scratch:
            write_trees(Path(scratch) / "trees", trees := ours.parse(texts, 0))
        return len(trees.tokens)

    sides = {"wordkiln": parse_and_write}
    parse_and_write(warm)
    for label, use_blis in (("spaCy", True), ("spaCy on NumPy's BLAS", False)):
        set_current_ops(NumpyOps(use_blis=use_blis))
        nlp = spacy.load(find_pipeline(name), enable=["tok2vec", "parser"])
        list(nlp.tokenizer.pipe(warm))
        sides[label] = lambda texts, nlp=nlp: sum(map(len, nlp.pipe(texts)))
    set_current_ops(NumpyOps())
    with threadpool_limits(1):
        for label, parse in sides.items():
            started = time.perf_counter()
            speeds[label] = parse(rest) / (time.perf_counter() - started)
            print(
                f"{label}, one core: {speeds[label]:,.0f} a second ({speeds['wordkiln'] / speeds[label]:.1f})"
            )
        matrix = np.ones((2000, 2000), np.float32)
        seconds = min(timeit.repeat(lambda: matrix @ matrix, number=1))
        print(f"BLAS, one core: {2 * 2000**3 / seconds / 1e9:.0f} GFLOP/s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("inputs", nargs="+")
    parser.add_argument("--parser", default="en_core_web_sm")
    parser.add_argument("--lang", default="en")
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--compared", type=int, default=20_000, help="sentences to compare the trees of")
    given = parser.parse_args()
    describe_machine()

    with tempfile.TemporaryDirectory() as scratch:
        run = Path(scratch) / "run"
        command = [
            COMMAND,
            "run",
            *given.inputs,
            "--out",
            run,
            "--lang",
            given.lang,
            "--parser",
            given.parser,
        ]
        command += ["--workers", given.workers, "--until"]
        timed(*command, "split")
        whole = timed(*command, "parse").seconds
        stage = wordkiln.status(run).stages["parse"].seconds
        sentences = pq.read_table(run / "sentences")["text"].to_pylist()
        ours = pq.read_table(run / "parses")

    nlp = spacy.load(find_pipeline(given.parser), enable=["tok2vec", "parser"])
    started = time.perf_counter()
    tokens = sum(len(document) for document in nlp.pipe(sentences, n_process=given.workers))
    peer = time.perf_counter() - started
    print(
        f"spaCy, n_process={given.workers}, already loaded: {tokens:,} tokens, {tokens / peer:,.0f} a second"
    )
    for name, seconds in (("parse stage", stage), ("whole command", whole)):
        print(f"wordkiln, {name}: {len(ours) / seconds:,.0f} a second, {peer / seconds:.1f} times spaCy")

    for_each_core(sentences[: given.compared], given.parser)
    nlp.add_pipe("one_sentence", first=True)
    expected = [
        (token.text, 0 if token.head.i == token.i else token.head.i + 1, token.dep_)
        for document in nlp.pipe(sentences[: given.compared], n_process=given.workers)
        for token in document
    ]
    found = zip(
        *(ours[name][: len(expected)].to_pylist() for name in ("form", "head", "deprel")), strict=True
    )
    differing = sum(a != b for a, b in zip(found, expected, strict=True))
    print(
        f"same head and label: {1 - differing / len(expected):.4%} ({differing} of {len(expected):,} differ)"
    )


if __name__ == "__main__":
    main()
