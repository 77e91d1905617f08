"""WordNet, the Open Multilingual Wordnet and punkt_tab, from NLTK's data path or the cache.

NLTK reads only data that no one else can write, since some of its data is pickles. That rules out a group's
folder, and any that was made under umask 002. What we need is plain text, so we find and open it ourselves.
"""

import os
import zipfile
import zlib
from contextlib import suppress
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import NamedTuple

from wordkiln.cache import cache_path
from wordkiln.errors import ResourceError
from wordkiln.resources import conda
from wordkiln.resources.archives import unpack
from wordkiln.resources.download import download
from wordkiln.resources.fetching import Maker, fetch_once, make_once, move_into_place


class Release(NamedTuple):
    # Of NLTK's data repository, whose branch replaces its zips in place.
    commit: str
    checksum: str


PUBLISHER = "https://raw.githubusercontent.com/nltk/nltk_data"
# Its index.xml gives these MD5s.
_CORPORA_COMMIT = "5db857e6f7df11eabb5e5665836db9ec8df07e28"
RELEASES = {
    "corpora/wordnet": Release(_CORPORA_COMMIT, "md5:b3f38606f626e54c6f060548546f71f0"),
    "corpora/wordnet31": Release(_CORPORA_COMMIT, "md5:d3392d6facef35433ffcef838b47cae1"),
    "corpora/omw-1.4": Release(_CORPORA_COMMIT, "md5:e2acd8d3aa9c7c3dca4d8d4d169a29b8"),
    "tokenizers/punkt_tab": Release(
        "4f15a3d89eefe9748ec1c05be495d91289197155",
        "sha256:e57f64187974277726a3417ca6f181ec5403676c717672eef6a748a7b20e0106",
    ),
}
# It holds data alone, so this Linux build serves every system. One download brings all three corpora.
CONDA_PACKAGE = conda.Package(
    "linux-64/nltk_data-2022.05.27-ha770c72_0.tar.bz2",
    "d29646b53ef23631c7ce77058ef4523531b31b307e960c5225a4af2c0690ef3e",
)
_ON_CONDA = ("corpora/wordnet", "corpora/wordnet31", "corpora/omw-1.4")
_PUNKT_FILES = ("abbrev_types.txt", "collocations.tab", "sent_starters.txt", "ortho_context.tab")
_PUNKT_LANGUAGES = {
    "cs": "czech", "da": "danish", "de": "german", "el": "greek", "en": "english", "es": "spanish",
    "et": "estonian", "fi": "finnish", "fr": "french", "it": "italian", "ml": "malayalam",
    "nb": "norwegian", "nl": "dutch", "pl": "polish", "pt": "portuguese", "ru": "russian",
    "sl": "slovene", "sv": "swedish", "tr": "turkish",
}  # fmt: skip


def find_nltk_data(resource: str) -> Traversable:
    """The folder, plain or in a zip, of a resource such as `corpora/wordnet31`. A missing one is fetched."""
    import nltk.data

    for root in nltk.data.path:
        if installed := _readable(Path(root) / resource):
            return installed
    return _fetched(resource)


def read_data_file(folder: Traversable, name: str) -> bytes:
    try:
        return folder.joinpath(name).read_bytes()
    except (OSError, KeyError, zipfile.BadZipFile, zlib.error) as error:
        cause = getattr(error, "strerror", None) or "missing or damaged"
        raise ResourceError(
            f"{folder.joinpath(name)}: {cause}. Install the whole of {folder.name} again, "
            "or remove it to have it fetched."
        ) from error


def find_punkt_tab(lang: str) -> Path:
    """A plain folder with the language's pretrained Punkt parameters; NLTK's own may be in a zip."""
    if lang not in _PUNKT_LANGUAGES:
        raise ResourceError(f"NLTK has no pretrained Punkt for {lang!r}. Leave out --punkt to learn one.")

    def copy(scratch: Path) -> Path:
        source, draft = find_nltk_data("tokenizers/punkt_tab"), scratch / lang
        draft.mkdir()
        for name in _PUNKT_FILES:
            (draft / name).write_bytes(read_data_file(source, f"{_PUNKT_LANGUAGES[lang]}/{name}"))
        return draft

    return make_once(f"punkt_tab/{lang}", copy)


def _readable(folder: Path) -> Traversable | None:
    """The folder, or else the one in the zip beside it, unless it is empty or closed to this user."""
    with suppress(OSError):
        if os.access(folder, os.X_OK) and any(folder.iterdir()):
            return folder
    with suppress(OSError, zipfile.BadZipFile):
        zipped = zipfile.Path(folder.with_name(f"{folder.name}.zip"), f"{folder.name}/")
        if zipped.exists():
            return zipped
    return None


def _fetched(resource: str) -> Path:
    name, release = resource.rpartition("/")[2], RELEASES[resource]
    entry = f"nltk_data/{resource}"

    def from_publisher(scratch: Path) -> Path:
        url = f"{PUBLISHER}/{release.commit}/packages/{resource}.zip"
        unpack(download(url, scratch / f"{name}.zip", release.checksum), scratch, (f"{name}/",))
        return scratch / name

    def from_conda(scratch: Path) -> Path:
        folders = {corpus: f"lib/nltk_data/{corpus}/" for corpus in _ON_CONDA}
        conda.unpack_package(CONDA_PACKAGE, scratch, tuple(folders.values()))
        wanted = scratch / folders.pop(resource)
        for folder in folders.values():
            target = cache_path(entry).with_name(Path(folder).name)
            if not target.exists():
                move_into_place(scratch / folder, target)
        return wanted

    sources: dict[str, Maker] = {"NLTK's data": from_publisher}
    if resource in _ON_CONDA:
        sources["conda-forge"] = from_conda
    remedy = f"Run `python -m nltk.downloader {name}` on another machine, and point NLTK_DATA at a copy."
    return fetch_once(entry, remedy, sources)
