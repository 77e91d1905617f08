"""What a user can set, with the defaults."""

import codecs
import difflib
import re
import shlex
from collections.abc import Mapping
from itertools import product
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)

from wordkiln.errors import SettingsError

Model = Literal[
    "skipgram",
    "cbow",
    "fasttext-skipgram",
    "fasttext-cbow",
    "wang2vec-skipgram",
    "wang2vec-cbow",
    "glove",
    "deps",
    "hybrid",
]
Recipe = Literal["levy-goldberg", "vulic", "berlitz"]
Until = Literal["split", "parse", "contexts", "train"]

_WORD2VEC = {"epochs": 5, "window": 5, "negative": 5, "sample": 1e-3}
_FASTTEXT = _WORD2VEC | {"learning_rate": 0.05, "sample": 1e-4, "minn": 3, "maxn": 6, "bucket": 2_000_000}
# The options that each model has, with its original's defaults. docs/benchmarks.md explains the last two.
_MODEL_DEFAULTS: dict[Model, dict[str, float]] = {
    "skipgram": _WORD2VEC | {"learning_rate": 0.025},
    "cbow": _WORD2VEC | {"learning_rate": 0.05},
    "fasttext-skipgram": _FASTTEXT,
    "fasttext-cbow": _FASTTEXT,
    "wang2vec-skipgram": _WORD2VEC | {"learning_rate": 0.025},
    "wang2vec-cbow": _WORD2VEC | {"learning_rate": 0.05},
    "glove": {"epochs": 25, "learning_rate": 0.05, "window": 10, "x_max": 100},
    "deps": {"epochs": 10, "learning_rate": 0.1, "negative": 5, "sample": 1e-3},
    "hybrid": {"epochs": 10, "learning_rate": 0.05, "window": 2, "negative": 5, "sample": 1e-4},
}
DEPENDENCY_MODELS = ("deps", "hybrid")


def language_code(name: str) -> str:
    """`pt-BR`, `pt_PT`, `PT` and `por` all mean `pt`."""
    code = re.split("[-_]", name.strip().lower())[0]
    return {"eng": "en", "por": "pt"}.get(code, code)


def _valid_language(name: str) -> str:
    if not re.fullmatch("[a-z]{2,3}", language_code(name)):
        raise ValueError("give a language code, such as en or pt")
    return language_code(name)


def _known_encoding(name: str) -> str:
    try:
        return codecs.lookup(name).name
    except LookupError as error:
        raise ValueError(str(error)) from error


def _as_list(value: Any) -> Any:
    return list(dict.fromkeys(value)) if isinstance(value, list | tuple) else [value]


def _as_arguments(command: Any) -> Any:
    if not isinstance(command, str):
        return list(map(str, command)) if isinstance(command, list | tuple) else command
    if operators := {"|", "<", ">"}.intersection(shlex.split(command, posix=False)):
        raise ValueError(f"no shell runs it, so {operators.pop()} has no effect. Put the line in a script")
    return shlex.split(command)


Count = Annotated[int, Field(ge=1)]
Dimension = Annotated[int, Field(ge=1, le=10_000)]
OneOrMore = BeforeValidator(_as_list)


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @classmethod
    def checked(cls, values: Mapping[str, Any]) -> Self:
        """Build from a user's values, in which None stands for the default."""
        try:
            return cls(**{name: value for name, value in values.items() if value is not None})
        except ValidationError as error:
            problem = error.errors()[0]
            name = str(problem["loc"][0])
            if problem["type"] != "extra_forbidden":
                reason = problem["msg"].removeprefix("Value error, ")
                choices = re.findall("'(.*?)'", reason) if problem["type"] == "literal_error" else []
                close = difflib.get_close_matches(str(problem["input"]).lower(), choices, n=1)
                hint = f" Did you mean {close[0]!r}?" if close else ""
                raise SettingsError(f"{name} = {problem['input']!r}: {reason}.{hint}") from None
            closest = difflib.get_close_matches(name, cls.model_fields, n=1, cutoff=0)[0]
            raise SettingsError(f"There is no setting {name!r}. Did you mean {closest!r}?") from None


