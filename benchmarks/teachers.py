"""What a teacher adds to a model, and whether words that it cannot know stay right.

python benchmarks/teachers.py MODEL TEACHER... [--benchmark NAME|PATH]... [--plant] [--sentences RUN]

--plant renames a tenth of the first benchmark's words, to nonsense and then to other real words, and scores
the pairs that hold one. --sentences also lets an encoder read each word in the run's own sentences.
"""

import argparse
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.stats import spearmanr

import wordkiln
from wordkiln.arrays import to_unit_length
from wordkiln.formats.counts import SENTENCE_END, Vocabulary
from wordkiln.formats.run_folder import RunFolder
from wordkiln.models.encoder import Encoder
from wordkiln.models.evaluation.similarity import cosines
from wordkiln.models.evaluation.suite import Suite
from wordkiln.models.refining.teacher import teach
from wordkiln.models.vectors import Vectors
from wordkiln.resources.encoders import find_encoder, load_encoder

SENTENCES_PER_WORD, WINDOW = 5, 6
FREQUENT_WORDS = 3000


def spearman(vectors, benchmark, is_chosen=True):
    scores = cosines(vectors, benchmark)
    is_scored = ~np.isnan(scores) & is_chosen
    return spearmanr(scores[is_scored], np.array(benchmark.scores)[is_scored]).statistic


def show(label, vectors, benchmarks):
    scores = (f"{each.name} {spearman(vectors, each):.3f}" for each in benchmarks)
    print(f"{label}: {', '.join(scores)}", flush=True)


def benchmark_rows(model, benchmarks):
    rows = model.rows(word for each in benchmarks for word in each.firsts + each.seconds)
    return np.unique(rows[rows >= 0])


def subset(model, benchmarks):
    """The frequent words and the benchmarks' own, which spares the encoder most of its work."""
    rows = np.union1d(np.arange(FREQUENT_WORDS), benchmark_rows(model, benchmarks))
    return Vectors([model.words[row] for row in rows], model.matrix[rows], counts=model.counts[rows])


def plant(model, teacher, benchmark):
    random = np.random.default_rng(1)
    small = subset(model, [benchmark])
    tested = benchmark_rows(small, [benchmark])
    planted = random.choice(tested, len(tested) // 10, replace=False)
    is_chosen = np.isin(small.rows(benchmark.firsts), planted) | np.isin(
        small.rows(benchmark.seconds), planted
    )
    unused = [word for word in model.words[:20_000] if word.isalpha() and word not in small]
    disguises = {
        "nonsense": ["".join(random.choice(list("aeioubdfgklmprstvz"), 8)) for _ in planted],
        "other words": random.choice(unused, len(planted), replace=False).tolist(),
    }
    print(f"  {is_chosen.sum()} pairs with one, untaught: {spearman(small, benchmark, is_chosen):.3f}")
    for label, names in disguises.items():
        words = list(small.words)
        for row, name in zip(planted, names, strict=True):
            words[row] = name
        taught = replace(teach(replace(small, words=words), teacher), words=small.words)
        print(f"  renamed to {label}, taught: {spearman(taught, benchmark, is_chosen):.3f}", flush=True)


def read_in_sentences(words, teacher, run):
    """Each word's mean vector in the last layer, over a few of its occurrences."""
    import torch

    folder = RunFolder.open(run).counts("vocabulary")
    names = Vocabulary.read(folder.words).names
    ids = np.concatenate([np.load(file).ravel() for file in folder.id_files()])
    wanted = Vectors(names, np.zeros((len(names), 1), np.float32)).rows(words)
    places = np.random.default_rng(1).permutation(np.flatnonzero(np.isin(ids, wanted)))
    places = places[np.argsort(ids[places], kind="stable")]
    windows = []
    for row, first in enumerate(np.searchsorted(ids[places], wanted)):
        for place in places[first : first + SENTENCES_PER_WORD]:
            start, end = place, place + 1
            while start > max(place - WINDOW, 0) and ids[start - 1] != SENTENCE_END:
                start -= 1
            while end <= place + WINDOW and ids[end] != SENTENCE_END:
                end += 1
            windows.append((row, place - start, [names[each] for each in ids[start:end]]))
    windows.sort(key=lambda window: len(" ".join(window[2])))

    tokenizer, network = load_encoder(find_encoder(teacher))
    sums = np.zeros((len(words), network.config.hidden_size), np.float32)
    for first in range(0, len(windows), 64):
        rows, positions, texts = zip(*windows[first : first + 64], strict=True)
        batch = tokenizer(list(texts), is_split_into_words=True, padding=True, return_tensors="pt")
        with torch.inference_mode():
            states = network(**batch).last_hidden_state.float().numpy()
        for number, (row, position) in enumerate(zip(rows, positions, strict=True)):
            if span := batch.word_to_tokens(number, position):
                sums[row] += states[number, span.start : span.end].mean(axis=0)
    return to_unit_length(sums)


def compare_with_sentences(model, teacher, run, benchmarks):
    small = subset(model, benchmarks)
    alone = Encoder(teacher).embed(small.words, "layers")
    show("  subset, words alone", teach(small, Vectors(small.words, alone)), benchmarks)
    started = time.process_time()
    in_sentences = read_in_sentences(small.words, teacher, run)
    print(f"  sentences take {(time.process_time() - started) / len(small) * 1000:.1f} ms a word")
    both = np.hstack([to_unit_length(each - each.mean(axis=0)) for each in (alone, in_sentences)])
    show("  subset, also in sentences", teach(small, Vectors(small.words, both)), benchmarks)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("model")
    parser.add_argument("teachers", nargs="+")
    parser.add_argument("--benchmark", action="append")
    parser.add_argument("--plant", action="store_true")
    parser.add_argument("--sentences", type=Path)
    arguments = parser.parse_args()
    suite = Suite("")
    suite.add_benchmarks(arguments.benchmark or ["men", "rw", "simlex999"], must_fetch=True)
    model = wordkiln.load_vectors(arguments.model)
    # Without n-grams, every row of the table covers the same pairs.
    model = replace(model, subwords=None)
    show(f"untaught, {len(model):,} words", model, suite.similarity)
    for teacher in arguments.teachers:
        if arguments.plant:
            plant(model, teacher, suite.similarity[0])
        elif arguments.sentences:
            compare_with_sentences(model, teacher, arguments.sentences, suite.similarity)
        else:
            started = time.process_time()
            taught = teach(model, teacher)
            show(f"{teacher}, {time.process_time() - started:.0f} s of CPU", taught, suite.similarity)


if __name__ == "__main__":
    main()
