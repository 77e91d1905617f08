"""Loads a spaCy pipeline and picks the fastest path that gives its trees."""

from pathlib import Path

import spacy
from spacy.language import Language

from wordkiln.errors import ResourceError
from wordkiln.formats.shards import Trees
from wordkiln.pipeline.parsers.fast import CompiledParser
from wordkiln.pipeline.parsers.interface import Parser
from wordkiln.pipeline.parsers.reference import SpacyParser
from wordkiln.pipeline.parsers.weights import UnsupportedArchitecture

_ANNOTATORS = {"tagger", "morphologizer", "attribute_ruler", "lemmatizer", "trainable_lemmatizer"}
_NEVER_NEEDED = {"ner", "entity_ruler", "entity_linker", "senter", "sentencizer", "textcat", "spancat"}
# Any language will do: the two paths must agree on text that the parser does not understand, too.
_CHECK_SENTENCES = (
    "The committee, which hadn't met since 1987, voted to restore the well-known bridge over the river.",
    'Who did Dr. Okafor say that she was waiting for at 5 p.m. (or was it "later")?',
    "A hearing is scheduled on the issue today, and nobody knows what it will be about.",
    "As crianças deixaram o guarda-chuva na escola, embora chovesse desde as 7 horas da manhã.",
    "Zwölf Boxkämpfer jagen Viktor quer über den großen Deich; 東京 www.example.org 3,14 %",
)


def load_parser(folder: Path) -> Parser:
    nlp = load_pipeline(folder)
    reference = SpacyParser(nlp)
    try:
        compiled = CompiledParser(nlp)
    except UnsupportedArchitecture as difference:
        reason = str(difference)
    else:
        if _summary(compiled(_CHECK_SENTENCES)) == _summary(reference(_CHECK_SENTENCES)):
            description = "the compiled path, checked against spaCy"
            return Parser(lambda sentences, _: compiled(sentences), description, is_quick=True)
        reason = "the compiled path failed its check against spaCy"
    return Parser(lambda sentences, _: reference(sentences), f"spaCy itself, because {reason}")


def load_pipeline(folder: Path) -> Language:
    """The pipeline without the components that have no effect on its trees."""
    try:
        components = spacy.util.load_config(folder / "config.cfg")["components"]
        factories = {name: component.get("factory") for name, component in components.items()}
        parsers = [name for name, factory in factories.items() if factory in ("parser", "beam_parser")]
        reads_tags = any(f"'{tag}'" in repr(components) for tag in ("TAG", "POS", "MORPH", "LEMMA"))
        unused = _NEVER_NEEDED if reads_tags else _NEVER_NEEDED | _ANNOTATORS
        nlp = spacy.load(folder, exclude=[name for name, factory in factories.items() if factory in unused])
    except (OSError, ValueError, KeyError, ImportError) as error:
        reason = str(error).strip().splitlines()[0]
        raise ResourceError(f"{folder}: spaCy cannot load this pipeline: {reason}") from error
    if parsers and "parser" not in factories:
        nlp.rename_pipe(parsers[0], "parser")
    if not any("token.dep" in nlp.get_pipe_meta(name).assigns for name in nlp.pipe_names):
        raise ResourceError(f"{folder}: this pipeline has no dependency parser. Give --parser one that has.")
    return nlp


def _summary(trees: Trees) -> tuple[list[str], list[int], list[str]]:
    return trees.tokens.forms.to_list(), trees.heads.tolist(), trees.labels.to_list()
