"""Every feature through the command line and Python, on a small and a large input, as a Markdown table.

A cell has a figure for each size. Memory is the peak of the largest process. A lead is the peer's time over
wordkiln's: whole process against whole process for the command, and call against call for Python. Peers that
are programs are used if they are on PATH, and slow ones are timed at the smallest size only.
"""

import argparse
import re
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeVar

from feature_cases import FEATURES, SHARES, Case, time_call
from material import Material, leaving_no_fits
from measure import COMMAND, compile_package, describe_machine, flags_of, print_row, timed
from respelling import read

from wordkiln.cache import private_folder
from wordkiln.formats.atomic import remove
from wordkiln.pipeline.inputs.files import find_files

_Result = TypeVar("_Result")


class Figures(NamedTuple):
    """Of one feature at one size."""

    command_seconds: float | None
    python_seconds: float
    peak_megabytes: float
    peer: str
    command_lead: float | None
    python_lead: float | None
    lead_over_other: float | None


def measure(case: Case, out: Path, other: Path | None, is_smallest: bool) -> Figures:
    def afresh(run: Callable[[], _Result]) -> _Result:
        """A timing in which a kernel was compiled is taken again, since that happens only once."""
        for _ in range(2):
            remove(out)
            if case.prepare:
                case.prepare()
            kernels = _kernel_count()
            with leaving_no_fits():
                result = run()
            if _kernel_count() == kernels:
                break
        return result

    command = command_lead = python_lead = lead_over_other = None
    line = [case.function, *case.arguments, *flags_of(case.options)]
    if case.function:
        command = afresh(partial(timed, COMMAND, *line, quiet=True))
    python = afresh(partial(time_call, *case.call or ("api", case.function, case.arguments, case.options)))
    if command and case.peer and (is_smallest or not case.peer.is_slow):
        peer = afresh(case.peer.time)
        command_lead = peer.process_seconds / command.seconds
        python_lead = peer.call_seconds / python.call_seconds
    if command and other and case.is_released:
        lead_over_other = afresh(partial(timed, other, *line, quiet=True)).seconds / command.seconds
    return Figures(
        command_seconds=command.seconds if command else None,
        python_seconds=python.call_seconds,
        peak_megabytes=(command or python).peak_megabytes,
        peer=case.peer.name if case.peer else "",
        command_lead=command_lead,
        python_lead=python_lead,
        lead_over_other=lead_over_other,
    )


def _kernel_count() -> int:
    folder = private_folder("kernels")
    return len(list(folder.glob("*.kernel"))) if folder else 0


def _cell(figures: Sequence[float | None], template: str) -> str:
    if all(figure is None for figure in figures):
        return ""
    return ", ".join("–" if figure is None else template.format(figure) for figure in figures)


def _cells(by_size: Sequence[Figures], has_other: bool) -> list[str]:
    cells = [
        _cell([each.command_seconds for each in by_size], "{:.1f}"),
        _cell([each.python_seconds for each in by_size], "{:.2f}"),
        _cell([each.peak_megabytes for each in by_size], "{:.0f}"),
        by_size[0].peer,
        _cell([each.command_lead for each in by_size], "{:.1f}×"),
        _cell([each.python_lead for each in by_size], "{:.1f}×"),
    ]
    if has_other:
        cells.append(_cell([each.lead_over_other for each in by_size], "{:.1f}×"))
    return cells


def _read_corpus(folder: str, megabytes: float, scratch: Path) -> str:
    """From its last file backwards, until there is a document's room to spare."""
    text = ""
    for file in reversed(find_files([folder], scratch)):
        text += read(file)
        if len(text) > (megabytes + 1) * 1e6:
            return text
    sys.exit(f"{folder}: has less than {megabytes + 1:g} MB of text.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", help="a folder of WikiExtractor's files")
    parser.add_argument("--megabytes", type=float, nargs="+", default=[1, 10])
    parser.add_argument("--only", default="", help="a regular expression for the features' names")
    parser.add_argument("--other", type=Path, help="another wordkiln command, timed on what 0.1.0 can do")
    parser.add_argument("--other-only", default="", help="as --only, for the other command")
    parser.add_argument("--keep", type=Path, help="a folder to keep the inputs in, for this corpus only")
    given = parser.parse_args()
    names = [name for name in FEATURES if re.search(given.only, name)]
    if not names:
        sys.exit("No feature has such a name. They are:\n" + "\n".join(FEATURES))

    sizes = sorted(given.megabytes)
    started, failures = time.perf_counter(), []
    with tempfile.TemporaryDirectory() as scratch:
        folder = (given.keep or Path(scratch)).absolute()
        text = _read_corpus(given.corpus, sizes[-1], folder)
        materials = [Material(text, size, folder / f"{size:g}") for size in sizes]
        compile_package()
        describe_machine()
        print(f"At {' and '.join(f'{size:g}' for size in sizes)} MB.\n")
        headings = ["command, s", "Python, s", "memory, MB", "peer", "lead: command", "lead: Python"]
        if given.other:
            headings.append("lead over the other")
        print_row("feature", *headings)
        print_row("---", *("---" if heading == "peer" else "---:" for heading in headings))
        for name in names:
            share = SHARES.get(name)
            inputs = [each.part(share) for each in materials] if share else materials
            label = f"{name}, on {share:.0%} of the text" if share else name
            other = given.other if re.search(given.other_only, name) else None
            try:
                by_size = [
                    measure(FEATURES[name](each), each.out, other, each is inputs[0]) for each in inputs
                ]
            except (Exception, SystemExit) as error:
                failures.append(f"{name}: {error}")
                print_row(label, "failed", *[""] * (len(headings) - 1))
            else:
                print_row(label, *_cells(by_size, has_other=bool(given.other)))
    print(f"\nThis took {time.perf_counter() - started:.0f} s.")
    if failures:
        sys.exit("\n".join(failures))


if __name__ == "__main__":
    main()
