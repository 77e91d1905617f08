"""The inputs of `features.py`: one text in every format, and the runs and models made from it."""

import bz2
import csv
import json
import re
import shutil
from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from respelling import read
from xopen import xopen

import wordkiln
from wordkiln.resources.samples import SAMPLE_DUMP, gensim_data

_WORDS_A_FILE = 10_000


class Material:
    def __init__(self, sources: list[Path], folder: Path) -> None:
        """`sources` are WikiExtractor's files, of a megabyte each."""
        self.folder, self._files = folder, len(sources)
        self._extracted = "".join(map(read, sources))
        self._documents = [
            text.strip() for text in re.split(r"(?m)^</?doc.*>$", self._extracted) if text.strip()
        ]
        folder.mkdir(exist_ok=True)

    def corpus(self, ending: str) -> Path:
        path = self.folder / f"corpus.{ending}"
        if ending == "conllu":
            return wordkiln.export(self.run, "conllu", path)
        if ending == "parquet":
            pq.write_table(pa.table({"text": self._documents}), path)
            return path
        with xopen(path, "wt", encoding="utf-8", newline="") as file:
            if ending == "csv":
                csv.writer(file).writerows([text] for text in ["text", *self._documents])
            elif ending == "jsonl":
                file.writelines(json.dumps({"text": text}) + "\n" for text in self._documents)
            else:
                file.write(
                    {"wiki": self._extracted, "xml": self._dump()}.get(ending) or "\n".join(self._documents)
                )
        return path

    def copy_of(self, stage: str) -> Path:
        """A run folder that has come as far as this."""
        made = self.folder / stage
        if not made.exists():
            if stage != "split":
                self.copy_of("split" if stage == "parse" else "parse").rename(made)
            wordkiln.run(self.corpus("txt"), made, until=None if stage == "whole" else stage)
        shutil.rmtree(self.folder / "out", ignore_errors=True)
        return Path(shutil.copytree(made, self.folder / "out"))

    @cached_property
    def run(self) -> Path:
        return self.copy_of("whole").rename(self.folder / "run")

    def export(self, what: str) -> Path:
        return wordkiln.export(self.run, what, self.folder / what)

    @cached_property
    def model(self) -> Path:
        """The run's skip-gram, filled up with random rows to a size that grows with the corpus."""
        real = wordkiln.load_vectors(self.run / "models/skipgram-100")
        more = max(_WORDS_A_FILE * self._files - len(real), 0)
        rows = np.random.default_rng(0).normal(0, 0.3, (more, 100)).astype(np.float32)
        vectors = wordkiln.Vectors(
            real.words + [f"w{n}" for n in range(more)], np.vstack([real.matrix, rows])
        )
        wordkiln.save_vectors(vectors, self.folder / "model")
        vectors.to_gensim().save(str(self.folder / "model.kv"))
        return self.folder / "model"

    def _dump(self) -> str:
        """gensim's sample dump, with its pages once for each two files."""
        head, mark, rest = bz2.decompress(gensim_data(SAMPLE_DUMP).read_bytes()).decode().partition("<page>")
        return head + (mark + rest.rpartition("</mediawiki>")[0]) * -(-self._files // 2) + "</mediawiki>\n"
