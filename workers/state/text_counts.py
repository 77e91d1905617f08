"""How much text a run has read, dropped and kept. The counts add up at any moment, also within a stage."""

from collections import Counter

from wordkiln.pipeline.tally import DUPLICATE_TOKENS, DUPLICATES

from .ledger import Ledger

# For a count of the split stage, the count of what the dedupe stage has taken from it.
_TAKEN = {"sentences": DUPLICATES, "tokens": DUPLICATE_TOKENS}


def kept_total(ledger: Ledger, count: str) -> int:
    """Of "sentences" or "tokens"."""
    return ledger.total("split", count) - ledger.total("dedupe", _TAKEN[count])


def text_counts(ledger: Ledger) -> Counter[str]:
    """The split stage's counts, with the duplicates found so far as dropped."""
    deduped, counts = ledger.counts("dedupe"), ledger.counts("split")
    counts.subtract({count: deduped[taken] for count, taken in _TAKEN.items()})
    return counts + Counter({DUPLICATES: deduped[DUPLICATES]})
