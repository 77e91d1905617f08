"""How many of a field's standard terms the term finder finds, and samples of what it finds, to be read.

    python benchmarks/terms.py RUN benchmarks/linguistics_terms.txt [--against RUN]

A listed term counts if the run's tokens have it 50 times, in the singular or with an -s, -es or -ies. It is
found only if it is a headword in the list's own spelling.
"""

import argparse
import random
import re
from functools import partial
from pathlib import Path

import wordkiln
from wordkiln.analysis.terms.finder import find_terms
from wordkiln.workers.analysis import running

LEAST_USES, SAMPLE = 50, 50


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("run", type=Path)
    parser.add_argument("terms", type=Path)
    parser.add_argument("--against", type=Path)
    options = parser.parse_args()
    corpus = wordkiln.open(options.run)
    found = find_terms(corpus, partial(running, corpus), options.against and wordkiln.open(options.against))
    text = " ".join(word for shard in corpus.shards() for word in shard.tokens().forms.to_list()).lower()

    def uses(term: str) -> int:
        return len(re.findall(f" {re.escape(term.removesuffix('y'))}(?:y|ies|e?s)?(?= )", text))

    listed = [line for line in options.terms.read_text().splitlines() if not line.startswith("#")]
    frequent = [term for term in listed if uses(term) >= LEAST_USES]
    missed = [term for term in frequent if term not in found]
    print(f"Found {len(frequent) - len(missed)} of the {len(frequent)} terms with {LEAST_USES} uses.")
    print("Missed:", "; ".join(missed))
    terms = [term.text for term in found.values() if not term.is_name]
    print(f"{len(terms):,} terms, and {len(found) - len(terms):,} names.")
    print("The most frequent:", "; ".join(terms[:SAMPLE]))
    print("At random:", "; ".join(random.Random(0).sample(terms, min(SAMPLE, len(terms)))))


if __name__ == "__main__":
    main()
