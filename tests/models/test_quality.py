"""Guards on results, which can get worse while every other test still passes."""

import pytest

import wordkiln

pytestmark = pytest.mark.slow

# Spearman on 3.0M tokens. Version 0.1.0, over three seeds, scores:
#   skipgram: SimLex-999 0.223 to 0.228, MEN 0.365 to 0.367
#   deps:     SimLex-999 0.239 to 0.258, MEN 0.294 to 0.313
FLOORS = {
    ("skipgram-100", "simlex999"): 0.20,
    ("skipgram-100", "men"): 0.34,
    ("deps-100", "simlex999"): 0.20,
    ("deps-100", "men"): 0.26,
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


def test_a_run_on_wikipedia_gives_vectors_above_the_floor(data, tmp_path):
    corpus = [data / f"enwiki/AA/wiki_{number:02d}.bz2" for number in range(16)]
    run = wordkiln.run(corpus, tmp_path / "run", model=["skipgram", "deps"], until="train", workers=2)
    scores = wordkiln.evaluate(run.models, ["simlex999", data / "benchmarks/men.csv"])

    spearmans = {(score.model, score.benchmark): score.spearman for score in scores}
    assert spearmans.keys() == FLOORS.keys()
    assert {key: value for key, value in spearmans.items() if value < FLOORS[key]} == {}
    # A vocabulary that shrank to the easy words would flatter the correlations.
    assert min(score.covered / score.pairs for score in scores) > 0.74


def test_spacys_vectors_give_kafes_table_3(data):
    vectors = wordkiln.load_vectors("spacy:en_core_web_lg")
    questions = data / "benchmarks/BATS_3.0/4_Lexicographic_semantics"

    def table(methods, **options):
        scores = wordkiln.relations(vectors, methods, questions=questions, **options)
        return {name: [round(100 * s.precision) for s in scores if s.method == name] for name in methods}

    assert table(list(TABLE_3), like_vecto=True) == TABLE_3
    assert table(["lrcos"], candidates="paper") == {"lrcos": LRCOS_ON_KNOWN_PAIRS}
