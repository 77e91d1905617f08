"""Gives a model what it needs of its run to read new text, wherever the model is moved."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from wordkiln.formats.array_files import read_table
from wordkiln.formats.run_folder import RunFolder
from wordkiln.formats.text_tables import StoredText
from wordkiln.normalization import WordSettings

from ..vectors import Vectors
from ..word_lookup import LemmaTable

# A parser's slips leave some uses of a form as a lemma of their own. A real word, such as the noun `meeting`,
# has this share of the uses that the form gives its usual lemma, or a smaller share and enough to learn from.
_OWN_SHARE = 0.5
_SMALL_OWN_SHARE, _ENOUGH_USES = 0.2, 100


def with_run_tables(vectors: Vectors, run: RunFolder, lemma_stage: str | None) -> Vectors:
    """`lemma_stage` names the stage whose counts of forms and lemmas are current: `forms` or `lemmas`."""
    settings = WordSettings.of(vectors.provenance["corpus"])
    vectors = replace(vectors, text=StoredText.of_run(run, settings))
    if lemma_stage is None:
        return vectors
    vocabulary = read_table(run.counts("vocabulary").words)
    if lemma_stage == "forms":
        return replace(vectors, lemmas=lemma_table(read_table(run.forms), vocabulary))
    return replace(vectors, lemmas=_usual_lemmas(read_table(run.lemmas), vocabulary))


def _usual_lemmas(lemmas: pa.Table, vocabulary: pa.Table) -> LemmaTable | None:
    """`lemmas` counts each word of the vocabulary with each lemma, the most frequent pair first."""
    _, firsts = np.unique(lemmas["word_id"].to_numpy(), return_index=True)
    commonest = lemmas.take(firsts)
    words = vocabulary["word"].take(commonest["word_id"]).to_pylist()
    pairs = zip(words, commonest["lemma"].to_pylist(), strict=True)
    usual = {word: lemma for word, lemma in pairs if lemma != word}
    return LemmaTable(usual) if usual else None


def lemma_table(forms: pa.Table, vocabulary: pa.Table) -> LemmaTable:
    """`forms` counts each form with each word of the vocabulary, the most frequent pair first."""
    words = vocabulary["word"].to_pylist()
    count_of_word = dict(zip(words, vocabulary["count"].to_pylist(), strict=True))
    commonest: dict[str, tuple[str, int]] = {}
    columns = (forms[name].to_pylist() for name in ("form", "word_id", "count"))
    for form, word_id, count in zip(*columns, strict=True):
        commonest.setdefault(form, (words[word_id], count))
    usual = {form: lemma for form, (lemma, _) in commonest.items() if lemma != form}
    own_words = (form for form in usual if _is_own_word(count_of_word.get(form, 0), commonest[form][1]))
    return LemmaTable(usual, answers_for_forms=True, own_words=frozenset(own_words))


def _is_own_word(own_uses: int, inflected_uses: int) -> bool:
    return own_uses >= (_SMALL_OWN_SHARE if own_uses >= _ENOUGH_USES else _OWN_SHARE) * inflected_uses
