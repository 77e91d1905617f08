"""Lets a corpus correct its parser's lemmas: where it has more of `tax` than of `taxis`, `taxes` is `tax`."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wordkiln.formats.manifest import ParserIdentity
from wordkiln.formats.shards import Strings, Trees
from wordkiln.progress import log

_KEYS = ("form", "upos", "lemma")
_COUNTS = pa.schema([*((name, pa.string()) for name in _KEYS), ("count", pa.int64())])
_CORRECTIONS = pa.schema([(name, pa.string()) for name in (*_KEYS, "better")])
_INFLECTED = ("NOUN", "VERB", "ADJ", "ADV")
# A regular lemma gives way only to one that is this many times as common: `motives` is not `motif`.
_MARGIN = 3
# Single letters occur with every tag, so they are no evidence.
_SHORTEST_LEMMA = 2

# A form, its UPOS tag, the parser's lemma, and a better one.
_Correction = tuple[str, str, str, str]


def lemma_corrections(counts: pa.Table, parser: ParserIdentity | None) -> pa.Table:
    """The lemmas that the corpus speaks against, as sorted rows of `form`, `upos`, `lemma` and `better`.

    `counts` has the columns `form`, `upos`, `lemma` and `count`, with the forms as written and the parser's
    own lemmas. The lemmas of a treebank, which has no `parser`, or of a parser command get no corrections.
    """
    rows = sorted(set(_corrections(counts, parser)))
    return pa.Table.from_pylist(
        [dict(zip(_CORRECTIONS.names, row, strict=True)) for row in rows], _CORRECTIONS
    )


def count_lemmas(trees: Trees) -> pa.Table:
    """A shard's part of the counts that `lemma_corrections` needs."""
    if not _has_lemmas(trees):
        return _COUNTS.empty_table()
    columns = _key_columns(trees)
    sizes = [len(column.table) for column in columns]
    keys, counts = np.unique(np.ravel_multi_index([each.ids for each in columns], sizes), return_counts=True)
    ids = np.unravel_index(keys, sizes)
    strings = [
        pa.array(column.table, pa.string()).take(own) for column, own in zip(columns, ids, strict=True)
    ]
    return pa.table([*strings, counts], schema=_COUNTS).filter(pc.field("upos").isin(_INFLECTED))


def corrected(trees: Trees, corrections: pa.Table) -> Trees:
    if not (len(corrections) and _has_lemmas(trees)):
        return trees
    better = {(form, upos, lemma): new for form, upos, lemma, new in _rows(corrections)}
    forms, tags, lemmas = _key_columns(trees)
    places = np.flatnonzero(forms.is_one_of(*(form for form, _, _ in better)))
    found = zip(*(column.take(places).to_list() for column in (forms, tags, lemmas)), strict=True)
    numbers = {lemma: number for number, lemma in enumerate(lemmas.table)}
    ids = lemmas.ids.astype(np.int32)
    for place, key in zip(places.tolist(), found, strict=True):
        if key in better:
            ids[place] = numbers.setdefault(better[key], len(numbers))
    return replace(trees, annotations=trees.annotations | {"lemma": Strings(list(numbers), ids).trimmed()})


def _corrections(counts: pa.Table, parser: ParserIdentity | None) -> Iterator[_Correction]:
    if parser is None or not parser.has_own_lemmas:
        return
    # Every query imports this module, and few need these.
    from wordkiln.resources.pipelines import read_meta

    pipeline = Path(parser.folder)
    if not pipeline.is_dir():
        log.warning("%s: the run's parser is gone, so its lemmas are not corrected. Put it back.", pipeline)
        return
    counts = counts.select(_COUNTS.names).cast(_COUNTS).filter(pc.field("upos").isin(_INFLECTED))
    lang, tables = read_meta(pipeline)["lang"], pipeline / "lemmatizer" / "lookups" / "lookups.bin"
    # Other languages have no corrections, since none has been measured.
    if lang == "en" and tables.is_file():
        yield from _commonest_candidates(counts, tables)
    elif lang == "pt":
        yield from _lemmas_of_other_uses(counts)


def _commonest_candidates(counts: pa.Table, tables: Path) -> Iterator[_Correction]:
    """Of the lemmas that the rules allow, the one that occurs most, uninflected and with the same tag."""
    from .lemma_rules import read_rules

    rules = read_rules(tables)
    uninflected = counts.filter(pc.field("form") == pc.field("lemma"))
    sums = uninflected.group_by(["lemma", "upos"], use_threads=False).aggregate([("count", "sum")])
    uses = {(lemma, upos): count for lemma, upos, count in _rows(sums) if len(lemma) >= _SHORTEST_LEMMA}
    inflected = counts.filter(pc.utf8_lower(pc.field("form")) != pc.utf8_lower(pc.field("lemma")))
    for form, upos, lemma in _rows(inflected.select(_KEYS)):
        word = form.lower()
        if rivals := rules[upos].rivals(word, lemma):
            most, rival = max((uses.get((each, upos), 0), each) for each in rivals)
            margin = 1 if rules[upos].is_irregular(word, lemma) and rival != word else _MARGIN
            if most > margin * uses.get((lemma, upos), 0):
                yield form, upos, lemma, rival


def _lemmas_of_other_uses(counts: pa.Table) -> Iterator[_Correction]:
    """A trained lemmatizer makes up words, and leaves many capitalised ones as they are.

    Such a lemma gives way to the real word that the same form, with the same tag, most often got elsewhere.
    """
    counts = counts.append_column("word", pc.utf8_lower(counts["form"]))
    is_word = pc.field("lemma").isin(pc.unique(counts["word"]))
    # A lemma that is the form itself may only mean that the lemmatizer gave up.
    sound = counts.filter(is_word & (pc.field("lemma") != pc.field("word")))
    votes = sound.group_by(["word", "upos", "lemma"], use_threads=False).aggregate([("count", "sum")])
    ranked = votes.sort_by([("count_sum", "descending"), ("lemma", "ascending")])
    usual = ranked.group_by(["word", "upos"], use_threads=False).aggregate([("lemma", "first")])
    found = counts.filter(~is_word).join(usual, ["word", "upos"], join_type="inner", use_threads=False)
    return _rows(found.select([*_KEYS, "lemma_first"]))


def _has_lemmas(trees: Trees) -> bool:
    return len(trees.tokens) > 0 and {"upos", "lemma"} <= trees.annotations.keys()


def _key_columns(trees: Trees) -> tuple[Strings, Strings, Strings]:
    return trees.tokens.forms, trees.annotations["upos"], trees.annotations["lemma"]


def _rows(table: pa.Table) -> Iterator[tuple[Any, ...]]:
    return zip(*table.to_pydict().values(), strict=True)
