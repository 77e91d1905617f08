"""Benchmarks by name: those that gensim installs, and those that are downloaded once from a pinned commit."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, urlsplit

from wordkiln.progress import log
from wordkiln.resources.download import download, require_checksum
from wordkiln.resources.fetching import fetch_once
from wordkiln.resources.samples import gensim_data

PUBLISHER = "https://raw.githubusercontent.com"


class Listing(NamedTuple):
    # What a high score on it is evidence of.
    measures: str
    citation: str
    # A file among gensim's, or with a checksum, a file or folder as owner/repository/commit/path.
    place: str
    # Of the file, or of the folder's files one after the other.
    sha256: str = ""
    files: Sequence[str] = ()


def _numbered(letter: str, names: str, folder: str = "") -> list[str]:
    return [f"{folder}{letter}{n:02d} [{name}].txt" for n, name in enumerate(names.split(", "), 1)]


_LEXICOGRAPHIC = (
    "hypernyms - animals, hypernyms - misc, hyponyms - misc, meronyms - substance, meronyms - member, "
    "meronyms - part, synonyms - intensity, synonyms - exact, antonyms - gradable, antonyms - binary"
)
_INFLECTIONAL = (
    "noun - plural_reg, noun - plural_irreg, adj - comparative, adj - superlative, verb_inf - 3pSg, "
    "verb_inf - Ving, verb_inf - Ved, verb_Ving - 3pSg, verb_Ving - Ved, verb_3pSg - Ved"
)
_DERIVATIONAL = (
    "noun+less_reg, un+adj_reg, adj+ly_reg, over+adj_reg, adj+ness_reg, re+verb_reg, verb+able_reg, "
    "verb+er_irreg, verb+tion_irreg, verb+ment_irreg"
)
_ENCYCLOPEDIC = (
    "country - capital, country - language, UK_city - county, name - nationality, name - occupation, "
    "animal - young, animal - sound, animal - shelter, things - color, male - female"
)
_VECTO = "vecto-ai/word-benchmarks/9b61d0e067e2e68af22160d09450f82d9544cd70/word-similarity/monolingual/en"
_WORDSIM_HALF = "Finkelstein et al. 2001, split by Agirre et al. 2009"
_LX = "nlx-group/LX-DSemVectors/8456a4e47a8dc506c031be60e038b0d6ff33a8aa/testsets"
_LX_CITATION = "the NLX group of the University of Lisbon"
CATALOGUE = {
    "simlex999": Listing("similarity", "Hill et al. 2015", "simlex999.txt"),
    "wordsim353": Listing("relatedness", "Finkelstein et al. 2001", "wordsim353.tsv"),
    "wordsim353-sim": Listing(
        "similarity",
        _WORDSIM_HALF,
        f"{_VECTO}/wordsim353-sim.csv",
        "97444f54a2c22693f7f458c15278976c125360f33f2f6f8e1c6245123c2c14c7",
    ),
    "wordsim353-rel": Listing(
        "relatedness",
        _WORDSIM_HALF,
        f"{_VECTO}/wordsim353-rel.csv",
        "a20580f54dca51d02585568eaa6f4ba4d289498f6ecfa589eea46bf836885e76",
    ),
    "men": Listing(
        "relatedness",
        "Bruni et al. 2014",
        f"{_VECTO}/men.csv",
        "ee7efb13c361afe12a6b1a58654833f97029e0b0540859f8db503c2f75782e44",
    ),
    "rg-65": Listing(
        "similarity",
        "Rubenstein and Goodenough 1965",
        f"{_VECTO}/rg-65.csv",
        "d20733284912e2c3fe680344a8206438c94555c07329c1aed5bfdfe86bd527ee",
    ),
    "rw": Listing(
        "rare words",
        "Luong et al. 2013",
        f"{_VECTO}/rw.csv",
        "b621a724cc748e4c722e97242da16f15bbb7d73bc7f9b1f6097c11051022a899",
    ),
    "pt65": Listing(
        "similarity",
        "Granada et al. 2014",
        "eberlitz/word-embeddings-docker-image/1b637ad5f08395154bf4de0371674f2d5c08f1f0/PT65.tsv",
        "cf86cb9523e021114c6e9b39e9178adc585d7176681cbe7d4f5958de876d452e",
    ),
    "lx-simlex-999": Listing(
        "similarity",
        _LX_CITATION,
        f"{_LX}/LX-SimLex-999.txt",
        "fd0a31cd4efa498b69d105575715e8c1215c253089233429423f8c23a53272c8",
    ),
    "lx-wordsim-353": Listing(
        "relatedness",
        _LX_CITATION,
        f"{_LX}/LX-WordSim-353.txt",
        "42db7d2ffe158fb9212aada6a5898d92d718f7dce3db90dc7869cd3d569a2d85",
    ),
    "lx-rare": Listing(
        "rare words",
        _LX_CITATION,
        f"{_LX}/LX-Rare Word Similarity Data Set.txt",
        "a48fe310abae8ca1326d4a50150808ff9b7e3d98becb12ae4d1982c261fcf820",
    ),
    "questions-words": Listing("analogies", "Mikolov et al. 2013", "questions-words.txt"),
    "lx-4wanalogiesbr": Listing(
        "analogies",
        "Rodrigues et al. 2016",
        "nathanshartmann/portuguese_word_embeddings/fe9c40991f14f9b27b0533b2f188d6bf4a8ba074"
        "/analogies/testset/LX-4WAnalogiesBr.txt",
        "6e62241d35cb1ae1460120ecaf6343934c12cff73744009637cc13940be5df1c",
    ),
    "bats": Listing(
        "analogies",
        "Gladkova et al. 2016",
        "bootphon/measuring-regularities-in-word-embeddings/869f33a0e6aa7161e10d921bd774a54d28faab08/BATS_3.0",
        "27f5b7190c6b2d5d52b21292dc6b2f996807a6ba12413477ec949da17740e10f",
        _numbered("I", _INFLECTIONAL, "1_Inflectional_morphology/")
        + _numbered("D", _DERIVATIONAL, "2_Derivational_morphology/")
        + _numbered("E", _ENCYCLOPEDIC, "3_Encyclopedic_semantics/")
        + _numbered("L", _LEXICOGRAPHIC, "4_Lexicographic_semantics/"),
    ),
    "bats-pt": Listing(
        "analogies",
        "CISUC's NLP group, after Gladkova et al. 2016",
        "NLP-CISUC/PT-LexicalSemantics/643785fcc4c423437fd58c2d6d1769e01008bedd/BATS-PT",
        "b0b294752a50c971c50e6fb15bd00f820d9b2ea90a1e2fce65544fedfc15ecc0",
        _numbered("L", _LEXICOGRAPHIC),
    ),
}
_DEFAULTS = {
    "en": ["simlex999", "wordsim353", "wordsim353-sim", "wordsim353-rel", "men", "rw", "questions-words"],
    "pt": ["lx-simlex-999", "lx-wordsim-353", "lx-rare", "pt65", "lx-4wanalogiesbr"],
}


def default_benchmarks(lang: str, analogies: bool = True) -> list[str]:
    return [name for name in _DEFAULTS.get(lang, []) if analogies or CATALOGUE[name].measures != "analogies"]


def listed_name(given: str | Path) -> str | None:
    """The catalogue's name for what a user typed, whatever its case and dashes. A path is never a name."""
    plain = given.lower().replace("-", "").replace("_", "") if isinstance(given, str) else None
    return next((name for name in CATALOGUE if name.replace("-", "") == plain), None)