class TrainingOptions(Settings):
    """Where an option is None, each model has its own default. A model ignores those that it lacks."""

    min_count: Count = 5
    epochs: Count | None = None
    window: Annotated[int, Field(ge=1, le=100)] | None = None
    negative: Annotated[int, Field(ge=1, le=100)] | None = None
    sample: Annotated[float, Field(ge=0)] | None = None
    learning_rate: Annotated[float, Field(gt=0)] | None = None
    minn: Annotated[int, Field(ge=0, le=100)] | None = None
    maxn: Annotated[int, Field(ge=0, le=100)] | None = None
    bucket: Annotated[int, Field(ge=1, le=1_000_000_000)] | None = None
    x_max: Annotated[float, Field(gt=0, le=1e30)] | None = None
    seed: Annotated[int, Field(ge=0)] = 1
    keep_contexts: bool = True

    def for_model(self, model: Model, dim: int) -> "Training":
        if model not in get_args(Model):
            raise SettingsError(f"There is no model {model!r}. Choose from {', '.join(get_args(Model))}.")
        defaults = _MODEL_DEFAULTS[model]
        given = self.model_dump(include={"min_count", "seed", "keep_contexts", *defaults}, exclude_none=True)
        training = Training.checked({"model": model, "dim": dim} | defaults | given)
        if training.maxn and not 1 <= (training.minn or 0) <= training.maxn:
            raise SettingsError(
                f"minn = {training.minn}: give 1 to maxn ({training.maxn}), or --maxn 0 for no n-grams."
            )
        return training


class Training(TrainingOptions):
    """Everything that decides one model. The options that it lacks are None."""

    model: Model
    dim: Dimension
    epochs: Count
    learning_rate: float

    @property
    def name(self) -> str:
        return f"{self.model}-{self.dim}"

    @property
    def is_positional(self) -> bool:
        return self.model.startswith("wang2vec")


class Reading(Settings):
    """How inputs become sentences."""

    lang: Annotated[str, AfterValidator(_valid_language)] = "en"
    encoding: Annotated[str, AfterValidator(_known_encoding)] = "utf-8"
    text_field: str = "text"
    punkt: Literal["learned", "pretrained"] = "learned"
    # Characters of input in a shard: about two seconds of parsing, or fifteen through spaCy itself.
    shard_size: Annotated[int, Field(ge=1_000, le=10_000_000)] = 1_000_000


class RunSettings(Reading, TrainingOptions):
    parser: str | None = None
    parser_command: Annotated[list[str], BeforeValidator(_as_arguments), Field(min_length=1)] | None = None
    # Seconds after which one call of the parser, or one job of another stage, counts as hung.
    time_limit: Annotated[float, Field(ge=1, le=1e6)] = 60
    recipe: Annotated[list[Recipe], OneOrMore, Field(min_length=1)] = ["levy-goldberg"]
    lemmas: bool = False
    model: Annotated[list[Model], OneOrMore, Field(min_length=1)] = ["skipgram", "deps"]
    dim: Annotated[list[Dimension], OneOrMore, Field(min_length=1)] = [100]
    benchmark: Annotated[list[str], OneOrMore] = []
    baseline: Annotated[list[Literal["wordnet:path", "wordnet:wup"]], OneOrMore] = []
    skip_shared_synsets: bool = False
    # For fitting relations.
    questions: Annotated[list[str], OneOrMore] = []
    method: Annotated[list[str], OneOrMore] = []
    until: Until | None = None

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.parser and self.parser_command:
            raise SettingsError("--parser and --parser-command each name a parser. Give only one.")
        for model in self.model:
            self.for_model(model, self.dim[0])
        return self

    @property
    def reading(self) -> Reading:
        return Reading(**self.model_dump(include=set(Reading.model_fields)))

    @property
    def trainings(self) -> dict[str, tuple[Training, str]]:
        """The grid of models: by its name in the run, each one's settings and the folder of its counts."""
        grid = {}
        for model, dim in product(self.model, self.dim):
            folders = (
                [self.contexts_folder(recipe) for recipe in self.recipe] if model in DEPENDENCY_MODELS else []
            )
            for folder in folders or ["cooccurrences" if model == "glove" else "vocabulary"]:
                variant = folder.removeprefix("contexts") if folders else ""
                grid[f"{model}{variant}-{dim}"] = self.for_model(model, dim), folder
        return grid

    def contexts_folder(self, recipe: str | None = None) -> str:
        """The first recipe keeps the plain name, so that adding another redoes nothing."""
        if recipe not in (None, *self.recipe):
            raise SettingsError(f"The run has no recipe {recipe!r}. It has: {', '.join(self.recipe)}.")
        return "contexts" if recipe in (None, self.recipe[0]) else f"contexts-{recipe}"

    @property
    def stages(self) -> list[str]:
        """The stages that this run goes through, in order."""
        has_contexts = bool({*DEPENDENCY_MODELS} & {*self.model}) or self.until in ("parse", "contexts")
        stages = [
            "split",
            *(["parse", "vocabulary"] if self.lemmas else ["vocabulary", *["parse"] * has_contexts]),
            *["contexts"] * has_contexts,
            *["cooccurrences"] * ("glove" in self.model),
            "train",
            "evaluate",
        ]
        last = "vocabulary" if self.until == "split" and not self.lemmas else self.until or "evaluate"
        return stages[: stages.index(last) + 1]
