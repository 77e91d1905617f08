"""What the page may ask. Each question calls a public function, and names the command that does the same."""

import shlex
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from pydantic import ConfigDict, Field, validate_call

import wordkiln
from wordkiln.analysis.sketch.nodes import in_any_form
from wordkiln.api.search import complete
from wordkiln.errors import QueryError, encodable
from wordkiln.explorer.open_run import OpenRun
from wordkiln.formats.result_tables import Table, as_csv
from wordkiln.formats.results import Results
from wordkiln.models.marks import footnote
from wordkiln.models.vectors import Vectors
from wordkiln.pipeline.corpus.query.cql import quoted
from wordkiln.pipeline.corpus.query.query import is_cql

Names = tuple[str, ...]
_NO_WORD = "wordkiln"
# What the placeholders of a model's vocabulary stand for, near enough to find their sentences.
_PLACEHOLDERS = {"0": r'"\d[\d.,:/-]*"', "URL": r'"(\w+://|www\.).*"', "EMAIL": r'".+@.+\..+"'}


@dataclass(frozen=True)
class Answer:
    table: Results
    command: str = ""
    # What the page needs beside the table.
    more: dict[str, Any] = field(default_factory=dict)

    def as_json(self) -> dict[str, Any]:
        table = self.table
        shared = {
            "summary": table.summary,
            "notes": table.notes,
            "columns": table.columns,
            "rows": list(table),
        }
        return shared | {"command": self.command} | self.more

    def as_csv(self) -> str:
        return encodable(as_csv(Table(self.table.columns, [list(row.values()) for row in self.table])))


QUESTIONS: dict[str, Callable[..., Answer | None]] = {}


def _question(function: Callable[..., Answer | None]) -> Callable[..., Answer | None]:
    """The page can give only the options that the function names, so it can never have a file written."""
    QUESTIONS[function.__name__] = validate_call(config=ConfigDict(arbitrary_types_allowed=True))(function)
    return function


@_question
def overview(run: OpenRun, /) -> Answer:
    return Answer(Results("", [], []), more=run.overview())


@_question
def completions(run: OpenRun, /, text: str) -> Answer:
    return Answer(complete(run.corpus, text))


@_question
def search(
    run: OpenRun,
    /,
    query: str,
    where: Names = (),
    sort: str | None = None,
    sample: int | None = None,
    seed: int | None = None,
    limit: int | None = None,
) -> Answer:
    lines, command = _called(
        run, "search", query, where=where, sort=sort, sample=sample, seed=seed, limit=limit
    )
    return Answer(lines, command, {"total": lines.total, "suggestions": lines.suggestions})


@_question
def counts(run: OpenRun, /, query: str, count_by: str, where: Names = (), limit: int | None = None) -> Answer:
    return Answer(*_called(run, "search", query, count_by=count_by, where=where, limit=limit))


@_question
def sketch(
    run: OpenRun,
    /,
    word: str,
    pos: str | None = None,
    versus: str | None = None,
    by: str | None = None,
    group: Names = (),
    unit: str | None = None,
    control: Names = (),
    where: Names = (),
    limit: int | None = None,
) -> Answer | None:
    """CQL has no sketch."""
    if is_cql(word):
        return None
    contrast = {"versus": versus, "by": by, "group": group, "unit": unit, "control": control}
    found, command = _called(run, "sketch", word, pos=pos, **contrast, where=where, limit=limit)
    words = [
        {"name": node.name, "pos": node.part_of_speech, "tags": node.tags, "query": node.cql()}
        for node in found.nodes
    ]
    return Answer(found, command, {"words": words})


@_question
def trend(run: OpenRun, /, queries: Names, over: str, where: Names = ()) -> Answer:
    found, command = _called(run, "trend", queries, over=over, where=where)
    places, times = [place for curve in found.curves for place in curve.places], found.over.numbers
    periods = [{"label": found.over.labels[place], "time": times[place]} for place in places]
    return Answer(found, command, {"periods": periods})


@_question
def keywords(
    run: OpenRun,
    /,
    by: str,
    group: Names = (),
    unit: str | None = None,
    control: Names = (),
    where: Names = (),
    items: str | None = None,
    limit: int | None = None,
) -> Answer:
    design = {"by": by, "group": group, "unit": unit, "control": control}
    found, command = _called(run, "keywords", None, **design, where=where, items=items, limit=limit)
    queries = [_query_of_item(run, items, row.word) for row in found]
    return Answer(found, command, {"queries": queries, "groups": list(found.units)})


