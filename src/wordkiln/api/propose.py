"""`propose`: a run's words that WordNet lacks, as a sheet to review, and those accepted, as a lexicon."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import overload

from wordkiln.analysis.propose.bases import find_base
from wordkiln.analysis.propose.decisions import read_decisions
from wordkiln.analysis.propose.extension import Extension, build_extension
from wordkiln.analysis.propose.proposals import Request, find_proposals
from wordkiln.analysis.propose.results import Proposals
from wordkiln.analysis.propose.sheet import sheet_text
from wordkiln.api.open import open as open_corpus
from wordkiln.api.run_model import chosen_model
from wordkiln.api.sources import Source, files_of, listed, opened
from wordkiln.errors import InputError, SettingsError
from wordkiln.formats.outputs import check_output, open_output
from wordkiln.formats.text import compression_of
from wordkiln.models.encoder import Encoder
from wordkiln.models.wordnet.lexicon import load_wordnet
from wordkiln.pipeline.corpus.reader import Corpus
from wordkiln.progress import log
from wordkiln.resources.encoders import is_encoder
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
    against: str | Path | Corpus | None = None,
    new_senses: bool = False,
    teacher: str | None = None,
    force: bool = False,
) -> Proposals: ...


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
    against: str | Path | Corpus | None = None,
    new_senses: bool = False,
    teacher: str | None = None,
    accepted: str | Path | None = None,
    base: str | Path | None = None,
    force: bool = False,
) -> Proposals | Extension:
    """Find a run's words and terms that WordNet lacks, or make a lexicon of those that have been accepted.

    Args:
        run: The run folder. Its parses must have lemmas and parts of speech.
        out: The review sheet to write, with tabs or, if its name ends in `.csv`, commas. With `accepted`, the
            WN-LMF file. `-` is standard output.
        where: Conditions that the documents must meet, such as "year>=1945".
        model: The name of one of the run's models, or any vectors. The default is the run's best.
        min_count: The fewest occurrences. The default is 5, or one in two million words if that is more.
        against: A run of general text. A term that it has about as often is left out.
        new_senses: List the words that WordNet has, but seemingly not in the sense that the corpus uses.
        teacher: `hf:NAME`, a Hugging Face text encoder, which reads the definitions to choose hypernyms.
        accepted: A review sheet whose `accept` column is filled in.
        base: With `accepted`, the lexicon to extend: its WN-LMF file, or a name such as `omw-en31:2.0`. The
            default is that of the Open Multilingual Wordnet 1.4.
        force: Replace `out` if it exists, unless it is an input or a run's own.

    Returns:
        A list with a `Proposal` for each row of the sheet. Those that most deserve an entry come first, and
        its `checks` say how often the hypernyms are right. With `accepted`, an `Extension`.

    Example:
        >>> proposals = wordkiln.propose("runs/first", "review.tsv")
        >>> wordkiln.propose("runs/first", "lexicon.xml", accepted="review.tsv").lexicon
    """
    if accepted is None and base is not None:
        raise SettingsError("--base names the lexicon that accepted words extend. Give --accepted too.")
    of_the_sheet = (where or None, model, min_count, against, new_senses or None, teacher)
    if accepted is not None and any(each is not None for each in of_the_sheet):
        raise SettingsError("The options that make a sheet have no effect with --accepted. Leave them out.")
    if new_senses and against is not None:
        raise SettingsError("--against chooses among terms, and --new-senses lists none. Give one of them.")
    if teacher is not None and not is_encoder(teacher):
        raise SettingsError(
            "--teacher takes a text encoder, such as hf:sentence-transformers/all-MiniLM-L6-v2. "
            "Give word vectors as --model."
        )
    if min_count is not None and min_count < 1:
        raise SettingsError("--min-count must be at least 1.")
    catalog = open_catalog(run)
    if accepted is None:
        reference = None if against is None else open_corpus(against)
        request = Request(min_count, reference, new_senses, Encoder(teacher) if teacher else None)
        return _write_sheet(catalog, open_corpus(Corpus(catalog), where=where), out, model, request, force)
    return _write_extension(catalog, out, Path(accepted).expanduser(), base, force)


def _write_sheet(
    catalog: Catalog,
    corpus: Corpus,
    out: str | Path | None,
    model: Source | None,
    request: Request,
    force: bool,
) -> Proposals:
    corpus.require_trees()
    source = chosen_model(catalog, model)
    inputs: list[str | Path] = [*corpus.input_files, *files_of([source])]
    inputs += request.against.input_files if request.against else []
    if out is not None:
        if _suffix(out) in (*_WORKBOOKS, ".xml"):
            raise SettingsError(
                f"{out}: the review sheet is text, so name it .tsv or .csv. For a lexicon, give --accepted."
            )
        check_output(out, force=force, inputs=inputs)
    vectors = opened(source)
    if model is None:
        log.info("Using the model %s.", Path(str(source)).name)
    proposals = find_proposals(corpus, partial(running, corpus), vectors, request)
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
