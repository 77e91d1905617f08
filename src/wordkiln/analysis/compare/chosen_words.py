"""Compares a few words that the user has chosen, with the same uses and the same test as for all words."""

from collections.abc import Sequence

import numpy as np

from wordkiln.analysis.compare.collocates import NOTHING
from wordkiln.analysis.compare.findings import examine
from wordkiln.analysis.compare.frequencies import Frequencies
from wordkiln.analysis.compare.material import Material
from wordkiln.analysis.compare.results import UntestedWord, WordShift
from wordkiln.analysis.compare.rows import Verdicts, describe, untested_word

# With those of the first round, and the real one, these make 20,000.
_MORE_PERMUTATIONS = 18_999


def compare_chosen(material: Material, chosen: Sequence[str]) -> tuple[list[WordShift], list[UntestedWord]]:
    ids = {word: _id_of(material, word) for word in chosen}
    reason = "it is not a word of the run's vocabulary, which leaves out the rarest."
    if material.design.parts[0].corpus.settings.lemmas:
        reason += " The run's words are lemmas."
    untested = [UntestedWord(word, reason, {}) for word, known in ids.items() if known is None]
    words = np.unique([known for known in ids.values() if known is not None])
    if not len(words):
        return [], untested
    groups = len(material.design.names)
    frequencies = Frequencies.total(Frequencies.of(text, groups, words) for text in material.texts)
    findings = examine(material.texts, material.background(words, frequencies), words, _MORE_PERMUTATIONS)
    untested += [
        untested_word(material, material.words[words[column]], frequencies, column)
        for column in np.flatnonzero(findings.permutations == 0).tolist()
    ]
    tested = findings.tested()
    p_values, count = tested.tallies.p_values, len(tested.words)
    # Bonferroni's bound, since the words are few.
    verdicts = Verdicts(
        p_values, tested.tallies.is_bound, np.minimum(p_values * count, 1), np.full(count, NOTHING)
    )
    # Neighbours would need every other word's contexts.
    neighbors = [np.zeros((count, 0), np.int64)] * groups
    counts = frequencies.uses[:, findings.permutations > 0]
    return describe(material, tested, verdicts, counts, neighbors), untested


def _id_of(material: Material, word: str) -> int | None:
    rule = material.prepared.vocabulary.rule
    for spelling in (word, rule.normalize(word.strip())):
        if spelling in material.words:
            return material.words.index(spelling)
    return None
