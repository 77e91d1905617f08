"""Keeps those of a corpus's terms that are keywords against a reference corpus."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse
from scipy.special import expit, logit

from wordkiln.analysis.design.design import Design
from wordkiln.analysis.design.rates import compare_rates
from wordkiln.arrays import Ints
from wordkiln.errors import SettingsError
from wordkiln.formats.array_files import read_table, write_table
from wordkiln.formats.counts import SHARDS_PER_ID_FILE
from wordkiln.normalization import WordRule
from wordkiln.pipeline.corpus.reader import Corpus
from wordkiln.pipeline.corpus.shard import Shard
from wordkiln.pipeline.counting.counters import summed
from wordkiln.pipeline.phrases.matching import PhraseList

# Each corpus is cut into this many stretches, which are the test's units.
_STRETCHES = 40
# Each doubling of a term's rate over the reference's, up to a limit, adds to its termhood's log odds.
_WEIGHT, _MOST_DOUBLINGS = 0.2, 6
# In place of a phrase's number: the row counts a unit's tokens. In place of a unit: the text is not selected.
_TOKENS = _NO_UNIT = -1


def check_reference(reference: Corpus, run: Path, lang: str) -> None:
    root = reference.folder.root
    if root.resolve() == run.resolve():
        raise SettingsError(f"--against {root}: is the run itself. Give a run of other text.")
    if reference.settings.lang != lang:
        raise SettingsError(f"--against {root}: is in {reference.settings.lang}. Give a run in {lang}.")
    reference.digest()


def counting_tasks(
    phrases: Path, rule: WordRule, corpus: Corpus, reference: Corpus
) -> list[Callable[[Path], None]]:
    """Each writes the uses of the `phrases` in some shards, for `keep_keywords`."""
    tasks: list[Callable[[Path], None]] = []
    for side, each in enumerate((corpus, reference)):
        selected = list(each.selected_shards())
        sentences, before, shards = sum(int(flags.sum()) for *_, flags in selected), 0, []
        for shard, _, is_selected in selected:
            stretches = (before + is_selected.cumsum() - 1) * _STRETCHES // sentences + side * _STRETCHES
            shards.append((shard, np.where(is_selected, stretches, _NO_UNIT).astype(np.int8)))
            before += int(is_selected.sum())
        firsts = range(0, len(shards), SHARDS_PER_ID_FILE)
        tasks += [partial(_count, phrases, rule, shards[at : at + SHARDS_PER_ID_FILE]) for at in firsts]
    return tasks


def keep_keywords(phrases: pa.Table, counted: Sequence[Path]) -> pa.Table:
    """Without the terms that the reference uses about as often, and with each phrase's `log_ratio`.

    Names are all kept. So is a term that the reference never uses, even if it is too rare to test.
    """
    numbers, uses = _numbers(phrases), summed([read_table(path) for path in counted])
    units, items, counts = (uses[name].to_numpy() for name in ("unit", "phrase", "count"))
    is_size, shape = items == _TOKENS, (2 * _STRETCHES, numbers.max(initial=-1) + 1)
    sizes = np.bincount(units[is_size], counts[is_size], shape[0]).astype(np.int64)
    matrix = sparse.csr_array((counts[~is_size], (units[~is_size], items[~is_size])), shape)
    # The test needs some uses, and a parser may have cut a phrase as the split never does.
    is_used = matrix.sum(axis=0) > 0
    test = compare_rates(matrix[:, np.flatnonzero(is_used)], sizes, _design(sizes))
    log_ratios, is_kept = np.zeros(shape[1]), matrix[_STRETCHES:].sum(axis=0) == 0
    log_ratios[is_used] = np.nan_to_num(test.log_ratios)
    is_kept[is_used] |= test.is_significant & (test.log_ratios > 0)

    gains = _WEIGHT * log_ratios[numbers].clip(0, _MOST_DOUBLINGS)
    scores = expit(logit(phrases["score"].to_numpy()) + gains).round(4)
    phrases = phrases.drop_columns("score").append_column("score", [scores])
    phrases = phrases.append_column("log_ratio", [log_ratios[numbers].round(4)])
    return phrases.filter(pc.or_(phrases["is_name"], is_kept[numbers]))


def _count(path: Path, rule: WordRule, shards: Sequence[tuple[Shard, Ints]], out: Path) -> None:
    phrases, tables = read_table(path), []
    matcher, numbers = PhraseList(phrases, rule), _numbers(phrases)
    for shard, units in shards:
        tokens = shard.tokens()
        firsts, rows = matcher.every_use(tokens)
        columns = {
            "unit": np.append(units[tokens.sentence_of_token[firsts]], units),
            "phrase": np.append(numbers[rows], np.full(len(units), _TOKENS)),
            "count": np.append(np.ones(len(rows), np.int64), tokens.lengths),
        }
        tables.append(pa.table(columns).filter(pc.field("unit") != _NO_UNIT))
    write_table(out, summed(tables))


def _numbers(phrases: pa.Table) -> Ints:
    """For each row, that of its phrase. A plural has its singular's."""
    numbers: Ints = phrases["phrase"].combine_chunks().dictionary_encode().indices.to_numpy()
    return numbers


def _design(sizes: Ints) -> Design:
    return Design(
        names=["corpus", "reference"],
        is_ordered=False,
        parts=[],
        groups=np.repeat([0, 1], _STRETCHES),
        sizes=sizes,
        controls=np.zeros((len(sizes), 0)),
        strata=np.zeros(len(sizes), np.int64),
        unit="stretch",
        description="",
        notes=[],
    )
