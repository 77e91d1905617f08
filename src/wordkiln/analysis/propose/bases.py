"""The lexicon that an extension extends, and the ids that its synsets have there."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from lxml import etree

from wordkiln.analysis.propose.synset_ids import id_ending
from wordkiln.errors import InputError, SettingsError
from wordkiln.formats.text import open_bytes
from wordkiln.models.wordnet.synsets import Synset, Wordnet

_OMW_VERSION = "1.4"
# Where the Open Multilingual Wordnet's name for a lexicon is not `omw-` and the language's code.
_OMW_NAMES = {"en": "omw-en31", "ar": "omw-arb", "ms": "omw-zsm", "zh": "omw-cmn"}
# Where it tags a lexicon with one variety of the language.
_OMW_LANGUAGES = {"ar": "arb", "ms": "zsm", "zh": "cmn-Hans"}


@dataclass(frozen=True)
class Base:
    id: str
    version: str
    # Its own tag, which an extension must share for `wn` to find both by language.
    language: str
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
    own_ids = wordnet.synset_ids()
    # A lexicon has only the synsets that have words in its language.
    ids = {own_ids[synset]: f"{name}-{own_ids[synset]}" for synset in set(wordnet.senses[:, 0].tolist())}
    if wordnet.lang == "en":
        # Only the English lexicon marks the adjectives that are satellites of a cluster's head.
        for satellite in wordnet.links["satellite-of"][:, 0].tolist():
            ids[own_ids[satellite]] = f"{name}-{own_ids[satellite].replace('-a', '-s')}"
    return Base(name, version or _OMW_VERSION, _OMW_LANGUAGES.get(wordnet.lang, wordnet.lang), ids)


def _read_base(path: Path, wordnet: Wordnet) -> Base:
    """The file's first lexicon in the wordnet's language."""
    ids: dict[str, str] = {}
    try:
        with open_bytes(path) as file:
            tags = ("Lexicon", "LexicalEntry", "Synset")
            for _, element in etree.iterparse(file, tag=tags, resolve_entities=False):
                if element.tag == "Synset" and (own_id := id_ending(element.get("id", ""))):
                    ids[own_id] = element.get("id")
                elif element.tag == "Lexicon":
                    if _is_tag_of(language := element.get("language", ""), wordnet.lang):
                        base = Base(element.get("id", ""), element.get("version", ""), language, ids)
                        break
                    ids = {}
                element.clear()
            else:
                raise InputError(
                    f"{path}: has no lexicon of the run's language, {wordnet.lang}. Give another."
                )
    except etree.XMLSyntaxError as error:
        raise InputError(f"{path}: is not WN-LMF XML ({error.msg}). Give the lexicon's .xml file.") from error
    if 2 * len(ids.keys() & wordnet.synset_ids()) <= len(ids):
        raise InputError(
            f"{path}: its synsets are not numbered as those of WordNet {wordnet.version} are. Give a lexicon "
            "that is based on that version."
        )
    return base


def _is_tag_of(tag: str, lang: str) -> bool:
    """With any script or region, as in `pt-BR`."""
    return tag.partition("-")[0] in (lang, _OMW_LANGUAGES.get(lang, lang).partition("-")[0])
