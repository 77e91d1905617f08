"""Finds a spaCy pipeline by path or name, without importing spaCy."""

import importlib.metadata
import importlib.util
import json
import re
from pathlib import Path

from wordkiln.errors import ResourceError
from wordkiln.resources.download import cache_folder, fetch_once, unpack_conda_package, unpack_zip

RELEASES = "https://github.com/explosion/spacy-models/releases/download"
_OFFICIAL_NAME = re.compile(r"[a-z]{2,3}_(core|dep)_(web|news)_(sm|md|lg|trf)")


def default_parser(lang: str) -> str:
    return f"{lang}_core_{'web' if lang in ('en', 'zh') else 'news'}_sm"


def find_pipeline(name: str) -> Path:
    """The folder with the pipeline's config.cfg: a path, an installed package, or a download."""
    path = Path(name).expanduser()
    package = importlib.util.find_spec(name) if name.isidentifier() else None
    installed = package.submodule_search_locations if package else None
    for place in [path, *map(Path, installed or [])]:
        if folder := _data_folder(place):
            return folder.resolve()
    if _OFFICIAL_NAME.fullmatch(name):
        return _fetched(name)
    raise ResourceError(
        f"{name}: not a spaCy pipeline. Give a folder that holds config.cfg, an installed pipeline, "
        "or one of spaCy's own, such as en_core_web_sm."
    )


def pipeline_language(folder: Path) -> str:
    try:
        return str(json.loads((folder / "meta.json").read_text(encoding="utf-8"))["lang"])
    except (OSError, ValueError, KeyError) as error:
        raise ResourceError(f"{folder}: has no readable meta.json. Save the pipeline again.") from error


def _data_folder(place: Path) -> Path | None:
    candidates = [place / "config.cfg", *place.glob("*-[0-9]*/config.cfg")]
    return next((config.parent for config in candidates if config.is_file()), None)


def _fetched(name: str) -> Path:
    series = ".".join(importlib.metadata.version("spacy").split(".")[:2])
    release = f"{name}-{series}.0"
    target = cache_folder() / "spacy" / release

    def from_publisher(scratch: Path) -> None:
        unpack_zip(f"{RELEASES}/{release}/{release}-py3-none-any.whl", scratch)
        (scratch / name / release).rename(target)

    def from_conda(scratch: Path) -> None:
        unpack_conda_package(f"spacy-model-{name}", f"{series}.0", scratch)
        (scratch / "site-packages" / name / release).rename(target)

    remedy = "Download it on another machine, and give its folder with --parser."
    return fetch_once(target, remedy, {"spaCy's releases": from_publisher, "conda-forge": from_conda})


def has_lemmatizer(folder: Path) -> bool:
    return bool(
        re.search(r'^factory = "\w*lemmatizer"', (folder / "config.cfg").read_text("utf-8"), re.MULTILINE)
    )
