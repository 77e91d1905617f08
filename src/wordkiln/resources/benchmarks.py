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
    # As a sentence names it.
    title: str
    # What a high score on it is evidence of.
    measures: str
    citation: str
    # A file among gensim's, or with a checksum, a file or folder as owner/repository/commit/path.
    place: str
    # Of the file, or of the folder's files one after the other.
    sha256: str = ""
    files: Sequence[str] = ()
    # The benchmark that it is a part or a translation of.
    origin: str = ""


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
_STSB = "PhilipMay/stsb-multi-mt/30de0dec4ee199b7f42351d3f1a0b19592955385/data"
_STSB_CITATION = "Cer et al. 2017"
CATALOGUE = {
    "simlex999": Listing("SimLex-999", "similarity", "Hill et al. 2015", "simlex999.txt"),
    "wordsim353": Listing("WordSim-353", "relatedness", "Finkelstein et al. 2001", "wordsim353.tsv"),
    "wordsim353-sim": Listing(
        "WordSim-353's similar half",
        "similarity",
        _WORDSIM_HALF,
        f"{_VECTO}/wordsim353-sim.csv",
        "97444f54a2c22693f7f458c15278976c125360f33f2f6f8e1c6245123c2c14c7",
        origin="wordsim353",
    ),
    "wordsim353-rel": Listing(
        "WordSim-353's related half",
        "relatedness",
        _WORDSIM_HALF,
        f"{_VECTO}/wordsim353-rel.csv",
        "a20580f54dca51d02585568eaa6f4ba4d289498f6ecfa589eea46bf836885e76",
        origin="wordsim353",
    ),
    "men": Listing(
        "MEN",
        "relatedness",
        "Bruni et al. 2014",
        f"{_VECTO}/men.csv",
        "ee7efb13c361afe12a6b1a58654833f97029e0b0540859f8db503c2f75782e44",
    ),
    "rg-65": Listing(
        "RG-65",
        "similarity",
        "Rubenstein and Goodenough 1965",
        f"{_VECTO}/rg-65.csv",
        "d20733284912e2c3fe680344a8206438c94555c07329c1aed5bfdfe86bd527ee",
    ),
    "rw": Listing(
        "RW",
        "rare words",
        "Luong et al. 2013",
        f"{_VECTO}/rw.csv",
        "b621a724cc748e4c722e97242da16f15bbb7d73bc7f9b1f6097c11051022a899",
    ),
    "pt65": Listing(
        "PT65",
        "similarity",
        "Granada et al. 2014",
        "eberlitz/word-embeddings-docker-image/1b637ad5f08395154bf4de0371674f2d5c08f1f0/PT65.tsv",
        "cf86cb9523e021114c6e9b39e9178adc585d7176681cbe7d4f5958de876d452e",
        origin="rg-65",
    ),
    "lx-simlex-999": Listing(
        "LX-SimLex-999",
        "similarity",
        _LX_CITATION,
        f"{_LX}/LX-SimLex-999.txt",
        "fd0a31cd4efa498b69d105575715e8c1215c253089233429423f8c23a53272c8",
        origin="simlex999",
    ),
    "lx-wordsim-353": Listing(
        "LX-WordSim-353",
        "relatedness",
        _LX_CITATION,
        f"{_LX}/LX-WordSim-353.txt",
        "42db7d2ffe158fb9212aada6a5898d92d718f7dce3db90dc7869cd3d569a2d85",
        origin="wordsim353",
    ),
    "lx-rare": Listing(
        "LX-Rare",
        "rare words",
        _LX_CITATION,
        f"{_LX}/LX-Rare Word Similarity Data Set.txt",
        "a48fe310abae8ca1326d4a50150808ff9b7e3d98becb12ae4d1982c261fcf820",
        origin="rw",
    ),
    "stsb-en": Listing(
        "STS-B",
        "sentence similarity",
        _STSB_CITATION,
        f"{_STSB}/stsb-en-test.csv",
        "11523b625219e94e9ca05d2816b5f02cac1614c5894fe657376fa0806378d053",
    ),
    "stsb-en-dev": Listing(
        "STS-B's development set",
        "sentence similarity",
        _STSB_CITATION,
        f"{_STSB}/stsb-en-dev.csv",
        "d29586e96558c4eb52cf5ea5d14e9c24d3bf0e44f111b017caba43a5adc33226",
    ),
    "stsb-pt": Listing(
        "the Portuguese STS-B",
        "sentence similarity",
        f"{_STSB_CITATION}, in Philip May's machine translation",
        f"{_STSB}/stsb-pt-test.csv",
        "9ba9018a1919efd24d243112ecbb3c448e2d361eebaa1c9aadf8988e3767e9be",
        origin="stsb-en",
    ),
    "stsb-pt-dev": Listing(
        "the Portuguese STS-B's development set",
        "sentence similarity",
        f"{_STSB_CITATION}, in Philip May's machine translation",
        f"{_STSB}/stsb-pt-dev.csv",
        "8f063a119e9e4cd8eaa6de42ff125984867c54bfbacef14fce493783bbe6b113",
        origin="stsb-en-dev",
    ),
    "questions-words": Listing(
        "Google's analogies", "analogies", "Mikolov et al. 2013", "questions-words.txt"
    ),
    "lx-4wanalogiesbr": Listing(
        "LX-4WAnalogiesBr",
        "analogies",
        "Rodrigues et al. 2016",
        "nathanshartmann/portuguese_word_embeddings/fe9c40991f14f9b27b0533b2f188d6bf4a8ba074"
        "/analogies/testset/LX-4WAnalogiesBr.txt",
        "6e62241d35cb1ae1460120ecaf6343934c12cff73744009637cc13940be5df1c",
        origin="questions-words",
    ),
    "bats": Listing(
        "BATS",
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
        "BATS-PT",
        "analogies",
        "CISUC's NLP group, after Gladkova et al. 2016",
        "NLP-CISUC/PT-LexicalSemantics/643785fcc4c423437fd58c2d6d1769e01008bedd/BATS-PT",
        "b0b294752a50c971c50e6fb15bd00f820d9b2ea90a1e2fce65544fedfc15ecc0",
        _numbered("L", _LEXICOGRAPHIC),
        origin="bats",
    ),
}
_DEFAULTS = {
    "en": ["simlex999", "wordsim353", "wordsim353-sim", "wordsim353-rel", "men", "rw"],
    "pt": ["lx-simlex-999", "lx-wordsim-353", "lx-rare", "pt65"],
}
_MORE_IN_REPORTS = {"en": ["stsb-en", "questions-words"], "pt": ["stsb-pt", "lx-4wanalogiesbr"]}


