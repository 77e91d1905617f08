"""The table of settings: each one's type, default, help and stage, for the command line, TOML and Python."""

import math
from collections.abc import Collection, Mapping
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from wordkiln.errors import SettingsError
from wordkiln.lazy import Lazy
from wordkiln.settings.base import Setting, Settings
from wordkiln.settings.sweeps import (
    MOST_MODELS,
    Axes,
    checked_axes,
    checked_sections,
    combinations,
    too_many_models,
)
from wordkiln.settings.values import (
    AUTO_PHRASES,
    as_arguments,
    as_list,
    known_encoding,
    one_or_several,
    valid_language,
)

if TYPE_CHECKING:
    from wordkiln.models.training.kinds import ModelKind

# These tables stand beside the code that they describe, in the layers above this one.
MODEL_KINDS: "Lazy[Mapping[str, ModelKind]]" = Lazy("wordkiln.models.training.kinds:MODEL_KINDS")
_RECIPES: Lazy[Collection[str]] = Lazy("wordkiln.pipeline.contexts.recipes:RECIPES")
_METHODS: Lazy[Collection[str]] = Lazy("wordkiln.models.relations.method_table:METHODS")
_FORMATS: Lazy[Collection[str]] = Lazy("wordkiln.pipeline.inputs.table:FORMATS")
_STAGES: Lazy[Collection[str]] = Lazy("wordkiln.workers.graph.table:LISTED_STAGES")

# A corpus of four times this size gets half the epochs. docs/blend.md has what that costs.
_FULL_EFFORT_TOKENS = 20_000_000

Count = Annotated[int, Field(ge=1)]
Dimension = Annotated[int, Field(ge=1, le=10_000)]
OneOrMore = BeforeValidator(as_list)
NotEmpty = Field(min_length=1)

_reading = partial(Setting, affects="split", panel="Text")
_fields = partial(Setting, affects="fields", panel="Text", earlier=None)
_parsing = partial(Setting, affects="parse", panel="Parsing and contexts")
_words = partial(Setting, affects="vocabulary", panel="Words")
_training = partial(Setting, affects="train", panel="Training")
_axis = partial(_training, is_axis=True)
_evaluating = partial(Setting, affects="evaluate", panel="Evaluation")


class Reading(Settings):
    """How inputs become sentences."""

    has_first_rules: ClassVar[bool] = False
    has_first_readers: ClassVar[bool] = False

    lang: Annotated[
        str,
        AfterValidator(valid_language),
        _reading("The corpus's language, such as en or pt", metavar="CODE"),
    ] = "en"
    encoding: Annotated[
        str,
        AfterValidator(known_encoding),
        _reading("The input files' encoding, such as cp1252", metavar="NAME"),
    ] = "utf-8"
    text_field: Annotated[
        str, _reading("The field or column that holds the text, in a table, JSON or XML", metavar="NAME")
    ] = "text"
    record: Annotated[
        str | None,
        _reading("In XML, the tag of the elements that are documents", metavar="TAG", earlier=None),
    ] = None
    include: Annotated[
        list[str],
        OneOrMore,
        _reading("In folders and archives, read only the files that match", metavar="GLOB", earlier=[]),
    ] = []
    format: Annotated[
        str | None,
        _reading(
            "Read the inputs as this format, instead of guessing",
            metavar="NAME",
            choices=_FORMATS,
            earlier=None,
        ),
    ] = None
    id_field: Annotated[
        str | None,
        _reading(
            "The field that identifies a row, which is otherwise known by its number",
            metavar="NAME",
            earlier=None,
        ),
    ] = None
    keep_field: Annotated[
        list[str],
        OneOrMore,
        _reading("A field to keep with the sentences and parses, such as year", metavar="NAME", earlier=[]),
    ] = []
    clean: Annotated[
        str,
        _reading("How text is cleaned", metavar="KIND", choices=("careful", "berlitz"), earlier="berlitz"),
    ] = "careful"
    min_tokens: Annotated[
        int, Field(ge=1, le=1000), _reading("Drop sentences with fewer tokens than this", earlier=4)
    ] = 4
    only_lang: Annotated[
        bool, _reading("Leave out paragraphs that are in another language than --lang", earlier=False)
    ] = False
    dedupe: Annotated[bool, _reading("Keep only the first of identical sentences", earlier=False)] = False
    punkt: Annotated[
        str,
        _reading(
            "Whether the sentence splitter is learned from the corpus",
            metavar="KIND",
            choices=("learned", "pretrained"),
        ),
    ] = "learned"
    # The default is about two seconds of parsing, or fifteen through spaCy itself.
    shard_size: Annotated[
        int,
        Field(ge=1_000, le=10_000_000),
        _reading("Characters of input in a shard, the piece that one job works on"),
    ] = 1_000_000


