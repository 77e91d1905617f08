"""Where WordNet's files are, and the words that the Open Multilingual Wordnet gives its synsets."""

import re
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
# These stand where the language has no word for a synset.
_GAPS = ("GAP!", "PSEUDOGAP!")
# By language, the marks that its lemmas have and its texts lack.
_MARKS = {
    # Short vowels and the stroke that stretches a word.
    "ar": re.compile(r"[\u064b-\u0652\u0670\u0640]"),
    # Vowel points, and an editor's `!`.
    "he": re.compile(r"[\u05b0-\u05bd\u05c1\u05c2\u05c7!]"),
    # A `+` comes before an ending. Segmenters make a particle a word of its own, so only the stem is kept.
    "ja": re.compile(r"\+[\u3041-\u309f]+$|\+(?=[^\0-\x7f])"),
    "zh": re.compile(r"\+[的地]$|\+(?=[^\0-\x7f])"),
}


def has_wordnet(lang: str) -> bool:
    return lang == "en" or lang in _OMW_FILES


def omw_lemmas(lang: str) -> dict[str, list[str]]:
    """By synset, such as `02084071-n`, its words as the language's texts spell them, in lower case."""
    if lang not in _OMW_FILES:
        raise ResourceError(f"The Open Multilingual Wordnet has no {lang!r}. It has: {' '.join(_OMW_FILES)}.")
    project, code = _OMW_FILES[lang].split("/")
    # NLTK's own look-up expects OMW 2.0; the offsets in these files are WordNet 3.0's.
    words = defaultdict(list)
    for line in read_data_file(find_nltk_data(OMW), f"{project}/wn-data-{code}.tab").decode().splitlines():
        row = line.split("\t")
        if len(row) == 3 and row[1].endswith("lemma") and (word := _as_in_texts(row[2], lang)):
            words[row[0].replace("-s", "-a")].append(word)
    return words


def _as_in_texts(lemma: str, lang: str) -> str:
    if lemma.strip() in _GAPS:
        return ""
    if lang in _MARKS:
        lemma = _MARKS[lang].sub("", lemma)
    return "_".join(lemma.lower().split())
