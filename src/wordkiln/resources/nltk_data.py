"""WordNet, the Open Multilingual Wordnet and punkt_tab, from NLTK's data path or the cache."""

from pathlib import Path
from typing import Any

from wordkiln.errors import ResourceError
from wordkiln.formats.atomic import published
from wordkiln.resources.download import cache_folder, fetch_once, unpack_conda_package, unpack_zip

PACKAGES = "https://raw.githubusercontent.com/nltk/nltk_data/gh-pages/packages"
# conda-forge has these in one large package, so one download brings them all.
_ON_CONDA = ("corpora/wordnet", "corpora/wordnet31", "corpora/omw-1.4")
_PUNKT_LANGUAGES = {
    "cs": "czech", "da": "danish", "de": "german", "el": "greek", "en": "english", "es": "spanish",
    "et": "estonian", "fi": "finnish", "fr": "french", "it": "italian", "ml": "malayalam",
    "nb": "norwegian", "nl": "dutch", "pl": "polish", "pt": "portuguese", "ru": "russian",
    "sl": "slovene", "sv": "swedish", "tr": "turkish",
}  # fmt: skip


def find_nltk_data(resource: str) -> Any:
    """NLTK's pointer to a resource such as `corpora/wordnet31`, which is fetched if it is missing."""
    import nltk.data

    root = cache_folder() / "nltk_data"
    # NLTK refuses to read from a root that is not on its path.
    if str(root) not in nltk.data.path:
        nltk.data.path.append(str(root))
    name = resource.rpartition("/")[2]
    for form in (resource, f"{resource}.zip/{name}/"):
        try:
            return nltk.data.find(form)
        except LookupError:
            continue

    def from_publisher(scratch: Path) -> None:
        unpack_zip(f"{PACKAGES}/{resource}.zip", scratch)
        (scratch / name).rename(root / resource)

    def from_conda(scratch: Path) -> None:
        folders = tuple(f"lib/nltk_data/{corpus}/" for corpus in _ON_CONDA)
        unpack_conda_package("nltk_data", "2022", scratch, lambda path: path.startswith(folders))
        for corpus, folder in zip(_ON_CONDA, folders, strict=True):
            if not (root / corpus).exists():
                (scratch / folder).rename(root / corpus)

    sources = {"NLTK's data": from_publisher} | ({"conda-forge": from_conda} if resource in _ON_CONDA else {})
    remedy = f"Run `python -m nltk.downloader {name}` on another machine, and point NLTK_DATA at a copy."
    fetch_once(root / resource, remedy, sources)
    return nltk.data.find(resource)


def find_punkt_tab(lang: str) -> Path:
    """A plain folder with the language's pretrained Punkt parameters; NLTK's own may be in a zip."""
    if lang not in _PUNKT_LANGUAGES:
        raise ResourceError(f"NLTK has no pretrained Punkt for {lang!r}. Leave out --punkt to learn one.")
    folder = cache_folder() / "punkt_tab" / lang
    if not folder.exists():
        source = find_nltk_data("tokenizers/punkt_tab")
        with published(folder) as draft:
            draft.mkdir()
            for name in ("abbrev_types.txt", "collocations.tab", "sent_starters.txt", "ortho_context.tab"):
                with source.join(f"{_PUNKT_LANGUAGES[lang]}/{name}").open() as file:
                    (draft / name).write_bytes(file.read())
    return folder
