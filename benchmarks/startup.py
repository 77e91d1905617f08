"""A run's fixed cost: a little text to a skip-gram model, beside a script of NLTK and gensim.

It also times the WordNet baselines. A figure is the median of whole commands, after one to fill the caches.
"""

import argparse
import shutil
import statistics
import sys
import tempfile
from pathlib import Path

from measure import COMMAND, describe_machine, timed

# With wordkiln's settings for skip-gram. It needs NLTK's punkt_tab.
_SCRIPT = """
import os, sys
from gensim.models import Word2Vec
from nltk import sent_tokenize, word_tokenize
sentences = [
    [word.lower() for word in word_tokenize(sentence, preserve_line=True)]
    for paragraph in open(sys.argv[1], encoding="utf-8")
    for sentence in sent_tokenize(paragraph)
]
options = dict(sg=1, vector_size=100, window=5, negative=5, sample=1e-3, min_count=5, epochs=5)
Word2Vec(sentences, workers=len(os.sched_getaffinity(0)), **options).wv.save(sys.argv[2])
"""
_API = "import sys, wordkiln; wordkiln.run(sys.argv[1], sys.argv[2], model='skipgram', until='train')"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", type=Path, help="English text with a paragraph on each line, such as 1 MB.")
    parser.add_argument("--earlier", type=Path, help="An earlier release's wordkiln command.")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    describe_machine()
    with tempfile.TemporaryDirectory() as scratch:
        text, out, tiny = options.text, Path(scratch, "out"), Path(scratch, "tiny.txt")
        tiny.write_text(text.read_text(encoding="utf-8")[:20_000], encoding="utf-8")
        cases = {
            "NLTK and gensim": [sys.executable, "-c", _SCRIPT, text, Path(scratch, "vectors.kv")],
            "wordkiln.run, to the model": [sys.executable, "-c", _API, text, out],
        }
        for name, command in {"wordkiln": COMMAND, "earlier": options.earlier}.items():
            if command:
                run = [command, "run", "--out", out, "--model", "skipgram"]
                cases[f"{name}, 20 kB to the model"] = [*run, tiny, "--until", "train"]
                cases[f"{name}, to the model"] = [*run, text, "--until", "train"]
                cases[f"{name}, to the report"] = [*run, text]
                for baseline in ("wordnet:path", "wordnet:wup"):
                    cases[f"{name}, {baseline}"] = [command, "evaluate", baseline, "--benchmark", "simlex999"]
        for name, line in cases.items():
            seconds = []
            for _ in range(1 + options.repeats):
                shutil.rmtree(out, ignore_errors=True)
                seconds.append(timed(*line, quiet=True).seconds)
            print(f"{name}: {statistics.median(seconds[1:]):.2f} s", flush=True)


if __name__ == "__main__":
    main()
