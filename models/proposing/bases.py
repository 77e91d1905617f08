"""The lexicon that an extension extends, and the ids that its synsets have there."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from lxml import etree

from wordkiln.errors import InputError, SettingsError
from wordkiln.formats.text import open_bytes
from wordkiln.resources.nltk_data import find_nltk_data, read_data_file
from wordkiln.resources.wordnet import WORDNET_31

from ..lexicon_synsets import PARTS_OF_SPEECH, Synset, Wordnet

_OMW_VERSION = "1.4"
# Where the Open Multilingual Wordnet's name for a lexicon is not `omw-` and the language's code.
_OMW_NAMES = {"en": "omw-en31", "ar": "omw-arb", "ms": "omw-zsm", "zh": "omw-cmn"}
_OFFSET = re.compile(r"(?<!\d)(\d{8})-([nvasr])$")
_SATELLITE = re.compile(rb"^(\d{8}) \d\d s ", re.MULTILINE)


@dataclass(frozen=True)
class Base:
    id: str
    version: str
    # By our id of a synset, such as `02086723-n`, its own.
    synset_ids: Mapping[str, str]

    def __str__(self) -> str:
        return f"{self.id}:{self.version}"

    def id_of(self, synset: Synset, word: str) -> str:
        if synset.id not in self.synset_ids:
            raise InputError(
                f"{self} lacks the synset {synset.id}, which was accepted for {word}. Accept another, "
                "or give another --base."
            )
        return self.synset_ids[synset.id]


def find_base(given: str | Path | None, wordnet: Wordnet) -> Base:
    """From a WN-LMF file, or by its name in the Open Multilingual Wordnet, whose ids follow a rule."""
    name = _OMW_NAMES.get(wordnet.lang, f"omw-{wordnet.lang}")
    if given is not None and Path(given).expanduser().exists():
        return _read_base(Path(given).expanduser(), wordnet)
    given_name, _, version = str(given or name).partition(":")
    if given_name != name:
        raise SettingsError(
            f"--base {given}: no such file. Give the lexicon's WN-LMF file, or {name}:VERSION."
        )
    ids = {key: f"{name}-{key}" for key in _keys(wordnet, only_with_words=True)}
    if wordnet.lang == "en":
        # Only the English lexicon marks the adjectives that are satellites of a cluster's head.
        for offset in map(
            bytes.decode, _SATELLITE.findall(read_data_file(find_nltk_data(WORDNET_31), "data.adj"))
        ):
            ids[f"{offset}-a"] = f"{name}-{offset}-s"
    return Base(name, version or _OMW_VERSION, ids)


def _keys(wordnet: Wordnet, only_with_words: bool = False) -> set[str]:
    numbers = wordnet.senses[:, 0] if only_with_words else slice(None)
    pairs = zip(wordnet.offsets[numbers].tolist(), wordnet.parts_of_speech[numbers].tolist(), strict=True)
    return {f"{offset:08}-{PARTS_OF_SPEECH[part]}" for offset, part in pairs}


def _read_base(path: Path, wordnet: Wordnet) -> Base:
    """The file's first lexicon in the wordnet's language."""
    ids: dict[str, str] = {}
    try:
        with open_bytes(path) as file:
            tags = ("Lexicon", "LexicalEntry", "Synset")
            for _, element in etree.iterparse(file, tag=tags, resolve_entities=False):
                if element.tag == "Synset" and (found := _OFFSET.search(element.get("id", ""))):
                    ids[f"{found[1]}-{found[2].replace('s', 'a')}"] = element.get("id")
                elif element.tag == "Lexicon":
                    if element.get("language", "").partition("-")[0] == wordnet.lang:
                        base = Base(element.get("id", ""), element.get("version", ""), ids)
                        break
                    ids = {}
                element.clear()
            else:
                raise InputError(
                    f"{path}: has no lexicon of the run's language, {wordnet.lang}. Give another."
                )
    except etree.XMLSyntaxError as error:
        raise InputError(f"{path}: is not WN-LMF XML ({error.msg}). Give the lexicon's .xml file.") from error
    if 2 * len(ids.keys() & _keys(wordnet)) <= len(ids):
        raise InputError(
            f"{path}: its synsets are not numbered as those of WordNet {wordnet.version} are. Give a lexicon "
            "that is based on that version."
        )
    return base
