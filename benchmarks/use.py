"""How well and how fast a run's model reads text, and how much of a text it covers in spaCy.

Usage: python benchmarks/use.py RUN MODEL
"""

import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import pyarrow.parquet as pq
import spacy

import wordkiln
from wordkiln.formats.run_folder import RunFolder
from wordkiln.normalization import WordSettings
from wordkiln.pipeline.corpus.words import WordReader

SHARDS = 8


def main(run: RunFolder, name: str) -> None:
    model = wordkiln.load_vectors(run.models / name)
    settings = WordSettings.of(model.provenance["corpus"])
    shards = sorted(path.stem for path in (run.root / "sentences").glob("*.parquet"))[:SHARDS]
    texts = [text for shard in shards for text in pq.read_table(run.sentences(shard))["text"].to_pylist()]

    model.embed(texts[0])
    started = time.process_time()
    model.embed(texts)
    seconds = time.process_time() - started

    expected = []
    for shard in shards:
        tokens = WordReader(run, settings).tokens(shard)
        words = list(map(settings.rule.normalize, tokens.forms.to_list()))
        expected += [words[first:end] for first, end in tokens.spans()]
    pairs = zip(model.tokenize(texts), expected, strict=True)
    same = sum((Counter(ours) & Counter(runs)).total() for ours, runs in pairs)
    total = sum(map(len, expected))
    print(f"embed: {total:,} words, {total / seconds:,.0f} a second of CPU")
    print(f"tokenize: {same / total:.2%} are the run's own words")

    with tempfile.TemporaryDirectory() as scratch:
        wordkiln.convert(model, Path(scratch, "pipeline"), "spacy")
        nlp = spacy.load(Path(scratch, "pipeline"))
    verdicts: Counter[str] = Counter()
    for token in (token for document in nlp.pipe(texts[::10]) for token in document):
        row = model.finder.answering_row(token.text)
        if row < 0:
            verdicts["wrong" if token.has_vector else "unknown to both"] += 1
        else:
            verdicts["same" if (token.vector == model.matrix[row]).all() else "wrong"] += 1
    print(f"spaCy's tokens: {dict(verdicts)}")


if __name__ == "__main__":
    main(RunFolder.open(sys.argv[1]), sys.argv[2])
