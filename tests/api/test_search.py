import csv
import json
import shutil
import subprocess

import pytest
from helpers import COMMAND, command
from speeches import run_of_speeches

import wordkiln
from wordkiln.pipeline.corpus.index import building
from wordkiln.pipeline.corpus.query import matching


@pytest.fixture(params=["speeches", "unparsed_speeches"])
def either(request):
    return request.getfixturevalue(request.param)


def matches(run, query, **options):
    return [row.match for row in wordkiln.search(run, query, **options)]


def test_a_hit_has_its_context_its_document_and_its_fields(either):
    [row] = wordkiln.search(either, "NOT raise")
    assert row == {
        "left": "I will",
        "match": "not raise",
        "right": "taxes on families.",
        "document": "speeches.csv:3",
        "sentence": 4,
        "speaker": "bo",
        "year": 1990,
        "party": "blue",
    }
    assert wordkiln.open(either).texts([row.sentence]) == ["I will not raise taxes on families."]


@pytest.mark.parametrize(
    ("typed", "found"),
    [
        ("taxes", ["taxes", "taxes", "Taxes", "taxes", "taxes"]),
        ("long-term plan", ["long-term plan"]),
        ("don’t", ["don't"]),
        ("cannot", ["cannot"]),
        ("cafe\u0301", ["CAFÉ"]),
        ('[word="caf\\w"%c]', ["CAFÉ"]),
        ("“income” “tax(es)?”", ["income tax", "income taxes"]),
        ("year. We", []),
        ("tax.*", []),
    ],
)
def test_a_word_or_phrase_is_found_however_it_was_cut(either, typed, found):
    assert matches(either, typed) == found


def test_arrows_follow_the_tree(speeches):
    query = 'v:[] -dobj-> [lemma="tax"]; !-neg-> _'
    assert matches(speeches, query)[:2] == ["raise taxes", "cut the income tax"]
    rows = wordkiln.search(speeches, query, count_by="v.lemma")
    assert {row["v.lemma"]: (row["count"], row.documents) for row in rows} == {"raise": (2, 2), "cut": (2, 2)}
    assert matches(speeches, '[lemma="tax"] <-nsubjpass- [feats="VerbForm=Part"]') == ["Taxes were raised"]


def test_counts_by_a_field_have_rates_in_its_own_text_and_show_what_has_no_hit(either):
    sizes = {}
    for sentence in wordkiln.open(either).sentences():
        sizes[sentence.fields["speaker"]] = sizes.get(sentence.fields["speaker"], 0) + len(sentence.words)
    rows = wordkiln.search(either, '"raised?"', count_by="speaker")
    assert [(row.speaker, row["count"], row.documents) for row in rows] == [
        ("ada", 3, 2),
        ("bo", 1, 1),
        ("cy", 0, 0),
    ]
    assert [row.per_million for row in rows] == [
        round(row["count"] / sizes[row.speaker] * 1e6, 2) for row in rows
    ]
    assert wordkiln.search(either, '"raised?"', count=True, where="year>=1954") == 3
    rows = wordkiln.search(either, '"income" []', count_by=["word", "year:decade"])
    assert [tuple(row.values())[:3] for row in rows] == [
        ("income tax", "1950s", 1),
        ("income taxes", "2000s", 1),
    ]


def test_hits_are_sorted_sampled_and_said_to_be_cut(speeches):
    before = [
        row.left.split()[-1].lower()
        for row in wordkiln.search(speeches, '[] "tax(es)?"', sort="left")
        if row.left
    ]
    assert before == sorted(before)
    after = [row.right.split()[0] for row in wordkiln.search(speeches, "we", sort="right")]
    assert after == ["cannot", "don't", "must", "will", "will"]
    samples = [tuple(matches(speeches, "[]", sample=6, seed=seed)) for seed in (1, 1, 2)]
    assert samples[0] == samples[1] != samples[2]
    cut = wordkiln.search(speeches, "taxes", limit=2)
    assert (len(cut), cut.total) == (2, 5)
    assert "first 2" in repr(cut) and "first 2" in cut._repr_html_()


@pytest.mark.parametrize(
    ("query", "message", "place"),
    [
        ('[lemma="tax"', "ends too soon. It needs ]", 12),
        ("[lemma=tax]", "a value in quotes", 7),
        ('[upos="Noun"]', "It has: ADJ, ADP, ", 1),
        ('[lemma="tax"] -obj-> _', "no label 'obj'. It has: ROOT, ", 14),
        ('[pos="NOUN"]', "It has: word, lemma, ", 1),
        ('[word="(tax"]', "missing )", 1),
        ('"a" []{3,1}', "smaller number first", 6),
        ('"a" []{500}', "at most 100", 6),
        ('_ -dobj-> ("a" "b")', "one token", 2),
    ],
)
def test_an_error_points_at_its_place(speeches, query, message, place):
    with pytest.raises(wordkiln.WordkilnError) as raised:
        wordkiln.search(speeches, query)
    problem, shown, pointer = str(raised.value).split("\n")
    assert message in problem
    assert shown[pointer.index("^") :] == query[place:]


