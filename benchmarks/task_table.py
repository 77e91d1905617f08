"""English models on every kind of task, as `evaluate` scores them: the table of docs/blend.md."""

import argparse
from collections import Counter, defaultdict
from pathlib import Path

from own_tests import passages, usual_tags, words

import wordkiln
from wordkiln.models.evaluation.results import compare, measure
from wordkiln.models.evaluation.suite import Suite
from wordkiln.pipeline.corpus.self_tests import passage_pairs

# Google's sections, by the column that they are summed in.
ANALOGY_COLUMNS = {
    "family": "family",
    **dict.fromkeys(["capital-world", "city-in-state"], "places"),
    **dict.fromkeys(["gram3-comparative", "gram5-present-participle", "gram7-past-tense"], "forms"),
    **dict.fromkeys(["gram8-plural", "gram9-plural-verbs"], "forms"),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of test data")
    parser.add_argument("unseen", help="a run of other text, up to `split`, whose documents are to be found")
    parser.add_argument("models", nargs="+", type=Path)
    given = parser.parse_args()

    files = ["benchmarks/men.csv", "benchmarks/rw.csv", "tasks/warriner.csv.gz:V.Mean.Sum"]
    files += ["tasks/stsb-en-dev.csv", "tasks/trec.csv.gz", "tasks/r8.csv.gz"]
    suite = Suite("en")
    suite.add_benchmarks(["simlex999", "questions-words", *(given.data / f for f in files)], must_fetch=True)
    suite.tasks.append(words("tags", usual_tags(sorted(given.data.glob("ud/en_ewt-*.gz")))))
    suite.tasks.append(passages("documents", passage_pairs(wordkiln.open(given.unseen).shards())))
    measured = {
        str(path): measure(str(path), wordkiln.load_vectors(path), suite, analogy_methods=["3cosadd"])
        for path in given.models
    }
    evaluation = compare(suite, measured)

    table = defaultdict(dict)
    for row in evaluation.similarity:
        table[row.model][row.benchmark] = row.spearman_shared
    correct, covered = Counter(), Counter()
    for row in evaluation.analogies:
        if column := ANALOGY_COLUMNS.get(row.section):
            correct[row.model, column] += row.correct
            covered[row.model, column] += row.covered
    for (model, column), count in covered.items():
        table[model][column] = correct[model, column] / max(count, 1)
    for row in evaluation.tasks:
        table[row.model][row.benchmark] = row.score_shared
    print("model", *next(iter(table.values())), sep=" | ")
    for model, scores in table.items():
        print(model, *(f"{100 * score:.1f}" for score in scores.values()), sep=" | ")


if __name__ == "__main__":
    main()
