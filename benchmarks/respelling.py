"""A corpus of any size from a smaller one. Each copy respells the rarer words, so the vocabulary grows."""

import random
import re
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from wordkiln.formats.text import open_text

_WORD = re.compile(r"[A-Za-z]{4,}")
_COMMON_WORDS, _SAMPLED_FILES = 12_000, 20
_FILES_A_SPELLING = 150


def write_corpus(sources: list[Path], files: int, folder: Path) -> None:
    """The sources in turn, and round again, until there are this many files."""
    counts: Counter[str] = Counter()
    for source in sources[:: -(-len(sources) // _SAMPLED_FILES)]:
        counts.update(_WORD.findall(read(source).lower()))
    common = {word for word, _ in counts.most_common(_COMMON_WORDS)}
    folder.mkdir(parents=True)
    with ProcessPoolExecutor() as pool:
        list(pool.map(partial(_write, sources, common, folder), range(files), chunksize=16))


def read(path: Path) -> str:
    with open_text(path) as file:
        return file.read()


def _write(sources: list[Path], common: set[str], folder: Path, number: int) -> None:
    copy, source = divmod(number, len(sources))
    text, generator = read(sources[source]), random.Random(number // _FILES_A_SPELLING)
    groups = "aeiou", "bcfhklmprtvw"
    plain, mixed = "".join(groups), "".join("".join(generator.sample(group, len(group))) for group in groups)
    table = str.maketrans(plain + plain.upper(), mixed + mixed.upper())

    def respelt(word: re.Match[str]) -> str:
        return word[0] if word[0].lower() in common else word[0].translate(table)

    if copy:
        pieces = pc.split_pattern(pa.array([text]), " ").flatten().dictionary_encode()
        spellings = pa.array(_WORD.sub(respelt, "\0".join(pieces.dictionary.to_pylist())).split("\0"))
        text = pc.binary_join(
            pa.ListArray.from_arrays([0, len(pieces)], spellings.take(pieces.indices)), " "
        )[0].as_py()
    (folder / f"{number:05d}.txt").write_text(text, encoding="utf-8")
