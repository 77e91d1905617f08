"""The punkt stage: the sentence splitter's parameters, learned from a sample of the corpus or pretrained."""

import math
from functools import partial
from pathlib import Path

from wordkiln.formats.manifest import InputFile
from wordkiln.formats.run_folder import RunFolder
from wordkiln.pipeline.inputs.sources import text_size, untouched_while_read
from wordkiln.resources.nltk_data import find_punkt_tab
from wordkiln.settings import Reading

from ..engine import watchdog
from ..engine.jobs import LOADING_SECONDS, Job, Outcome
from ..engine.stage_run import StageRun
from ..engine.stage_work import StageWork
from ..graph.job_keys import punkt_key
from ..graph.products import Product
from .split import require_unchanged

_JOB = "parameters"


class Punkt(StageWork):
    _pretrained: Path | None = None

    def check(self, products: list[Product]) -> None:
        if self.manifest.settings.punkt == "pretrained":
            self._pretrained = find_punkt_tab(self.manifest.settings.lang)

    def make(self, run: StageRun, product: Product) -> None:
        manifest, key = self.manifest, punkt_key(self.manifest)
        run.expect(1)
        if run.reuse(_JOB, key):
            return
        sources = manifest.sources[: manifest.sampled_sources]
        files = require_unchanged([file for source in sources for file in source], self.folder)
        self.driver.connect()
        # The workers that splitting needs start now, while one of them learns.
        shard_size = manifest.settings.shard_size
        self.driver.cluster.expect(math.ceil(sum(map(text_size, manifest.files)) / shard_size))
        task = partial(prepare_punkt, self.folder, files, manifest.reading, self._pretrained)
        run.run([Job(_JOB, key, task)])


def prepare_punkt(
    folder: RunFolder, files: list[InputFile], reading: Reading, pretrained: Path | None
) -> Outcome:
    watchdog.allow(LOADING_SECONDS)
    from wordkiln.pipeline.splitting import paragraphs
    from wordkiln.pipeline.text.sentences import punkt

    if pretrained:
        parameters = punkt.read_punkt_tab(pretrained)
    else:
        with untouched_while_read(files):
            formats = {Path(file.path): file.format for file in files}
            sample = paragraphs.sample_paragraphs(list(formats), reading, formats)
        parameters = punkt.learn_parameters(sample, reading.lang)
    punkt.save_parameters(parameters, folder.punkt)
    return Outcome([folder.punkt])
