"""How long it takes to index a run and to query it, through the command line and Python, beside other tools.

    python benchmarks/search.py RUN [--index] [--peers duckdb treesearch conc]

`--index` deletes the run's index and builds it again. The peers must be installed. DuckDB reads the run's own
Parquet, and the other two get an export of it in a temporary folder, which is not counted in their time.
"""

import argparse
import shutil
import statistics
import tempfile
import time
from collections import Counter
from pathlib import Path

from measure import COMMAND, describe_machine, timed

import wordkiln

# Nouns and verbs from rare to common, none of which the code was tuned on.
NOUNS = ["lantern", "treaty", "river", "school", "year"]
VERBS = ["kindle", "repeal", "borrow", "build", "make"]
SENTENCES_PER_FILE = 20_000
COMMANDS = [
    ["search", "river"],
    ["search", "of the"],
    ["search", '[upos="ADJ"] [lemma="river"]', "--count-by", "word"],
    ["search", 'v:[] -dobj-> [lemma="tax"]; !-neg-> _', "--count-by", "v"],
    ["search", '[word=".*ness"]'],
    ["search", '[lemma="be"]'],
    ["sketch", "tax"],
    ["sketch", "take"],
    ["sketch", "be"],
]


def median_seconds(ask, words):
    times = []
    for word in words:
        started = time.perf_counter()
        ask(word)
        times.append(time.perf_counter() - started)
    return statistics.median(times)


def own_questions(corpus):
    """By name: a function of a word, and the words. Each gives its answer as Python objects."""

    def search(template, **options):
        return lambda word: list(wordkiln.search(corpus, template.replace("WORD", word), **options))

    return {
        "20 lines of a word": (search('"WORD"%c', limit=20), NOUNS),
        "a verb's objects": (search('[lemma="WORD"] -dobj-> o:[]', count_by="o.lemma"), VERBS),
        "adjectives before a noun": (search('a:[upos="ADJ"] [lemma="WORD"]', count_by="a.lemma"), NOUNS),
        "a noun's collocates": (lambda word: list(wordkiln.sketch(corpus, word)), NOUNS),
    }


def duckdb_questions(run, scratch):
    import duckdb

    parses = f"read_parquet('{run}/parses/*.parquet')"

    def ask(sql):
        return lambda word: duckdb.execute(sql.replace("PARSES", parses), {"word": word}).fetchall()

    pairs = "from PARSES a join PARSES b on a.sentence = b.sentence and"
    return {
        "20 lines of a word": ask(
            "with hits as materialized (select sentence from PARSES where lower(form) = $word) "
            "select text, document, (select count(*) from hits) "
            f"from read_parquet('{run}/sentences/*.parquet') "
            "where sentence in (select sentence from hits order by sentence limit 20)"
        ),
        "a verb's objects": ask(
            f"select b.lemma, count(*) {pairs} b.head = a.token where a.lemma = $word and b.deprel = 'dobj' "
            "group by all order by 2 desc"
        ),
        "adjectives before a noun": ask(
            f"select b.lemma, count(*) {pairs} b.token = a.token - 1 where a.lemma = $word "
            "and b.upos = 'ADJ' group by all order by 2 desc"
        ),
        "a noun's collocates": ask(
            f"select b.deprel, b.lemma, count(*) {pairs} b.head = a.token where a.lemma = $word group by all "
            f"union all select a.deprel, b.lemma, count(*) {pairs} a.head = b.token where a.lemma = $word "
            "group by all"
        ),
    }


def treesearch_questions(run, scratch):
    import treesearch

    # It searches several files side by side.
    if not (scratch / "trees").exists():
        (scratch / "trees").mkdir()
        sentences = wordkiln.export(run, "conllu", scratch / "all.conllu").read_text().split("\n\n")[:-1]
        for first in range(0, len(sentences), SENTENCES_PER_FILE):
            text = "\n\n".join(sentences[first : first + SENTENCES_PER_FILE])
            (scratch / "trees" / f"{first}.conllu").write_text(text + "\n\n")

    def ask(pattern):
        def count(word):
            query = treesearch.compile_query("MATCH { " + pattern.replace("WORD", word) + " }")
            found = treesearch.search(f"{scratch}/trees/*.conllu", query)
            return Counter(tree.word(match["X"]).lemma for tree, match in found)

        return count

    return {
        "a verb's objects": ask('W [lemma="WORD"]; X []; W -[dobj]-> X;'),
        "adjectives before a noun": ask('W [lemma="WORD"]; X [upos="ADJ"]; X < W;'),
    }


def conc_questions(run, scratch):
    """It has no parses, so its collocates are those of a window."""
    from conc.conc import Conc
    from conc.corpus import Corpus

    if not (scratch / "text.corpus").exists():
        (scratch / "text").mkdir()
        for shard in wordkiln.open(run).shards():
            texts = shard.texts()
            for first in range(0, len(texts), 500):
                (scratch / "text" / f"{shard.name}-{first}.txt").write_text(
                    " ".join(texts[first : first + 500])
                )
        parser = str(wordkiln.open(run).manifest.parser.folder)
        Corpus(name="text").build_from_files(f"{scratch}/text", f"{scratch}/", model=parser)
    conc = Conc(Corpus().load(f"{scratch}/text.corpus"))
    return {
        "20 lines of a word": lambda word: conc.concordance(word, page_size=20).to_frame(),
        "a noun's collocates": lambda word: conc.collocates(word).to_frame(),
    }


PEERS = {"duckdb": duckdb_questions, "treesearch": treesearch_questions, "conc": conc_questions}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("run", type=Path)
    parser.add_argument("--index", action="store_true")
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=[])
    parser.add_argument("--keep", type=Path, help="a folder to keep the peers' copies in, for this run only")
    arguments = parser.parse_args()
    describe_machine()
    run, corpus = arguments.run, wordkiln.open(arguments.run)
    if arguments.index:
        shutil.rmtree(run / "index", ignore_errors=True)
        cost = timed(COMMAND, "search", run, "lantern", "--count")
        size = sum(path.stat().st_size for path in run.glob("index/*/*")) / corpus.token_count
        print(f"index: {cost.seconds:.1f} s, {cost.peak_megabytes:.0f} MB, {size:.1f} bytes a token")
    for name, *rest in COMMANDS:
        cost = timed(COMMAND, name, run, *rest)
        print(f"{name} {' '.join(rest)}: {cost.seconds:.2f} s, {cost.peak_megabytes:.0f} MB")

    wordkiln.search(corpus, "harbour", count=True)
    own = own_questions(corpus)
    seconds = {question: median_seconds(ask, words) for question, (ask, words) in own.items()}
    for question in own:
        print(f"Python, {question}: {1000 * seconds[question]:.0f} ms")
    for peer in arguments.peers:
        with tempfile.TemporaryDirectory() as scratch:
            for question, ask in PEERS[peer](run, arguments.keep or Path(scratch)).items():
                taken = median_seconds(ask, own[question][1])
                print(f"{peer}, {question}: {1000 * taken:.0f} ms, {taken / seconds[question]:.0f} times")


if __name__ == "__main__":
    main()
