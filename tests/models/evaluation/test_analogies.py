from itertools import permutations

import numpy as np
import pytest
from gensim.models import KeyedVectors

from wordkiln import Vectors
from wordkiln.errors import InputError
from wordkiln.models.evaluation.analogies import AnalogySolver, examine
from wordkiln.models.evaluation.analogy_files import is_analogy_set, read_analogies
from wordkiln.resources.samples import gensim_data

GOOGLE = gensim_data("questions-words.txt")


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    """Some of Google's questions, and vectors that solve about half: in mixed case, with words missing."""
    lines = [line for n, line in enumerate(GOOGLE.read_text().splitlines()) if line[0] == ":" or n % 23 == 0]
    path = tmp_path_factory.mktemp("analogies") / "some.txt"
    path.write_text("\n".join(lines))
    generator, found = np.random.default_rng(0), {}
    for words in map(str.split, lines):
        if words[0] == ":":
            offset = generator.normal(size=12)
            continue
        for source, target in (words[:2], words[2:]):
            found.setdefault(source, generator.normal(size=12))
            found.setdefault(target, found[source] + offset + 0.3 * generator.normal(size=12))
    found |= {word.upper(): found[word] + 0.4 * generator.normal(size=12) for word in list(found)[::5]}
    found |= {f"filler{n}": generator.normal(size=12) for n in range(1500)}
    words = generator.permutation(list(found)).tolist()[100:]
    keyed = KeyedVectors(12)
    keyed.add_vectors(words, [found[word] for word in words])
    return path, keyed, Vectors(words, keyed.vectors)


@pytest.mark.parametrize("vocabulary", [300_000, 2000])
def test_3cosadd_answers_as_gensim_does(model, vocabulary):
    path, keyed, vectors = model
    accuracy, sections = keyed.evaluate_word_analogies(path, restrict_vocab=vocabulary)
    analogies, solver = read_analogies(path), AnalogySolver(vectors, vocabulary)
    for (name, questions), expected in zip(analogies.sections.items(), sections[:-1], strict=True):
        verdicts = solver.solve(questions, ["3cosadd"])[0]["3cosadd"]
        spelled = [tuple(map(str.upper, [q.a, *q.a_targets, q.b, *q.b_targets])) for q in questions]
        assert name == expected["section"]
        for key, wanted in (("correct", True), ("incorrect", False)):
            assert [q for q, verdict in zip(spelled, verdicts, strict=True) if verdict is wanted] == expected[
                key
            ]

    scores, _ = examine("m", AnalogySolver(vectors, vocabulary), analogies, ["3cosadd"])
    total = scores[-1]
    assert (total.section, total.accuracy) == ("total", accuracy)
    assert 0 < total.correct < total.covered < total.questions


def test_bats_questions_by_the_plain_formulas(tmp_path):
    generator = np.random.default_rng(1)
    matrix = generator.normal(size=(1100, 8)).astype(np.float32)
    matrix[1080:] = matrix[:20] + generator.normal(size=8) + 0.3 * generator.normal(size=(20, 8))
    unit = matrix / np.linalg.norm(matrix, axis=1, keepdims=True)
    lines = [f"w{n}\tabsent/w{n + 1080}/w{n + 50}\n" for n in range(20)]
    (tmp_path / "E01 [a - b].txt").write_text("".join(lines) + "missing\tw1\n")
    expected = dict.fromkeys(["3cosadd", "3cosmul", "pairdistance"], 0)
    for a, b in permutations(range(20), 2):
        offset, away = unit[a + 1080] - unit[a], unit - unit[b]
        shifted = (1 + unit @ unit[[a, a + 1080, b]].T) / 2
        for method, scores in {
            "3cosadd": unit @ (unit[b] + offset),
            "3cosmul": shifted[:, 1] * shifted[:, 2] / (shifted[:, 0] + 1e-6),
            "pairdistance": away @ offset / np.linalg.norm(away, axis=1).clip(1e-9),
        }.items():
            scores[[a, a + 1080, b]] = -np.inf
            expected[method] += scores.argmax() in (b + 1080, b + 50)

    solver = AnalogySolver(Vectors([f"w{n}" for n in range(1100)], matrix))
    scores, _ = examine("m", solver, read_analogies(tmp_path), list(expected))

    assert {score.method: score.correct for score in scores[:3]} == expected
    assert min(expected.values()) > 0
    assert (scores[0].section, scores[0].questions, scores[0].covered) == ("E01 [a - b]", 420, 380)


@pytest.mark.parametrize(
    "text",
    [
        ": family\nhe she rei rainha\n",
        "\ufeff: family,,,\r\n,,,\r\nhe,she,rei,rainha\r\n",
        "Word3,Word4,Word1,Word2\n: family,,,\nrei,rainha,he,she\n",
        ",a,a*,b,b*\n0,: family,,,\n1,he,she,rei,rainha\n",
        ":family\nhe\tshe\trei\trainha",
    ],
)
def test_googles_format_as_people_save_it(tmp_path, text):
    (tmp_path / "a.txt").write_text(text, encoding="utf-8", newline="")
    [analogy] = read_analogies(tmp_path / "a.txt").sections["family"]
    assert (analogy.a, analogy.a_targets, analogy.b, analogy.b_targets) == ("he", ["she"], "rei", ["rainha"])


def test_a_short_line_is_refused(tmp_path):
    (tmp_path / "a.txt").write_text(": s\na b c d\na b c\ne f g h\n")
    with pytest.raises(InputError, match="line 3: expected four words"):
        read_analogies(tmp_path / "a.txt")


def test_analogies_are_told_from_similarity_benchmarks(data):
    folder = data / "benchmarks"
    analogies = [GOOGLE, folder / "LX-4WAnalogiesBr.txt", folder / "BATS_3.0", *folder.glob("BATS*/**/*.txt")]
    others = [gensim_data("simlex999.txt"), gensim_data("wordsim353.tsv"), *folder.glob("*.?sv"), "simlex999"]
    assert [path for path in analogies + others if is_analogy_set(path)] == analogies
    assert sum(map(len, read_analogies(GOOGLE).sections.values())) == 19_544


@pytest.mark.parametrize(
    "text",
    [
        ",type,word1,word2,word3,target\n0,kin,boy,girl,king,queen\n1,count,1,first,2,second\n",
        "type,a,b,c,d,\nkin,boy,girl,king,queen,0\ncount,1,first,2,second,1\n",
        "My set\nanswer;c;b;a;category\nqueen;king;girl;boy;kin\nsecond;2;first;1;count\n",
    ],
)
def test_a_table_may_name_each_questions_section(tmp_path, text):
    (tmp_path / "a.csv").write_text(text)
    assert is_analogy_set(tmp_path / "a.csv")
    sections = read_analogies(tmp_path / "a.csv").sections
    assert {name: [each.pairs for each in questions] for name, questions in sections.items()} == {
        "kin": [("boy girl", "king queen")],
        "count": [("1 first", "2 second")],
    }


@pytest.mark.parametrize(
    "text",
    ["score,word1,word2,relation\n8,begin,start,same\n1,buy,sell,opposite\n", "8.5 begin start same\n"],
)
def test_a_score_in_the_first_column_is_no_word(tmp_path, text):
    (tmp_path / "a.csv").write_text(text)
    assert not is_analogy_set(tmp_path / "a.csv")
