"""The questions that a corpus gives of itself, whatever its documents are like."""

import json
from collections import Counter

import numpy as np
import pytest

import wordkiln
from wordkiln.pipeline.corpus.self_tests import passage_pairs, word_classes

TOPICS = [first + second + third for first in "bcdfghjklm" for second in "aeiou" for third in "xz"]


def sentences_on(topic, count, generator):
    """Each word starts with its topic's letters."""
    endings = generator.choice(list("abcdefghijklmnopqrst"), (count, 8))
    return [" ".join(topic + ending for ending in row).capitalize() + "." for row in endings]


def topics_of(passage):
    return {word[:3] for word in passage.lower().split()}


@pytest.mark.parametrize("shape", ["documents", "one file", "short rows", "shuffled sentences"])
def test_the_passages_of_a_pair_belong_together(tmp_path, scheduler, shape):
    generator = np.random.default_rng(0)
    documents = [sentences_on(topic, 150, generator) for topic in TOPICS[:20]]
    sentences = [sentence for document in documents for sentence in document]
    rows = {
        "documents": map(" ".join, documents),
        "one file": [" ".join(sentences)],
        "short rows": sentences,
        "shuffled sentences": [" ".join(generator.permutation(sentences))],
    }
    (tmp_path / "a.jsonl").write_text("\n".join(json.dumps({"text": text}) for text in rows[shape]))
    run = wordkiln.run(tmp_path / "a.jsonl", tmp_path / "run", until="split", scheduler=scheduler)
    pairs = passage_pairs(wordkiln.open(run.folder).shards())
    assert len(pairs) >= 60
    assert np.mean([topics_of(first) == topics_of(last) for first, last in pairs]) > 0.7
    assert max(Counter(first for first, _ in pairs).values()) == 1
    is_long = shape in ("documents", "one file")
    assert all((len(passage) > 200) == is_long for pair in pairs for passage in pair)


def test_a_words_class_is_its_usual_tag(finished_run):
    classes = word_classes(wordkiln.open(finished_run).shards())
    assert [classes[word] for word in ("the", "of", "was", "years")] == ["DT", "IN", "VBD", "NNS"]