class EarlierReading(Reading):
    """Of a run that a release up to 0.2.0 split. Files are recognised, cut and cleaned as they were then."""

    has_first_readers: ClassVar[bool] = True


class FirstReading(EarlierReading):
    """Of a stored run that keeps the first rules, which `Manifest.rules` describes."""

    has_first_rules: ClassVar[bool] = True


class TrainingOptions(Settings):
    """Where an option is None, each model has its own default. A model ignores those that it lacks."""

    min_count: Annotated[
        Count, _axis("Leave out words and contexts that occur fewer times than this", affects="vocabulary")
    ] = 5
    epochs: Annotated[Count | None, _axis("Passes over the corpus", aliases=["--iter"])] = None
    scale_epochs: Annotated[
        bool, _training("Without --epochs, make fewer passes over a large corpus", earlier=False)
    ] = True
    window: Annotated[
        int | None, Field(ge=1, le=100), _axis("How many words on each side count as context")
    ] = None
    negative: Annotated[
        int | None, Field(ge=1, le=100), _axis("Random wrong contexts (negative samples) for each example")
    ] = None
    sample: Annotated[
        float | None,
        Field(ge=0),
        _axis("Skip some uses of words with more than this share of the text, or 0 for none", metavar="T"),
    ] = None
    learning_rate: Annotated[
        float | None, Field(gt=0), _axis("The starting learning rate", metavar="R", aliases=["--lr"])
    ] = None
    minn: Annotated[
        int | None, Field(ge=0, le=100), _axis("The length of fastText's shortest character n-gram")
    ] = None
    maxn: Annotated[
        int | None,
        Field(ge=0, le=100),
        _axis("The length of fastText's longest character n-gram, or 0 for none"),
    ] = None
    bucket: Annotated[
        int | None,
        Field(ge=1, le=1_000_000_000),
        _axis("How many vectors fastText's n-grams are hashed into"),
    ] = None
    x_max: Annotated[
        float | None,
        Field(gt=0, le=1e30),
        _axis("The count at which GloVe gives a pair of words its full weight", metavar="X"),
    ] = None
    seed: Annotated[int, Field(ge=0), _axis("The random seed")] = 1
    keep_contexts: Annotated[bool, _training("Save the context vectors too")] = True

    def for_model(self, model: str, dim: int | None) -> "ModelSettings":
        """Without a `dim`, the model has its kind's."""
        kinds = MODEL_KINDS.load()
        if model not in kinds:
            raise SettingsError(f"There is no model {model!r}. Choose from {', '.join(kinds)}.")
        kind = kinds[model]
        handed_on = [name for source in kind.sources for name in kinds[source].defaults]
        of_every_model = [name for name, default in TrainingOptions.defaults().items() if default is not None]
        given = self.model_dump(include={*of_every_model, *kind.defaults, *handed_on}, exclude_none=True)
        values = {"model": model, "dim": kind.default_dim if dim is None else dim, **kind.defaults, **given}
        values["keep_contexts"] = self.keep_contexts and kind.has_contexts
        values["scale_epochs"] = self.scale_epochs and self.epochs is None and kind.scales_epochs
        training = ModelSettings.checked(values)
        if training.maxn and not 1 <= (training.minn or 0) <= training.maxn:
            raise SettingsError(
                f"minn = {training.minn}: give 1 to maxn ({training.maxn}), or --maxn 0 for no n-grams."
            )
        return training


