"""Finds a spaCy pipeline by path or name, without importing spaCy."""

import importlib.util
import json
from pathlib import Path
from typing import Any

from wordkiln.cache import cache_path
from wordkiln.errors import ResourceError, printable
from wordkiln.progress import log
from wordkiln.resources import conda
from wordkiln.resources.archives import unpack
from wordkiln.resources.download import download
from wordkiln.resources.fetching import FetchError, fetch_once
from wordkiln.resources.spacy_releases import VERSION, WHEEL_SHA256

RELEASES = "https://github.com/explosion/spacy-models/releases/download"
_REMEDY = "Download it on another machine, and give its folder with --parser."


def default_parser(lang: str, size: str = "sm") -> str:
    """The name that spaCy gives, or would give, the language's pipeline."""
    genre = "web" if lang in ("en", "zh") else "news"
    return f"{lang}_core_{genre}_{size}"


def has_default_parser(lang: str) -> bool:
    """Whether spaCy publishes a parser for the language, or one is installed under such a name."""
    return default_parser(lang) in WHEEL_SHA256 or _is_at_hand(default_parser(lang))


def choose_default_parser(lang: str) -> str | None:
    """The name of a pipeline for `lang`, now installed or in the cache. None if spaCy has no parser for it.

    That is the small one, or the medium one where only that is at hand or in reach. The answer can differ
    from one call to the next, so a run keeps the first.
    """
    small, medium = default_parser(lang, "sm"), default_parser(lang, "md")
    if _is_at_hand(small):
        return small
    if small not in WHEEL_SHA256:
        return None
    if _is_at_hand(medium):
        log.info("The parser is %s, which is already here. --parser chooses another.", medium)
        return medium
    try:
        _fetched(small)
    except FetchError as first_failure:
        try:
            _fetched(medium)
        except FetchError:
            raise first_failure from None
        log.info("The parser is %s, since %s is out of reach. --parser chooses another.", medium, small)
        return medium
    return small


def find_pipeline(name: str) -> Path:
    """The folder with the pipeline's config.cfg: a path, an installed package, or a download."""
    if folder := _installed(name):
        return folder
    if name in WHEEL_SHA256:
        return _fetched(name)
    raise ResourceError(
        f"{name}: not a spaCy pipeline. Give a folder that holds config.cfg, an installed pipeline, "
        "or one of spaCy's own that has a parser, such as en_core_web_sm."
    )


def read_meta(folder: Path) -> dict[str, Any]:
    try:
        meta = json.loads((folder / "meta.json").read_text(encoding="utf-8"))
    except (OSError, ValueError):
        meta = None
    if not isinstance(meta, dict) or "lang" not in meta:
        raise ResourceError(f"{folder}: has no readable meta.json. Save the pipeline again.")
    return meta


def _is_at_hand(name: str) -> bool:
    try:
        return bool(_installed(name)) or cache_path(_cache_entry(name)).exists()
    except ResourceError:
        # It is not in the cache, and could not be put there.
        return False


def _installed(name: str) -> Path | None:
    package = importlib.util.find_spec(name) if name.isidentifier() else None
    package_folders = package.submodule_search_locations if package else None
    for place in [Path(name).expanduser(), *map(Path, package_folders or [])]:
        # A package keeps its data in a folder such as en_core_web_sm-3.8.0.
        for config in [place / "config.cfg", *place.glob("*-[0-9]*/config.cfg")]:
            if config.is_file():
                return config.parent.resolve()
    return None


def _cache_entry(name: str) -> str:
    return f"spacy/{name}-{VERSION}"


def _fetched(name: str) -> Path:
    release = f"{name}-{VERSION}"

    def from_publisher(scratch: Path) -> Path:
        wheel, inside = f"{release}-py3-none-any.whl", f"{name}/{release}/"
        download(f"{RELEASES}/{release}/{wheel}", scratch / wheel, f"sha256:{WHEEL_SHA256[name]}")
        unpack(scratch / wheel, scratch, (inside,))
        return _announced(name, scratch / inside)

    def from_conda(scratch: Path) -> Path:
        inside = f"site-packages/{name}/{release}/"
        conda.unpack_package(conda.find_package(f"spacy-model-{name}", VERSION, scratch), scratch, (inside,))
        return _announced(name, scratch / inside)

    sources = {"spaCy's releases": from_publisher, "conda-forge": from_conda}
    return fetch_once(_cache_entry(name), _REMEDY, sources)


def _announced(name: str, folder: Path) -> Path:
    """Some pipelines may not be used commercially, or only under the same terms."""
    licence = read_meta(folder).get("license") or "not stated"
    log.info("Fetched %s. Its licence is %s.", name, printable(str(licence)))
    return folder
