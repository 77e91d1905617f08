"""Loads a spaCy pipeline and picks the fastest path that gives its trees."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import spacy
from spacy.language import Language
from spacy.pipeline import Lemmatizer

from wordkiln.errors import ResourceError, summary_of
from wordkiln.formats.shards import Trees

from .compiled.matmul import PRECISIONS
from .compiled.parser import CompiledParser
from .compiled.weights import ANNOTATORS, LEMMATIZERS, UnsupportedArchitecture
from .interface import Parser
from .reference import SpacyParser

_NEVER_NEEDED = {"ner", "entity_ruler", "entity_linker", "senter", "sentencizer", "textcat", "spancat"}
# Any language will do: the two paths must agree on text that the parser does not understand, too.
_CHECK_SENTENCES = (
    "The committee, which hadn't met since 1987, voted to restore the well-known bridge over the river.",
    'Who did Dr. Okafor say that she was waiting for at 5 p.m. (or was it "later")?',
    "A hearing is scheduled on the issue today, and nobody knows what it will be about.",
    "As crianças deixaram o guarda-chuva na escola, embora chovesse desde as 7 horas da manhã.",
    "Zwölf Boxkämpfer jagen Viktor quer über den großen Deich; 東京 www.example.org 3,14 %",
)


def load_parser(folder: Path, columns: Sequence[str] = ()) -> Parser:
    """`columns` names the annotations that its trees get: any of lemma, upos, xpos and feats."""
    nlp = load_pipeline(folder, columns)
    reference = SpacyParser(nlp, columns)
    failures: list[str] = []
    # A check can fail by rounding alone, where two choices all but tie. The next precision settles that.
    for precision in PRECISIONS:
        products = f"{np.dtype(precision)} products"
        try:
            compiled = CompiledParser(nlp, columns, precision)
            found = _summary(compiled(_CHECK_SENTENCES))
        except UnsupportedArchitecture as difference:
            failures = [str(difference)]
            break
        except MemoryError:
            raise
        except Exception as error:
            # numba and LLVM raise errors of many kinds.
            failures.append(f"the compiled path with {products} failed ({summary_of(error)})")
            continue
        if found == _summary(reference(_CHECK_SENTENCES)):
            description = f"the compiled path, checked against spaCy ({products})"
            return _parser(compiled, description, failures, is_quick=True)
        failures.append(f"the compiled path with {products} failed its check against spaCy")
    return _parser(reference, "spaCy itself", failures, is_quick=False)


def _parser(parse: CompiledParser | SpacyParser, name: str, failures: list[str], is_quick: bool) -> Parser:
    description = f"{name}, because {' and '.join(failures)}" if failures else name
    return Parser(lambda sentences, _: parse(sentences), description, is_quick)


def load_pipeline(folder: Path, columns: Sequence[str]) -> Language:
    """The pipeline without the components that have no effect on its trees or on these annotations."""
    try:
        components = spacy.util.load_config(folder / "config.cfg")["components"]
        factories = {name: component.get("factory") for name, component in components.items()}
        parsers = [name for name, factory in factories.items() if factory in ("parser", "beam_parser")]
        unused = set(_NEVER_NEEDED)
        if "lemma" not in columns and "'LEMMA'" not in repr(components):
            reads_tags = any(f"'{tag}'" in repr(components) for tag in ("TAG", "POS", "MORPH"))
            unused |= LEMMATIZERS if columns or reads_tags else ANNOTATORS
        nlp = spacy.load(folder, exclude=[name for name, factory in factories.items() if factory in unused])
    except (OSError, ValueError, KeyError, ImportError) as error:
        reason = str(error).strip().splitlines()[0]
        raise ResourceError(f"{folder}: spaCy cannot load this pipeline: {reason}") from error
    if parsers and "parser" not in factories:
        nlp.rename_pipe(parsers[0], "parser")
    if not any("token.dep" in nlp.get_pipe_meta(name).assigns for name in nlp.pipe_names):
        raise ResourceError(f"{folder}: this pipeline has no dependency parser. Give --parser one that has.")
    for _, pipe in nlp.pipeline:
        if isinstance(pipe, Lemmatizer):
            _prepare_lemmatizer(pipe)
    return nlp


class _NoCache(dict[object, object]):
    def __setitem__(self, key: object, value: object) -> None:
        pass


def _prepare_lemmatizer(lemmatizer: Lemmatizer) -> None:
    # spaCy's caches grow without bound. Some leave out of their keys what decides a lemma, such as the
    # word's case, so that the result would depend on what the worker has met before.
    lemmatizer.cache = _NoCache()
    if lemmatizer.lookups.has_table("lemma_index"):
        # Its lists of up to 55,000 words are only searched, and that took most of a lemma's time.
        index = lemmatizer.lookups.get_table("lemma_index")
        for part_of_speech, words in list(index.items()):
            index[part_of_speech] = frozenset(words)


def _summary(trees: Trees) -> list[object]:
    columns = trees.tokens.forms, trees.labels, *trees.annotations.values()
    return [trees.heads.tolist(), *(column.to_list() for column in columns)]
