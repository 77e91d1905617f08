"""`propose`: a run's words that WordNet lacks, as a sheet to review, and those accepted, as a lexicon."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import overload

from wordkiln.analysis.propose.bases import find_base
from wordkiln.analysis.propose.decisions import read_decisions
from wordkiln.analysis.propose.extension import Extension, build_extension
from wordkiln.analysis.propose.proposals import Proposal, find_proposals
from wordkiln.analysis.propose.sheet import sheet_text
from wordkiln.api.open import open as open_corpus
from wordkiln.api.run_model import chosen_model
from wordkiln.api.sources import Source, files_of, listed, opened
from wordkiln.errors import InputError, SettingsError
from wordkiln.formats.outputs import check_output, open_output
from wordkiln.formats.text import compression_of
from wordkiln.models.wordnet.lexicon import load_wordnet
from wordkiln.pipeline.corpus.reader import Corpus
from wordkiln.progress import log
from wordkiln.workers.analysis import running
from wordkiln.workers.state.catalog import Catalog
from wordkiln.workers.state.reading import open_catalog

_WORKBOOKS = (".xlsx", ".xls", ".ods")


@overload
def propose(
    run: str | Path,
    out: str | Path | None = None,
    *,
    where: str | Sequence[str] | None = None,
    model: Source | None = None,
    min_count: int | None = None,
    force: bool = False,
) -> list[Proposal]: ...


@overload
def propose(
    run: str | Path,
    out: str | Path | None = None,
    *,
    accepted: str | Path,
    base: str | Path | None = None,
    force: bool = False,
) -> Extension: ...


def propose(
    run: str | Path,
    out: str | Path | None = None,
    *,
    where: str | Sequence[str] | None = None,
    model: Source | None = None,
    min_count: int | None = None,
    accepted: str | Path | None = None,
    base: str | Path | None = None,
    force: bool = False,
) -> list[Proposal] | Extension:
    """Find a run's words and terms that WordNet lacks, or make a lexicon of those that have been accepted.

    Args:
        run: The run folder. Its parses must have lemmas and parts of speech.
        out: The review sheet to write, with tabs or, if its name ends in `.csv`, commas. With `accepted`, the
            WN-LMF file. `-` is standard output.
        where: Conditions that the documents must meet, such as "year>=1945".
        model: The name of one of the run's models, or any vectors. The default is the run's best.
        min_count: The fewest occurrences. The default is 5, or one in two million words if that is more.
        accepted: A review sheet whose `accept` column is filled in.
        base: With `accepted`, the lexicon to extend: its WN-LMF file, or a name such as `omw-en31:2.0`. The
            default is that of the Open Multilingual Wordnet 1.4.
        force: Replace `out` if it exists, unless it is an input or a run's own.

    Returns:
        A `Proposal` for each row of the sheet, the most frequent first. With `accepted`, an `Extension`.

    Example:
        >>> proposals = wordkiln.propose("runs/first", "review.tsv")
        >>> wordkiln.propose("runs/first", "lexicon.xml", accepted="review.tsv").lexicon
    """
    if accepted is None and base is not None:
        raise SettingsError("--base names the lexicon that accepted words extend. Give --accepted too.")
    if accepted is not None and (where or model is not None or min_count is not None):
        raise SettingsError(
            "--where, --model and --min-count have no effect with --accepted. Leave them out."
        )
    if min_count is not None and min_count < 1:
        raise SettingsError("--min-count must be at least 1.")
    catalog = open_catalog(run)
    if accepted is None:
        return _write_sheet(catalog, open_corpus(Corpus(catalog), where=where), out, model, min_count, force)
    return _write_extension(catalog, out, Path(accepted).expanduser(), base, force)


def _write_sheet(
    catalog: Catalog,
    corpus: Corpus,
    out: str | Path | None,
    model: Source | None,
    min_count: int | None,
    force: bool,
) -> list[Proposal]:
    corpus.require_trees()
    source = chosen_model(catalog, model)
    inputs: list[str | Path] = [*corpus.input_files, *files_of([source])]
    if out is not None:
        if _suffix(out) in (*_WORKBOOKS, ".xml"):
            raise SettingsError(
                f"{out}: the review sheet is text, so name it .tsv or .csv. For a lexicon, give --accepted."
            )
        check_output(out, force=force, inputs=inputs)
    vectors = opened(source)
    if model is None:
        log.info("Using the model %s.", Path(str(source)).name)
    proposals = find_proposals(corpus, partial(running, corpus), vectors, min_count)
    if out is not None:
        with open_output(out, force=force, inputs=inputs) as file:
            file.write(sheet_text(proposals, "," if _suffix(out) == ".csv" else "\t").encode())
    return proposals


def _write_extension(
    catalog: Catalog, out: str | Path | None, accepted: Path, base: str | Path | None, force: bool
) -> Extension:
    if _suffix(accepted) in _WORKBOOKS:
        raise InputError(f"{accepted}: is a workbook. Save the sheet as CSV, and give that file.")
    inputs: list[str | Path] = [accepted, *(file.path for file in catalog.manifest.files), *listed(base)]
    if out is not None:
        check_output(out, force=force, inputs=inputs)
    wordnet = load_wordnet(catalog.manifest.settings.lang)
    decisions = read_decisions(accepted, wordnet)
    extension, content = build_extension(decisions, find_base(base, wordnet), wordnet.lang)
    if out is not None:
        with open_output(out, force=force, inputs=inputs) as file:
            file.write(content)
    return extension


def _suffix(out: str | Path) -> str:
    path = Path(out)
    return (Path(path.stem) if compression_of(path) else path).suffix.lower()
