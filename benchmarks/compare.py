"""How often `compare` is wrong, how many planted changes it finds, and how it does beside other methods.

    python benchmarks/compare.py null RUN [--halves-of F]    random groups, between which no word differs
    python benchmarks/compare.py thinned RUN                 300 words lose 3 of 4 uses in one half
    python benchmarks/compare.py planted RUN                 50 planted changes in each trial
    python benchmarks/compare.py methods RUN                 the same changes, ranked by each method
    python benchmarks/compare.py plant RUN --folder DIR      plants changes in raw text, and splits that
    python benchmarks/compare.py command --folder DIR        times the command on it
    python benchmarks/compare.py gensim --folder DIR         times gensim and Procrustes on the same tokens

RUN need only be split. Seeds under 300 were used to choose the method and its constants.
"""

import argparse
import json
import os
import re
import time
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from compare_rivals import aligned_spaces, shared_contexts, write_halves
from compare_trials import MIN_COUNT, PLANTED, Corpus, compare, run_test
from measure import COMMAND, describe_machine, timed

from wordkiln.analysis.compare.material import Material
from wordkiln.analysis.compare.prepared import prepare
from wordkiln.analysis.design.design import design_of
from wordkiln.api.index import open_indexed
from wordkiln.formats.counts import SENTENCE_END
from wordkiln.pipeline.corpus.groups import NO_GROUP, Groups

# A rival ranks only the words with this many uses in each half, and is credited with its best such floor.
FLOORS = (20, 50, 80, 100)
THINNED = 300


def null(options: argparse.Namespace) -> None:
    corpus, index = open_indexed(options.run, options.where or ())
    values, prepared = corpus.field(options.halves_of).of_document, prepare([corpus])
    if options.no_fields:
        corpus.documents = replace(corpus.documents, fields={})
    trials_with_any, covered = 0, []
    for seed in options.seeds:
        order = np.random.default_rng(seed).permutation(values.max() + 1)
        drawn = options.sample or len(order)
        halves = np.append(np.where(order < drawn, order < options.share * drawn, NO_GROUP), NO_GROUP)
        design = design_of(corpus, index, Groups(["a", "b"], halves[values], False), control=options.control)
        verdict = run_test(Material(design, prepared, MIN_COUNT))
        trials_with_any += bool(verdict.significant)
        covered.append((verdict.lows == 0).mean())
        print(
            f"seed {seed}: {len(verdict.significant)} significant of {len(verdict.words)}; p <= 0.01 for "
            f"{(verdict.p_values <= 0.01).mean():.2%}; {len(design.groups)} units by {design.unit}",
            flush=True,
        )
    print(
        f"{trials_with_any} of {len(covered)} trials found a word. {np.mean(covered):.1%} of intervals had 0."
    )


def thinned(options: argparse.Namespace) -> None:
    corpus = Corpus.read(options.run)
    counts = corpus.vocabulary.counts
    for seed in options.seeds:
        generator = np.random.default_rng(seed)
        groups = corpus.random_groups(options.share, generator)
        words = generator.choice(np.flatnonzero((counts >= 400) & (counts < 20_000)), THINNED, replace=False)
        places = np.flatnonzero(np.isin(corpus.ids, words) & corpus.of_tokens(groups == 1))
        ids = corpus.ids.copy()
        ids[places[generator.random(len(places)) < 0.75]] = len(counts) - 1
        verdict = compare(corpus._replace(ids=ids), groups)
        p_values = verdict.p_values[np.isin(verdict.words, words)]
        print(
            f"seed {seed}: {len(verdict.significant.intersection(words))} significant of {len(p_values)}; "
            f"p <= 0.01 for {(p_values <= 0.01).mean():.2%}, 0.001 for {(p_values <= 0.001).mean():.2%}",
            flush=True,
        )


def planted(options: argparse.Namespace) -> None:
    corpus = Corpus.read(options.run)
    for seed in options.seeds:
        changed, groups, truth = _trial(corpus, seed, options)
        found = compare(changed, groups).significant
        false = [corpus.vocabulary.names[word] for word in found - truth]
        print(f"seed {seed}: {len(found & truth)} found, {len(false)} false {false}", flush=True)


def methods(options: argparse.Namespace) -> None:
    corpus = Corpus.read(options.run)
    for seed in options.seeds:
        changed, groups, truth = _trial(corpus, seed, options)
        for method in options.methods:
            started = time.process_time()
            if method == "averaged":
                verdict = compare(changed, groups)
                scores = dict(zip(verdict.words.tolist(), -verdict.p_values, strict=True))
            elif method == "shared":
                scores = shared_contexts(changed, groups)
            else:
                with TemporaryDirectory() as folder:
                    scores = aligned_spaces(write_halves(changed, groups, Path(folder)), method == "skipgram")
            seconds = time.process_time() - started
            best = _among_the_first(scores, truth, changed, groups)
            print(f"seed {seed}, {method}: {best} of its first {PLANTED}, {seconds:.0f} s of CPU", flush=True)


