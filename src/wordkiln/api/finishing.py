"""What `run` and `resume` do last."""

from collections import Counter

from wordkiln.api.report import write_missing_report
from wordkiln.pipeline.splitting.languages import language_warning, other_languages
from wordkiln.pipeline.splitting.losses import loss_warning
from wordkiln.progress import log
from wordkiln.workers.state.catalog import Catalog


def finish_run(catalog: Catalog) -> None:
    write_missing_report(catalog)
    if split := catalog.current("split"):
        counts = Counter[str]()
        for job in split.jobs:
            counts.update(job.counts)
        if warning := language_warning(other_languages(counts), catalog.manifest.settings.only_lang):
            log.warning("%s", warning)
        if warning := loss_warning(counts, catalog.manifest.settings.min_tokens):
            log.warning("%s", warning)
