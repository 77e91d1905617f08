"""WordNet's relations as pairs of lower-cased words, built once and cached."""

import warnings
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from wordkiln.arrays import Ints
from wordkiln.errors import ResourceError
from wordkiln.formats.shards import read_table, write_table
from wordkiln.progress import log
from wordkiln.resources.download import cache_folder
from wordkiln.resources.nltk_data import find_nltk_data

RELATIONS = ("hypernym", "hyponym", "has-substance", "is-member", "has-part", "synonym", "antonym")
# Links that are never asked about. An ancestor is a hypernym at any height, a near one two or three steps up.
SIDE_LINKS = ("ancestor", "near-ancestor", "instance-of", "similar", "derivation")
# WordNet's own pointers for each link between synsets, as NLTK names them.
_POINTERS = {
    "hypernym": ["hypernyms"],
    "hyponym": ["hyponyms"],
    "has-substance": ["substance_meronyms"],
    "is-member": ["member_holonyms"],
    "has-part": ["part_meronyms"],
    "instance-of": ["instance_hypernyms"],
    "similar": ["similar_tos", "also_sees", "verb_groups"],
}
_LEMMA_POINTERS = {"antonym": ["antonyms"], "derivation": ["derivationally_related_forms", "pertainyms"]}
_OMW_FILES = {
    "ar": "arb/arb", "bg": "bul/bul", "ca": "mcr/cat", "da": "dan/dan", "el": "ell/ell", "es": "mcr/spa",
    "eu": "mcr/eus", "fi": "fin/fin", "fr": "fra/fra", "gl": "mcr/glg", "he": "heb/heb", "hr": "hrv/hrv",
    "id": "msa/ind", "is": "isl/isl", "it": "ita/ita", "ja": "jpn/jpn", "lt": "slk/lit", "ms": "msa/zsm",
    "nb": "nor/nob", "nl": "nld/nld", "nn": "nor/nno", "pl": "pol/pol", "pt": "por/por", "ro": "ron/ron",
    "sk": "slk/slk", "sl": "slv/slv", "sq": "als/als", "sv": "swe/swe", "th": "tha/tha", "zh": "cow/cmn",
}  # fmt: skip
_CACHE_VERSION = 2


@dataclass(frozen=True)
class Lexicon:
    description: str
    words: list[str]
    # For each relation, its distinct (source, target) pairs of different words, as indices into `words`.
    pairs: dict[str, Ints]
    side_links: dict[str, Ints] = field(default_factory=dict)

    def transitive(self) -> "Lexicon":
        """With hypernyms and hyponyms at any distance."""
        if (upward := self.side_links.get("ancestor")) is None:
            return self
        return replace(self, pairs=self.pairs | {"hypernym": upward, "hyponym": upward[:, ::-1]})


def lexicon_file(lang: str) -> Path:
    path = cache_folder() / "lexicon" / f"{lang}-v{_CACHE_VERSION}.parquet"
    if not path.exists():
        write_table(path, _build_table(lang))
    return path


def load_lexicon(lang: str) -> Lexicon:
    table = read_table(lexicon_file(lang))

    def pairs(name: str) -> Ints:
        targets = table[name].combine_chunks()
        sources = targets.value_parent_indices().to_numpy().astype(np.int32)
        return np.column_stack([sources, targets.flatten().to_numpy()])

    description = (
        "WordNet 3.1" if lang == "en" else "OMW 1.4 over WordNet 3.0, with antonyms projected from English"
    )
    relations, side_links = ({name: pairs(name) for name in names} for names in (RELATIONS, SIDE_LINKS))
    return Lexicon(description, table["word"].to_pylist(), relations, side_links)


