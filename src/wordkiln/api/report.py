"""`report`: a run's page and tables."""

import json
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from wordkiln.api.status import status
from wordkiln.errors import RunFolderError, WordkilnError
from wordkiln.workers.state.catalog import Catalog
from wordkiln.workers.state.reading import open_catalog


def report(run: str | Path) -> Path:
    """Write a run's report.html and tables again. Until it has been evaluated, they cover its corpus alone.

    Args:
        run: The run folder.

    Returns:
        The page's path.

    Example:
        >>> webbrowser.open(wordkiln.report("runs/first").as_uri())
    """
    from wordkiln.pipeline.corpus.reader import Corpus
    from wordkiln.reporting.embedded import compressed_vocabulary
    from wordkiln.reporting.files import ReportFiles
    from wordkiln.reporting.page import shareable_settings

    catalog = open_catalog(run)
    folder, manifest = catalog.folder, catalog.manifest
    results: dict[str, Any] = {}
    if catalog.current("evaluate"):
        catalog.require("evaluate")
        results = json.loads(folder.results.read_bytes())
    elif folder.results.exists():
        raise RunFolderError(
            f"{folder.root}: its results are out of date, so its report is left as it is. "
            "Give its `wordkiln run` again, without --until."
        )
    current = status(run)
    inputs = [Path(file.path).name for file in manifest.files]
    settings = shareable_settings(manifest, is_parsed="parse" in current.stages)
    corpus, vocabulary = Corpus(catalog), ""
    shards = corpus.shards(verify=False) if results else []
    # The scores do not depend on this file, and `resume` mends a damaged one.
    with suppress(OSError, ValueError, WordkilnError):
        words = corpus.vocabulary(verify=False)
        vocabulary = compressed_vocabulary(words.names, words.counts)
    about = asdict(current) | {"inputs": inputs}
    ReportFiles(folder.report, folder.root).write(results, settings, about, shards, vocabulary)
    return folder.report


def write_missing_report(catalog: Catalog) -> None:
    """How a run ends."""
    if catalog.is_planned("evaluate") and not catalog.folder.report.exists():
        report(catalog.folder.root)
