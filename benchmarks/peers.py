"""The original trainers, each given the same tokens and settings as wordkiln."""

import os
import shutil
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from gensim import models

import wordkiln
from wordkiln.settings import ModelSettings


class Task(NamedTuple):
    # Tokenised text, or for deps the folder of `export contexts`.
    corpus: Path
    training: ModelSettings
    threads: int
    scratch: Path


class Peer(NamedTuple):
    name: str
    # What it needs on PATH.
    programs: list[str]
    # Trains, and returns the seconds taken and the vectors.
    train: Callable[[Task], tuple[float, wordkiln.Vectors]]

    @property
    def missing(self) -> list[str]:
        return [program for program in self.programs if not shutil.which(program)]


def gensim_trainer(training: ModelSettings) -> tuple[str, dict[str, Any]]:
    """The name of gensim's class for this model, and the keywords that give it the same settings."""
    settings = training.model_dump(include={"window", "negative", "sample", "min_count", "epochs", "seed"})
    settings |= {"vector_size": training.dim, "alpha": training.learning_rate}
    settings["sg"] = "skipgram" in training.model
    return "FastText" if training.maxn else "Word2Vec", settings


def _gensim(task: Task) -> tuple[float, wordkiln.Vectors]:
    """Its time leaves out starting Python, importing and saving, which wordkiln's includes."""
    trainer, settings = gensim_trainer(task.training)
    started = time.perf_counter()
    keyed = getattr(models, trainer)(corpus_file=str(task.corpus), workers=task.threads, **settings).wv
    return time.perf_counter() - started, wordkiln.Vectors(keyed.index_to_key, keyed.vectors)


def _run(task: Task, *line: Any, stdin: Path | None = None, stdout: str = os.devnull, **flags: Any) -> float:
    arguments = [
        *line,
        *(part for name, value in flags.items() for part in ("-" + name.replace("_", "-"), value)),
    ]
    started = time.perf_counter()
    with Path(stdin or os.devnull).open("rb") as source, (task.scratch / stdout).open("wb") as target:
        streams = {"stdin": source, "stdout": target, "stderr": subprocess.DEVNULL}
        subprocess.run(list(map(str, arguments)), cwd=task.scratch, check=True, **streams)
    return time.perf_counter() - started


def _fasttext(task: Task) -> tuple[float, wordkiln.Vectors]:
    t = task.training
    flags = {"dim": t.dim, "ws": t.window, "neg": t.negative, "t": t.sample, "lr": t.learning_rate}
    flags |= {"minCount": t.min_count, "epoch": t.epochs, "thread": task.threads, "seed": t.seed}
    seconds = _run(
        task, "fasttext", t.model.removeprefix("fasttext-"), input=task.corpus, output="out", **flags
    )
    return seconds, wordkiln.load_vectors(task.scratch / "out.vec")


def _word2vec_like(task: Task, program: str, **flags: Any) -> tuple[float, wordkiln.Vectors]:
    t = task.training
    flags |= {"size": t.dim, "negative": t.negative, "sample": t.sample, "alpha": t.learning_rate}
    seconds = _run(task, program, output="out.bin", binary=1, threads=task.threads, **flags)
    return seconds, wordkiln.load_vectors(task.scratch / "out.bin")


def _wang2vec(task: Task) -> tuple[float, wordkiln.Vectors]:
    t = task.training
    flags = {"type": 3 if "skipgram" in t.model else 2, "window": t.window, "min_count": t.min_count}
    return _word2vec_like(task, "wang2vec", train=task.corpus, iter=t.epochs, hs=0, nce=0, **flags)


def _word2vecf(task: Task) -> tuple[float, wordkiln.Vectors]:
    files = {
        "train": task.corpus / "dep.contexts",
        "wvocab": task.corpus / "wv",
        "cvocab": task.corpus / "cv",
    }
    return _word2vec_like(task, "word2vecf", iters=task.training.epochs, **files)


def _glove(task: Task) -> tuple[float, wordkiln.Vectors]:
    t = task.training
    seconds = _run(task, "vocab_count", stdin=task.corpus, stdout="vocab.txt", min_count=t.min_count)
    seconds += _run(task, "cooccur", stdin=task.corpus, stdout="counts", window_size=t.window)
    seconds += _run(task, "shuffle", stdin=task.scratch / "counts", stdout="shuffled", seed=t.seed)
    flags = {"vector_size": t.dim, "x_max": t.x_max, "eta": t.learning_rate, "iter": t.epochs, "seed": t.seed}
    seconds += _run(task, "glove", input_file="shuffled", threads=task.threads, **flags)
    return seconds, wordkiln.load_vectors(task.scratch / "vectors.txt")


_GENSIM, _FASTTEXT = Peer("gensim", [], _gensim), Peer("fastText", ["fasttext"], _fasttext)
PEERS = {
    "skipgram": [_GENSIM],
    "cbow": [_GENSIM],
    "fasttext-skipgram": [_GENSIM, _FASTTEXT],
    "fasttext-cbow": [_GENSIM, _FASTTEXT],
    "wang2vec-skipgram": [Peer("wang2vec", ["wang2vec"], _wang2vec)],
    "wang2vec-cbow": [Peer("wang2vec", ["wang2vec"], _wang2vec)],
    "glove": [Peer("GloVe", ["vocab_count", "cooccur", "shuffle", "glove"], _glove)],
    "deps": [Peer("word2vecf", ["word2vecf"], _word2vecf)],
}
