"""What `blend` learns from beside the tokens, if their run has parses."""

from pathlib import Path
from typing import NamedTuple

from wordkiln.arrays import Ints
from wordkiln.formats.array_files import read_table
from wordkiln.formats.records import ProductRecord, output_checksum, read_record
from wordkiln.formats.run_folder import MODEL_RECORD, RunFolder
from wordkiln.formats.shards import Strings
from wordkiln.settings import ModelSettings

from ..corpus import Corpus, read_run_corpus
from ..kinds import LEMMAS, PAIRS
from .lemmas import LemmaCounts


class Dependencies(NamedTuple):
    pairs: Corpus
    # For each context, the number of its relation, and the id of its word among the pairs' words.
    relations: Ints
    word_ids: Ints
    # The folder of the very model that `blend` would train on the pairs, if the run has it already.
    trained: Path | None


def read_dependencies(tokens: Corpus, blending: ModelSettings) -> Dependencies | None:
    run, pairs = tokens.run, tokens.further.get(PAIRS)
    if not (run and pairs):
        return None
    table = read_table(run.counts(pairs.name).contexts)
    relations, word_ids = Strings.from_arrow(table["relation"]).ids, table["word_id"].to_numpy()
    [training] = (source for source in blending.sources if PAIRS in source.kind.reads)
    return Dependencies(read_run_corpus(run, [pairs]), relations, word_ids, _trained(run, training, pairs))


def read_lemma_counts(tokens: Corpus) -> LemmaCounts | None:
    if not (tokens.run and LEMMAS in tokens.further):
        return None
    table = read_table(tokens.run.lemmas)
    return LemmaCounts(table["word_id"].to_numpy(), table["lemma"].to_pylist(), table["count"].to_numpy())


def _trained(run: RunFolder, training: ModelSettings, counts: ProductRecord) -> Path | None:
    """Training gives the same bits each time, so a model of these settings and counts saves only time."""
    wanted = training.as_recorded()
    for folder in sorted(run.models.glob(f"{training.model}-*")):
        record = read_record(folder / MODEL_RECORD)
        if record is None or list(record.inputs.values()) != [counts.digest]:
            continue
        is_the_same = record.settings | {"keep_contexts": False} == wanted
        if is_the_same and output_checksum(folder) in record.jobs[0].files.values():
            return folder
    return None
