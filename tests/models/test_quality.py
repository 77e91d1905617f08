"""Guards on results, which can get worse while every other test still passes."""

import gzip

import numpy as np
import pytest

import wordkiln
from wordkiln.arrays import to_unit_length
from wordkiln.pipeline.corpus.self_tests import passage_pairs

pytestmark = pytest.mark.slow

# On 3.0M tokens. Each floor is a little under what seeds and processors give.
FLOORS = {
    "skipgram-100": {"simlex999": 0.20, "men": 0.34},
    "deps-100": {"simlex999": 0.20, "men": 0.26},
    "blend-300": {
        "simlex999": 0.27,
        "men": 0.58,
        "rw": 0.49,
        "family": 0.27,
        "gram8-plural": 0.93,
        "tags": 0.72,
        "warriner": 0.52,
        "stsb-en-dev": 0.68,
        "trec": 0.76,
        "passages": 0.23,
    },
}
# Precision in percent on BATS's L01 to L10. Each mean is within 0.6 of that in Table 3 of Kafe (2019).
TABLE_3 = {
    "3cosweight:-2": [4, 2, 20, 8, 2, 2, 22, 44, 14, 48],
    "3cosweight:-1": [6, 6, 22, 8, 6, 2, 22, 44, 14, 48],
    "only-b": [8, 10, 24, 8, 8, 2, 22, 44, 14, 48],
    "3cosavg": [10, 12, 32, 10, 8, 6, 22, 44, 14, 48],
    "3cosweight:2": [18, 16, 38, 8, 12, 8, 22, 44, 14, 48],
    "3cosweight:3": [32, 18, 42, 8, 14, 10, 22, 44, 14, 48],
    "3cosweight:4": [32, 20, 38, 8, 14, 14, 22, 44, 14, 48],
    "3cosweight:5": [28, 22, 36, 8, 12, 18, 22, 44, 14, 48],
    "lrcos": [62, 32, 36, 2, 10, 14, 22, 44, 14, 46],
}
LRCOS_ON_KNOWN_PAIRS = [72, 44, 40, 6, 6, 16, 22, 44, 14, 46]


def test_a_run_on_wikipedia_gives_vectors_above_the_floor_of_each_kind_of_task(data, tmp_path):
    corpus = [data / f"enwiki/AA/wiki_{number:02d}.bz2" for number in range(16)]
    run = wordkiln.run(corpus, tmp_path / "run", until="train", workers=2)
    on_pairs = wordkiln.evaluate(run.models, ["simlex999", data / "benchmarks/men.csv"]).similarity
    # A vocabulary that shrank to the easy words would flatter the correlations.
    assert min(score.covered / score.pairs for score in on_pairs) > 0.74
    scores = {(score.model, score.benchmark): score.spearman for score in on_pairs}
    scores |= {("blend-300", task): score for task, score in task_scores(run, data, tmp_path).items()}
    floors = {(model, task): floor for model in FLOORS for task, floor in FLOORS[model].items()}
    assert {key: scores[key] for key, floor in floors.items() if scores[key] < floor} == {}


def task_scores(run, data, folder):
    with gzip.open(data / "ud/en_ewt-ud-dev.conllu.gz", "rt", encoding="utf-8") as file:
        rows = [line.split("\t") for line in file if line[0].isdigit()]
    tags = {row[1].lower(): row[4] for row in rows if row[0].isdigit() and row[1].isalpha()}
    (folder / "tags.csv").write_text("word,label\n" + "".join(f"{w},{tag}\n" for w, tag in tags.items()))
    files = [
        "benchmarks/rw.csv",
        "tasks/warriner.csv.gz:V.Mean.Sum",
        "tasks/stsb-en-dev.csv",
        "tasks/trec.csv.gz",
    ]
    blend = wordkiln.load_vectors(run.folder / "models/blend-300")
    benchmarks = ["questions-words", folder / "tags.csv", *(data / file for file in files)]
    found = wordkiln.evaluate(blend, benchmarks, method="3cosadd")
    passages = zip(*passage_pairs(wordkiln.open(run.folder).shards()), strict=True)
    firsts, seconds = (to_unit_length(blend.embed(texts)) for texts in passages)
    return {
        **{score.benchmark: score.spearman for score in found.similarity},
        **{score.section: score.accuracy for score in found.analogies},
        **{score.benchmark.partition(":")[0]: score.score for score in found.tasks},
        "passages": np.mean((firsts @ seconds.T).argmax(axis=1) == np.arange(len(firsts))),
    }


def test_spacys_vectors_give_kafes_table_3(data):
    vectors = wordkiln.load_vectors("spacy:en_core_web_lg")
    questions = data / "benchmarks/BATS_3.0/4_Lexicographic_semantics"

    def table(methods, **options):
        scores = wordkiln.relations(vectors, methods, questions=questions, **options)
        return {name: [round(100 * s.precision) for s in scores if s.method == name] for name in methods}

    assert table(list(TABLE_3), like_vecto=True) == TABLE_3
    assert table(["lrcos"], candidates="paper") == {"lrcos": LRCOS_ON_KNOWN_PAIRS}