def _build_table(lang: str) -> pa.Table:
    """A row for each word, with a list of its targets in each relation."""
    words_of = cache(_english_words if lang == "en" else _translated_words(lang))
    wordnet = open_wordnet("corpora/wordnet31" if lang == "en" else "corpora/wordnet")
    log.info("Collecting WordNet's relations; this is done once.")
    words: set[str] = set()
    targets: dict[str, dict[str, set[str]]] = {name: defaultdict(set) for name in RELATIONS + SIDE_LINKS}

    def link(relation: str, pairs: Iterable[tuple[str, str]]) -> None:
        for source, target in pairs:
            if source != target:
                targets[relation][source].add(target)

    for synset in wordnet.all_synsets():
        own = words_of(synset)
        if not own:
            continue
        words.update(own)
        link("synonym", product(own, own))
        for relation, pointers in _POINTERS.items():
            for related in _follow(synset, pointers):
                link(relation, product(own, words_of(related)))
        for steps, ancestor in _ancestors(synset):
            for relation in ("ancestor", "near-ancestor") if steps in (2, 3) else ("ancestor",):
                link(relation, product(own, words_of(ancestor)))
        for lemma, (relation, pointers) in product(synset.lemmas(), _LEMMA_POINTERS.items()):
            for other in _follow(lemma, pointers):
                # These hold between English words; other languages take them from the two synsets.
                exact = [(lemma.name().lower(), other.name().lower())]
                link(relation, exact if lang == "en" else product(own, words_of(other.synset())))

    index = {word: number for number, word in enumerate(sorted(words))}
    columns = {
        relation: pa.array(
            [sorted(index[t] for t in linked.get(word, ())) for word in index], pa.list_(pa.int32())
        )
        for relation, linked in targets.items()
    }
    return pa.table({"word": list(index), **columns})


def _follow(entry: Any, pointers: list[str]) -> list[Any]:
    return [related for pointer in pointers for related in getattr(entry, pointer)()]


def _ancestors(synset: Any) -> Iterator[tuple[int, Any]]:
    """Each synset above, with the fewest steps to it. WordNet 3.0 has a cycle, so none is visited twice."""
    seen, level, steps = {synset}, {synset}, 0
    while level := {above for each in level for above in each.hypernyms()} - seen:
        seen |= level
        steps += 1
        yield from ((steps, above) for above in level)


def open_wordnet(resource: str) -> Any:
    from nltk.corpus.reader.wordnet import WordNetCorpusReader

    class Reader(WordNetCorpusReader):  # type: ignore[misc]
        def map_wn(self, version: str = "wordnet") -> None:
            """NLTK would load WordNet 3.0 here to map its multilingual data, which goes unused."""

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The multilingual functions")
        return Reader(find_nltk_data(resource), None)


def _english_words(synset: Any) -> list[str]:
    return [name.lower() for name in synset.lemma_names()]


def _translated_words(lang: str) -> Callable[[Any], list[str]]:
    words = omw_lemmas(lang)
    return lambda synset: words.get(f"{synset.offset():08d}-{synset.pos().replace('s', 'a')}", [])


def omw_lemmas(lang: str) -> dict[str, list[str]]:
    """By synset, such as `02084071-n`, its lower-cased words in the language."""
    if lang not in _OMW_FILES:
        raise ResourceError(f"The Open Multilingual Wordnet has no {lang!r}. It has: {' '.join(_OMW_FILES)}.")
    folder, code = _OMW_FILES[lang].split("/")
    omw = find_nltk_data("corpora/omw-1.4")
    # NLTK's own look-up expects OMW 2.0; the offsets in these files are WordNet 3.0's.
    try:
        with omw.join(f"{folder}/wn-data-{code}.tab").open() as file:
            rows = [line.split("\t") for line in file.read().decode().splitlines()]
    except OSError as error:
        raise ResourceError(f"{omw}: has no wordnet for {lang!r}. Install the whole of omw-1.4.") from error
    words = defaultdict(list)
    for row in rows:
        if len(row) == 3 and row[1].endswith("lemma"):
            words[row[0].replace("-s", "-a")].append("_".join(row[2].lower().split()))
    return words
