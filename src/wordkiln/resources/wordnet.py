"""Where WordNet's files are, and the words that the Open Multilingual Wordnet gives its synsets."""

from collections import defaultdict

from wordkiln.errors import ResourceError
from wordkiln.resources.nltk_data import find_nltk_data, read_data_file

WORDNET_30, WORDNET_31, OMW = "corpora/wordnet", "corpora/wordnet31", "corpora/omw-1.4"
_OMW_FILES = {
    "ar": "arb/arb", "bg": "bul/bul", "ca": "mcr/cat", "da": "dan/dan", "el": "ell/ell", "es": "mcr/spa",
    "eu": "mcr/eus", "fi": "fin/fin", "fr": "fra/fra", "gl": "mcr/glg", "he": "heb/heb", "hr": "hrv/hrv",
    "id": "msa/ind", "is": "isl/isl", "it": "ita/ita", "ja": "jpn/jpn", "lt": "slk/lit", "ms": "msa/zsm",
    "nb": "nor/nob", "nl": "nld/nld", "nn": "nor/nno", "pl": "pol/pol", "pt": "por/por", "ro": "ron/ron",
    "sk": "slk/slk", "sl": "slv/slv", "sq": "als/als", "sv": "swe/swe", "th": "tha/tha", "zh": "cow/cmn",
}  # fmt: skip


def has_wordnet(lang: str) -> bool:
    return lang == "en" or lang in _OMW_FILES


def omw_lemmas(lang: str) -> dict[str, list[str]]:
    """By synset, such as `02084071-n`, its lower-cased words in the language."""
    if lang not in _OMW_FILES:
        raise ResourceError(f"The Open Multilingual Wordnet has no {lang!r}. It has: {' '.join(_OMW_FILES)}.")
    project, code = _OMW_FILES[lang].split("/")
    # NLTK's own look-up expects OMW 2.0; the offsets in these files are WordNet 3.0's.
    words = defaultdict(list)
    for line in read_data_file(find_nltk_data(OMW), f"{project}/wn-data-{code}.tab").decode().splitlines():
        row = line.split("\t")
        if len(row) == 3 and row[1].endswith("lemma"):
            words[row[0].replace("-s", "-a")].append("_".join(row[2].lower().split()))
    return words
