"""Takes a shard through a parser in batches, and narrows each failure down to the sentence that causes it."""

import math
import time
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import chain

from wordkiln.arrays import ceil_div
from wordkiln.errors import ParserError
from wordkiln.formats.atomic import require_lease
from wordkiln.formats.shards import Trees
from wordkiln.pipeline.parsers.interface import Parser, ParserFailure, ParserTimeout
from wordkiln.progress import Advance

from . import watchdog
from .jobs import surroundings
from .parse_checkpoint import ParseCheckpoint

_BATCH_SECONDS = 20
_MAX_GROWTH = 8
# Each round of a search for a hang costs a time limit, so it cuts more finely.
_BATCHES_AFTER_A_TIMEOUT = 16
# A parser in another process reports its own timeout before the worker's watchdog acts.
_GRACE_SECONDS = 5
# Of these, at least two are of the sentence alone.
_FAILURES_TO_QUARANTINE = 3


@dataclass
class Pace:
    """Sizes a slow parser's batches to about 20 seconds of work, beyond the time that it takes to start."""

    size: int = 16
    quickest: float = math.inf

    def learn(self, size: int, seconds: float, limit: float) -> None:
        self.quickest = min(self.quickest, seconds)
        wanted = min(_BATCH_SECONDS, (limit - self.quickest) / 3)
        growth = min(wanted / max(seconds - self.quickest, 1e-3), _MAX_GROWTH, limit / 2 / max(seconds, 1e-3))
        if size >= self.size or growth < 1:
            self.size = max(round(size * growth), 1)


class Bisection:
    def __init__(
        self,
        parser: Parser,
        sentences: list[str],
        checkpoint: ParseCheckpoint,
        probes: Callable[[], Iterable[str]],
    ) -> None:
        """`probes` gives sentences from all over the corpus, to tell a broken parser from a bad sentence."""
        self._parser, self._sentences, self._checkpoint, self._probes = parser, sentences, checkpoint, probes
        self._limit = surroundings.get().time_limit
        self._resumed_at = len(checkpoint) / max(len(sentences), 1)
        self._tokens = 0
        self._tries: Counter[int] = Counter()
        # The last sentence that the parser gave a tree for, if there was one.
        self._parsed_before: list[str] = []
        # What the parser took for one good sentence, once it has been checked.
        self._seconds_for_one: float | None = None

    def parse_the_rest(self, pace: Pace) -> None:
        left = [number for number in range(len(self._sentences)) if number not in self._checkpoint]
        while left:
            size = len(left) if self._parser.is_quick else pace.size
            batch, left = left[:size], left[size:]
            started = time.monotonic()
            failure = self._attempt(batch, self._limit)
            if failure is None or (isinstance(failure, ParserTimeout) and pace.quickest < math.inf):
                pace.learn(len(batch), time.monotonic() - started, self._limit)
            self._settle(batch, failure)

    def _settle(self, numbers: list[int], failure: ParserFailure | None) -> None:
        """Go on with what an attempt at these sentences has left without a tree."""
        missing = [number for number in numbers if number not in self._checkpoint]
        if not missing:
            return
        if len(missing) == len(numbers) and (self._seconds_for_one is None or len(numbers) == 1):
            self._require_working_parser()
        if len(numbers) == 1:
            self._retry_alone(numbers[0], failure)
            return
        limit, size = self._limit, ceil_div(len(missing), 2)
        if isinstance(failure, ParserTimeout):
            limit = min(limit / 4 + 3 * (self._seconds_for_one or 0), limit)
            size = ceil_div(len(missing), _BATCHES_AFTER_A_TIMEOUT)
        if failure:
            batches = [missing[first : first + size] for first in range(0, len(missing), size)]
        else:
            # Sentences that the parser merged must not be neighbours again.
            batches = [missing[0::2], missing[1::2]]
        for batch in filter(None, batches):
            self._settle(batch, self._attempt(batch, limit if len(batch) > 1 else self._limit))

    def _retry_alone(self, number: int, failure: ParserFailure | None) -> None:
        """A passing fault, such as a kill or a stall, must not cost a sentence, and nor must two."""
        for _ in range(max(_FAILURES_TO_QUARANTINE - self._tries[number], 1)):
            failure = self._attempt([number], self._limit)
            if number in self._checkpoint:
                return
        self._checkpoint.add_failure(number, str(failure or "no tree"))

    def _attempt(self, numbers: list[int], limit: float) -> ParserFailure | None:
        texts = [self._sentences[number] for number in numbers]
        self._tries.update(numbers)
        try:
            trees = self._call(texts, limit)
        except ParserFailure as failure:
            return failure
        if len(trees.tokens):
            self._parsed_before = [texts[int((trees.tokens.lengths > 0).argmax())]]
            self._checkpoint.add_trees(trees.placed(numbers))
            self._tokens += len(trees.tokens)
            share = len(self._checkpoint) / len(self._sentences)
            if share < 1:
                surroundings.get().on_progress(Advance(share, self._resumed_at, self._tokens))
        return None

    def _require_working_parser(self) -> None:
        self._checkpoint.save()
        reason = "no tree"
        for text in chain(self._parsed_before, self._probes()):
            started = time.monotonic()
            try:
                if len(self._call([text], self._limit).tokens):
                    self._parsed_before, self._seconds_for_one = [text], time.monotonic() - started
                    return
            except ParserFailure as failure:
                reason = str(failure)
        remedy = "Raise --time-limit if it is only slow" if "no answer" in reason else "Fix it"
        raise ParserError(
            f"The parser fails on every sentence that it is given: {reason}.\n"
            f"{remedy}, and give the same command again. Finished work is kept."
        )

    def _call(self, texts: list[str], limit: float) -> Trees:
        require_lease()
        watchdog.allow(limit + _GRACE_SECONDS)
        try:
            return self._parser.parse(texts, limit)
        finally:
            watchdog.allow(self._limit + _GRACE_SECONDS)
