"""What one core makes of text, without start-up: `text.py RUN INPUT...`, for a run of those inputs."""

import bz2
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from measure import describe_machine, timed
from nltk.tokenize import PunktTokenizer
from respelling import read

from wordkiln.formats import shard_files
from wordkiln.formats.array_files import write_ids
from wordkiln.formats.run_folder import RunFolder
from wordkiln.pipeline.contexts.recipes import PairSettings
from wordkiln.pipeline.counting import counters, ids
from wordkiln.pipeline.inputs.detection import file_blocks
from wordkiln.pipeline.inputs.files import find_files
from wordkiln.pipeline.splitting.paragraphs import read_paragraphs
from wordkiln.pipeline.splitting.splitter import Splitter
from wordkiln.pipeline.tally import Tally
from wordkiln.pipeline.text.sentences.sentence_ends import SentenceEnds
from wordkiln.resources.samples import SAMPLE_DUMP, gensim_data
from wordkiln.settings import Reading

_WARMING, _TIMED = 16, 16


def rate(label: str, work: Callable[[Any], int], items: Sequence[Any], warming: int, unit: str) -> None:
    list(map(work, items[:warming]))
    started = time.perf_counter()
    amount = sum(map(work, items[warming:]))
    print(f"{label}: {amount / (time.perf_counter() - started) / 1e6:.1f}M {unit} a second", flush=True)


def main(run: RunFolder, inputs: list[Path], scratch: Path) -> None:
    reading, files = Reading(), [scratch / f"{number}.txt" for number in range(_WARMING + _TIMED)]
    for source, file in zip(inputs, files, strict=False):
        file.write_text(read(source), encoding="utf-8")
    splitter, punkt = Splitter(SentenceEnds.load(run.punkt), reading), PunktTokenizer()

    def paragraphs(path: Path) -> list[str]:
        return [each.text for each in read_paragraphs(file_blocks(path, reading), reading, Tally())]

    def sentences(path: Path) -> list[str]:
        found = read_paragraphs(file_blocks(path, reading), reading, Tally())
        return splitter._sentences(found)[0]

    def whole(path: Path) -> None:
        made = splitter(file_blocks(path, reading), Tally())
        shard_files.write_sentences(scratch / "sentences", made.texts, made.origins)
        shard_files.write_tokens(scratch / "tokens", made.tokens)

    def by_size(work: Callable[[Path], object]) -> Callable[[Path], int]:
        return lambda path: (work(path), path.stat().st_size)[1]

    rate(
        "NLTK's Punkt alone",
        by_size(lambda path: list(map(punkt.tokenize, read(path).split("\n")))),
        files[-8:],
        1,
        "bytes",
    )
    rate("clean and split", by_size(sentences), files, _WARMING, "bytes")
    rate("clean, split, tokenise and write", by_size(whole), files, _WARMING, "bytes")

    (dump := scratch / "dump.xml").write_bytes(bz2.decompress(gensim_data(SAMPLE_DUMP).read_bytes()))
    rate("dump to clean text", by_size(paragraphs), [dump] * 4, 1, "bytes")
    if shutil.which("wikiextractor"):
        command = "wikiextractor", "--no-templates", "--processes", 1, "--quiet", "-o", scratch / "extracted"
        start_up = timed("wikiextractor", "--version").seconds
        seconds = timed(*command, dump).seconds - start_up
        print(f"wikiextractor: {dump.stat().st_size / seconds / 1e6:.1f}M bytes a second")

    counts, parses = run.counts("contexts"), sorted((run.root / "parses").iterdir())
    word_ids, context_ids = ids.WordIds(counts.words), ids.ContextIds(counts.contexts)
    settings = PairSettings(recipe="levy-goldberg", lang="en", lemmas=False)

    def count(group: list[Path]) -> int:
        tokens = counters.count_words(map(shard_files.read_tokens, group), 4, scratch / "words")
        pairs = counters.count_contexts(
            map(shard_files.read_trees, group), word_ids, settings, 4, scratch / "contexts"
        )
        write_ids(scratch / "ids", context_ids.encode(scratch / "contexts", pairs))
        return tokens

    rate("contexts, counts and ids", count, [parses[at : at + 8] for at in range(0, 48, 8)], 2, "tokens")


if __name__ == "__main__":
    describe_machine()
    with tempfile.TemporaryDirectory() as temporary:
        main(RunFolder.open(sys.argv[1]), find_files(sys.argv[2:], Path(temporary)), Path(temporary))
