"""Reading WordNet's and the Open Multilingual Wordnet's files."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from wordkiln.errors import ResourceError
from wordkiln.resources.nltk_data import find_nltk_data, read_data_file

WORDNET_30, WORDNET_31, OMW = "corpora/wordnet", "corpora/wordnet31", "corpora/omw-1.4"
FILE_SUFFIXES = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}
_OMW_FILES = {
    "ar": "arb/arb", "bg": "bul/bul", "ca": "mcr/cat", "da": "dan/dan", "el": "ell/ell", "es": "mcr/spa",
    "eu": "mcr/eus", "fi": "fin/fin", "fr": "fra/fra", "gl": "mcr/glg", "he": "heb/heb", "hr": "hrv/hrv",
    "id": "msa/ind", "is": "isl/isl", "it": "ita/ita", "ja": "jpn/jpn", "lt": "slk/lit", "ms": "msa/zsm",
    "nb": "nor/nob", "nl": "nld/nld", "nn": "nor/nno", "pl": "pol/pol", "pt": "por/por", "ro": "ron/ron",
    "sk": "slk/slk", "sl": "slv/slv", "sq": "als/als", "sv": "swe/swe", "th": "tha/tha", "zh": "cow/cmn",
}  # fmt: skip


class Pointer(NamedTuple):
    # As in wninput(5WN), such as `@` for a hypernym.
    symbol: str
    target: str
    # The two words' places in their synsets, from 1. Both are 0 if it links the synsets as wholes.
    source_word: int
    target_word: int


class Synset(NamedTuple):
    # Its offset and part of speech, such as `02084071-n`. Satellites count as adjectives.
    key: str
    words: list[str]
    pointers: list[Pointer]
    # The number of its lexicographer file, a broad class such as noun.animal.
    lexfile: int
    # Its definition, and then any examples in quotation marks.
    gloss: str


def has_wordnet(lang: str) -> bool:
    return lang == "en" or lang in _OMW_FILES


def read_synsets(resource: str) -> Iterator[Synset]:
    """Every synset, with lower-cased words. NLTK's reader takes many times as long to walk them all."""
    folder = find_nltk_data(resource)
    for part_of_speech, suffix in FILE_SUFFIXES.items():
        name = f"data.{suffix}"
        content = read_data_file(folder, name)
        try:
            for line in content.decode().splitlines():
                # The licence at the top is indented.
                if not line.startswith(" "):
                    yield parse_synset(line, part_of_speech)
        except (ValueError, IndexError) as error:
            raise damaged(folder, name) from error


def read_sense_index(resource: str) -> dict[tuple[str, str], tuple[int, int]]:
    """By word and synset, the sense's number from 1, and how often it was tagged in a corpus.

    A line is as in senseidx(5WN), such as `dog%1:05:00:: 02084071 1 42`.
    """
    folder, senses = find_nltk_data(resource), {}
    try:
        for line in read_data_file(folder, "index.sense").decode().splitlines():
            key, offset, number, count = line.split()
            word, _, rest = key.partition("%")
            senses[word, f"{offset}-{'nvara'[int(rest[0]) - 1]}"] = int(number), int(count)
    except (ValueError, IndexError) as error:
        raise damaged(folder, "index.sense") from error
    return senses


def read_irregular_forms(resource: str) -> Iterator[tuple[str, str]]:
    """Each irregular inflection with its base form, such as `geese` and `goose`."""
    folder = find_nltk_data(resource)
    for suffix in FILE_SUFFIXES.values():
        for line in read_data_file(folder, f"{suffix}.exc").decode().splitlines():
            words = line.split()
            yield from ((words[0], base) for base in words[1:])


def omw_lemmas(lang: str) -> dict[str, list[str]]:
    """By synset, such as `02084071-n`, its lower-cased words in the language."""
    # NLTK's own look-up expects OMW 2.0; the offsets in these files are WordNet 3.0's.
    words = defaultdict(list)
    for line in _omw_text(lang).splitlines():
        row = line.split("\t")
        if len(row) == 3 and row[1].endswith("lemma"):
            words[row[0].replace("-s", "-a")].append("_".join(row[2].lower().split()))
    return words


def damaged(folder: Any, name: str) -> ResourceError:
    return ResourceError(f"{folder.joinpath(name)}: damaged. Remove {folder.name} to have it fetched.")


def _omw_text(lang: str) -> str:
    if lang not in _OMW_FILES:
        raise ResourceError(f"The Open Multilingual Wordnet has no {lang!r}. It has: {' '.join(_OMW_FILES)}.")
    project, code = _OMW_FILES[lang].split("/")
    return read_data_file(find_nltk_data(OMW), f"{project}/wn-data-{code}.tab").decode()


def parse_synset(line: str, part_of_speech: str) -> Synset:
    """A line as in wndb(5WN). Its count of words, and a pointer's two places, are hexadecimal.

    02084071 05 n 02 dog 0 domestic_dog 0 001 @ 02083346 n 0000 | a member of the genus Canis
    """
    data, _, gloss = line.partition("|")
    fields = data.split()
    words_end = 4 + 2 * int(fields[3], 16)
    # An adjective may end in a marker of its position, such as `(p)`.
    words = [word.partition("(")[0].lower() for word in fields[4:words_end:2]]
    pointers_end = words_end + 1 + 4 * int(fields[words_end])
    pointers = []
    for start in range(words_end + 1, pointers_end, 4):
        symbol, offset, kind, places = fields[start : start + 4]
        target = f"{offset}-{kind.replace('s', 'a')}"
        pointers.append(Pointer(symbol, target, int(places[:2], 16), int(places[2:], 16)))
    return Synset(f"{fields[0]}-{part_of_speech}", words, pointers, int(fields[1]), gloss.strip())