def plant(options: argparse.Namespace) -> None:
    corpus, generator = Corpus.read(options.run), np.random.default_rng(options.seeds[0])
    groups, names = corpus.random_groups(0.5, generator), corpus.vocabulary.names
    changes = corpus.draw_changes(groups, generator, options.least_uses)
    is_end = corpus.ids == SENTENCE_END
    documents, halves = corpus.of_tokens(corpus.documents)[is_end], corpus.of_tokens(groups)[is_end]
    column = pa.concat_tables(pq.read_table(path, columns=["text"]) for path in corpus.sentence_files)["text"]
    sentences = column.to_pylist()
    for change in changes:
        donor = re.compile(rf"(?<![\w-]){names[change.donor]}(?![\w-])", re.IGNORECASE)
        may_have = pc.match_substring(column, names[change.donor], ignore_case=True).to_numpy() & (
            halves == 1
        )
        uses = [
            (row, use.span()) for row in np.flatnonzero(may_have) for use in donor.finditer(sentences[row])
        ]
        taken = [uses[at] for at in generator.permutation(len(uses))[: change.uses]]
        for row, (first, end) in sorted(taken, reverse=True):
            sentences[row] = sentences[row][:first] + names[change.word] + sentences[row][end:]
    texts = defaultdict(list)
    for sentence, document, half in zip(sentences, documents.tolist(), halves.tolist(), strict=True):
        texts[half, document].append(sentence)
    options.folder.mkdir(parents=True)
    files = [options.folder / f"{name}.jsonl" for name in "ab"]
    for number, file in enumerate(files):
        rows = (
            json.dumps({"text": " ".join(own)}) + "\n" for (half, _), own in texts.items() if half == number
        )
        file.write_text("".join(rows))
    (options.folder / "planted.json").write_text(json.dumps([names[change.word] for change in changes]))
    timed(COMMAND, "run", *files, "--out", options.folder / "run", "--until", "split")


def command(options: argparse.Namespace) -> None:
    truth = set(json.loads((options.folder / "planted.json").read_text()))
    groups = ["--group", "a=a.jsonl", "--group", "b=b.jsonl"]
    with TemporaryDirectory() as out:
        cost = timed(COMMAND, "compare", options.folder / "run", *groups, "--out", out, "--json")
    found = {row["word"] for row in json.loads(cost.output) if row["significant"]}
    print(f"wordkiln compare: {len(found & truth)} found, {len(found - truth)} false {sorted(found - truth)}")
    print(f"{cost.seconds:.1f} s, {cost.peak_megabytes:.0f} MB in the largest process")


def gensim(options: argparse.Namespace) -> None:
    """Its time leaves out tokenising, as the command's does, and any test of significance."""
    corpus = Corpus.read(options.folder / "run")
    names = json.loads((options.folder / "planted.json").read_text())
    truth = {corpus.vocabulary.names.index(name) for name in names}
    first_half = (options.folder / "a.jsonl").read_text().count("\n")
    groups = (np.arange(len(corpus.documents)) >= first_half).astype(np.int64)
    assert len(set(corpus.documents)) == len(groups)
    with TemporaryDirectory() as folder:
        halves, started = write_halves(corpus, groups, Path(folder)), time.perf_counter()
        scores = aligned_spaces(halves, is_skipgram=options.methods == ["skipgram"])
        seconds = time.perf_counter() - started
    best = _among_the_first(scores, truth, corpus, groups)
    print(
        f"gensim and Procrustes: {best} of its first {PLANTED}, {seconds:.1f} s on {os.cpu_count()} threads"
    )


def _trial(corpus: Corpus, seed: int, options: argparse.Namespace) -> tuple[Corpus, np.ndarray, set[int]]:
    generator = np.random.default_rng(seed)
    groups = corpus.random_groups(0.5, generator)
    changes = corpus.draw_changes(groups, generator, options.least_uses)
    return corpus.planted(changes, groups, generator), groups, {change.word for change in changes}


def _among_the_first(scores: dict[int, float], truth: set[int], corpus: Corpus, groups: np.ndarray) -> int:
    """A ranking has no threshold, so it is told how many changes there are."""
    size = len(corpus.vocabulary.names) + 1
    halves = (
        np.bincount(corpus.ids[corpus.of_tokens(groups == half)] + 1, minlength=size) for half in (0, 1)
    )
    fewest = np.minimum(*halves)[1:]
    ranked = sorted(scores, key=scores.get, reverse=True)
    return max(
        len(truth.intersection([w for w in ranked if fewest[w] >= floor][:PLANTED])) for floor in FLOORS
    )


def main() -> None:
    trials = {trial.__name__: trial for trial in (null, thinned, planted, methods, plant, command, gensim)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("trial", choices=trials)
    parser.add_argument("run", type=Path, nargs="?")
    parser.add_argument("--folder", type=Path)
    parser.add_argument("--seeds", type=int, nargs="+", default=range(301, 321))
    parser.add_argument("--share", type=float, default=0.5, help="of the documents, in the second group")
    parser.add_argument("--halves-of", default="document", help="the field whose values `null` divides")
    parser.add_argument("--sample", type=int, help="of those values, how many each trial draws")
    parser.add_argument("--no-fields", action="store_true", help="hide the run's fields from the test")
    parser.add_argument("--where", action="append")
    parser.add_argument("--control", action="append")
    parser.add_argument("--least-uses", type=int, default=200, help="of a planted word, in the whole corpus")
    every_method = ["averaged", "shared", "cbow", "skipgram"]
    parser.add_argument("--methods", nargs="+", choices=every_method, default=every_method)
    options = parser.parse_args()
    describe_machine()
    trials[options.trial](options)


if __name__ == "__main__":
    main()
