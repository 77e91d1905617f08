"""Tags and lemmas from a pipeline's own components, run once for each kind of token that a worker meets.

The trained components have chosen their classes from the encoder's output. Tags follow from those classes
and the relation, from the word only if a rule names it, and from the neighbours only in a few idioms.
A lemma follows from the word and its tags.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from spacy.language import Language
from spacy.pipeline import AttributeRuler
from spacy.tokens import Doc, MorphAnalysis, Token

from wordkiln.arrays import Ints
from wordkiln.formats.shards import Strings

from ...text.tokens.spacy_tokenizer import Tokenized
from ..annotations import Tags, tag_columns, tags_of
from .idioms import Idioms
from .lemmas import Grammar, WordLemmatizer
from .rules import NamedWords, conditions, without_context
from .weights import ANNOTATORS, LEMMATIZERS, UnsupportedArchitecture

# Past this many entries the caches start afresh.
_CACHE_SIZE = 600_000
# Stands in the lemmatizer's place, to show whether a later rule overrules it.
_PENDING_LEMMA = "\0"
_IS_NAMED = "is named by a rule"

# The lemma that a rule gave, or "" for the word itself, or what the lemmatizer is to be told.
_LemmaSource = str | Grammar | int


class _Kind(NamedTuple):
    """All that a token's tags depend on."""

    # Empty and 0 unless a rule names the word.
    word: str
    norm: int
    label: str
    is_first: bool
    # One for each tagger and morphologizer.
    classes: tuple[int, ...]


class _Analysis(NamedTuple):
    tags: Tags
    lemma: _LemmaSource
    roles_in_idioms: frozenset[int]


