"""What a user can set. `table.py` has every setting, and the rest derives from it."""

from wordkiln.settings.table import (
    EarlierReading,
    FirstReading,
    ModelSettings,
    Reading,
    RunSettings,
    Training,
    TrainingOptions,
)
from wordkiln.settings.values import language_code

__all__ = [
    "EarlierReading",
    "FirstReading",
    "ModelSettings",
    "Reading",
    "RunSettings",
    "Training",
    "TrainingOptions",
    "language_code",
]