def default_benchmarks(lang: str, for_report: bool = True) -> list[str]:
    """The language's word pairs, and for a report its sentence pairs and analogies too."""
    return _DEFAULTS.get(lang, []) + (_MORE_IN_REPORTS.get(lang, []) if for_report else [])


def listed_name(given: str | Path) -> str | None:
    """The catalogue's name for what a user typed, whatever its case and dashes. A path is never a name."""
    plain = given.lower().replace("-", "").replace("_", "") if isinstance(given, str) else None
    return next((name for name in CATALOGUE if name.replace("-", "") == plain), None)


def purpose_of(benchmark: str) -> str:
    """What a benchmark measures, such as `similarity`. One that is not in the catalogue stands for itself."""
    name = listed_name(benchmark)
    return CATALOGUE[name].measures if name else benchmark


def title_of_benchmark(benchmark: str) -> str:
    name = listed_name(benchmark)
    return CATALOGUE[name].title if name else f"“{benchmark}”"


def origin_of(benchmark: str) -> str:
    """The name under which a benchmark's questions first appeared."""
    name = listed_name(benchmark)
    return (CATALOGUE[name].origin or name) if name else benchmark


def split_column(given: str | Path) -> tuple[str | Path, str | None]:
    """Of `FILE:COLUMN`, the file and the column. Anything else has no column."""
    file, _, column = str(given).rpartition(":")
    if column and Path(file).expanduser().is_file() and not Path(given).expanduser().exists():
        return Path(file), column
    return given, None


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
