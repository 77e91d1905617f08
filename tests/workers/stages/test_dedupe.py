"""`--dedupe` keeps what a Python set would keep, whatever the workers, partitions and history."""

import json
import random
import shutil

import pyarrow.parquet as pq
import pytest
from clusters import RELEASED
from faults import TOY_PARSER, contents, written_at
from helpers import conllu_of

import wordkiln
from wordkiln.errors import RunFolderError
from wordkiln.workers.stages import dedupe

WORDS = ["miller", "baker", "river", "bridge", "horse", "garden", "café", "winter", "apples", "church"]
OPTIONS = {"shard_size": 1000, "min_count": 1, "until": "parse", "dedupe": True}
TEXT_OPTIONS = OPTIONS | {"parser_command": TOY_PARSER, "id_field": "id", "keep_field": "topic"}
TABLES = ("sentences", "tokens", "parses")


def drawn(seed, count):
    generator = random.Random(seed)
    return ["The {} saw the {} today".format(*generator.choices(WORDS, k=2)) for _ in range(count)]


def firsts(texts):
    """The places of the texts that have not come before."""
    seen, places = set(), []
    for place, text in enumerate(texts):
        if text not in seen:
            seen.add(text)
            places.append(place)
    return places


def write_rows(path, texts, first_id=0):
    rows = ({"text": text, "id": f"d{at}", "topic": f"t{at}"} for at, text in enumerate(texts, first_id))
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def tables(run):
    return {name: contents(run / name) for name in TABLES}


def by_sentence(run, table, column):
    grouped = {}
    for row in pq.read_table(run / table).to_pylist():
        grouped.setdefault(row["sentence"], []).append(row[column])
    return grouped


def assert_keeps_the_firsts(run, texts):
    places = firsts(texts)
    rows = pq.read_table(run / "sentences").to_pylist()
    assert [(row["text"], row["document_id"]) for row in rows] == [(texts[at], f"d{at}") for at in places]
    words = {row["sentence"]: row["text"].split() for row in rows}
    assert by_sentence(run, "tokens", "form") == by_sentence(run, "parses", "form") == words
    documents = {sentence: ids[0] for sentence, ids in by_sentence(run, "parses", "document_id").items()}
    assert documents == {row["sentence"]: row["document_id"] for row in rows}

    status = wordkiln.status(run)
    assert status.state == "complete"
    assert status.dropped["sentences"]["duplicate"] == len(texts) - len(places)
    assert status.read == status.sentences + sum(status.dropped["sentences"].values())
    assert status.sentences == status.parsed == len(places)
    assert status.tokens == sum(map(len, words.values()))


# The repeats in the middle fill whole shards, which end up empty.
TEXTS = [*drawn(1, 40), *drawn(1, 40), *drawn(2, 60)]


@pytest.fixture(scope="module")
def rows(tmp_path_factory):
    return write_rows(tmp_path_factory.mktemp("rows") / "rows.jsonl", [*TEXTS, "Too short"])


@pytest.fixture(scope="module")
def deduped(tmp_path_factory, rows, scheduler):
    out = tmp_path_factory.mktemp("deduped") / "run"
    return wordkiln.run(rows, out, scheduler=scheduler, **TEXT_OPTIONS).folder


@pytest.fixture
def run(deduped, tmp_path):
    return shutil.copytree(deduped, tmp_path / "run")


def test_the_first_of_identical_sentences_stays_and_the_counts_add_up(deduped, tmp_path):
    assert_keeps_the_firsts(deduped, TEXTS)
    assert 0 in [pq.read_metadata(path).num_rows for path in (deduped / "sentences").iterdir()]
    assert wordkiln.status(deduped).read == len(TEXTS) + 1
    topics = pq.read_table(deduped / "sentences")["topic"].to_pylist()
    assert topics == [f"t{at}" for at in firsts(TEXTS)]
    exported = wordkiln.export(deduped, "sentences", tmp_path / "sentences.txt")
    assert exported.read_text(encoding="utf-8").splitlines() == [TEXTS[at] for at in firsts(TEXTS)]


def test_two_workers_and_many_partitions_give_the_same_bytes(deduped, rows, tmp_path, monkeypatch):
    monkeypatch.setattr(dedupe, "_SENTENCES_PER_PARTITION", 10)
    monkeypatch.setattr(dedupe, "_SHARDS_PER_MAP", 1)
    other = wordkiln.run(rows, tmp_path / "run", workers=2, **TEXT_OPTIONS).folder
    assert tables(other) == tables(deduped)


