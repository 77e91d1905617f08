"""The table of stages. Their order, what goes stale and `--until` all follow from it.

It imports nothing heavy, since `--help` and `status` read it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from wordkiln.lazy import Lazy
from wordkiln.settings import RunSettings

from . import products
from .products import Product

if TYPE_CHECKING:
    from wordkiln.formats.manifest import Manifest

    from ..engine.stage_work import StageWork


@dataclass(frozen=True)
class Stage:
    name: str
    # Raise it when the same inputs and settings would give other output.
    version: int
    work: "Lazy[type[StageWork]]"
    # The products that it reads.
    reads: tuple[str, ...] = ()
    # It records the settings that name it as the stage they affect, and these of other stages'.
    shared_settings: tuple[str, ...] = ()
    # Turns its one plain product into those that a run wants, where they depend on the run.
    vary: "Callable[[Product, Manifest], list[Product]] | None" = None
    # The libraries whose version may change its output.
    libraries: tuple[str, ...] = ()
    # Otherwise it runs only if a stage that is wanted reads it, or `--until` names it.
    is_wanted: bool = False
    # Otherwise `status` and `--until` do not know it.
    is_listed: bool = True
    # `--until` that stage also runs this one, if it comes next.
    belongs_to: str | None = None

    def products(self, manifest: "Manifest") -> list[Product]:
        names = {*RunSettings.affecting(self.name), *self.shared_settings}
        settings = manifest.settings.model_dump(include=names)
        if "min_count" in settings:
            settings["min_count"] = manifest.settings.least_count
        if "keep_field" in settings:
            settings["keep_field"] = manifest.split_settings.keep_field
        if "clean" in settings:
            settings |= manifest.recorded_rules
        plain = Product(self.name, self.name, settings, self.reads)
        return self.vary(plain, manifest) if self.vary else [plain]


def _work(name: str) -> "Lazy[type[StageWork]]":
    return Lazy(f"wordkiln.workers.stages.{name}")


# What a model's provenance says of its corpus.
_CORPUS_SETTINGS = ("lang", "min_count", "lemmas", "clean", "keep_case", "keep_numbers", "phrases")

_ROWS = [
    Stage(
        "punkt",
        version=1,
        work=_work("punkt:Punkt"),
        shared_settings=tuple(RunSettings.affecting("split")),
        vary=products.punkt,
        libraries=("nltk", "spacy"),
        is_listed=False,
    ),
    Stage(
        "split",
        version=1,
        work=_work("split:Split"),
        reads=("punkt",),
        vary=products.split,
        libraries=("spacy",),
    ),
    Stage(
        "dedupe",
        version=1,
        work=_work("dedupe:Dedupe"),
        reads=("split",),
        vary=products.dedupe,
        belongs_to="split",
    ),
    Stage(
        "fields",
        version=1,
        work=_work("fields:Fields"),
        vary=products.fields,
        is_wanted=True,
        is_listed=False,
        belongs_to="split",
    ),
    Stage(
        "vocabulary",
        version=1,
        work=_work("vocabulary:Vocabulary"),
        shared_settings=_CORPUS_SETTINGS,
        vary=products.vocabulary,
        is_wanted=True,
        belongs_to="split",
    ),
    # No model lists it among what it reads, so that models from before it stay current.
    Stage(
        "forms",
        version=1,
        work=_work("lemmas:Forms"),
        shared_settings=_CORPUS_SETTINGS,
        vary=products.forms,
        is_wanted=True,
        is_listed=False,
        belongs_to="vocabulary",
    ),
    Stage("parse", version=1, work=_work("parse:Parse"), vary=products.parse),
    Stage(
        "corrections",
        version=1,
        work=_work("corrections:Corrections"),
        reads=("parse",),
        shared_settings=("lang",),
        vary=products.corrections,
        is_listed=False,
        belongs_to="parse",
    ),
    Stage(
        "phrases",
        version=2,
        work=_work("phrases:Phrases"),
        shared_settings=("lang", "clean", "min_count", "phrases"),
        vary=products.phrases,
        libraries=("spacy",),
        belongs_to="split",
    ),
    Stage(
        "casing",
        version=1,
        work=_work("casing:Casing"),
        shared_settings=("lang", "clean", "keep_case", "phrases"),
        vary=products.casing,
        belongs_to="split",
    ),
    Stage(
        "contexts",
        version=1,
        work=_work("contexts:Contexts"),
        shared_settings=_CORPUS_SETTINGS,
        vary=products.contexts,
    ),
    Stage(
        "lemmas",
        version=1,
        work=_work("lemmas:Lemmas"),
        shared_settings=_CORPUS_SETTINGS,
        vary=products.lemmas,
        is_listed=False,
        belongs_to="contexts",
    ),
    Stage(
        "cooccurrences",
        version=1,
        work=_work("cooccurrences:Cooccurrences"),
        reads=("vocabulary",),
        shared_settings=_CORPUS_SETTINGS,
        vary=products.cooccurrences,
    ),
    Stage("train", version=1, work=_work("train:Train"), vary=products.models),
    Stage(
        "evaluate",
        version=1,
        work=_work("evaluate:Evaluate"),
        shared_settings=("lang",),
        vary=products.evaluation,
        is_wanted=True,
    ),
]
STAGES = {stage.name: stage for stage in _ROWS}
LISTED_STAGES = [stage.name for stage in _ROWS if stage.is_listed]