def test_a_query_past_a_limit_is_refused(speeches, monkeypatch):
    monkeypatch.setattr(matching, "MOST_MATCHES", 200)
    refusals = {
        "[]+": "over 200 ways",
        '"a" ' * 600: "at most 2,000",
        "[" + "!" * 900 + 'word="a"]': "too deeply",
    }
    for query, message in refusals.items():
        with pytest.raises(wordkiln.WordkilnError, match=message):
            wordkiln.search(speeches, query)


def test_a_run_with_no_parses_says_how_to_get_them(unparsed_speeches):
    with pytest.raises(wordkiln.WordkilnError, match="--until parse"):
        wordkiln.search(unparsed_speeches, '[lemma="tax"]')


def test_the_index_follows_the_run_and_mends_itself(tmp_path, scheduler, monkeypatch, english_parser):
    run = run_of_speeches(tmp_path, scheduler, "split")
    assert wordkiln.search(run, "harbour", count=True) == 1
    (tmp_path / "more.csv").write_text("speaker,year,party,text\ndi,2010,blue,The harbours were very busy.\n")
    inputs = [tmp_path / "speeches.csv", tmp_path / "more.csv"]
    wordkiln.run(inputs, run, until="parse", scheduler=scheduler)
    assert matches(run, '[lemma="harbour"]') == ["harbour", "harbours"]
    assert len(list(run.glob("index/*/index.json"))) == 1

    copy = shutil.copytree(run, tmp_path / "copy")
    next(copy.glob("index/*/segment-*")).write_bytes(b"damaged")
    assert matches(copy, '[lemma="harbour"]') == ["harbour", "harbours"]


def test_an_interrupted_index_goes_on(tiny_run, monkeypatch):
    from wordkiln.analysis import indexing

    built, build = [], building.build_segment

    def counting(shards, *arguments):
        built.append(shards[0][0].name)
        if len(built) == 3:
            raise KeyboardInterrupt
        return build(shards, *arguments)

    monkeypatch.setattr(indexing, "_TOKENS_PER_SEGMENT", 1)
    monkeypatch.setattr(building, "build_segment", counting)
    with pytest.raises(KeyboardInterrupt):
        wordkiln.search(tiny_run, "fox")
    words = [word for sentence in wordkiln.open(tiny_run).sentences() for word in sentence.words]
    assert wordkiln.search(tiny_run, "fox", count=True) == words.count("fox") > 0
    assert len(built) == len(set(built)) + 1 == 5


def test_files_keep_text_as_text(speeches, tmp_path):
    for suffix in ("csv", "json"):
        found = wordkiln.search(speeches, "is what", out=tmp_path / f"hits.{suffix}")
    assert json.loads((tmp_path / "hits.json").read_text()) == list(found)
    with (tmp_path / "hits.csv").open(encoding="utf-8-sig") as file:
        [row] = csv.DictReader(file)
    assert row["left"].endswith("=SUM(A1)") and not row["left"].startswith("=")
    with pytest.raises(wordkiln.WordkilnError, match="--force"):
        wordkiln.search(speeches, "is what", out=tmp_path / "hits.csv")


@pytest.mark.pandas
def test_rows_go_to_a_data_frame(speeches):
    pytest.importorskip("pandas")
    assert wordkiln.search(speeches, "taxes").to_pandas()["year"].tolist() == [1950, 1954, 1954, 1990, 2001]


def test_the_command_prints_a_number_or_a_concordance(speeches):
    assert command("search", speeches, "taxes", "--count", "--where", "party=red").stdout == "4\n"
    summary, _, first, second, _, note = command(
        "search", speeches, "taxes", "--limit", 2
    ).stdout.splitlines()
    assert summary.startswith("5 hits in 4 documents")
    assert first.index("taxes") == second.index("taxes")
    assert first.split()[-3:] == ["speeches.csv:1", "ada", "1950"]
    assert "first 2" in note


@pytest.mark.slow
@pytest.mark.parametrize("has_index", [True, False])
def test_a_colleague_who_may_only_read_can_search(speeches, unprivileged, tmp_path, monkeypatch, has_index):
    wordkiln.search(speeches, "taxes")
    run = shutil.copytree(
        speeches, tmp_path / "run", ignore=None if has_index else shutil.ignore_patterns("index")
    )
    subprocess.run(["chmod", "-R", "a-w", run], check=True)
    monkeypatch.setenv("WORDKILN_CACHE", str(tmp_path / "cache"))
    done = subprocess.run(
        [*unprivileged, COMMAND, "search", run, "taxes", "--count"], capture_output=True, text=True
    )
    assert (done.stdout, "Indexing" in done.stderr) == ("5\n", not has_index)
