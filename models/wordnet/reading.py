"""Reads a language's wordnet from WordNet's and the Open Multilingual Wordnet's files."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from importlib.resources.abc import Traversable
from typing import NamedTuple, TypeVar

import numpy as np

from wordkiln.arrays import Ints
from wordkiln.errors import ResourceError
from wordkiln.resources.nltk_data import find_nltk_data, read_data_file
from wordkiln.resources.wordnet import WORDNET_30, WORDNET_31, omw_lemmas

from .forms import WordForms
from .glosses import GlossReader
from .synsets import PARTS_OF_SPEECH, Wordnet

_RESOURCES = {"3.0": WORDNET_30, "3.1": WORDNET_31}
_FILE_SUFFIXES = ("noun", "verb", "adj", "adv")
# The relation that each of the pointer symbols of wninput(5WN) stands for.
_BETWEEN_SYNSETS = {
    "@": "hypernym",
    "~": "hyponym",
    "%s": "has-substance",
    "#m": "is-member",
    "%p": "has-part",
    "@i": "instance-of",
    "=": "attribute",
    # Similar to, see also, and the same verb group.
    "&": "similar",
    "^": "similar",
    "$": "similar",
}
# A backslash marks a pertainym.
_BETWEEN_WORDS = {"!": "antonym", "+": "derivation", "\\": "derivation", "^": "see-also", "$": "see-also"}

_Row = TypeVar("_Row")


class _Entry(NamedTuple):
    """A synset as its file has it."""

    id: str
    is_satellite: bool
    # The number of its lexicographer file, a broad class such as noun.animal.
    lexfile: int
    words: list[str]
    # A symbol, the target's id, and the two words' places from 1. Those are 0 if it links whole synsets.
    pointers: list[tuple[str, str, int, int]]
    # Its definition, and then any examples in quotation marks.
    gloss: str


def read_wordnet(lang: str) -> Wordnet:
    if lang == "en":
        return read_english("3.1")
    # First, since it refuses a language that has no wordnet.
    lemmas = omw_lemmas(lang)
    return _translated(read_english("3.0"), lang, lemmas)


def read_english(version: str) -> Wordnet:
    """NLTK's reader takes many times as long to walk all the synsets."""
    folder = find_nltk_data(_RESOURCES[version])
    entries = [entry for suffix in _FILE_SUFFIXES for entry in _rows(folder, f"data.{suffix}", _entry)]
    index = dict(_rows(folder, "index.sense", _sense))
    exceptions = [row for suffix in _FILE_SUFFIXES for row in _rows(folder, f"{suffix}.exc", str.split)]
    forms = WordForms("en", [(form, base) for form, *bases in exceptions for base in bases])
    words = sorted({word for entry in entries for word in entry.words})
    numbers = {word: number for number, word in enumerate(words)}
    senses = [
        (synset, numbers[word], *index.get((word, entry.id), (1, 0)))
        for synset, entry in enumerate(entries)
        for word in dict.fromkeys(entry.words)
    ]
    links, sense_links = _follow_pointers(entries, numbers)
    return Wordnet(
        version=version,
        forms=forms,
        words=words,
        offsets=np.array([int(entry.id[:-2]) for entry in entries], np.int32),
        parts_of_speech=np.array([PARTS_OF_SPEECH.index(entry.id[-1]) for entry in entries], np.int8),
        lexfiles=np.array([entry.lexfile for entry in entries], np.int8),
        definitions=[entry.gloss.partition('"')[0].rstrip(" ;:") for entry in entries],
        senses=np.array(senses, np.int32),
        links=links,
        sense_links=sense_links,
        mentions=GlossReader(words, forms).mentions(entry.gloss for entry in entries),
    )


def _rows(folder: Traversable, name: str, parse: Callable[[str], _Row]) -> Iterator[_Row]:
    try:
        for line in read_data_file(folder, name).decode().splitlines():
            # The licence at the top is indented.
            if not line.startswith(" "):
                yield parse(line)
    except (ValueError, IndexError) as error:
        raise ResourceError(f"{folder / name}: damaged. Remove {folder.name} to have it fetched.") from error