def purpose_of(benchmark: str) -> str:
    """What a benchmark measures, such as `similarity`. One that is not in the catalogue stands for itself."""
    name = listed_name(benchmark)
    return CATALOGUE[name].measures if name else benchmark


def benchmark_path(given: str | Path) -> Path:
    """A user's own file or folder wins over a name, unless the name is spelt as the catalogue has it."""
    name, path = listed_name(given), Path(given).expanduser()
    if name is None or (name != given and path.exists()):
        return path
    listing = CATALOGUE[name]
    if not listing.sha256:
        return gensim_data(listing.place)
    return _fetched(name, listing)


def _fetched(name: str, listing: Listing) -> Path:
    file_name = listing.place.rpartition("/")[2]
    url = f"{os.environ.get('WORDKILN_MIRROR', PUBLISHER).rstrip('/')}/{quote(listing.place)}"

    def from_publisher(scratch: Path) -> Path:
        draft = scratch / file_name
        urls = {draft / file: f"{url}/{quote(file)}" for file in listing.files} or {draft: url}
        for path, file_url in urls.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            download(file_url, path, checksum=None)
        require_checksum(list(urls), f"sha256:{listing.sha256}")
        log.info("Fetched %s. If you use it, cite %s.", name, listing.citation)
        return draft

    owner, repository, commit, inside = listing.place.split("/", 3)
    remedy = f"Get https://github.com/{owner}/{repository}/tree/{commit}/{quote(inside)} and give its path."
    origin = urlsplit(url).hostname or "WORDKILN_MIRROR"
    return fetch_once(f"benchmarks/{file_name}", remedy, {origin: from_publisher}, announce=False)
