"""Finds the words and terms in one shard of trees, and notes how each occurrence is used."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wordkiln.arrays import Flags, Ints
from wordkiln.formats.shards import Strings, Trees
from wordkiln.normalization import PLAIN_RULE
from wordkiln.pipeline.corpus.examples import sentence_flaws
from wordkiln.pipeline.phrases.evidence import in_foreign_sentence
from wordkiln.pipeline.phrases.matching import PhraseList

# Universal tags, by WordNet's part of speech.
OPEN_TAGS = {"n": "NOUN", "v": "VERB", "a": "ADJ", "r": "ADV"}
# In place of a part of speech: a proper noun or an untaggable word, a function word, and several words.
NAME, FUNCTION_WORD, TERM = "name", "function", "term"
# Also in its place: the row is of an unknown word and its neighbour on this side, which stands as its form.
BEFORE, AFTER = "before", "after"
_FUNCTION_TAGS = ("ADP", "AUX", "CCONJ", "DET", "INTJ", "NUM", "PART", "PRON", "SCONJ")
_QUOTES = tuple("\"'“”‘’«»")
_JOINERS = tuple("-/=_\\|{}")
_LONGEST_WORD = 40


class Occurrences(NamedTuple):
    """Of words, or of terms of one shape. Each array has an item for each occurrence."""

    # For each of its words, the lower-cased form. Then the same with the noun's lemma, or the word's.
    forms: list[Strings]
    lemmas: list[Strings]
    part_of_speech: Strings
    # By the name of a count in frequencies.py, whether the occurrence adds to it.
    signs: dict[str, Flags]
    sentences: Ints


class ShardReader:
    def __init__(self, trees: Trees, known: Collection[str]) -> None:
        """`known` has the wordnet's words, by which the language's own are told from foreign ones."""
        tokens, tags = trees.tokens, trees.annotations["upos"]
        self._tokens, self._is_tagged, self._is_labelled = tokens, tags.is_one_of, trees.labels.is_one_of
        self._forms, self._lemmas = tokens.forms.lowered(), trees.words(lemmas=True).forms.lowered()
        self._sentences, self._places = tokens.sentence_of_token, np.arange(len(tokens))
        first = tokens.starts[self._sentences]
        # A root is its own head.
        self._heads = trees.head_places(self._places)

        self._is_word = self._forms.flags(lambda form: form[:1].isalpha() and len(form) <= _LONGEST_WORD)
        has_capital = tokens.forms.flags(lambda form: form != form.lower())
        self._is_quote = tokens.forms.is_one_of(*_QUOTES)
        # A sentence's first word may follow a quotation mark or a bracket.
        opens = (self._places == first) | ((self._places == first + 1) & self._before(~self._is_word))
        self._is_capitalised = has_capital & (~opens | tokens.forms.flags(str.isupper))
        self._is_lower_case = ~has_capital
        is_known = self._lemmas.flags(known.__contains__) | self._forms.flags(known.__contains__)
        is_native = is_known | self._is_tagged(*_FUNCTION_TAGS)
        self._is_unknown = self._is_word & ~is_native
        # A wordnet spells some words as French does, such as `la` and `pour`, so the whole sentence decides.
        is_function_word = self._is_tagged(*_FUNCTION_TAGS)
        is_foreign = in_foreign_sentence(self._places == first, self._is_word, is_function_word)
        self._is_plain = self._is_word & is_native & ~self._is_capitalised & ~is_foreign
        # A piece of something longer, as in "km/h".
        is_joiner, is_glued = tokens.forms.is_one_of(*_JOINERS), ~trees.space_after
        self._is_cut_before = self._before(is_glued & (is_joiner | self._is_word))
        self._is_cut_after = is_glued & self._after(is_joiner)

        # By sentence: from 0, for one that makes a good example, to MOST_FLAWS.
        self.flaws = sentence_flaws(tokens, is_clutter=~self._is_word | self._is_unknown)

    def words(self) -> Occurrences:
        places = np.flatnonzero(self._is_word)
        parts = self._parts_of_speech()
        return Occurrences(
            forms=[self._forms.take(places)],
            lemmas=[self._lemmas.take(places)],
            part_of_speech=parts.take(places),
            signs=self._signs(places, places, self._is_typical(parts)[places]),
            sentences=self._sentences[places],
        )

    def neighbours(self) -> Iterator[Occurrences]:
        """They show a word that is only part of an expression, as `priori` is."""
        for side, step, has_neighbour in ((BEFORE, -1, self._before), (AFTER, 1, self._after)):
            places = np.flatnonzero(self._is_unknown & self._is_lower_case & has_neighbour(self._is_word))
            yield Occurrences(
                forms=[self._lemmas.take(places + step)],
                lemmas=[self._lemmas.take(places)],
                part_of_speech=Strings([side], np.zeros(len(places), np.int32)),
                signs=self._signs(places, places, np.zeros(len(places), np.bool_)),
                sentences=self._sentences[places],
            )

    def terms(self, phrases: pa.Table) -> Occurrences:
        """Every use of the phrases in a table of `phrases_of`, under its singular."""
        firsts, rows = PhraseList(phrases, PLAIN_RULE).every_use(self._tokens)
        lasts = firsts + pc.list_value_length(phrases["tokens"]).to_numpy()[rows] - 1
        return Occurrences(
            forms=[Strings(pc.binary_join(phrases["tokens"], " ").to_pylist(), rows)],
            lemmas=[Strings(phrases["phrase"].to_pylist(), rows)],
            part_of_speech=Strings([TERM], np.zeros(len(firsts), np.int32)),
            signs=self._signs(firsts, lasts, ~self._is_extended(firsts, lasts)),
            sentences=self._sentences[firsts],
        )

    def _is_extended(self, firsts: Ints, lasts: Ints) -> Flags:
        """Whether a noun or adjective beside the term modifies it, as `squamous` does "cell carcinoma"."""
        is_modifier = self._is_tagged("NOUN", "PROPN", "ADJ") & self._is_labelled("amod", "compound", "nmod")
        is_extended = np.zeros(len(firsts), np.bool_)
        for beside in (firsts - 1, lasts + 1):
            places = beside.clip(0, len(self._heads) - 1)
            is_inside = (firsts <= self._heads[places]) & (self._heads[places] <= lasts)
            is_extended |= (places == beside) & is_modifier[places] & is_inside
        return is_extended

    def _signs(self, firsts: Ints, lasts: Ints, is_typical: Flags) -> dict[str, Flags]:
        def beside(flags: Flags) -> Flags:
            return np.asarray(self._before(flags)[firsts] | self._after(flags)[lasts])

        is_quoted = self._before(self._is_quote)[firsts] & self._after(self._is_quote)[lasts]
        is_piece = self._is_cut_before[firsts] | self._is_cut_after[lasts]
        return {
            "capitalised": self._is_capitalised[firsts] | self._is_capitalised[lasts],
            "lower_case": self._is_lower_case[firsts] & self._is_lower_case[lasts],
            "in_prose": beside(self._is_plain) & ~is_quoted & ~is_piece,
            "among_unknown": beside(self._is_unknown),
            "typical": is_typical,
        }

    def _parts_of_speech(self) -> Strings:
        """By the tags, except where the tree shows better."""
        tagged, labelled = self._is_tagged, self._is_labelled
        # The tag of "state-owned" or "same-sex" is only that of one piece.
        is_attribute = self._forms.flags(lambda form: "-" in form) & tagged("NOUN", "VERB")
        is_attribute &= labelled("amod", "compound", "nmod") & (self._heads > self._places)
        is_object = tagged("ADJ") & labelled("pobj", "dobj") & self._is_unknown
        rules = [
            ("a", is_attribute),
            ("n", is_object),
            *((part, tagged(tag)) for part, tag in OPEN_TAGS.items()),
            (FUNCTION_WORD, tagged(*_FUNCTION_TAGS)),
        ]
        names = [*OPEN_TAGS, FUNCTION_WORD, NAME]
        choices = [names.index(name) for name, _ in rules]
        return Strings(names, np.select([flags for _, flags in rules], choices, names.index(NAME)))

    def _is_typical(self, parts: Strings) -> Flags:
        """Whether the tree bears out the tag: a noun has a determiner, a verb an object, and so on."""
        is_a, labelled = parts.is_one_of, self._is_labelled
        is_predicate = labelled("acomp") | self._has_child(labelled("cop"))
        is_graded = self._has_child(labelled("advmod"))
        return np.asarray(
            (is_a("n") & self._has_child(labelled("det")) & ~labelled("amod", "compound"))
            | (is_a("v") & self._has_child(labelled("obj", "dobj", "auxpass", "aux:pass")))
            | (is_a("a") & (is_predicate | is_graded))
            | (is_a("r") & is_a("v")[self._heads])
        )

    def _has_child(self, is_wanted: Flags) -> Flags:
        flags = np.zeros(len(self._heads), np.bool_)
        flags[self._heads[is_wanted]] = True
        return flags

    def _before(self, flags: Flags) -> Flags:
        """For each token, the flag of the one before it in its sentence."""
        return np.asarray(np.roll(flags, 1) & (np.diff(self._sentences, prepend=-1) == 0))

    def _after(self, flags: Flags) -> Flags:
        return np.asarray(np.roll(flags, -1) & (np.diff(self._sentences, append=-1) == 0))
