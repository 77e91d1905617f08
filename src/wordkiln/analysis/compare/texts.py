"""The text as a comparison reads it: files of word ids, cut into passages that each lie in one unit."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from wordkiln.analysis.compare.windows import windows_at
from wordkiln.arrays import Ints, batches
from wordkiln.formats.counts import SENTENCE_END, Vocabulary

# For so few words, comparing the ids with each is quicker than looking every id up.
_FEW_WORDS = 8
_IDS_PER_BATCH = 1 << 18


class WordIds(NamedTuple):
    """A file of ids. Those that go in and come out are the comparison's."""

    path: Path
    # Where two runs are compared, the comparison's id for each of the file's own, and then `SENTENCE_END`.
    joint_ids: Ints | None = None

    @property
    def own(self) -> Ints:
        return np.asarray(np.load(self.path, mmap_mode="r"))

    def joint(self, own: Ints) -> Ints:
        return own if self.joint_ids is None else self.joint_ids[own]

    def find(self, words: Ints) -> tuple[Ints, Ints]:
        """The offsets of these words' uses, and for each, its word's place in `words`."""
        ids = self.own
        wanted = words if self.joint_ids is None else np.flatnonzero(np.isin(self.joint_ids, words))
        # The last place is for all higher ids and for `SENTENCE_END`.
        is_wanted = np.zeros(wanted.max(initial=0) + 2, np.bool_)
        is_wanted[wanted] = True
        found = [np.zeros(0, np.int64)]
        for batch in batches(len(ids), _IDS_PER_BATCH):
            if len(wanted) <= _FEW_WORDS:
                is_use = np.isin(ids[batch], wanted.astype(ids.dtype), kind="sort")
            else:
                is_use = is_wanted.take(np.minimum(ids[batch].view(np.uint32), len(is_wanted) - 1))
            found.append(np.flatnonzero(is_use) + batch.start)
        offsets, slot_of_word = np.concatenate(found), np.zeros(words.max() + 1, np.int64)
        slot_of_word[words] = np.arange(len(words))
        return offsets, slot_of_word[self.joint(ids[offsets])]

    def windows(self, offsets: Ints) -> Ints:
        return self.joint(windows_at(self.own, offsets))


class GroupedText(NamedTuple):
    """A passage is consecutive sentences of one document and one unit."""

    ids: WordIds
    # Passage i has the ids from `starts[i]` to `starts[i + 1]`.
    starts: Ints
    # For each passage. Its group is `NO_GROUP` if it is not compared.
    documents: Ints
    units: Ints
    groups: Ints

    def passages_of(self, offsets: Ints) -> Ints:
        """The offsets must ascend."""
        return np.repeat(np.arange(len(self.units)), np.diff(np.searchsorted(offsets, self.starts)))


def join_vocabularies(vocabularies: Sequence[Vocabulary]) -> tuple[Vocabulary, list[Ints | None]]:
    """One vocabulary with the most frequent word first, and each one's `WordIds.joint_ids`."""
    if len(vocabularies) == 1:
        return vocabularies[0], [None]
    places: dict[str, int] = {}
    own_places = [
        np.array([places.setdefault(name, len(places)) for name in each.names]) for each in vocabularies
    ]
    counts = np.zeros(len(places), np.int64)
    for own, each in zip(own_places, vocabularies, strict=True):
        counts[own] += each.counts
    order, names = np.argsort(-counts, kind="stable"), list(places)
    ranks = np.argsort(order)
    joint = Vocabulary([names[at] for at in order.tolist()], counts[order], vocabularies[0].rule)
    return joint, [np.append(ranks[own], SENTENCE_END).astype(np.int32) for own in own_places]
