"""Calls to time, each in a process of its own: `calls.py NAME JSON` prints the seconds after the `yield`.

What comes before the `yield`, the imports mostly, counts only towards the whole process's time.
"""

import json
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


def glued_script(corpus: str, out: str, trains: bool) -> Call:
    """What users write today: NLTK's Punkt, spaCy's tokenizer on every core, and then gensim."""
    import os
    from multiprocessing import Pool

    import nltk  # noqa: F401
    import spacy  # noqa: F401

    yield
    with Path(corpus).open(encoding="utf-8") as lines, Pool(initializer=_load) as pool:
        Path(out).write_text("".join(pool.imap(_tokenized, lines, chunksize=200)), encoding="utf-8")
    if trains:
        from gensim.models import Word2Vec

        Word2Vec(corpus_file=out, sg=1, workers=os.cpu_count()).wv.save(out + ".kv")


def spacy_parse(pipeline: str, sentences: str) -> Call:
    import os

    import spacy

    yield
    nlp = spacy.load(pipeline, enable=["tok2vec", "parser"])
    for _ in nlp.pipe(
        Path(sentences).read_text(encoding="utf-8").splitlines(), n_process=os.cpu_count() or 1
    ):
        pass


def gensim_train(corpus: str, model: str) -> Call:
    import os

    from gensim.models import FastText, Word2Vec

    yield
    options = {"sample": 1e-4, "alpha": 0.05} if "fasttext" in model else {}
    trainer = FastText if options else Word2Vec
    trainer(corpus_file=corpus, sg="skipgram" in model, epochs=1, workers=os.cpu_count(), **options)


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
