"""Runs the term finder of `pipeline/phrases/` over a finished run, for the analyses that need its terms."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from wordkiln.analysis.runner import Runner, RunnerFactory
from wordkiln.analysis.terms.reference import check_reference, counting_tasks, keep_keywords
from wordkiln.arrays import Flags, batches, ceil_div
from wordkiln.compute.sources import source_hash
from wordkiln.formats.array_files import read_table, write_table
from wordkiln.formats.counts import SHARDS_PER_ID_FILE
from wordkiln.formats.fingerprints import fingerprint
from wordkiln.models.relations.fit_cache import cached
from wordkiln.normalization import WordSettings
from wordkiln.pipeline.corpus.reader import Corpus
from wordkiln.pipeline.corpus.shard import Shard
from wordkiln.pipeline.corpus.words import WordReader
from wordkiln.pipeline.phrases.candidates import ANNOTATIONS, CandidateCounter, keep_frequent
from wordkiln.pipeline.phrases.choice import LEAST_COUNT, choose
from wordkiln.pipeline.phrases.languages import term_rules
from wordkiln.pipeline.phrases.list_file import pieces

_USUAL_COUNT = 5
_MAPS_PER_PARTITION = 4
_SAVED = "terms.parquet"


class Term(NamedTuple):
    # In lower case and in the singular, and then each way that the corpus writes it.
    text: str
    forms: tuple[str, ...]
    head: str
    count: int  # type: ignore[assignment]
    # From 0.5 to 1. It is a score, and no probability.
    termhood: float
    is_name: bool
    # The log to base 2 of its rate over that of the reference, if there is one.
    log_ratio: float | None


def find_terms(
    corpus: Corpus, running: RunnerFactory, against: Corpus | None = None, min_count: int | None = None
) -> dict[str, Term]:
    """The names and terms of the selected documents, by their singular. They are found once, and cached.

    Those with `min_count` uses are among them. Rarer ones may be too, since they show which are fragments.
    """
    min_count = min(max(min_count or _USUAL_COUNT, LEAST_COUNT), _USUAL_COUNT)
    if against is not None:
        check_reference(against, corpus.folder.root, corpus.settings.lang)
    texts = corpus.digest(corpus.has_trees), corpus.selection_digest, against.digest() if against else None
    key = fingerprint(texts, corpus.settings.lang, min_count, source_hash(__name__))

    def find() -> pa.Table:
        with running(key) as runner:
            return _find(corpus, runner, against, min_count)

    table = cached(
        key,
        find,
        save=lambda table, folder: write_table(folder / _SAVED, table),
        load=lambda folder: read_table(folder / _SAVED),
    )
    rules, terms = term_rules(corpus.settings.lang), dict[str, Term]()
    for row in table.to_pylist():
        text, form = row["phrase"], " ".join(row["tokens"])
        if known := terms.get(text):
            terms[text] = known._replace(forms=(*known.forms, form))
        else:
            head = row["tokens"][rules.head_place(row["tokens"])]
            terms[text] = Term(
                text, (form,), head, row["count"], row["score"], row["is_name"], row.get("log_ratio")
            )
    return terms


def phrases_of(terms: Iterable[Term]) -> pa.Table:
    """The table from which a `PhraseList` finds them, even where a parser has cut a word at its hyphen."""
    forms = [(form, term.text) for term in terms for form in term.forms]
    rows = {tuple(cut(form)): text for form, text in forms for cut in (str.split, pieces)}
    tokens = pa.array(map(list, rows), pa.list_(pa.string()))
    return pa.table({"phrase": pa.array(rows.values(), pa.string()), "tokens": tokens})


def term_settings(corpus: Corpus) -> WordSettings:
    """Terms are of plain words, with each hyphenated word as one, whatever the run's models have."""
    return WordSettings(lang=corpus.settings.lang, clean="careful")


def _find(corpus: Corpus, runner: Runner, against: Corpus | None, min_count: int) -> pa.Table:
    settings, is_parsed = term_settings(corpus), corpus.has_trees
    shards = [(shard, flags) for shard, _, flags in corpus.selected_shards(is_parsed, corrected=False)]
    groups = [shards[batch] for batch in batches(len(shards), SHARDS_PER_ID_FILE)]
    partitions = ceil_div(len(groups), _MAPS_PER_PARTITION)

    def make(step: str, tasks: Iterable[Callable[[Path], None]]) -> list[Path]:
        name = step.replace(" ", "-")
        return runner.make(step, {f"{name}-{number}.parquet": task for number, task in enumerate(tasks)})

    maps = make("candidates", (partial(_count, settings, is_parsed, group, partitions) for group in groups))
    sums = make("sums", (partial(keep_frequent, min_count, maps, number) for number in range(partitions)))
    phrases = choose(pa.concat_tables(map(read_table, sums)), settings.lang, min_count)
    if against is None:
        return phrases
    write_table(runner.root / _SAVED, phrases)
    uses = make("uses", counting_tasks(runner.root / _SAVED, settings.rule, corpus, against))
    return keep_keywords(phrases, uses)


def _count(
    settings: WordSettings,
    is_parsed: bool,
    shards: Sequence[tuple[Shard, Flags]],
    partitions: int,
    path: Path,
) -> None:
    reader = WordReader(shards[0][0].run, settings)
    texts = (
        reader.trees(shard.name, ANNOTATIONS).keeping(flags) if is_parsed else shard.tokens().only(flags)
        for shard, flags in shards
    )
    CandidateCounter(settings.lang, settings.rule).write(texts, partitions, path)
