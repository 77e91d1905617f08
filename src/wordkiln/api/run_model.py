"""The model that a command reads a run with: one of the run's own, or any other."""

from pathlib import Path

from wordkiln.api.sources import Source
from wordkiln.api.status import recommended_model
from wordkiln.errors import RunFolderError
from wordkiln.workers.state.catalog import Catalog

# After a blend. A word's nearest neighbours by syntax are its siblings, which share its hypernym.
_PREFERRED_MODELS = ("hybrid", "deps", "wang2vec-skipgram", "wang2vec-cbow")


def chosen_model(catalog: Catalog, given: Source | None) -> Source:
    models = {each.name: each.settings for each in catalog.products_of("train") if catalog.current(each.name)}
    if given is not None and not (isinstance(given, str | Path) and str(given) in models):
        return given
    if given is None and (blend := recommended_model(catalog)):
        return blend
    if not models:
        raise RunFolderError(
            f"{catalog.folder.root}: has no finished model. Finish the run, or give --model any vectors."
        )

    def merit(name: str) -> tuple[list[bool], int]:
        return [models[name]["model"] == kind for kind in _PREFERRED_MODELS], models[name]["dim"]

    return catalog.folder.models / (str(given) if given else max(models, key=merit))
