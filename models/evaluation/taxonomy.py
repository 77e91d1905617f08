"""Similarity of synsets by their places under WordNet's hypernyms, with exactly NLTK's values."""

from collections import deque
from functools import cache

from wordkiln.resources.wordnet_look_up import WordNetFiles

# NLTK's stand-in for a top that all synsets share, which only nouns really have.
_ROOT = "*ROOT*"


class Taxonomy:
    """A synset is its key, such as `02084071-n`. Each is read when it is first needed."""

    def __init__(self, files: WordNetFiles) -> None:
        self._files = files
        self._hypernyms = cache(self._read_hypernyms)
        self._steps_up = cache(self._count_steps_up)
        self._depths = cache(self._measure_depths)

    def path(self, first: str, second: str) -> float:
        """The inverse of the number of synsets on the shortest path between the two."""
        distance = self._distance(first, second, _need_root(first, second))
        return 0.0 if distance is None else 1.0 / (distance + 1)

    def wu_palmer(self, first: str, second: str) -> float:
        """The depth of their lowest common hypernym, relative to their own (Wu and Palmer 1994)."""
        has_root = _need_root(first, second)
        common = self._steps_up(first, has_root).keys() & self._steps_up(second, has_root).keys()
        if not common:
            return 0.0
        greatest = max(self._depths(synset)[0] for synset in common)
        lowest = [synset for synset in common if self._depths(synset)[0] == greatest]
        subsumer = first if first in lowest else min(lowest, key=self._name)
        depth = self._depths(subsumer)[1] + 1
        steps = sum(self._distance(synset, subsumer, has_root) or 0 for synset in (first, second))
        return 2.0 * depth / (steps + 2 * depth)

    def _name(self, synset: str) -> str:
        return synset if synset == _ROOT else self._files.name(synset)

    def _read_hypernyms(self, synset: str) -> list[str]:
        pointers = [] if synset == _ROOT else self._files.synset(synset).pointers
        return [each.target for each in pointers if each.symbol in ("@", "@i") and not each.source_word]

    def _distance(self, first: str, second: str, has_root: bool) -> int | None:
        ours, theirs = self._steps_up(first, has_root), self._steps_up(second, has_root)
        return min((ours[synset] + theirs[synset] for synset in ours.keys() & theirs.keys()), default=None)

    def _count_steps_up(self, synset: str, has_root: bool) -> dict[str, int]:
        """The fewest steps to the synset itself and to each of its ancestors."""
        steps, waiting = {synset: 0}, deque([synset])
        while waiting:
            below = waiting.popleft()
            for above in self._hypernyms(below):
                if above not in steps:
                    steps[above] = steps[below] + 1
                    waiting.append(above)
        if has_root and synset != _ROOT:
            steps[_ROOT] = max(steps.values()) + 1
        return steps

    def _measure_depths(self, synset: str) -> tuple[int, int]:
        """The steps of its shortest and its longest way to a top. No way visits a synset twice."""
        lengths, ways = [], [[synset]]
        while ways:
            way = ways.pop()
            above = [each for each in self._hypernyms(way[-1]) if each not in way]
            ways += [[*way, each] for each in above]
            if not above:
                lengths.append(len(way) - 1)
        return min(lengths), max(lengths)


def _need_root(first: str, second: str) -> bool:
    return not (first.endswith("n") and second.endswith("n"))
