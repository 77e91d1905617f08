"""What the commands print on standard output."""

import json
import os
import shlex
import shutil
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, is_dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from wordkiln.errors import printable
from wordkiln.models.marks import footnote
from wordkiln.settings.base import listed, some_of
from wordkiln.terminal import unless_lost

if TYPE_CHECKING:
    from wordkiln.api.status import Status
    from wordkiln.formats.results import Results
    from wordkiln.models.vectors import Vectors


_PIPED_WIDTH = 120
_TO_GO_FURTHER = "To go further, give its `wordkiln run` again without --until."


def show_json(value: Any) -> None:
    def plain(part: Any) -> Any:
        return asdict(part) if is_dataclass(part) and not isinstance(part, type) else str(part)

    print(json.dumps(value, default=plain, indent=1))


def show_status(status: "Status") -> None:
    from wordkiln.pipeline.splitting.languages import describe_languages
    from wordkiln.progress import RunProgress

    stop = f" up to {status.until}, where --until stopped it" if _is_stopped_early(status) else ""
    pause = ", but its driver is suspended" if status.suspended else ""
    print(f"{_short(status.folder)}: {status.state}{stop}{pause}")
    progress = RunProgress(status.progress, status.seconds_elapsed, status.seconds_left)
    print(f"{progress}{f' ({status.stage})' if status.stage else ''}")
    if status.error:
        print(status.error)
    if status.dashboard:
        print(f"Live page: {status.dashboard}")
    for found in status.formats:
        print(found)
    if status.added_files:
        print(f"Added later: {printable(some_of(list(map(_short, status.added_files))))}")
    print(f"{status.documents:,} documents, {status.sentences:,} sentences, {status.tokens:,} tokens")
    if status.other_languages:
        print(describe_languages(status.other_languages))
    if "parse" in status.stages:
        dropped = sum(status.dropped.get("sentences", {}).values())
        waiting = status.sentences - status.parsed - status.quarantined
        print(
            f"{status.read:,} sentences read = {status.parsed:,} parsed + {dropped:,} dropped + "
            f"{status.quarantined:,} quarantined{f' + {waiting:,} to parse' if waiting > 0 else ''}"
        )
    print()
    stages = status.stages.items()
    show_table(
        ["stage", "done", "seconds"],
        [[name, f"{s.done}/{s.total}" if s.total else "-", f"{s.seconds:.1f}"] for name, s in stages],
    )
    drops = [
        [kind, reason, f"{count:,}"]
        for kind, by_reason in status.dropped.items()
        for reason, count in by_reason.items()
    ]
    if drops:
        print()
        show_table(["dropped", "reason", "count"], drops, text_columns=2)
    if status.quarantine:
        print()
        rows = [[e.text[:60], e.reason[:80], Path(e.source).name] for e in status.quarantine]
        show_table(["quarantined", "reason", "source"], rows, text_columns=3)
        print(f"\nAll of them: wordkiln export {_quoted(status.folder)} quarantine --out quarantine.jsonl")
    if status.models or status.report:
        print()
        _show_models_and_report(status)
    if status.resume:
        print(f"\nTo go on: {status.resume}")
    elif _is_stopped_early(status):
        print(f"\n{_TO_GO_FURTHER}")


def show_outcome(status: "Status", own_corpus_next: bool = False) -> None:
    """Where a finished run's results are, and what to try next. It succeeds even if no one reads this."""
    with unless_lost(sys.stdout):
        _show_outcome(status, own_corpus_next)


def _show_outcome(status: "Status", own_corpus_next: bool) -> None:
    run = _quoted(status.folder)
    done = f"Done up to {status.until}" if status.until else "Done"
    print(f"\n{done}: {status.sentences:,} sentences, {status.tokens:,} tokens.")
    if status.until:
        print(_TO_GO_FURTHER)
    if status.quarantined:
        print(f"The parser failed on {status.quarantined:,} of the sentences; `status` shows them.")
    print(f"  Run     {_short(status.folder)}")
    _show_models_and_report(status)
    steps = [f"explore {run}", f"status {run}"]
    if status.models:
        models = " ".join(map(_quoted, status.models))
        word = "france" if own_corpus_next else "WORD"
        steps += [
            f"neighbors {models} --word {word}",
            f"relations {_quoted(status.recommended or status.models[-1])}",
        ]
    exported = "conllu --out parses.conllu" if "parse" in status.stages else "tokens --out tokens.txt"
    steps.append(f"export {run} {exported}")
    if own_corpus_next:
        steps.append("run YOUR-CORPUS --out YOUR-RUN")
    print("\nTry next:", *(f"  wordkiln {step}" for step in steps), sep="\n")


def _show_models_and_report(status: "Status") -> None:
    for model in status.models:
        print(f"  Model   {_short(model)}{'  (recommended)' if model == status.recommended else ''}")
    for line in _recommended_uses(status):
        print(f"  Use     {line}")
    if status.report:
        print(f"  Report  {_short(status.report)}")


def _recommended_uses(status: "Status") -> list[str]:
    """A line for each model that is the choice for some use, if there is anything to choose between."""
    uses: dict[Path | None, list[str]] = {status.recommended: []}
    for use, model in status.recommended_for.items():
        uses.setdefault(model, []).append(use)
    lines = [printable(f"{model.name} for {listed(own)}") for model, own in uses.items() if model and own]
    return lines if len(status.models) > 1 else []


def show_saved(vectors: "Vectors", path: Path) -> None:
    from wordkiln.formats.outputs import is_standard_output

    message = f"Saved {len(vectors):,} vectors of {vectors.matrix.shape[1]} dimensions to {path}"
    stream = sys.stderr if is_standard_output(path) else sys.stdout
    with unless_lost(stream):
        print(message, file=stream)


def show_table(header: Sequence[str], rows: Iterable[Sequence[str]], text_columns: int = 1) -> None:
    """Text to the left and numbers to the right, never wrapped or cut, so that it can be piped."""
    from wordkiln.formats.results import aligned

    print(aligned([header, *rows], [at >= text_columns for at in range(len(header))]))


def show_results(results: "Results", as_json: bool, out: Path | None) -> None:
    """Beside JSON or a file, the notes go to standard error."""
    notes = list(map(printable, results.notes))
    if as_json:
        print(results.to_json(), end="")
    elif out:
        notes.insert(0, printable(f"{results.summary}. Saved {len(results):,} rows to {out}."))
    else:
        table = results.text(shutil.get_terminal_size((_PIPED_WIDTH, 0)).columns)
        print(*filter(None, [printable(results.summary), table, "\n".join(notes)]), sep="\n\n")
        return
    for note in notes:
        print(note, file=sys.stderr)


def show_footnotes(marks: Mapping[str, str | None]) -> None:
    """Under a table, what each of its refined models was refined with."""
    if notes := [printable(footnote(name, mark)) for name, mark in marks.items() if mark]:
        print("", *notes, sep="\n")


def _is_stopped_early(status: "Status") -> bool:
    return status.state == "complete" and status.until is not None


def _short(path: Path) -> str:
    return os.path.relpath(path) if path.is_relative_to(Path.cwd()) else str(path)


def _quoted(path: Path) -> str:
    return shlex.quote(_short(path))