class ModelSettings(TrainingOptions):
    """Everything that decides one model. The options that it lacks are None."""

    model: str
    dim: Dimension
    # A record leaves it out where it is off.
    scale_epochs: bool = False

    @property
    def name(self) -> str:
        return f"{self.model}-{self.dim}"

    @property
    def kind(self) -> "ModelKind":
        return MODEL_KINDS.load()[self.model]

    @property
    def sources(self) -> "list[ModelSettings]":
        """The models that it is made from. An option that is None leaves each its own default."""
        given = self.model_dump(include=set(TrainingOptions.model_fields), exclude_none=True)
        found = []
        for model, defaults in self.kind.sources.items():
            values = {**defaults, **given}
            dim = min(self.dim, int(values.pop("dim")))
            source = TrainingOptions(**values).for_model(model, dim)
            scales = self.scale_epochs and defaults.get("scale_epochs", True)
            found.append(source.model_copy(update={"scale_epochs": scales}))
        return found

    def for_corpus(self, tokens: float) -> Self:
        """With the epochs that it makes over so many tokens."""
        if not (self.scale_epochs and self.epochs):
            return self
        share = math.sqrt(_FULL_EFFORT_TOKENS / max(tokens, _FULL_EFFORT_TOKENS))
        return self.model_copy(update={"epochs": math.ceil(self.epochs * share), "scale_epochs": False})

    def as_recorded(self) -> dict[str, Any]:
        """As a record has them: without the options that it lacks, and those that earlier runs imply."""
        return TrainingOptions.essential(self.model_dump(exclude_none=True))


class Training(ModelSettings):
    """Of a model that learns in epochs."""

    epochs: Count
    learning_rate: float