def test_an_added_file_leaves_the_old_shards_and_their_parses(run, rows, scheduler, tmp_path):
    before, more = {name: written_at(run / name) for name in TABLES}, drawn(3, 30)
    # Its name sorts first, and it still comes last.
    added = write_rows(tmp_path / "added.jsonl", more, first_id=len(TEXTS))
    wordkiln.run([added, rows], run, scheduler=scheduler, until="parse")
    assert_keeps_the_firsts(run, TEXTS + more)
    for name in TABLES:
        assert before[name].items() < written_at(run / name).items()


def test_a_treebank_keeps_the_first_tree_of_a_text(scheduler, tmp_path):
    def tree(at, text):
        words = (f"{word}/{head}/of{at}" for head, word in enumerate(text.split()))
        return f"# newdoc id = d{at}\n" + conllu_of(" ".join(words))

    texts, path = [*drawn(4, 15), *drawn(4, 15), *drawn(5, 15)], tmp_path / "trees.conllu"
    path.write_text("".join(tree(*each) for each in enumerate(texts)), encoding="utf-8")
    run = wordkiln.run(path, tmp_path / "run", scheduler=scheduler, **OPTIONS | {"until": "contexts"}).folder
    assert_keeps_the_firsts(run, texts)
    labels = [each[-1] for each in by_sentence(run, "parses", "deprel").values()]
    assert labels == [f"of{at}" for at in firsts(texts)]
    exported = wordkiln.export(run, "conllu", tmp_path / "out.conllu").read_text(encoding="utf-8")
    assert exported.count("# text = ") == len(set(texts))


def test_a_corpus_without_duplicates_loses_nothing(scheduler, tmp_path):
    path = tmp_path / "one.conllu"
    path.write_text(conllu_of("Dogs/2/nsubj bark/0/root"))
    status = wordkiln.run(path, tmp_path / "run", scheduler=scheduler, **OPTIONS)
    assert (status.read, status.sentences, status.dropped) == (1, 1, {})


@pytest.mark.slow
def test_turning_it_off_or_on_needs_redo_and_leaves_nothing_behind(run, deduped, rows, scheduler):
    options = {"scheduler": scheduler, "until": "parse"}
    with pytest.raises(RunFolderError, match="dedupe was True and is now False"):
        wordkiln.run(rows, run, dedupe=False, **options)
    wordkiln.run(rows, run, dedupe=False, redo=True, **options)
    assert not (run / "before-dedupe").exists()
    (run / "ledger.sqlite").unlink()
    status = wordkiln.resume(run, scheduler=scheduler)
    assert status.sentences == status.parsed == len(TEXTS)
    assert "duplicate" not in status.dropped["sentences"]
    wordkiln.run(rows, run, dedupe=True, redo=True, **options)
    assert tables(run) == tables(deduped)


@pytest.mark.slow
@pytest.mark.parametrize("lost", ["ledger.sqlite", "*run.json", "000000-000001.parquet"])
def test_a_damaged_run_is_mended(run, deduped, rows, scheduler, lost):
    for path in list(run.rglob(lost)):
        path.unlink()
    parses = written_at(run / "parses")
    wordkiln.run(rows, run, scheduler=scheduler, **TEXT_OPTIONS)
    assert_keeps_the_firsts(run, TEXTS)
    assert tables(run) == tables(deduped)
    assert parses.items() <= written_at(run / "parses").items()


@pytest.mark.slow
def test_the_later_stages_read_the_kept_sentences(run, rows, scheduler, tmp_path):
    options = {"phrases": "auto", "keep_case": True, "dim": 8, "epochs": 1}
    status = wordkiln.run(rows, run, scheduler=scheduler, benchmark=RELEASED / "scores.tsv", **options)
    assert len(status.models) == 3
    assert "duplicate" in status.report.read_text(encoding="utf-8")
    tokens = wordkiln.export(run, "tokens", tmp_path / "tokens.txt").read_text(encoding="utf-8")
    assert len(tokens.splitlines()) == len(set(TEXTS))
    counts = pq.read_table(run / "vocabulary" / "words.parquet")["count"].to_pylist()
    assert sum(counts) == len(tokens.split())