@_question
def neighbors(run: OpenRun, /, word: str, top: int = 10) -> Answer | None:
    """CQL has no vector."""
    if is_cql(word) or not run.models:
        return None
    found = wordkiln.neighbors(list(run.models.values()), word, top=top)
    rows, models, notes = [], [], []
    queries: list[str] = []
    forms: dict[str, None] = {}
    terms: dict[str, None] = {}
    for (folder, vectors), (key, nearest) in zip(run.models.items(), found[word].items(), strict=True):
        rows += [[folder.name, other, cosine] for other, cosine in nearest or ()]
        queries += map(partial(_query_of_entry, vectors), (other for other, _ in nearest or ()))
        own = found.notes[word][key]
        models.append({"name": folder.name, "rare": own.rare})
        forms |= dict.fromkeys(form for form, _ in own.inflections)
        terms |= dict.fromkeys(term for term, _ in own.terms)
        remarks = replace(own, inflections=[], terms=[]).remarks()
        notes += [f"In {folder.name}, {remark}." for remark in remarks]
        if key in found.refined:
            notes.append(footnote(folder.name, found.refined[key]))
    table = Results(f"Nearest to {word}", ["model", "neighbor", "cosine"], rows, notes)
    command = _command("neighbors", list(run.models), {"word": word, "top": top})
    return Answer(
        table, command, {"models": models, "queries": queries, "forms": [*forms], "terms": [*terms]}
    )


@_question
def excerpt(run: OpenRun, /, sentence: int, around: Annotated[int, Field(ge=0, le=1000)] = 3) -> Answer:
    """No command gives it, so a line of Python does."""
    try:
        found = run.corpus.excerpt(sentence, around)
    except (IndexError, OverflowError):
        raise QueryError(f"The corpus has no sentence {sentence}.") from None
    rows = [[number, text, found.document] for number, text in found.sentences.items()]
    code = f"import wordkiln; print(wordkiln.open({str(run.folder)!r}).excerpt({sentence}, {around}))"
    table = Results(found.document, ["sentence", "text", "document"], rows)
    return Answer(table, shlex.join([sys.executable, "-c", code]), {"fields": found.fields})


def warm_up(run: OpenRun) -> None:
    """Import and read what a word's page needs, so that the first is as quick as the rest."""
    for vectors in run.models.values():
        wordkiln.neighbors(vectors, vectors.words[0])
    if run.usual_field and run.usual_field.is_ordered:
        wordkiln.trend(run.corpus, _NO_WORD, over=run.usual_field.name)
    with suppress(QueryError):
        wordkiln.sketch(run.corpus, _NO_WORD)


def _called(run: OpenRun, name: str, asked: str | Names | None, **options: Any) -> tuple[Any, str]:
    """The result of a public function, and the command that gives the same, both from the same arguments."""
    given = {option: value for option, value in options.items() if value not in (None, ())}
    results = getattr(wordkiln, name)(run.corpus, *([] if asked is None else [asked]), **given)
    words = [asked] if isinstance(asked, str) else asked or ()
    return results, _command(name, [run.folder, *words], given)


def _command(name: str, arguments: Sequence[str | Path], options: dict[str, Any]) -> str:
    words, flags = list(map(str, arguments)), []
    for option, values in options.items():
        for value in values if isinstance(values, tuple) else [values]:
            flags += [f"--{option.replace('_', '-')}", str(value)]
    looks_like_option = any(word.startswith("-") for word in words)
    return shlex.join(
        ["wordkiln", name, *([*flags, "--", *words] if looks_like_option else [*words, *flags])]
    )


def _query_of_item(run: OpenRun, kind: str | None, item: str) -> str:
    """The query that finds the sentences of a keyword. A term's count includes its plural."""
    if kind == "terms":
        return " ".join(in_any_form(run.index, item)) if run.index.has_trees else item
    return f"[{'lemma' if kind == 'lemmas' else 'word'}={quoted(item)}%c]"


def _query_of_entry(vectors: Vectors, entry: str) -> str:
    """The query that finds the sentences of a model's word."""
    if entry in vectors.rule.placeholders:
        return _PLACEHOLDERS[entry]
    words = [word for word in entry.split("_") if word] or [entry]
    if vectors.provenance.get("corpus", {}).get("lemmas") and "-" not in entry:
        return " ".join(f"[lemma={quoted(word)}%c]" for word in words)
    phrase = " ".join(words)
    return " ".join(f"{quoted(word)}%c" for word in words) if is_cql(phrase) else phrase
