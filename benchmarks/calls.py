"""Calls to time, each in a process of its own: `calls.py NAME JSON` prints the seconds after the `yield`.

What comes before the `yield`, the imports mostly, counts only towards the whole process's time.
"""

import json
import os
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Call = Iterator[None]


def api(function: str, arguments: list[Any], options: dict[str, Any]) -> Call:
    import wordkiln

    call = getattr(wordkiln, function)
    yield
    call(*arguments, **options)


def save(model: str, out: str, form: str) -> Call:
    from wordkiln import load_vectors, save_vectors

    vectors = load_vectors(model)
    yield
    save_vectors(vectors, out, form)


def use(model: str, method: str, text: str | None) -> Call:
    """A method of `Vectors`. It is given the lines of `text`, if there is one."""
    from wordkiln import load_vectors

    vectors = load_vectors(model)
    arguments = [_lines(text)] if text else []
    yield
    getattr(vectors, method)(*arguments)


def run_on_texts(corpus: str, out: str) -> Call:
    from wordkiln import run

    texts = [line for line in _lines(corpus) if line]
    yield
    run(({"text": text} for text in texts), out, until="split")


def train_on_lists(tokens: str, out: str) -> Call:
    from wordkiln import train

    sentences = [line.split() for line in _lines(tokens)]
    yield
    train(sentences, out=out, epochs=1)


def punkt_and_spacy(corpus: str, out: str) -> Call:
    """NLTK's Punkt and spaCy's tokenizer, on every core."""
    from multiprocessing import Pool

    import nltk  # noqa: F401
    import spacy  # noqa: F401

    yield
    with Path(corpus).open(encoding="utf-8") as lines, Pool(initializer=_load) as pool:
        Path(out).write_text("".join(pool.imap(_tokenized, lines, chunksize=200)), encoding="utf-8")


def nltk_and_gensim(corpus: str, out: str, settings: dict[str, Any]) -> Call:
    """The script that users write to get a skip-gram model from a text."""
    from gensim.models import Word2Vec
    from nltk import sent_tokenize, word_tokenize

    yield
    sentences = [
        word_tokenize(sentence.lower(), preserve_line=True)
        for paragraph in _lines(corpus)
        for sentence in sent_tokenize(paragraph)
    ]
    Word2Vec(sentences, workers=os.cpu_count(), **settings).wv.save(out)


def spacy_parse(pipeline: str, sentences: str) -> Call:
    """With the components that give trees, tags and lemmas."""
    import spacy

    yield
    nlp = spacy.load(pipeline, exclude=["ner"])
    for _ in nlp.pipe(_lines(sentences), n_process=os.cpu_count() or 1):
        pass


def gensim_train(corpus: str, trainer: str, settings: dict[str, Any]) -> Call:
    from gensim import models

    yield
    getattr(models, trainer)(corpus_file=corpus, workers=os.cpu_count(), **settings)


def gensim_load(path: str, form: str) -> Call:
    from gensim.models import KeyedVectors, fasttext

    yield
    if form == "fasttext":
        fasttext.load_facebook_vectors(path)
    else:
        KeyedVectors.load_word2vec_format(path, binary="binary" in form, no_header=form == "glove")


def gensim_use(path: str, method: str, arguments: list[Any], options: dict[str, Any]) -> Call:
    """`path` is what `KeyedVectors.save` wrote."""
    from gensim.models import KeyedVectors

    yield
    getattr(KeyedVectors.load(path, mmap="r"), method)(*arguments, **options)


def _lines(path: str) -> list[str]:
    return Path(path).read_text(encoding="utf-8").splitlines()


_tools: list[Any] = []


def _load() -> None:
    import spacy
    from nltk.tokenize import PunktTokenizer

    _tools.extend([PunktTokenizer(), spacy.blank("en").tokenizer])


def _tokenized(paragraph: str) -> str:
    punkt, tokenizer = _tools
    return "".join(" ".join(t.lower_ for t in tokenizer(each)) + "\n" for each in punkt.tokenize(paragraph))


if __name__ == "__main__":
    steps = globals()[sys.argv[1]](*json.loads(sys.argv[2]))
    next(steps)
    started = time.perf_counter()
    next(steps, None)
    print(time.perf_counter() - started)
