"""Writes accepted words as a lexicon extension in WN-LMF 1.1, the Global WordNet Association's XML."""

from collections.abc import Sequence
from dataclasses import dataclass

from lxml import etree

from wordkiln.analysis.propose.bases import Base
from wordkiln.analysis.propose.decisions import Decision
from wordkiln.formats.fingerprints import fingerprint

# The wn library wants exactly these two lines.
_HEADER = (
    b'<?xml version="1.0" encoding="UTF-8"?>\n'
    b'<!DOCTYPE LexicalResource SYSTEM "http://globalwordnet.github.io/schemas/WN-LMF-1.1.dtd">\n'
)
_DUBLIN_CORE = "https://globalwordnet.github.io/schemas/dc/"
_HASH_DIGITS = 10


@dataclass(frozen=True)
class Extension:
    """A lexicon of accepted words.

    Attributes:
        lexicon: Its `id:version`, as the wn library names it.
        base: That of the lexicon which it extends.
        decisions: Each has a `word`, its `part_of_speech`, and its `synset` or its new synset's `hypernym`.
    """

    lexicon: str
    base: str
    decisions: list[Decision]


def build_extension(decisions: Sequence[Decision], base: Base, lang: str) -> tuple[Extension, bytes]:
    # wn skips a file whose id and version it has, so other content must have another version.
    name, version = f"wordkiln-{lang}", _short_hash(str(base), repr(decisions))
    root = etree.Element("LexicalResource", nsmap={"dc": _DUBLIN_CORE})
    lexicon = etree.SubElement(
        root,
        "LexiconExtension",
        id=name,
        label=f"Words added to {base.id}",
        language=base.language,
        email="",
        license="",
        version=version,
    )
    etree.SubElement(lexicon, "Extends", id=base.id, version=base.version)
    entries: dict[str, etree._Element] = {}
    new_synsets: list[etree._Element] = []
    externals: dict[str, etree._Element] = {}

    def external(synset_id: str) -> etree._Element:
        return externals.setdefault(synset_id, etree.Element("ExternalSynset", id=synset_id))

    for each in decisions:
        part = each.part_of_speech
        # Ids are hashes, which XML allows whatever the word, and which stay as a sheet gains rows.
        entry_id = f"{name}-{_short_hash(each.word)}-{part}"
        if entry_id not in entries:
            entries[entry_id] = etree.SubElement(lexicon, "LexicalEntry", id=entry_id)
            etree.SubElement(entries[entry_id], "Lemma", writtenForm=each.word, partOfSpeech=part)
        if each.synset:
            synset_id = base.id_of(each.synset, each.word)
            external(synset_id)
        else:
            above = base.id_of(each.hypernym, each.word) if each.hypernym else None
            synset_id = f"{name}-synset-{_short_hash(each.word, above, each.definition)}-{part}"
            synset = etree.Element("Synset", id=synset_id, ili="", partOfSpeech=part)
            new_synsets.append(synset)
            if each.definition:
                etree.SubElement(synset, "Definition").text = each.definition
            if above:
                etree.SubElement(synset, "SynsetRelation", relType="hypernym", target=above)
                etree.SubElement(external(above), "SynsetRelation", relType="hyponym", target=synset_id)
        sense_id = f"{entry_id}-{_short_hash(synset_id)}"
        sense = etree.SubElement(entries[entry_id], "Sense", id=sense_id, synset=synset_id)
        for example in each.examples:
            etree.SubElement(sense, "Example").text = example
    lexicon.extend([*new_synsets, *externals.values()])
    content = _HEADER + etree.tostring(root, encoding="utf-8", pretty_print=True)
    return Extension(f"{name}:{version}", str(base), list(decisions)), content


def _short_hash(*parts: object) -> str:
    return fingerprint(*parts)[:_HASH_DIGITS]
