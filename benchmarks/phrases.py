"""`--phrases auto` beside gensim's `Phrases`: the time to find phrases, and how many are known ones.

    python benchmarks/phrases.py RUN [--titles WIKIEXTRACTOR_FOLDER]... [--shards N]

RUN is an English run that has been parsed. Both sides work on one thread, and are timed by processor time.
wordkiln runs its stage's own tasks, from reading the shards to writing the list. gensim gets the same
sentences as lists of lower-cased tokens that are already in memory, and makes one pass.
"""

import argparse
import bz2
import html
import re
import tempfile
import time
from pathlib import Path

import pyarrow as pa
from gensim.models.phrases import ENGLISH_CONNECTOR_WORDS, Phrases, npmi_scorer
from measure import describe_machine

from wordkiln.arrays import ceil_div
from wordkiln.formats.array_files import read_table
from wordkiln.formats.counts import SHARDS_PER_ID_FILE
from wordkiln.formats.run_folder import RunFolder
from wordkiln.formats.shards import Strings
from wordkiln.models.wordnet.lexicon import load_lexicon
from wordkiln.normalization import WordSettings
from wordkiln.pipeline.corpus.words import WordReader
from wordkiln.pipeline.counting import counters
from wordkiln.pipeline.phrases.candidates import ANNOTATIONS, CandidateCounter, keep_frequent
from wordkiln.pipeline.phrases.languages import term_rules
from wordkiln.workers.stages.phrases import write_chosen

MIN_COUNT = 5


def known_phrases(folders: list[Path]) -> set[str]:
    """WordNet's entries, and the titles of WikiExtractor's articles without their "(film)"."""
    known = {word.replace("_", " ") for word in load_lexicon("en").words}
    for path in (path for folder in folders for path in sorted(folder.glob("*.bz2"))):
        titles = re.findall(
            r'^<doc .*title="(.*)">$', bz2.decompress(path.read_bytes()).decode(), re.MULTILINE
        )
        known |= {html.unescape(title).lower().partition(" (")[0] for title in titles}
    return known


def by_wordkiln(reader: WordReader, shards: list[str], uses_parses: bool) -> tuple[list[str], float]:
    counter = CandidateCounter("en", reader.settings.rule)
    groups = [shards[at : at + SHARDS_PER_ID_FILE] for at in range(0, len(shards), SHARDS_PER_ID_FILE)]
    with tempfile.TemporaryDirectory() as scratch:
        maps = [Path(scratch, f"map-{number}") for number in range(len(groups))]
        sums = [Path(scratch, f"sum-{number}") for number in range(ceil_div(len(groups), 4))]
        candidates, chosen = Path(scratch, "candidates"), Path(scratch, "phrases")
        started = time.process_time()
        for group, path in zip(groups, maps, strict=True):
            texts = (
                reader.trees(name, ANNOTATIONS) if uses_parses else reader.tokens(name) for name in group
            )
            counter.write(texts, len(sums), path)
        for number, path in enumerate(sums):
            keep_frequent(MIN_COUNT, maps, number, path)
        counters.merge_partitions(sums, candidates)
        write_chosen(candidates, "en", MIN_COUNT, chosen)
        return read_table(chosen)["phrase"].unique().to_pylist(), time.process_time() - started


def by_gensim(reader: WordReader, shards: list[str]) -> tuple[dict[str, list[str]], float]:
    """For each way to score, all its phrases of words, best first. Only the default way is timed."""
    sentences = []
    for tokens in map(reader.tokens, shards):
        words = Strings([form.lower() for form in tokens.forms.table], tokens.forms.ids).to_list()
        sentences += [words[first:end] for first, end in tokens.spans()]
    started = time.process_time()
    model = Phrases(sentences, MIN_COUNT, delimiter="\t", connector_words=ENGLISH_CONNECTOR_WORDS)
    model.export_phrases()
    seconds = time.process_time() - started

    def ranked() -> list[str]:
        scores = model.export_phrases()
        best_first = [phrase.replace("\t", " ") for phrase in sorted(scores, key=scores.get, reverse=True)]
        # wordkiln proposes no numbers or punctuation, so gensim is not charged with its own.
        return [phrase for phrase in best_first if all(word[:1].isalpha() for word in phrase.split(" "))]

    # Rarer rows can be no phrase by either score, and only slow the ranking down.
    model.vocab = {key: count for key, count in model.vocab.items() if count >= MIN_COUNT}
    model.threshold = 1e-9
    rankings = {"default score": ranked()}
    model.scoring = npmi_scorer
    return rankings | {"NPMI": ranked()}, seconds


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("run", type=Path)
    parser.add_argument("--titles", type=Path, action="append", default=[])
    parser.add_argument("--shards", type=int, help="Use only the run's first shards.")
    options = parser.parse_args()
    describe_machine()
    pa.set_cpu_count(1)
    run = RunFolder.open(options.run)
    shards = sorted(path.stem for path in run.all_parses.glob("*.parquet"))[: options.shards]
    reader = WordReader(run, WordSettings(lang="en", clean="careful"))
    ours = {"tokens": by_wordkiln(reader, shards, False), "parses": by_wordkiln(reader, shards, True)}
    rankings, their_seconds = by_gensim(reader, shards)
    known = known_phrases(options.titles)

    rules = term_rules("en")

    def entries(phrase: str) -> set[str]:
        """gensim's plurals are not held against it."""
        return known & {phrase, *map(" ".join, rules.singulars(phrase.split()))}

    def hits(phrases: list[str]) -> str:
        found = len({min(own, key=len) for own in map(entries, phrases) if own})
        return f"{found:,} of {len(phrases):,} ({found / max(len(phrases), 1):.1%})"

    print(f"gensim: {their_seconds:.1f} s")
    for given, (phrases, seconds) in ours.items():
        print(f"wordkiln, from {given}: {seconds:.1f} s, {their_seconds / seconds:.1f}x as fast")
        print(f"  known: {hits(phrases)}")
        for scoring, ranking in rankings.items():
            print(f"  gensim's best by {scoring}: {hits(ranking[: len(phrases)])}")


if __name__ == "__main__":
    main()
