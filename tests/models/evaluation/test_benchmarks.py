import pytest

from wordkiln.errors import InputError
from wordkiln.models.evaluation.benchmarks import read_benchmark


@pytest.mark.parametrize(
    "text",
    [
        "cão\tgato\t7.5\nsol\tlua\t3\n",
        "# by someone\ncão gato 7.5\n\nsol  lua  3",
        ",word1,word2,similarity\n0,cão-n,gato-n,7.5\n1,sol-n,lua-n,3\n2,,,\n",
        '\ufeffMy pairs\r\na;b;nota\r\n"cão";"gato";7,5\r\n;;\r\nsol;lua;3,0\r\n',
        "score,word2,word1\n7.5,gato,cão\n3,lua,sol\n",
        "word1,pos1,word2,pos2,score\ncão,N,gato,N,7.5\nsol,N,lua,N,3\n",
        "kind,word1,word2,score\nanimal,cão,gato,7.5\nsky,sol,lua,3\n",
        '"word1" "word2" "score"\n"1" "cão" "gato" 7.5\n"2" "sol" "lua" 3\n',
        "score,word1,word2\n7.5,cão,gato\n3,sol,lua\n",
        "word1\tword2\tPOS\tconc(w1)\tSimLex999\ncão\tgato\tN\t4.1\t7.5\nsol\tlua\tN\t4.9\t3\n",
    ],
)
def test_benchmark_layouts(tmp_path, text):
    (tmp_path / "a.csv").write_text(text, encoding="utf-8")
    benchmark = read_benchmark(tmp_path / "a.csv")
    assert (benchmark.firsts, benchmark.seconds, benchmark.scores) == (
        ["cão", "sol"],
        ["gato", "lua"],
        [7.5, 3],
    )


@pytest.mark.parametrize(
    "layout",
    [
        "{label} {a} {b} {n}",
        "{a} {b} {label} {n}",
        "{a} {label} {b} {label} {n}",
        "{topic} {label} {a} {b} {n} {topic}",
        "pair_{n} {a} {topic} {b} {n}",
        "{label} 7 {a} {b} {n}",
    ],
)
def test_an_untitled_column_of_labels_is_not_taken_for_words(tmp_path, layout):
    rows = (
        layout.format(
            label="NV"[n % 2], topic=["food", "sport", "art"][n % 3], a=f"a{letter}", b=f"b{letter}", n=n
        )
        for n, letter in enumerate("abcdefghijkl")
    )
    (tmp_path / "a.tsv").write_text("\n".join(rows).replace(" ", "\t"))
    benchmark = read_benchmark(tmp_path / "a.tsv")
    assert (benchmark.firsts[3], benchmark.seconds[3], benchmark.scores[3]) == ("ad", "bd", 3)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("<html>Not found</html>", "not a similarity benchmark"),
        ("a\tb\t1\nc\td\tn/a\n", "line 2: expected two words and a score"),
        ("c\td\t1\ne\tf\t2\ng\th\n", "line 3: expected two words and a score"),
        ("cão\tgato\tn/a\nc\td\t1\n", "line 1: expected two words and a score"),
        ("cão,gato,about 7\nc,d,1\n", "line 1: expected two words and a score"),
        ('"cão\nvelho",gato,7\nc,d,1\n', "line 1: a quoted cell does not end"),
        ("pets,cão,gato,7\nsky,sol,lua,3\n", "columns 1, 2 and 3 could each hold the words"),
        ("N,cão,,7\nV,ver,,3\n" * 5, "column 1 holds labels"),
        ("a,b,7,5\nc,d,3,1\n", "line 1: has 2 numbers"),
    ],
)
def test_an_unclear_benchmark_is_refused(tmp_path, text, message):
    (tmp_path / "a.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        read_benchmark(tmp_path / "a.csv")


@pytest.mark.parametrize(
    ("name", "pairs"), [("PT65.tsv", 65), ("men.csv", 3000), ("rw.csv", 2034), ("wordsim353-sim.csv", 203)]
)
def test_published_benchmarks_have_their_published_size(data, name, pairs):
    assert len(read_benchmark(data / "benchmarks" / name).scores) == pairs


def test_a_spreadsheets_error_is_no_comment(tmp_path):
    (tmp_path / "a.csv").write_text("score,word1,word2\n7,cat,dog\n#VALUE!,sun,moon\n")
    with pytest.raises(InputError, match="line 3"):
        read_benchmark(tmp_path / "a.csv")
