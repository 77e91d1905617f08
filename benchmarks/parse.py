"""Parsing, tagging and lemmatising on one core beside spaCy's `nlp.pipe`, and how far the results agree."""

import argparse
import tempfile
import time
from pathlib import Path

import spacy
from measure import describe_machine
from thinc.api import NumpyOps, set_current_ops
from threadpoolctl import threadpool_limits

from wordkiln.formats import shard_files
from wordkiln.pipeline.parsers.annotations import tags_of
from wordkiln.pipeline.parsers.compiled.matmul import PRECISIONS, Precision
from wordkiln.pipeline.parsers.compiled.parser import CompiledParser
from wordkiln.pipeline.parsers.loading import load_pipeline
from wordkiln.resources.pipelines import find_pipeline

COLUMNS = ("lemma", "upos", "xpos", "feats")
# For each token, its arc and its annotations.
Rows = list[tuple[tuple[object, ...], tuple[object, ...]]]


def time_wordkiln(
    pipeline: Path, precision: Precision, columns: tuple[str, ...], warm: list[Path], timed: list[Path]
) -> tuple[float, Rows]:
    """From a shard of sentences on disk to its trees on disk."""
    parser = CompiledParser(load_pipeline(pipeline, columns), columns, precision)
    for path in warm:
        parser(shard_files.read_sentences(path))
    seconds, rows = 0.0, []
    with tempfile.TemporaryDirectory() as scratch:
        for path in timed:
            started = time.perf_counter()
            trees = parser(shard_files.read_sentences(path))
            shard_files.write_trees(Path(scratch) / "trees", trees, sentences=path)
            seconds += time.perf_counter() - started
            arcs = [trees.tokens.forms.to_list(), trees.heads.tolist(), trees.labels.to_list()]
            annotations = [column.to_list() for column in trees.annotations.values()]
            rows += [(row[:3], row[3:]) for row in zip(*arcs, *annotations, strict=True)]
    return len(rows) / seconds, rows


def time_spacy(pipeline: Path, use_blis: bool, warm: list[Path], timed: list[Path]) -> tuple[float, Rows]:
    """From sentences in memory to documents in memory, with each sentence held together."""
    set_current_ops(NumpyOps(use_blis=use_blis))
    nlp = spacy.load(pipeline, exclude=["ner", "senter"])
    for path in warm:
        list(nlp.tokenizer.pipe(shard_files.read_sentences(path)))
    sentences = [sentence for path in timed for sentence in shard_files.read_sentences(path)]
    started = time.perf_counter()
    documents = list(map(nlp.make_doc, sentences))
    for token in (token for document in documents for token in document):
        token.is_sent_start = token.i == 0
    documents = list(nlp.pipe(documents, batch_size=128))
    seconds = time.perf_counter() - started
    rows: Rows = []
    for token in (token for document in documents for token in document):
        head = 0 if token.head.i == token.i else token.head.i + 1
        rows.append(((token.text, head, token.dep_), (token.lemma_ or token.text, *tags_of(token))))
    return len(rows) / seconds, rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path, help="a run that has been split")
    parser.add_argument("--parser", default="en_core_web_sm")
    parser.add_argument("--warm", type=int, default=3, help="shards that fill the caches of both sides")
    parser.add_argument("--shards", type=int, default=1, help="shards to time and compare after those")
    given = parser.parse_args()
    describe_machine()

    pipeline, paths = find_pipeline(given.parser), sorted(given.run.glob("sentences/*.parquet"))
    warm, timed = paths[: given.warm], paths[given.warm : given.warm + given.shards]
    with threadpool_limits(1):
        stock, expected = time_spacy(pipeline, True, warm, timed)
        tuned, _ = time_spacy(pipeline, False, warm, timed)
        print(f"{len(expected):,} tokens. spaCy: {stock:,.0f} a second, or {tuned:,.0f} on NumPy's BLAS")
        for precision in PRECISIONS:
            speed, rows = time_wordkiln(pipeline, precision, COLUMNS, warm, timed)
            trees_only, _ = time_wordkiln(pipeline, precision, (), warm, timed)
            pairs = list(zip(rows, expected, strict=True))
            arcs, annotations = (sum(ours[at] != theirs[at] for ours, theirs in pairs) for at in (0, 1))
            print(
                f"{precision.__name__}: {speed:,.0f} a second ({speed / stock:.1f}x, {speed / tuned:.1f}x), "
                f"or {trees_only:,.0f} without tags and lemmas. "
                f"{arcs} tokens differ in their arcs, and {annotations} in tags or lemmas"
            )


if __name__ == "__main__":
    main()
