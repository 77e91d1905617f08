"""Says when cleaning and splitting have dropped much of a corpus, and why."""

from collections.abc import Mapping

from ..tally import KEPT_CHARACTERS, LOST_CHARACTERS, Loss

_NOTABLE_SHARE = 1 / 5
_EXPLANATIONS = {
    Loss.SHORT: "in sentences of under {min_tokens} tokens; give a lower --min-tokens to keep them",
    Loss.SHORT_FOREIGN: "in another language, whose words were not found; check --lang",
    Loss.BRACKETS: "in brackets; give --clean careful to keep the author's words there",
    Loss.UNBROKEN: "in long runs without a space; check --lang and --format, "
    "and see them with `wordkiln export RUN dropped`",
    Loss.OVERLONG: "in records past a limit; cut up those that `wordkiln export RUN dropped` lists",
}


def loss_warning(counts: Mapping[str, int], min_tokens: int) -> str | None:
    """One sentence, if the split stage's counts show that over a fifth of the text went, markup aside."""
    lost = {loss: counts.get(f"{LOST_CHARACTERS}.{loss}", 0) for loss in Loss}
    total = sum(lost.values()) + counts.get(KEPT_CHARACTERS, 0)
    if sum(lost.values()) <= _NOTABLE_SHARE * total:
        return None
    reason = _EXPLANATIONS[max(lost, key=lost.__getitem__)].format(min_tokens=min_tokens)
    return f"{sum(lost.values()) / total:.0%} of the text was dropped, mostly {reason}."
