"""A parser's lemmas against a treebank's, before and after the corpus has corrected them.

    python benchmarks/lemmas.py RUN TREEBANK.conllu.gz [--listed N]

RUN has been parsed by a spaCy pipeline, which parses the treebank's sentences too. The evidence is first
those sentences alone, and then RUN as well. Lemmas are compared in small letters, for the tokens that the
parser cuts as the treebank does. RUN's commonest corrections are listed last.
"""

import argparse
import math
import time
from collections.abc import Iterator
from pathlib import Path

import conllu
from xopen import xopen

import wordkiln
from wordkiln.formats.shards import Trees
from wordkiln.pipeline.corpus.lemmas import corrected, count_lemmas, lemma_corrections
from wordkiln.pipeline.corpus.shard import count_lemmas_of
from wordkiln.pipeline.counting.counters import summed
from wordkiln.pipeline.parsers.loading import load_parser


def gold_lemmas(sentence: conllu.TokenList) -> dict[tuple[int, str], str]:
    """By the characters before a word, spaces aside, and its form."""
    found, start, skipped = {}, 0, 0
    for word in sentence:
        if isinstance(word["id"], tuple):
            first, mark, last = word["id"]
            parts = [each["form"] for each in sentence if each["id"] in range(first, last + 1)]
            # The words of a contraction such as `do`, for `de o`, are not in the text.
            if mark == "-" and "".join(parts) != word["form"]:
                start, skipped = start + len(word["form"]), last
        elif word["id"] > skipped:
            found[start, word["form"]] = word["lemma"]
            start += len("".join(word["form"].split()))
    return found


def judged(trees: Trees, sentences: list[conllu.TokenList]) -> Iterator[bool]:
    forms, lemmas = trees.tokens.forms.to_list(), trees.annotations["lemma"].to_list()
    for sentence, (first, end) in zip(sentences, trees.tokens.spans(), strict=True):
        gold, start = gold_lemmas(sentence), 0
        for form, lemma in zip(forms[first:end], lemmas[first:end], strict=True):
            if (right := gold.get((start, form), "_")) != "_":
                yield lemma.lower() == right.lower()
            start += len(form)


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("run", type=Path)
    options.add_argument("treebank", type=Path)
    options.add_argument("--listed", type=int, default=20)
    arguments = options.parse_args()
    corpus = wordkiln.open(arguments.run)
    parser = corpus.manifest.parser
    with xopen(arguments.treebank, encoding="utf-8") as file:
        sentences = conllu.parse(file.read())
    texts = [" ".join(sentence.metadata["text"].split()) for sentence in sentences]
    trees = load_parser(Path(parser.folder), ["lemma", "upos"]).parse(texts, math.inf)
    before = list(judged(trees, sentences))
    print(f"{len(before):,} tokens, {sum(before) / len(before):.2%} right as parsed")

    own, of_run = count_lemmas(trees), count_lemmas_of(corpus.shards(parsed=True, corrected=False))
    for name, counts in {"the treebank's text": own, "the run too": summed([own, of_run])}.items():
        after = list(judged(corrected(trees, lemma_corrections(counts, parser)), sentences))
        changes = [new - old for old, new in zip(before, after, strict=True)]
        accuracy = sum(after) / len(after)
        print(f"by {name}: {accuracy:.2%}, {changes.count(1)} mended and {changes.count(-1)} spoilt")

    started = time.process_time()
    corrections = lemma_corrections(of_run, parser)
    seconds = time.process_time() - started
    uses = corrections.join(of_run, ["form", "upos", "lemma"]).sort_by([("count", "descending")])
    print(f"{len(uses):,} corrections of {sum(uses['count'].to_pylist()):,} tokens, in {seconds:.2f} s")
    for row in uses[: arguments.listed].to_pylist():
        print("{count:7,} {form} {upos}: {lemma} -> {better}".format(**row))


if __name__ == "__main__":
    main()
