"""The parse stage beside spaCy's `nlp.pipe`, on the same sentences, and how far their trees agree."""

import argparse
import tempfile
import time
from pathlib import Path

import pyarrow.parquet as pq
import spacy
from measure import COMMAND, describe_machine, timed
from spacy.language import Language

import wordkiln
from wordkiln.resources.pipelines import find_pipeline


@Language.component("one_sentence")
def one_sentence(document: spacy.tokens.Doc) -> spacy.tokens.Doc:
    for token in document:
        token.is_sent_start = token.i == 0
    return document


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
