"""Vectors as a spaCy pipeline, which needs only spaCy to load, and the vectors of any pipeline.

spaCy looks a token up by one attribute. Here that is NORM, which is its lower case unless a table or a rule
says otherwise, so that all of a model's word rule can be put in spaCy's own terms.
"""

import json
import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from wordkiln.errors import InputError
from wordkiln.formats.outputs import FolderKind, output_folder
from wordkiln.progress import log
from wordkiln.resources.pipelines import find_pipeline
from wordkiln.resources.requirements import require_tokenizer

from ..vectors import Vectors
from ..word_lookup import UNKNOWN
from .damage import damage_named, read_words
from .folder import TABLE_FILES, described, write_description
from .selection import Selection, checked

DESCRIPTION = "wordkiln.json"
_WORDS = "words.json"
_VOCAB_FILES = ("key2row", "lookups.bin", "strings.json", "vectors", "vectors.cfg")
SPACY_FOLDER = FolderKind(
    "spaCy",
    (
        DESCRIPTION,
        _WORDS,
        "config.cfg",
        "meta.json",
        "tokenizer",
        "attribute_ruler/patterns",
        *(f"vocab/{name}" for name in _VOCAB_FILES),
        *TABLE_FILES,
    ),
    marker=DESCRIPTION,
    # That of Chinese or Japanese is saved as a folder.
    subfolders=("tokenizer",),
)
# A pipeline's rules see only tokens, so these numbers are also keys, for `nlp.vocab["1999"]`.
_LISTED_NUMBERS = 10_000
_LONGEST_PARTICLE = 3
_CHINESE_WORD = re.compile(r"[\u4e00-\u9fff]{2}")


def write_spacy(vectors: Vectors, path: Path, *, force: bool) -> None:
    from spacy.vectors import Vectors as Table

    corpus = vectors.provenance.get("corpus", {})
    nlp = _blank(corpus.get("lang") or "xx", vectors.words, path)
    phrases = [
        word for word in vectors.words if corpus.get("phrases") and "_" in word and all(word.split("_"))
    ]
    phrases += [plural for plural in vectors.finder.singulars if vectors.row(plural) != UNKNOWN]
    spaced = [spelling for phrase in phrases for spelling in _cases(phrase.replace("_", " "), vectors)]
    row_of_key = _keys(vectors, spaced)

    data = np.array(vectors.matrix, np.float32)
    table = Table(strings=nlp.vocab.strings, data=data, name="wordkiln.vectors", attr="NORM")
    for key, row in row_of_key.items():
        table.add(nlp.vocab.strings.add(key), row=row)
    nlp.vocab.vectors = table
    nlp.vocab.lookups.add_table("lexeme_norm", _own_norms(nlp, row_of_key))
    _adapt_tokenizer(nlp.tokenizer, spaced)
    if vectors.normalized:
        ruler = nlp.add_pipe("attribute_ruler")
        if nlp.lang == "ja":
            # Its tokenizer gives each token a NORM of its own, such as `為る` for `し`. This takes it away.
            ruler.add([[{}]], {"NORM": ""})
        for word, pattern in vectors.rule.placeholders.items():
            if word in row_of_key:
                ruler.add([[{"TEXT": {"REGEX": f"(?ix)^(?:{pattern.pattern}\n)$"}}]], {"NORM": word})

    with output_folder(path, SPACY_FOLDER, force=force) as draft:
        nlp.to_disk(draft)
        # spaCy reads the attribute from this file, but leaves it out when it writes one.
        (draft / "vocab" / "vectors.cfg").write_text(json.dumps({"mode": table.mode, "attr": table.attr}))
        # The stray row of an inflected form has no key.
        (draft / _WORDS).write_text(json.dumps(vectors.words))
        write_description(vectors, draft / DESCRIPTION, with_subwords=False)
        if path.exists():
            for folder in filter(Path.is_dir, draft.iterdir()):
                if folder.name not in SPACY_FOLDER.subfolders:
                    (path / folder.name).mkdir(exist_ok=True)
    if vectors.subwords:
        log.warning("%s: spaCy cannot use fastText's n-grams, so there an unseen word has no vector.", path)


