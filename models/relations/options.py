"""What to fit, and how."""

from dataclasses import dataclass
from typing import Literal, get_args

from wordkiln.errors import SettingsError

TrainOn = Literal["auto", "both", "questions"]
CandidateWords = Literal["auto", "wordnet", "all", "paper"]
_CHOICES = {"train": get_args(TrainOn), "candidates": get_args(CandidateWords)}


# A calibrated method gives no targets if even its best is less likely than this.
MIN_PROBABILITY = 0.03
# With fewer of WordNet's words in the vectors, the ranker's probabilities would mean nothing.
FEWEST_RANKER_WORDS = 100


@dataclass(frozen=True)
class RelationOptions:
    # The relations to fit (default all). With question files, the one that they all ask about.
    relations: tuple[str, ...] = ()
    # `auto` takes the relation that a question file's name gives; `questions` takes the file's own pairs.
    # `both` is `auto`, and a joint model is also tuned to the file's other pairs.
    train: TrainOn = "auto"
    # `auto` is `wordnet` for WordNet's relations, `all` for a test of any other, and `paper` `like_vecto`.
    # `paper` is Kafe's rule: WordNet's words and those of the test, the question's other forms included.
    candidates: CandidateWords = "auto"
    transitive: bool = False
    # Whether LRCos also learns from the known word of a pair whose other word is unknown.
    like_vecto: bool = False
    # Questions drawn from each relation when there is no question file.
    sample: int = 500
    top: int = 10
    answers: bool = False
    seed: int = 0

    @property
    def is_replication(self) -> bool:
        return self.candidates == "paper" or (self.candidates == "auto" and self.like_vecto)

    def __post_init__(self) -> None:
        for name, choices in _CHOICES.items():
            if getattr(self, name) not in choices:
                raise SettingsError(f"{name} = {getattr(self, name)!r}: choose from {', '.join(choices)}.")
        for name, least in {"sample": 1, "top": 1, "seed": 0}.items():
            if getattr(self, name) < least:
                raise SettingsError(f"{name} = {getattr(self, name)}: give {least} or more.")