def _entry(line: str) -> _Entry:
    """A line as in wndb(5WN). Its count of words, and a pointer's two places, are hexadecimal.

    02084071 05 n 02 dog 0 domestic_dog 0 001 @ 02083346 n 0000 | a member of the genus Canis
    """
    data, _, gloss = line.partition("|")
    offset, lexfile, kind, word_count, *fields = data.split()
    words_end = 2 * int(word_count, 16)
    # An adjective may end in a marker of its position, such as `(p)`.
    words = [word.partition("(")[0].lower() for word in fields[:words_end:2]]
    pointers = []
    for start in range(words_end + 1, words_end + 1 + 4 * int(fields[words_end]), 4):
        symbol, target, target_kind, places = fields[start : start + 4]
        pointers.append((symbol, _id(target, target_kind), int(places[:2], 16), int(places[2:], 16)))
    return _Entry(_id(offset, kind), kind == "s", int(lexfile), words, pointers, gloss.strip())


def _sense(line: str) -> tuple[tuple[str, str], tuple[int, int]]:
    """A word and its synset, with the sense's number from 1 and how often it was tagged in a corpus.

    A line is as in senseidx(5WN), such as `dog%1:05:00:: 02084071 1 42`.
    """
    key, offset, number, count = line.split()
    word, _, rest = key.partition("%")
    return (word, _id(offset, "nvars"[int(rest[0]) - 1])), (int(number), int(count))


def _id(offset: str, kind: str) -> str:
    return f"{offset}-{kind.replace('s', 'a')}"


def _follow_pointers(entries: list[_Entry], numbers: dict[str, int]) -> tuple[dict[str, Ints], ...]:
    """By relation, the links between synsets and those between senses."""
    synsets = {entry.id: synset for synset, entry in enumerate(entries)}
    links: dict[str, list[tuple[int, ...]]] = defaultdict(list)
    sense_links: dict[str, list[tuple[int, ...]]] = defaultdict(list)
    for source, entry in enumerate(entries):
        for symbol, target_id, source_place, target_place in entry.pointers:
            target = synsets[target_id]
            if source_place and symbol in _BETWEEN_WORDS:
                word, other = entry.words[source_place - 1], entries[target].words[target_place - 1]
                sense_links[_BETWEEN_WORDS[symbol]].append((source, numbers[word], target, numbers[other]))
            elif not source_place and symbol in _BETWEEN_SYNSETS:
                links[_BETWEEN_SYNSETS[symbol]].append((source, target))
            if entry.is_satellite and symbol == "&":
                links["satellite-of"].append((source, target))
    return tuple(
        {name: np.array(rows, np.int32) for name, rows in each.items()} for each in (links, sense_links)
    )


def _translated(english: Wordnet, lang: str, lemmas: dict[str, list[str]]) -> Wordnet:
    """The same synsets with the language's words. A link between English words now joins their synsets."""
    ids = english.synset_ids()
    members = [dict.fromkeys(lemmas.get(each, ())) for each in ids]
    words = sorted({word for each in members for word in each})
    numbers = {word: number for number, word in enumerate(words)}

    # OMW does not order a word's senses, so they are ordered by how common each synset is in English.
    counts = np.bincount(english.senses[:, 0], english.senses[:, 3]).astype(int).tolist()
    senses, seen = [], Counter[str]()
    for synset in sorted(range(len(ids)), key=lambda synset: (-counts[synset], ids[synset])):
        seen.update(members[synset].keys())
        senses += [(synset, numbers[word], seen[word], counts[synset]) for word in members[synset]]
    senses.sort(key=lambda sense: sense[0])

    mentions = english.mentions[np.array(list(map(bool, members)))[english.mentions[:, 0]]]
    mentions[:, 1] = _commonest_synsets(english)[mentions[:, 1]]
    _, firsts = np.unique(mentions[:, :2], axis=0, return_index=True)
    return replace(
        english,
        forms=WordForms(lang),
        words=words,
        senses=np.array(senses, np.int32),
        links=english.links | {name: rows[:, ::2] for name, rows in english.sense_links.items()},
        sense_links={},
        mentions=mentions[np.sort(firsts)],
    )


def _commonest_synsets(wordnet: Wordnet) -> Ints:
    """For each word, the synset that it most often means."""
    synsets, words, numbers, counts = wordnet.senses.T
    commonest_first = np.lexsort((synsets, numbers, -counts))
    _, firsts = np.unique(words[commonest_first], return_index=True)
    return np.asarray(synsets[commonest_first[firsts]])