def read_spacy(name: str, selection: Selection) -> Vectors:
    from spacy.vocab import Vocab

    folder = find_pipeline(name)
    vocab = Vocab().from_disk(folder / "vocab")
    keys, data = vocab.vectors.key2row, np.asarray(vocab.vectors.data)
    if not keys:
        raise InputError(f"spacy:{name}: this pipeline has no word vectors. The md and lg pipelines do.")
    if (folder / DESCRIPTION).is_file():
        with damage_named(folder, "pipeline", "Convert the model again."):
            own = Vectors(read_words(folder / _WORDS), data)
            if len(own) != len(data):
                raise ValueError(f"{_WORDS} has {len(own)} words, for {len(data)} vectors")
        return selection.apply(described(own, folder / DESCRIPTION))
    words, rows = [vocab.strings[key] for key in keys], np.array(list(keys.values()))
    kept = selection.rows(words)
    return checked([words[at] for at in kept], data[rows[kept]], f"spacy:{name}")


def _blank(lang: str, words: list[str], path: Path) -> Any:
    """A pipeline that cuts the language's text into words as a run does."""
    import spacy

    # With any other tokenizer, the words of such a language as Japanese would not be found.
    if lang != "zh":
        require_tokenizer(lang)
    try:
        nlp: Any = spacy.blank(lang)
    except ImportError:
        nlp = spacy.blank("xx")
    # spaCy's default cuts Chinese into characters, as release 0.1.0 did.
    if lang == "zh" and any(map(_CHINESE_WORD.search, words)):
        # Only the name is saved, so the package is not needed here.
        nlp.config["nlp"]["tokenizer"]["segmenter"] = nlp.tokenizer.segmenter = "jieba"
        log.info("%s cuts Chinese with jieba, as a run does. Where it is loaded: pip install jieba", path)
    return nlp


def _keys(vectors: Vectors, phrases: list[str]) -> dict[str, int]:
    """The row of each usual spelling, so that these are found even in a copy that goes by ORTH.

    A row's own word is its last key, by which spaCy names a neighbour.
    """
    forms = vectors.lemmas.usual if vectors.lemmas and vectors.lemmas.answers_for_forms else ()
    cases = (spelling for word in chain(vectors.words, forms) for spelling in _cases(word, vectors))
    spellings = dict.fromkeys(chain(cases, phrases, map(str, range(_LISTED_NUMBERS))))
    rows = zip(spellings, map(vectors.finder.answering_row, spellings), strict=True)
    found = [(key, row) for key, row in rows if key and row != UNKNOWN]
    return dict(sorted(found, key=lambda entry: entry[0] == vectors.words[entry[1]]))


def _cases(word: str, vectors: Vectors) -> Iterator[str]:
    lower = vectors.rule.lower(word)
    yield from (word, lower, word.capitalize(), word.title(), word.upper())
    if vectors.rule.dotless_i:
        upper = lower.replace("i", "İ").upper()
        yield from (upper, upper[:1] + lower[1:])
    if word.count(" ") > 1:
        # As in "Rio de Janeiro".
        first, *middle, last = lower.split(" ")
        middle = [each if len(each) <= _LONGEST_PARTICLE else each.title() for each in middle]
        yield " ".join([first.title(), *middle, last.title()])


def _own_norms(nlp: Any, row_of_key: dict[str, int]) -> dict[str, str]:
    """The spellings that spaCy's NORM would send to another row, as `Temer` to `temer` and `€` to `$`."""
    from spacy.attrs import IDS
    from spacy.lang.norm_exceptions import BASE_NORMS

    norm = nlp.vocab.lex_attr_getters[IDS["NORM"]]
    return {
        key: key for key in chain(row_of_key, BASE_NORMS) if row_of_key.get(norm(key)) != row_of_key.get(key)
    }


def _adapt_tokenizer(tokenizer: Any, phrases: list[str]) -> None:
    """As in a run, a hyphenated word or a phrase is one token, and `n't` is not `not`."""
    from spacy.attrs import IDS
    from spacy.tokenizer import Tokenizer

    if type(tokenizer) is not Tokenizer:
        return
    if tokenizer.infix_finditer:
        infixes = tokenizer.infix_finditer.__self__.pattern
        tokenizer.infix_finditer = re.compile(rf"(?!-[^\W\d_])(?:{infixes})").finditer
    orth = IDS["ORTH"]
    rules = {text: [{orth: token[orth]} for token in tokens] for text, tokens in tokenizer.rules.items()}
    tokenizer.rules = rules | {phrase: [{orth: phrase}] for phrase in phrases}
