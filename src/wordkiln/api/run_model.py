"""The model that a command reads a run with: one of the run's own, or any other."""

from pathlib import Path

from wordkiln.api.sources import Source
from wordkiln.errors import RunFolderError
from wordkiln.models.evaluation.recommendation import default_model
from wordkiln.workers.state.catalog import Catalog
from wordkiln.workers.state.recommended import current_models

# After a blend. A word's nearest neighbours by syntax are its siblings, which share its hypernym.
_PREFERRED_MODELS = ("hybrid", "deps", "wang2vec-skipgram", "wang2vec-cbow")


def chosen_model(catalog: Catalog, given: Source | None) -> Source:
    models = {each.name: each.settings for each in catalog.products_of("train") if catalog.current(each.name)}
    if given is not None and not (isinstance(given, str | Path) and str(given) in models):
        return given
    if given is None and (blend := default_model(current_models(catalog))):
        return catalog.folder.models / blend
    if not models:
        raise RunFolderError(
            f"{catalog.folder.root}: has no finished model. Finish the run, or give --model any vectors."
        )

    def merit(name: str) -> tuple[list[bool], int]:
        return [models[name]["model"] == kind for kind in _PREFERRED_MODELS], models[name]["dim"]

    return catalog.folder.models / (str(given) if given else max(models, key=merit))
