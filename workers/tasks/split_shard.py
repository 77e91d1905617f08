"""What a worker does for the split stage. The splitter is imported late, as the driver imports this."""

import json
from collections.abc import Iterable
from itertools import compress, groupby
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from wordkiln.errors import encodable
from wordkiln.formats import shard_files
from wordkiln.formats.atomic import remove, write_text
from wordkiln.formats.layout import WITH_OWN_FIELDS, ShardLayout
from wordkiln.formats.manifest import InputFile
from wordkiln.formats.run_folder import RunFolder
from wordkiln.formats.shards import Origin, Tokens, Trees
from wordkiln.pipeline.inputs.blocks import Block
from wordkiln.pipeline.inputs.detection import file_blocks
from wordkiln.pipeline.inputs.documents import read_documents
from wordkiln.pipeline.inputs.parsed import read_parsed
from wordkiln.pipeline.inputs.places import Place
from wordkiln.pipeline.inputs.sources import untouched_while_read
from wordkiln.pipeline.splitting.languages import LanguageCheck
from wordkiln.pipeline.tally import Tally
from wordkiln.settings import Reading

from ..engine.jobs import Outcome, loaded
from ..engine.spool import Spooled

if TYPE_CHECKING:
    from wordkiln.pipeline.splitting.splitter import Splitter


class ShardInput(NamedTuple):
    # The input files that the worker itself opens: whole, unless there is a block.
    files: list[InputFile]
    block: Spooled | Place | None = None
    # The file that the place is in, if that is not the input but an excerpt of it.
    excerpt: Path | None = None

    def blocks(self, reading: Reading) -> Iterable[Block]:
        if isinstance(self.block, Spooled):
            return self.block.read()
        if self.block is not None:
            return [self.block.read(self.excerpt or Path(self.files[0].path), reading)]
        return (block for file in self.files for block in file_blocks(Path(file.path), reading, file.format))


def read_for_errors(text: ShardInput, reading: Reading, is_parsed: bool) -> None:
    """Raise what a job would on reading its input, and write nothing."""
    with untouched_while_read(text.files):
        if is_parsed:
            read_parsed(text.blocks(reading), Tally(), reading)
            return
        for block in text.blocks(reading):
            list(read_documents(block, reading, Tally()))


def split_text(
    folder: RunFolder, shard: str, text: ShardInput, reading: Reading, layout: ShardLayout | None, key: str
) -> Outcome:
    def load() -> "Splitter":
        from wordkiln.pipeline.splitting.splitter import Splitter
        from wordkiln.pipeline.text.sentences.sentence_ends import SentenceEnds

        return Splitter(SentenceEnds.load(folder.punkt), reading, language_of=LanguageCheck(reading.lang))

    splitter, tally = loaded(key, load), Tally()
    with untouched_while_read(text.files):
        sentences = splitter(text.blocks(reading), tally)
    texts, origins, tokens = sentences.texts, sentences.origins, sentences.tokens
    files = write_shard(_destination(folder, reading), shard, texts, origins, tokens, layout)
    files += _write_own_fields(folder.own_fields(shard), origins, tally)
    return _outcome(folder, shard, files, tally, len(texts), len(tokens))


def split_parsed(
    folder: RunFolder, shard: str, text: ShardInput, reading: Reading, layout: ShardLayout | None = None
) -> Outcome:
    tally = Tally()
    with untouched_while_read(text.files):
        texts, origins, trees = read_parsed(text.blocks(reading), tally, reading)
    language_of = LanguageCheck(reading.lang)
    languages = [language_of(sentence, tally) for sentence in texts]
    if reading.only_lang and any(languages):
        tally.update(f"dropped.sentences.in {language}" for language in languages if language)
        is_kept = [language is None for language in languages]
        texts, origins = list(compress(texts, is_kept)), list(compress(origins, is_kept))
        trees = trees.only(np.array(is_kept))
    files = write_shard(_destination(folder, reading), shard, texts, origins, trees, layout)
    return _outcome(folder, shard, files, tally, len(texts), len(trees.tokens))


def write_shard(
    folder: RunFolder,
    shard: str,
    texts: list[str],
    origins: list[Origin],
    words: Tokens | Trees,
    layout: ShardLayout | None,
) -> list[Path]:
    """Write the sentences, their tokens and any trees, and return the files."""
    sentences, tokens, parses = folder.sentences(shard), folder.tokens(shard), folder.parses(shard)
    shard_files.write_sentences(sentences, texts, origins, layout)
    if isinstance(words, Tokens):
        shard_files.write_tokens(tokens, words, sentences)
        return [sentences, tokens]
    shard_files.write_tokens(tokens, words.tokens, sentences)
    shard_files.write_trees(parses, words, sentences)
    return [sentences, tokens, parses]


def _write_own_fields(path: Path, origins: list[Origin], tally: Tally) -> list[Path]:
    """A row for each document that has any: its origin as the shard has it, and then the fields."""
    rows = [
        [
            *map(encodable, (each.source, each.document, each.id)),
            {name: encodable(value) for name, value in each.own_fields},
        ]
        for each, _ in groupby(origins)
        if each.own_fields
    ]
    if not rows:
        return []
    tally[WITH_OWN_FIELDS] += len(rows)
    write_text(path, json.dumps(rows))
    return [path]


def _destination(folder: RunFolder, reading: Reading) -> RunFolder:
    return folder.before_dedupe if reading.dedupe else folder


def _outcome(
    folder: RunFolder, shard: str, files: list[Path], tally: Tally, sentences: int, tokens: int
) -> Outcome:
    """With the list of the records that were past a limit, if there were any."""
    if tally.overlong:
        lines = (json.dumps(record._asdict()) + "\n" for record in tally.overlong)
        write_text(folder.dropped(shard), "".join(lines))
        files = [*files, folder.dropped(shard)]
    else:
        remove(folder.dropped(shard))
    return Outcome(files, {**tally, "sentences": sentences, "tokens": tokens})
