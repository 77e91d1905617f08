"""Whether a run's tests of its own corpus order models as outside tasks do, and as unseen text does."""

import argparse
import gzip
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
from scipy.stats import spearmanr

import wordkiln
from wordkiln.models.evaluation.results import compare, measure
from wordkiln.models.evaluation.suite import Suite
from wordkiln.models.evaluation.tasks import LABELLED_WORDS, PASSAGES, Task
from wordkiln.pipeline.corpus.self_tests import ends_of, passage_pairs, word_classes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", help="the run that the models were trained on")
    parser.add_argument("unseen", help="a run of other text of the same kind, up to `split`")
    parser.add_argument("models", nargs="+", type=Path)
    parser.add_argument("--benchmark", action="append", required=True, help="an outside task on texts")
    parser.add_argument("--treebank", action="append", required=True, type=Path, help="a .conllu.gz file")
    given = parser.parse_args()

    corpus = wordkiln.open(given.run)
    suite = Suite(corpus.settings.lang)
    suite.add_benchmarks(given.benchmark, must_fetch=True)
    outside = suite.names
    for prefix, text in (("", corpus), ("unseen ", wordkiln.open(given.unseen))):
        sentences = np.random.default_rng(0).choice(text.sentence_starts[-1], 2000, replace=False)
        suite.tasks.append(passages(f"{prefix}documents", passage_pairs(text.shards())))
        suite.tasks.append(passages(f"{prefix}short rows", ends_of(text.texts(sentences))))
    suite.tasks.append(words("word classes", word_classes(corpus.shards())))
    suite.tasks.append(words("treebank", usual_tags(given.treebank)))

    measured = {path.name: measure(path.name, wordkiln.load_vectors(path), suite) for path in given.models}
    scores = defaultdict(list)
    for row in compare(suite, measured).tasks:
        scores[row.benchmark].append(100 * row.score_shared)
    print("model", *scores, sep=" | ")
    for number, model in enumerate(measured):
        print(model, *(f"{each[number]:.1f}" for each in scores.values()), sep=" | ")
    compared = [(own, other) for own in ("documents", "short rows") for other in (f"unseen {own}", *outside)]
    for own, other in [*compared, ("word classes", "treebank")]:
        agreement = spearmanr(scores[own], scores[other]).statistic
        is_same = np.argmax(scores[own]) == np.argmax(scores[other])
        print(f"{own} and {other}: {agreement:.2f}, with {'the same' if is_same else 'another'} leader")


def passages(name: str, pairs: list[tuple[str, str]]) -> Task:
    return Task(name, PASSAGES, [first for first, _ in pairs], partners=[last for _, last in pairs])


def words(name: str, classes: dict[str, str]) -> Task:
    return Task(name, LABELLED_WORDS, list(classes), labels=list(classes.values()))


def usual_tags(treebanks: list[Path]) -> dict[str, str]:
    """The tag that people gave each word most often: the treebank's own, or else the universal one."""
    tags = defaultdict(Counter)
    for path in treebanks:
        with gzip.open(path, "rt", encoding="utf-8") as file:
            for cells in (line.split("\t") for line in file):
                if cells[0].isdigit() and cells[1].isalpha():
                    tags[cells[1].lower()][cells[3] if cells[4] == "_" else cells[4]] += 1
    return {word: counts.most_common(1)[0][0] for word, counts in tags.items()}


if __name__ == "__main__":
    main()
