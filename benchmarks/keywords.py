"""Placebos, power, coverage and speed of `keywords`, through the code that the command uses.

    python benchmarks/keywords.py placebo RUN [--halves FIELD] [--hide-fields]
    python benchmarks/keywords.py power RUN
    python benchmarks/keywords.py coverage RUN [--halves FIELD]
    python benchmarks/keywords.py speed RUN [--group NAME=GLOB]...

Each trial puts the documents, or the values of a field, in two random halves. `power` takes half the uses of
50 words from one half. `coverage` does that to every word of 200 uses, so that the true log ratio is -1.
`speed` times the command once the run is indexed, by default on files that end in an even or an odd digit.
"""

import argparse
from dataclasses import replace

import numpy as np
from measure import COMMAND, describe_machine, timed

import wordkiln
from wordkiln.analysis.design.design import design_of
from wordkiln.analysis.design.rates import compare_rates
from wordkiln.analysis.keywords.counting import ItemCounts
from wordkiln.api.index import open_indexed
from wordkiln.pipeline.corpus.groups import Groups
from wordkiln.workers.analysis import running

MIN_COUNT, PLANTED, LEAST_PLANTED_USES, LEAST_COVERED_USES = 20, 50, 1000, 200


def trials(arguments):
    """For each: a source of random numbers, the design that is found by default, and its counts."""
    corpus, index = open_indexed(arguments.run, arguments.where)
    values = (
        corpus.field(arguments.halves).of_document if arguments.halves else np.arange(len(corpus.documents))
    )
    if arguments.hide_fields:
        corpus.documents = replace(corpus.documents, fields={})
    for seed in range(arguments.seed, arguments.seed + arguments.trials):
        random = np.random.default_rng(seed)
        halves = np.append(random.permutation(values.max() + 1) % 2, -1)
        design = design_of(corpus, index, Groups(["a", "b"], halves[values], False))
        if seed == arguments.seed:
            print(design.description)
        yield random, design, ItemCounts(design, "words", MIN_COUNT, running).counts


def halved(random, design, counts, words):
    """The first group loses each use of these words by the toss of a coin."""
    is_halved = np.repeat(design.groups == 0, np.diff(counts.indptr)) & np.isin(counts.indices, words)
    counts.data[is_halved] = random.binomial(counts.data[is_halved], 0.5)
    counts.eliminate_zeros()
    return compare_rates(counts, design.sizes, design)


def placebo(arguments):
    found = [
        compare_rates(counts, design.sizes, design).is_significant.sum()
        for _, design, counts in trials(arguments)
    ]
    print(f"{np.count_nonzero(found)} of {len(found)} trials found anything, and none more than {max(found)}")


def power(arguments):
    found, false = [], []
    for random, design, counts in trials(arguments):
        planted = random.choice(
            np.flatnonzero(counts.sum(axis=0) >= LEAST_PLANTED_USES), PLANTED, replace=False
        )
        is_significant = halved(random, design, counts, planted).is_significant
        found.append(is_significant[planted].sum())
        false.append(is_significant.sum() - found[-1])
    print(
        f"{np.mean(found):.1f} of {PLANTED} ({min(found)} to {max(found)}), and {np.mean(false):.1f} others"
    )


def coverage(arguments):
    shares = []
    for random, design, counts in trials(arguments):
        words = np.flatnonzero(counts.sum(axis=0) >= LEAST_COVERED_USES)
        test = halved(random, design, counts, words)
        shares.append(np.mean((test.lows[words] <= -1) & (test.highs[words] >= -1)))
    print(f"{np.mean(shares):.1%} cover (standard error {np.std(shares) / len(shares) ** 0.5:.1%})")


def speed(arguments):
    describe_machine()
    corpus = wordkiln.open(arguments.run)
    wordkiln.search(corpus, "lantern", count=True)
    groups = [f"--group={group}" for group in arguments.group or ["even=*[02468].*", "odd=*[13579].*"]]
    kinds = [["--items", kind] for kind in ("lemmas", "terms") if corpus.has_trees]
    for options in ([], ["--unit", "document"], ["--json"], *kinds):
        cost = timed(COMMAND, "keywords", arguments.run, *groups, *options)
        print(f"keywords {' '.join(options)}: {cost.seconds:.1f} s, {cost.peak_megabytes:.0f} MB")


def main():
    measures = {measure.__name__: measure for measure in (placebo, power, coverage, speed)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("run")
    parser.add_argument("--halves", metavar="FIELD")
    parser.add_argument("--hide-fields", action="store_true")
    parser.add_argument("--group", action="append")
    parser.add_argument("--where", action="append", default=[])
    parser.add_argument("--trials", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    measures[arguments.measure](arguments)


if __name__ == "__main__":
    main()
