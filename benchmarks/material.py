"""The inputs of `features.py`: one text in every format, and the runs and models made from it.

Each is made when it is first asked for, and then shared by all the features that need it.
"""

import bz2
import csv
import html
import io
import json
import math
import re
import shutil
import tarfile
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from gensim.models import KeyedVectors
from xopen import xopen

import wordkiln
from wordkiln.cache import private_folder
from wordkiln.resources.samples import SAMPLE_DUMP, gensim_data

_DOCUMENT = re.compile(r"^<doc [^\n]*>\n(.*?)^</doc>\n", re.MULTILINE | re.DOTALL)
_WORDS_PER_MEGABYTE = 10_000
# The stages at which a copy of the run is kept, each made from the one before.
_KEPT_STAGES = ["split", "contexts", "evaluate"]


class Material:
    def __init__(self, extracted: str, megabytes: float, folder: Path) -> None:
        """It takes whole documents from the start of `extracted`, which is WikiExtractor's output."""
        self.megabytes, self.folder = megabytes, folder
        # Where a feature writes. It is removed before each timing.
        self.out = folder / "out"
        self.extracted = extracted[: extracted.index("</doc>\n", int(megabytes * 1e6)) + len("</doc>\n")]
        self._source = extracted
        self.documents = [text.strip() for text in _DOCUMENT.findall(self.extracted)]
        folder.mkdir(parents=True, exist_ok=True)

    def part(self, share: float) -> "Material":
        """A smaller one, for a slow feature."""
        return Material(self._source, share * self.megabytes, self.folder / f"part-{share}")

    def made(self, name: str, write: Callable[[Path], object]) -> Path:
        path = self.folder / name
        if not path.exists():
            # Under its own name, whose ending may choose its format.
            with tempfile.TemporaryDirectory(dir=self.folder) as scratch:
                write(Path(scratch) / name)
                (Path(scratch) / name).rename(path)
        return path

    def corpus(self, name: str) -> Path:
        """`name` is one of `CORPORA`."""
        return self.made(f"corpus.{name}", lambda path: CORPORA[name](self, path))

    @property
    def rows(self) -> list[dict[str, str]]:
        return [
            {"url": f"page-{number}", "half": "ab"[number % 2], "text": text}
            for number, text in enumerate(self.documents)
        ]

    def run_until(self, stage: str) -> Path:
        """A default run that has come as far as one of `_KEPT_STAGES`. It keeps the field `half`."""
        corpus, place = self.corpus("jsonl.gz"), _KEPT_STAGES.index(stage)
        earlier = self.run_until(_KEPT_STAGES[place - 1]) if place else None

        def write(folder: Path) -> None:
            if earlier:
                shutil.copytree(earlier, folder)
            wordkiln.run(corpus, folder, until=stage, keep_field="half")

        return self.made(f"run-{stage}", write)

    @property
    def run(self) -> Path:
        return self.run_until("evaluate")

    def trained(self, name: str) -> Path:
        return self.run / "models" / name

    def export(self, what: str) -> Path:
        run = self.run_until("contexts")
        return self.made(what, lambda path: wordkiln.export(run, what, path))

    @property
    def model(self) -> Path:
        """The run's skip-gram, filled up with random rows to a size that grows as the corpus does."""
        real = wordkiln.load_vectors(self.trained("skipgram-100"))

        def write(path: Path) -> None:
            more = max(int(_WORDS_PER_MEGABYTE * self.megabytes) - len(real), 0)
            rows = np.random.default_rng(0).normal(0, 0.3, (more, 100)).astype(np.float32)
            words = real.words + [f"w{number}" for number in range(more)]
            wordkiln.save_vectors(wordkiln.Vectors(words, np.vstack([real.matrix, rows])), path)

        return self.made("model", write)

    def saved_as(self, form: str) -> Path:
        model = self.model
        if form == "gensim":
            return self.made("gensim", partial(_write_keyed_vectors, model)) / "model.kv"
        return self.made(f"vectors-{form}", lambda path: wordkiln.convert(model, path, format=form))

    @property
    def sheet(self) -> Path:
        """Where `propose` writes. Unlike `out` it stays, since it takes long to make."""
        return self.folder / "proposals.csv"

    @property
    def reviewed_sheet(self) -> Path:
        """The run's proposals, with the first hypernym accepted wherever there is one."""

        def write(path: Path) -> None:
            if not self.sheet.exists():
                with leaving_no_fits():
                    wordkiln.propose(self.run, self.sheet)
            with self.sheet.open(encoding="utf-8-sig", newline="") as file:
                rows = list(csv.DictReader(file))
            with path.open("w", encoding="utf-8", newline="") as file:
                sheet = csv.DictWriter(file, rows[0])
                sheet.writeheader()
                sheet.writerows(row | {"accept": "1" if row["hypernym_1"] else ""} for row in rows)

        return self.made("reviewed.csv", write)


