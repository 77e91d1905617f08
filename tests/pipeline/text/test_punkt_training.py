import random

import pytest
from nltk.tokenize.punkt import PunktTrainer

from wordkiln.pipeline.text.sentences.punkt_training import train

PIECES = """the The war war. War. Dr. dr. etc. etc., e.g. i.e., U.S. u.s J. K. b. Bach 3. 1990. 3.5 -1,
. .. ... ? !
However however It it (see fig.) "Yes." x.-y. ex-gov.
É. ½. São são İ. March march -- a--b a,b Inc.; 中文。 _."""


def assert_learns_as_nltk(paragraphs):
    ours, theirs = train(paragraphs), PunktTrainer("\n\n".join(paragraphs)).get_params()
    assert ours.abbrev_types == theirs.abbrev_types
    assert ours.collocations == theirs.collocations
    assert ours.sent_starters == theirs.sent_starters
    assert ours.ortho_context == {word: flags for word, flags in theirs.ortho_context.items() if flags}
    return ours


@pytest.mark.slow
def test_real_text_gives_nltks_parameters(corpus):
    learned = assert_learns_as_nltk(corpus.read_text(encoding="utf-8").split("\n"))
    assert learned.abbrev_types and learned.sent_starters


@pytest.mark.slow
def test_odd_text_gives_nltks_parameters():
    generator, results = random.Random(0), []
    for _ in range(300):
        pieces = generator.sample([*PIECES.split(), ". . .", "3. March", "J. Bach", "war. However"], 20)
        weights = [generator.random() ** 4 for _ in pieces]
        lengths = [generator.randrange(30) for _ in range(generator.choice([0, 1, 3, 40]))]
        results.append(
            assert_learns_as_nltk([" ".join(generator.choices(pieces, weights, k=n)) for n in lengths])
        )
    for found in ("abbrev_types", "collocations", "sent_starters"):
        assert sum(bool(getattr(each, found)) for each in results) > 3
