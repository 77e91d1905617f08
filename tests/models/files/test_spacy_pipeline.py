import numpy as np
import pytest
import spacy

import wordkiln
from wordkiln import Vectors


def exported(folder, lang, text):
    words = text.split()
    model = Vectors(words, np.eye(len(words), dtype=np.float32), True, {"corpus": {"lang": lang}})
    wordkiln.convert(model, folder, "spacy", force=True)
    return spacy.load(folder)


@pytest.mark.segmenters
@pytest.mark.parametrize(
    ("lang", "package", "text", "words"),
    [
        ("zh", "jieba", "我们喜欢学习DNA 123456", "我们 喜欢 学习 dna 0"),
        # Sudachi's normal forms of `し` and `りんご` are `為る` and `林檎`.
        ("ja", "sudachipy", "勉強したりんごのDNA 123456", "勉強 し た りんご の dna 0"),
    ],
    ids=["zh", "ja"],
)
def test_a_language_without_spaces_finds_each_words_own_vector(tmp_path, lang, package, text, words):
    pytest.importorskip(package)
    exported(tmp_path, lang, "earlier words")
    tokens = exported(tmp_path, lang, words)(text)
    assert [token.vector.tolist() for token in tokens] == np.eye(len(words.split())).tolist()


@pytest.mark.filterwarnings(r"ignore:\[W113\]")
def test_the_tagger_of_a_small_pipeline_can_be_added(tmp_path, english_parser):
    nlp, small = exported(tmp_path, "en", "we raised 0 taxes"), spacy.load(english_parser)
    for name in ("tok2vec", "tagger"):
        nlp.add_pipe(name, source=small, before="attribute_ruler")
    tokens = nlp("We raised 123456 taxes")
    assert [token.tag_ for token in tokens] == ["PRP", "VBD", "CD", "NNS"]
    assert [token.vector.argmax() for token in tokens] == [0, 1, 2, 3]
