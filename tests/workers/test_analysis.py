import pyarrow as pa
import pytest
from jobs_that_fail import count_sentences

import wordkiln
from wordkiln.workers.analysis import running
from wordkiln.workers.cluster.connection import ClusterOptions
from wordkiln.workers.state.lock import driving


def test_small_work_starts_no_cluster_and_gives_what_a_cluster_does(tiny_run, scheduler, tmp_path, messages):
    corpus, totals = wordkiln.open(tiny_run), []
    for options in (None, ClusterOptions(scheduler=scheduler)):
        assert not any("dashboard" in line for line in messages)
        with running(corpus, "key", options, tmp_path / "work") as runner:
            totals.append(pa.concat_tables(runner.map("count", count_sentences, corpus.shards())))
        assert not (tmp_path / "work").exists()
    assert any("dashboard" in line for line in messages)
    assert totals[0] == totals[1]
    assert sum(totals[0]["sentences"].to_pylist()) == wordkiln.status(tiny_run).sentences


def test_interrupted_work_goes_on_from_its_last_shard(tiny_run, tmp_path):
    corpus, seen = wordkiln.open(tiny_run), []

    def count(shard):
        seen.append(shard)
        if len(seen) == 3:
            raise KeyboardInterrupt
        return count_sentences(shard)

    shards = corpus.shards()
    with pytest.raises(KeyboardInterrupt), running(corpus, "key", workspace=tmp_path / "work") as runner:
        runner.map("count", count, shards)
    with running(corpus, "key", workspace=tmp_path / "work") as runner:
        assert len(list(runner.map("count", count, shards))) == len(shards)
    assert seen == shards[:3] + shards[2:]


@pytest.mark.parametrize("on_cluster", [False, True])
def test_a_run_that_changes_meanwhile_is_named_as_the_cause(again, tiny_run, scheduler, on_cluster, messages):
    corpus, options = wordkiln.open(tiny_run), ClusterOptions(scheduler=scheduler if on_cluster else None)
    shards = corpus.shards()
    with (
        pytest.raises(wordkiln.WordkilnError, match="another command has changed it"),
        running(corpus, "key", options, tiny_run / "comparisons" / "work") as runner,
    ):
        again(shard_size=50_000, until="split", redo=True)
        runner.map("count", count_sentences, shards)
    assert not any("tried again" in line for line in messages)


def test_a_change_that_it_does_not_read_leaves_an_analysis_at_work(again, tiny_run):
    corpus = wordkiln.open(tiny_run)
    with running(corpus, "key", workspace=tiny_run / "comparisons" / "work") as runner:
        shards = corpus.shards()
        again(keep_case=True, until="split")
        assert len(list(runner.map("count", count_sentences, shards))) == len(shards)


def test_a_run_that_is_at_work_is_to_be_waited_for(tiny_run):
    (tiny_run / "records" / "vocabulary.json").unlink()
    corpus = wordkiln.open(tiny_run)
    with pytest.raises(wordkiln.WordkilnError, match="wordkiln resume"):
        corpus.vocabulary()
    with driving(corpus.folder), pytest.raises(wordkiln.WordkilnError, match="Wait until"):
        corpus.vocabulary()
