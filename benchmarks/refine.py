"""What refining adds to models, what it costs, and whether it adds up with relation fitting."""

import argparse
import logging
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import fmean

import numpy as np
from measure import COMMAND, describe_machine, timed

import wordkiln
from wordkiln import Vectors
from wordkiln.api.sources import language_of

RELATION_METHODS = ["only-b", "3cosavg", "lrcos"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=["quality", "relations", "cost"])
    parser.add_argument("models", nargs="+", type=Path, help="such as one blend for each seed")
    parser.add_argument("--benchmark", action="append", help="the first is the one that is held out")
    parser.add_argument("--teacher")
    parser.add_argument("--lang")
    parser.add_argument("--words", type=int, action="append", default=[], help="for cost, further sizes")
    given = parser.parse_args()
    logging.getLogger("wordkiln").setLevel(logging.ERROR)
    lang = language_of(given.models, given.lang)
    if given.table == "quality":
        show_quality(given.models, given.benchmark or ["simlex999", "men", "rw"], given.teacher, lang)
    elif given.table == "relations":
        show_relations(given.models, lang)
    else:
        show_cost(given.models[0], given.words, lang)


def show_quality(models: list[Path], benchmarks: list[str], teacher: str | None, lang: str) -> None:
    rows = defaultdict(list)
    for path in models:
        bases = [("as given", "+ WordNet", path)]
        if teacher:
            bases.append(("+ a teacher", "+ both", wordkiln.refine(path, teacher=teacher)))
        for name, refined_name, base in bases:
            first, *others = spearmans(base, benchmarks)
            rows[name].append([first, np.nan, np.nan, np.nan, *others])
            first, *others = spearmans(wordkiln.refine(base, lexicon="wordnet", lang=lang), benchmarks)
            rows[refined_name].append([first, *_held_out(base, benchmarks[0], lang), *others])
    first_name, *other_names = (Path(each).stem for each in benchmarks)
    print(f"Spearman over the covered pairs, as the mean of {len(models)} models")
    print(
        "vectors",
        first_name,
        "its pairs held out",
        "random numbers",
        "its words removed",
        *other_names,
        sep=" | ",
    )
    for name, scores in rows.items():
        print(name, *("" if np.isnan(mean) else f"{mean:.3f}" for mean in np.mean(scores, axis=0)), sep=" | ")


def _held_out(base: Path | Vectors, benchmark: str, lang: str) -> list[float]:
    refined = wordkiln.refine(base, lexicon="wordnet", lang=lang, hold_out=benchmark)
    [control] = refined.provenance["refined"][-1]["controls"]
    return [*spearmans(refined, [benchmark]), control["random_numbers"], control["words_removed"]]


def spearmans(model: Path | Vectors, benchmarks: list[str]) -> list[float]:
    return [score.spearman or 0 for score in wordkiln.evaluate(model, benchmarks).similarity]


def show_relations(models: list[Path], lang: str) -> None:
    """Neither the refining nor the fit has seen a link of any question word."""
    cells = defaultdict(list)
    for path in models:
        refined = wordkiln.refine(path, lexicon="wordnet", lang=lang, hold_out="relations")
        for name, model in (("as given", wordkiln.load_vectors(path)), ("+ WordNet", refined)):
            for score in wordkiln.relations(model, RELATION_METHODS, lang=lang):
                cells[name, score.method].append(score.precision or 0)
    print("Precision at 1 in percent, as the mean over relations and models")
    print("vectors", *RELATION_METHODS, sep=" | ")
    for name in dict.fromkeys(name for name, _ in cells):
        print(name, *(f"{100 * fmean(cells[name, method]):.1f}" for method in RELATION_METHODS), sep=" | ")


def show_cost(path: Path, sizes: list[int], lang: str) -> None:
    describe_machine()
    model = wordkiln.load_vectors(path)
    with tempfile.TemporaryDirectory() as scratch:
        source, out = Path(scratch) / "source", Path(scratch) / "refined"
        for size in [len(model), *sizes]:
            wordkiln.save_vectors(_enlarged(model, size), source, force=True)
            options = ["--lexicon", "wordnet", "--lang", lang, "--out", out, "--force"]
            cost = timed(COMMAND, "refine", source, *options, quiet=True)
            print(f"{size:,} words | {cost.seconds:.1f} s | {cost.peak_megabytes:,.0f} MB", flush=True)


def _enlarged(model: Vectors, size: int) -> Vectors:
    """The vocabulary over and over with new endings, so that the search for lemmas has its full work."""
    rounds, rows = np.divmod(np.arange(size), len(model))
    words = [
        model.words[row] + (str(number) if number else "") for number, row in zip(rounds, rows, strict=True)
    ]
    return Vectors(words, model.matrix[rows])


if __name__ == "__main__":
    main()