class RunSettings(TrainingOptions, Reading):
    """Of a training option with several values, the field has the least, and `sweep` has them all."""

    sweep: Axes = {}
    # For a kind of model, sets of options that win over the others. It is trained with each set.
    by_model: dict[str, list[Axes]] = {}
    until: Annotated[str | None, Setting("Stop after this stage", None, metavar="STAGE", choices=_STAGES)] = (
        None
    )
    metadata: Annotated[
        str | None,
        _fields(
            "A table of the documents' fields, by file name or id: CSV, TSV, XLSX, JSON Lines or Parquet",
            metavar="FILE",
            is_path=True,
        ),
    ] = None
    metadata_key: Annotated[
        str | None, _fields("That table's column of file names or ids, if several may be", metavar="COLUMN")
    ] = None
    date_order: Annotated[
        str | None,
        _fields(
            "How to read a date such as 01/02/2020, where a field's other values leave it open",
            metavar="ORDER",
            choices=("dmy", "mdy"),
        ),
    ] = None
    parser: Annotated[
        str | None,
        _parsing(
            "The spaCy pipeline to parse with, instead of the language's small one",
            metavar="NAME|PATH",
            is_path=True,
        ),
    ] = None
    parser_command: Annotated[
        Annotated[list[str], BeforeValidator(as_arguments), NotEmpty] | None,
        _parsing(
            "Parse with a program that reads one sentence per line and writes CoNLL-U or VISL",
            metavar="COMMAND",
            is_command=True,
        ),
    ] = None
    recipe: Annotated[
        list[str],
        OneOrMore,
        NotEmpty,
        _parsing(
            "How parse trees become contexts for deps and hybrid",
            affects="contexts",
            metavar="NAME",
            choices=_RECIPES,
        ),
    ] = ["levy-goldberg"]
    lemmas: Annotated[
        bool, _parsing("Train on lemmas (take), not on the words as written (took)", affects="vocabulary")
    ] = False
    keep_case: Annotated[
        bool, _words("Keep capitals, except those that only start a sentence", earlier=False)
    ] = False
    keep_numbers: Annotated[
        bool, _words("Keep numbers as they are written, instead of turning each into 0", earlier=False)
    ] = False
    phrases: Annotated[
        list[str] | str | None,
        BeforeValidator(one_or_several),
        _words(
            "Treat names and terms such as New York as one word: auto finds them, and a file lists them",
            metavar="auto|FILE",
            is_path=True,
            earlier=None,
        ),
    ] = None
    against: Annotated[
        str | None,
        _words(
            "With --phrases auto, keep only the terms that are keywords against this run",
            affects="phrases",
            metavar="RUN",
            is_path=True,
            earlier=None,
        ),
    ] = None
    model: Annotated[
        list[str],
        OneOrMore,
        NotEmpty,
        _training("The kind of model to train", metavar="NAME", choices=MODEL_KINDS),
    ] = ["skipgram", "deps", "blend"]
    dim: Annotated[
        list[Dimension], OneOrMore, _training("The vectors' dimensions (default 100; blend 300)")
    ] = []
    benchmark: Annotated[
        list[str],
        OneOrMore,
        _evaluating(
            "A benchmark such as simlex999 or stsb-en, or your own file, instead of the default ones",
            metavar="NAME|PATH",
            is_path=True,
        ),
    ] = []
    baseline: Annotated[
        list[str],
        OneOrMore,
        _evaluating(
            "Also score WordNet itself, or a Hugging Face encoder",
            metavar="NAME",
            choices=("wordnet:path", "wordnet:wup", "hf:NAME"),
            is_path=True,
        ),
    ] = []
    skip_shared_synsets: Annotated[
        bool,
        _evaluating("For WordNet baselines, ignore a meaning that both words share, as Berlitz et al. did"),
    ] = False
    questions: Annotated[
        list[str],
        OneOrMore,
        _evaluating(
            "Test relations on these questions, instead of ones drawn from WordNet",
            metavar="NAME|PATH",
            is_path=True,
        ),
    ] = []
    method: Annotated[
        list[str],
        OneOrMore,
        _evaluating(
            "A method to test on relations, instead of only-b and 3cosavg",
            metavar="NAME",
            choices=_METHODS,
            takes_arguments=True,
        ),
    ] = []
    time_limit: Annotated[
        float,
        Field(ge=1, le=1e6),
        Setting(
            "How long a job or a parser call may take before it counts as hung",
            None,
            panel="Cluster",
            metavar="SECONDS",
        ),
    ] = 60

    @model_validator(mode="before")
    @classmethod
    def _take_axes(cls, values: dict[str, Any]) -> dict[str, Any]:
        listed = {
            name: value
            for name, value in values.items()
            if name in cls.axis_names() and isinstance(value, list | tuple)
        }
        axes = checked_axes(TrainingOptions, listed)
        sweep = values.get("sweep", {}) | {name: each for name, each in axes.items() if len(each) > 1}
        by_model = checked_sections(TrainingOptions, values.get("by_model", {}), MODEL_KINDS.load())
        least = {name: min(each) for name, each in axes.items()}
        return values | least | {"sweep": sweep, "by_model": by_model}

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.parser and self.parser_command:
            raise SettingsError("--parser and --parser-command each name a parser. Give only one.")
        if self.metadata_key and not self.metadata:
            raise SettingsError("--metadata-key names a column of a table. Give that with --metadata.")
        if self.against and AUTO_PHRASES not in self.phrase_sources:
            raise SettingsError("--against is for --phrases auto. Give that too, or --reset against.")
        models = sum(len(self.trainings(model, dim=1)) for model in self.model) * max(len(self.dim), 1)
        if models > MOST_MODELS:
            raise too_many_models(models)
        return self

    @property
    def phrase_sources(self) -> list[str]:
        """The paths of the lists, and `auto` if it is given."""
        return list(as_list(self.phrases or []))

    def as_given(self) -> dict[str, Any]:
        """As a user would write them, with a list for each option that has several values."""
        return self.model_dump(exclude={"sweep"}) | self.sweep

    def trainings(self, model: str, dim: int | None) -> list[ModelSettings]:
        """One for each combination of the values of the options that this kind has."""
        general = self.model_dump(include=set(TrainingOptions.model_fields))
        found: dict[ModelSettings, None] = {}
        for section in self.by_model.get(model) or [{}]:
            for values in combinations(self.sweep | section):
                found[TrainingOptions.model_validate(general | values).for_model(model, dim)] = None
        return list(found)

    @property
    def least_count(self) -> int:
        """The minimum count that the corpus is counted with: the lowest that any model may ask for."""
        sections = (section for model in self.model for section in self.by_model.get(model, []))
        return min(
            [self.min_count, *(int(count) for each in sections for count in each.get("min_count", []))]
        )

    @property
    def reading(self) -> Reading:
        return Reading(**self.model_dump(include=set(Reading.model_fields)))
