"""How well `propose` finds and places words that are taken out of WordNet, and how long it takes.

    python benchmarks/propose.py RUN [--model VECTORS] [--teacher hf:NAME] [--hidden N] [--seed N]
    python benchmarks/propose.py RUN [--model VECTORS] --time

The hidden words are drawn from WordNet's nouns, verbs and terms that the corpus has often enough, mostly in
lower case, and that have no hyponyms, as a new word has none. They go with their synsets and their other
forms, before anything is counted or fitted. A hypernym is right if it is a direct one of any of their senses.
"""

import argparse
import os
import random
import tempfile
from functools import partial
from pathlib import Path

from measure import COMMAND, describe_machine, timed

from wordkiln.analysis.propose.frequencies import count_words, usages_in
from wordkiln.analysis.propose.known import KnownWords
from wordkiln.analysis.propose.occurrences import TERM
from wordkiln.analysis.propose.proposals import Request, default_min_count, find_proposals, frequency_table
from wordkiln.api.run_model import chosen_model
from wordkiln.api.sources import opened
from wordkiln.models.encoder import Encoder
from wordkiln.models.wordnet.lexicon import load_wordnet
from wordkiln.pipeline.corpus.reader import Corpus
from wordkiln.workers.analysis import running
from wordkiln.workers.state.reading import open_catalog


def draw_hidden(corpus, count, seed):
    """By word and part of speech, the ids of its hypernyms."""
    wordnet = load_wordnet(corpus.settings.lang)
    known, counts, above = (
        KnownWords(wordnet),
        frequency_table(corpus, partial(running, corpus), wordnet),
        wordnet.matrix("hypernym"),
    )
    parents = set(above.nonzero()[1].tolist())
    least, answers = default_min_count(count_words(counts)), {}
    for usage in usages_in(counts, least):
        part = "n" if usage.part_of_speech == TERM else usage.part_of_speech
        if part not in ("n", "v") or usage.count < least or 2 * usage.lower_case < usage.count:
            continue
        all_senses = [synset for each in "nvar" for synset in known.synsets(usage.lemma, each)]
        if (senses := known.synsets(usage.lemma, part)) and parents.isdisjoint(all_senses):
            hypernyms = [wordnet.synset(number) for number in above[senses].nonzero()[1]]
            if ids := {synset.id for synset in hypernyms if synset.lemmas}:
                answers[usage.lemma, part] = ids
    drawn = random.Random(seed).sample(sorted(answers), min(count, len(answers) // 3))
    return {key: answers[key] for key in drawn}


def measure_quality(arguments):
    catalog = open_catalog(arguments.run)
    corpus, vectors = Corpus(catalog), opened(chosen_model(catalog, arguments.model))
    answers = draw_hidden(corpus, arguments.hidden, arguments.seed)
    hidden = sorted({word.replace(" ", "_") for word, _ in answers})
    request = Request(hidden=tuple(hidden), teacher=Encoder(arguments.teacher) if arguments.teacher else None)
    proposals = find_proposals(corpus, partial(running, corpus), vectors, request)
    found = [each for each in proposals if (each.word, each.part_of_speech) in answers]
    found = [each for each in found if not each.respelling_of]

    def right(proposals, top):
        hits = sum(
            any(guess.synset.id in answers[each.word, each.part_of_speech] for guess in each.hypernyms[:top])
            for each in proposals
        )
        return f"{hits} of {len(proposals)} ({hits / max(len(proposals), 1):.0%})"

    for kind, is_term in (("word", False), ("term", True)):
        ours = [each for each in found if each.kind == kind]
        total = sum((" " in word) == is_term for word, _ in answers)
        print(f"{kind}s: {len(ours)} of {total} found; first {right(ours, 1)}; within five {right(ours, 5)}")
        for rule in ("by_head", "by_neighbor"):
            guesses = [(getattr(each, rule), answers[each.word, each.part_of_speech]) for each in ours]
            print(
                f"  {rule}: {sum(guess.id in ids for guess, ids in guesses if guess) / max(len(ours), 1):.0%}"
            )
    print(f"no confidence: first {right([each for each in found if each.confidence is None], 1)}")
    for low, high in ((0.7, 1), (0.5, 0.7), (0.3, 0.5), (-1, 0.3)):
        band = [each for each in found if each.confidence is not None and low < each.confidence <= high]
        kinds = (
            f"{kind}s {right([each for each in band if each.kind == kind], 1)}" for kind in ("word", "term")
        )
        print(f"confidence {max(low, 0)} to {high}: first {right(band, 1)}; {', '.join(kinds)}")


def measure_time(arguments):
    """From an empty cache, so that the first call also reads WordNet and compiles its kernels."""
    describe_machine()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["WORDKILN_CACHE"] = folder
        model = ["--model", arguments.model] if arguments.model else []
        for call in ("first", "later"):
            cost = timed(COMMAND, "propose", arguments.run, *model, "--out", Path(folder) / f"{call}.tsv")
            print(f"{call} call: {cost.seconds:.1f} s, {cost.peak_megabytes:.0f} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("run")
    parser.add_argument("--model")
    parser.add_argument("--teacher")
    parser.add_argument("--hidden", type=int, default=2500, help="at most a third of those that qualify")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--time", action="store_true")
    arguments = parser.parse_args()
    (measure_time if arguments.time else measure_quality)(arguments)
