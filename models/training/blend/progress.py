"""The progress of a blend, as one share of all its steps."""

from wordkiln.progress import Advance, Listener


class BlendProgress:
    """A step's effort is about how long it takes, beside the others."""

    def __init__(self, total_effort: float, on_progress: Listener) -> None:
        self._total_effort, self._on_progress = total_effort, on_progress
        # Of the steps before: all their effort, and the part that checkpoints had done.
        self._effort_done = self._effort_resumed = 0.0
        # Of the step in hand.
        self._effort = self._share_resumed = 0.0

    def begin_step(self, effort: float) -> None:
        self._effort_done += self._effort
        self._effort_resumed += self._share_resumed * self._effort
        self._effort = effort
        self.update(Advance(0, 0, 0))

    def update(self, of_step: Advance) -> None:
        self._share_resumed = of_step.resumed_at
        done = self._effort_done + of_step.share * self._effort
        resumed = self._effort_resumed + of_step.resumed_at * self._effort
        self._on_progress(Advance(done / self._total_effort, resumed / self._total_effort, 0))