@contextmanager
def leaving_no_fits() -> Iterator[None]:
    """Takes what is fitted meanwhile out of the cache again, so that the next timing does the same work."""
    folder = private_folder("fits")
    earlier = set(folder.iterdir()) if folder else set()
    try:
        yield
    finally:
        for fit in set(folder.iterdir()) - earlier if folder else ():
            shutil.rmtree(fit, ignore_errors=True)


def _write_keyed_vectors(model: Path, folder: Path) -> None:
    """Of gensim's own class, so that loading them imports nothing of wordkiln."""
    vectors = wordkiln.load_vectors(model)
    keyed = KeyedVectors(vectors.matrix.shape[1])
    keyed.add_vectors(vectors.words, vectors.matrix)
    folder.mkdir()
    keyed.save(str(folder / "model.kv"))


def _text(compose: Callable[[Material], str]) -> Callable[[Material, Path], None]:
    """A writer, which compresses if the file's name says so."""

    def write(material: Material, path: Path) -> None:
        with xopen(path, "wt", encoding="utf-8", newline="") as file:
            file.write(compose(material))

    return write


def _csv(material: Material) -> str:
    text = io.StringIO()
    csv.writer(text).writerows([each] for each in ["text", *material.documents])
    return text.getvalue()


def _cirrus(material: Material) -> str:
    lines = []
    for number, text in enumerate(material.documents, 1):
        lines.append({"index": {"_type": "page", "_id": str(number)}})
        lines.append({"namespace": 0, "title": text.partition("\n")[0], "text": text})
    return "".join(json.dumps(line) + "\n" for line in lines)


def _numbered(material: Material) -> str:
    sentences = material.export("sentences").read_text(encoding="utf-8").splitlines()
    return "".join(f"{number}\t{sentence}\n" for number, sentence in enumerate(sentences, 1))


def _vertical(material: Material) -> str:
    """With WaCky's columns: form, lemma, tag, number, head and label."""
    lines = ["<text>"]
    for sentence in material.export("conllu").read_text(encoding="utf-8").strip().split("\n\n"):
        words = [line.split("\t") for line in sentence.split("\n") if not line.startswith("#")]
        rows = ("\t".join(word[column] for column in (1, 2, 4, 0, 6, 7)) for word in words)
        lines += ["<s>", *(html.escape(row, quote=False) for row in rows), "</s>"]
    return "\n".join([*lines, "</text>", ""])


def _dump(material: Material) -> str:
    """gensim's sample dump, of 6 MB, with its pages once for each two megabytes of the others."""
    head, mark, rest = bz2.decompress(gensim_data(SAMPLE_DUMP).read_bytes()).decode().partition("<page>")
    pages = mark + rest.rpartition("</mediawiki>")[0]
    return head + pages * math.ceil(material.megabytes / 2) + "</mediawiki>\n"


def _write_zipped_pages(material: Material, path: Path) -> None:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for number, text in enumerate(material.documents):
            body = "".join(f"<p>{html.escape(line)}</p>\n" for line in text.split("\n") if line)
            archive.writestr(f"{number}.html", f"<!DOCTYPE html>\n<html><body>\n{body}</body></html>\n")


def _write_tarred_extracts(material: Material, path: Path) -> None:
    content = material.extracted.encode()
    member = tarfile.TarInfo("AA/wiki_00")
    member.size = len(content)
    with tarfile.open(path, "w:gz") as archive:
        archive.addfile(member, io.BytesIO(content))


# By the ending of the file's name.
CORPORA: dict[str, Callable[[Material, Path], object]] = {
    "txt": _text(lambda material: "\n".join(material.documents)),
    "jsonl.gz": _text(lambda material: "".join(json.dumps(row) + "\n" for row in material.rows)),
    "json": _text(lambda material: json.dumps(material.rows)),
    "csv": _text(_csv),
    "parquet": lambda material, path: pq.write_table(pa.Table.from_pylist(material.rows), path),
    "html.zip": _write_zipped_pages,
    "wiki.tar.gz": _write_tarred_extracts,
    "xml": _text(_dump),
    "cirrus": _text(_cirrus),
    "numbered": _text(_numbered),
    "conllu": lambda material, path: shutil.copyfile(material.export("conllu"), path),
    "vert": _text(_vertical),
}