class Annotator:
    def __init__(self, nlp: Language, classifiers: list[str]) -> None:
        self._nlp = nlp
        factories = {name: nlp.get_pipe_meta(name).factory for name in nlp.pipe_names}
        self._pipes: dict[str, Any] = {
            name: pipe for name, pipe in nlp.pipeline if factories[name] in ANNOTATORS
        }
        self._pipes_without_context = without_context(self._pipes)
        rulers = [pipe for pipe in self._pipes.values() if isinstance(pipe, AttributeRuler)]
        lemmatizers = [name for name in self._pipes if factories[name] in LEMMATIZERS]
        reads_lemmas = any(attribute == "LEMMA" for ruler in rulers for attribute, _ in conditions(ruler))
        if len(lemmatizers) > 1 or (lemmatizers and reads_lemmas):
            raise UnsupportedArchitecture("its components read each other's lemmas")
        self._lemmatizer_name = lemmatizers[0] if lemmatizers else ""
        self._lemmatizer = WordLemmatizer(self._pipes[lemmatizers[0]]) if lemmatizers else None
        self._taggers = [name for name in classifiers if name not in lemmatizers]
        # What the tokenizer must work out for each form.
        self.attributes = {_IS_NAMED: NamedWords(rulers).__contains__}
        self._idioms = Idioms(nlp.vocab, rulers)
        self._grammars: dict[tuple[int, str, bool], Grammar] = {}
        self._analyses: dict[_Kind, _Analysis] = {}
        self._idiom_analyses: dict[tuple[_Kind, ...], list[_Analysis]] = {}
        self._lemmas: dict[_LemmaSource, dict[str, str]] = {}

    def __call__(
        self, tokenized: Tokenized, labels: Strings, classes: Mapping[str, Ints]
    ) -> dict[str, Strings]:
        """`classes` has each token's, by the name of the component that chose it."""
        cached = len(self._analyses) + len(self._idiom_analyses) + sum(map(len, self._lemmas.values()))
        if cached > _CACHE_SIZE:
            self._analyses, self._idiom_analyses, self._lemmas = {}, {}, {}
        analyses, analysis_of_token = self._analyze(tokenized, labels, [classes[n] for n in self._taggers])
        edits = classes.get(self._lemmatizer_name)
        lemmas = self._lemmatize(tokenized.tokens.forms, analyses, analysis_of_token, edits)
        tags = tag_columns([analysis.tags for analysis in analyses])
        return {"lemma": lemmas} | {name: column.take(analysis_of_token) for name, column in tags.items()}

    def _analyze(
        self, tokenized: Tokenized, labels: Strings, classes: list[Ints]
    ) -> tuple[list[_Analysis], Ints]:
        forms, rows = tokenized.tokens.forms, tokenized.row_of_token
        is_named = tokenized.attributes[_IS_NAMED].astype(np.bool_).take(rows)
        is_first = np.zeros(len(rows), np.bool_)
        is_first[tokenized.tokens.starts[:-1]] = True
        # The tokens of one row have the same spelling and norm.
        examples, kind_of_token = _distinct([(rows + 1) * is_named, labels.ids, is_first, *classes])
        words = forms.take(examples).to_list()
        kinds = [
            _Kind(word if named else "", norm if named else 0, label, first, tuple(chosen))
            for word, named, norm, label, first, *chosen in zip(
                words,
                is_named[examples].tolist(),
                tokenized.attributes["NORM"][rows[examples]].tolist(),
                labels.take(examples).to_list(),
                is_first[examples].tolist(),
                *(chosen[examples].tolist() for chosen in classes),
                strict=True,
            )
        ]
        if new := {kind: word for kind, word in zip(kinds, words, strict=True) if kind not in self._analyses}:
            found = self._run_components(self._pipes_without_context, list(new), list(new.values()))
            self._analyses.update(zip(new, found, strict=True))
        analyses, analysis_of_token = [self._analyses[kind] for kind in kinds], kind_of_token.copy()

        roles = [analysis.roles_in_idioms for analysis in analyses]
        for start, end in self._idioms.spans(roles, kind_of_token, is_first):
            own = kind_of_token[start:end].tolist()
            idiom = tuple(kinds[kind] for kind in own)
            if idiom not in self._idiom_analyses:
                self._idiom_analyses[idiom] = self._run_components(
                    self._pipes, idiom, [words[k] for k in own]
                )
            analysis_of_token[start:end] = range(len(analyses), len(analyses) + len(idiom))
            analyses += self._idiom_analyses[idiom]
        return analyses, analysis_of_token

    def _run_components(
        self, pipes: dict[str, Any], kinds: Sequence[_Kind], words: list[str]
    ) -> list[_Analysis]:
        """On a document of these words, which are of these kinds."""
        vocab = self._nlp.vocab
        # Outside a zone, spaCy's vocabulary grows with every new word.
        with self._nlp.memory_zone():
            document = Doc(vocab, words=words, sent_starts=[kind.is_first for kind in kinds])
            keys: Any = np.array([(kind.norm, vocab.strings.add(kind.label)) for kind in kinds], np.uint64)
            document.from_array(["NORM", "DEP"], keys)
            pending: dict[int, Grammar] = {}
            for name, pipe in pipes.items():
                if name == self._lemmatizer_name:
                    for token, kind in zip(document, kinds, strict=True):
                        if pipe.overwrite or not token.lemma:
                            pending[token.i] = self._grammar(token, kind.is_first)
                            token.lemma_ = _PENDING_LEMMA
                elif name in self._taggers:
                    at = self._taggers.index(name)
                    pipe.set_annotations([document], [np.array([kind.classes[at] for kind in kinds])])
                else:
                    pipe(document)
            lemmas = [
                pending[token.i] if token.lemma_ == _PENDING_LEMMA else token.lemma_ for token in document
            ]
            return list(map(_Analysis, map(tags_of, document), lemmas, self._idioms.roles(document)))

    def _grammar(self, token: Token, is_first: bool) -> Grammar:
        """Equal ones are the same object, which makes them quick keys."""
        key = token.pos, str(token.morph), is_first
        if key not in self._grammars:
            morph: MorphAnalysis = token.morph
            self._grammars[key] = Grammar(pos=token.pos, pos_=token.pos_, morph=morph, is_sent_start=is_first)
        return self._grammars[key]

    def _lemmatize(
        self, forms: Strings, analyses: list[_Analysis], analysis_of_token: Ints, edits: Ints | None
    ) -> Strings:
        """`edits` has each token's class, if the lemmatizer is a trained one."""
        numbers: dict[_LemmaSource, int] = {}
        source_of_analysis = [numbers.setdefault(analysis.lemma, len(numbers)) for analysis in analyses]
        sources, source_of_token = list(numbers), np.array(source_of_analysis, np.int64)[analysis_of_token]
        if edits is not None:
            is_asked = np.array([isinstance(source, Grammar) for source in sources], np.bool_)
            source_of_token = np.where(is_asked[source_of_token], len(sources) + edits, source_of_token)
            sources += range(edits.max(initial=0) + 1)
        examples, pair_of_token = _distinct([forms.ids, source_of_token])
        caches = [self._lemmas.setdefault(source, {}) for source in sources]
        lemmas = [
            caches[at].get(word) or caches[at].setdefault(word, self._lemma(word, sources[at]))
            for word, at in zip(
                forms.take(examples).to_list(), source_of_token[examples].tolist(), strict=True
            )
        ]
        return Strings.of(lemmas).take(pair_of_token)

    def _lemma(self, word: str, source: _LemmaSource) -> str:
        if isinstance(source, str):
            return source or word
        assert self._lemmatizer
        return self._lemmatizer(word, source)


def _distinct(columns: list[Any]) -> tuple[Ints, Ints]:
    """The place of an example of each distinct row, and the number of each row's example."""
    keys = np.ravel_multi_index(columns, [int(column.max(initial=0)) + 1 for column in columns])
    # Hashing is several times as quick as np.unique's sort.
    encoded = pa.array(keys).dictionary_encode()
    numbers, examples = encoded.indices.to_numpy(), np.empty(len(encoded.dictionary), np.int64)
    examples[numbers] = np.arange(len(numbers))
    return examples, numbers
