"""What `blend` learns from."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from wordkiln.arrays import Ints
from wordkiln.formats.records import ProductRecord, output_checksum, read_record
from wordkiln.formats.run_folder import MODEL_RECORD, RunFolder
from wordkiln.formats.shards import Strings, read_table
from wordkiln.settings import Blending, Training

from ..corpus import Corpus, read_run_corpus
from ..kinds import LEMMAS, PAIRS, TOKENS
from .lemmas import LemmaCounts


class Dependencies(NamedTuple):
    pairs: Corpus
    # For each context, the number of its relation, and the id of its word among the pairs' words.
    relations: Ints
    word_ids: Ints
    # The folder of the very model that `blend` would train on the pairs, if the run has it already.
    trained: Path | None


@dataclass(frozen=True)
class BlendInputs:
    tokens: Corpus
    dependencies: Dependencies | None = None
    lemmas: LemmaCounts | None = None

    @property
    def key(self) -> str:
        return self.tokens.key + (self.dependencies.pairs.key if self.dependencies else "")


def read_run_inputs(
    run: RunFolder, records: Sequence[ProductRecord], blending: Blending, tokens: Corpus | None = None
) -> BlendInputs:
    """A caller that has read the run's `tokens` already gives them."""
    by_stage = {record.stage: record for record in records}
    dependencies = lemmas = None
    if pairs := by_stage.get(PAIRS):
        table = read_table(run.counts(pairs.name).contexts)
        relations = Strings.from_arrow(table["relation"]).ids
        [training] = (source for source in blending.sources if PAIRS in source.kind.reads)
        dependencies = Dependencies(
            read_run_corpus(run, [pairs]),
            relations,
            table["word_id"].to_numpy(),
            _trained(run, training, pairs),
        )
    if LEMMAS in by_stage:
        table = read_table(run.lemmas)
        lemmas = LemmaCounts(
            table["word_id"].to_numpy(), table["lemma"].to_pylist(), table["count"].to_numpy()
        )
    return BlendInputs(tokens or read_run_corpus(run, [by_stage[TOKENS]]), dependencies, lemmas)


def _trained(run: RunFolder, training: Training, counts: ProductRecord) -> Path | None:
    """Training gives the same bits each time, so a model of these settings and counts saves only time."""
    wanted = training.model_dump(exclude_none=True)
    for folder in sorted(run.models.glob(f"{training.model}-*")):
        record = read_record(folder / MODEL_RECORD)
        if record is None or list(record.inputs.values()) != [counts.digest]:
            continue
        is_the_same = record.settings | {"keep_contexts": False} == wanted
        if is_the_same and output_checksum(folder) in record.jobs[0].files.values():
            return folder
    return None
