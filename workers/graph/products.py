"""What each stage makes for a given run, and from what."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from wordkiln.errors import SettingsError
from wordkiln.formats.fingerprints import fingerprint
from wordkiln.models.training.kinds import COOCCURRENCES, LEMMAS, MODEL_KINDS, PAIRS, TOKENS
from wordkiln.settings import ModelSettings, RunSettings, TrainingOptions
from wordkiln.settings.values import AUTO_PHRASES

if TYPE_CHECKING:
    from wordkiln.formats.manifest import InputFile, Manifest

# A parser for one of these brings a word segmenter of its own.
_SEGMENTED_LANGUAGES = ("ja", "ko", "th", "vi", "zh")


@dataclass(frozen=True)
class Product:
    """One output of a stage, such as the parses, one recipe's contexts or one model, as a run wants it."""

    stage: str
    name: str
    settings: Mapping[str, Any]
    # The names of the products that it is made from.
    reads: tuple[str, ...] = ()
    # The checksums of what it takes from outside the run.
    outside: Mapping[str, str] = field(default_factory=dict)
    # Libraries whose version may change it, beyond those of its stage.
    libraries: tuple[str, ...] = ()


def punkt(plain: Product, manifest: "Manifest") -> list[Product]:
    if manifest.parsed_input:
        return []
    return [replace(plain, outside={"files": _checksum(manifest.sources[: manifest.sampled_sources])})]


def split(plain: Product, manifest: "Manifest") -> list[Product]:
    reads = () if manifest.parsed_input else plain.reads
    return [replace(plain, reads=reads, outside={"files": _checksum(manifest.sources)})]


def dedupe(plain: Product, manifest: "Manifest") -> list[Product]:
    return [plain] if manifest.settings.dedupe else []


def fields(plain: Product, manifest: "Manifest") -> list[Product]:
    """A run of an earlier release has none until it is run again. Its fields are typed as they are read."""
    settings = manifest.settings
    if manifest.shard_fields is None or not (settings.keep_field or settings.metadata):
        return []
    # A table counts by its content, not by where it is kept.
    recorded = {**plain.settings, "metadata": None, "keep_field": settings.keep_field}
    outside = {"metadata": manifest.metadata_checksum}
    return [replace(plain, settings=recorded, reads=(manifest.text_stage,), outside=outside)]


def phrases(plain: Product, manifest: "Manifest") -> list[Product]:
    settings = manifest.settings
    if settings.phrases is None:
        return []
    if AUTO_PHRASES not in settings.phrase_sources:
        listed = {name: value for name, value in plain.settings.items() if name != "min_count"}
        return [replace(plain, settings=listed, reads=())]
    # What the folder happens to hold does not count, or a changed run would differ from a new one.
    has_pairs = (
        any(PAIRS in reads_of(kind, manifest) for kind in settings.model) and not manifest.lacks_parser
    )
    uses_parses = manifest.parsed_input or settings.lemmas or has_pairs
    text = manifest.text_stage
    reads = tuple(dict.fromkeys([text, manifest.parsing_stage if uses_parses else text]))
    return [replace(plain, settings={**plain.settings, "uses_parses": uses_parses}, reads=reads)]


def casing(plain: Product, manifest: "Manifest") -> list[Product]:
    if not manifest.settings.keep_case:
        return []
    return [_of_words(plain, manifest, from_parses=False)]


def vocabulary(plain: Product, manifest: "Manifest") -> list[Product]:
    return [_of_words(plain, manifest, from_parses=manifest.settings.lemmas)]


def forms(plain: Product, manifest: "Manifest") -> list[Product]:
    if not manifest.settings.lemmas:
        return []
    counted = _of_words(plain, manifest, from_parses=True)
    return [replace(counted, reads=(*counted.reads, TOKENS))]


def _of_words(plain: Product, manifest: "Manifest", from_parses: bool) -> Product:
    """A product that counts the run's words. The first thing that it reads has the shards."""
    settings = manifest.settings
    reads = [manifest.parsing_stage if from_parses else manifest.text_stage]
    if not manifest.has_first_rules:
        # The split's tokens say which of a parser's are pieces of one word.
        reads.append(manifest.text_stage)
    if from_parses and settings.lemmas:
        reads += _corrections_of(manifest)
    if settings.phrases is not None:
        reads.append("phrases")
    if settings.keep_case and plain.stage != "casing":
        reads.append("casing")
    recorded = {**plain.settings, "phrases": _phrase_source(manifest)}
    return replace(plain, settings=recorded, reads=tuple(dict.fromkeys(reads)))


def _phrase_source(manifest: "Manifest") -> str | None:
    """A list counts by its content, not by where it is kept."""
    kinds = {each if each == AUTO_PHRASES else "list" for each in manifest.settings.phrase_sources}
    return " and ".join(sorted(kinds)) or None


def parse(plain: Product, manifest: "Manifest") -> list[Product]:
    if manifest.parsed_input:
        return []
    # A parser counts by its content, not by its name or where it is kept.
    settings = {name: v for name, v in plain.settings.items() if name not in ("parser", "parser_command")}
    outside = {"parser": manifest.parser.key if manifest.parser else ""}
    libraries = () if manifest.settings.parser_command else ("spacy",)
    reads = (manifest.text_stage,)
    return [replace(plain, settings=settings, reads=reads, outside=outside, libraries=libraries)]


def corrections(plain: Product, manifest: "Manifest") -> list[Product]:
    return [plain] if _corrections_of(manifest) else []


def _corrections_of(manifest: "Manifest") -> list[str]:
    """What a product that counts lemmas reads beside the parses."""
    has_pipeline = not (manifest.parsed_input or manifest.settings.parser_command)
    return ["corrections"] if manifest.corrects_lemmas and has_pipeline else []


def contexts(plain: Product, manifest: "Manifest") -> list[Product]:
    counted = _of_words(plain, manifest, from_parses=True)
    if _parses_have_the_vocabulary(manifest):
        counted = replace(counted, reads=(*counted.reads, "vocabulary"))
    return [
        replace(
            counted,
            name=contexts_name(manifest.settings, recipe),
            settings={**counted.settings, "recipe": recipe},
        )
        for recipe in manifest.settings.recipe
    ]


def _parses_have_the_vocabulary(manifest: "Manifest") -> bool:
    """Whether the parses' words, once their pieces are joined, are those that window models have."""
    settings = manifest.settings
    if manifest.has_first_rules:
        return False
    if settings.lemmas or manifest.parsed_input:
        return True
    return not settings.parser_command and settings.lang not in _SEGMENTED_LANGUAGES


def contexts_name(settings: RunSettings, recipe: str | None) -> str:
    """The first recipe keeps the plain name, so that adding another redoes nothing."""
    if recipe in (None, settings.recipe[0]):
        return PAIRS
    if recipe not in settings.recipe:
        raise SettingsError(
            f"The run has no recipe {recipe!r}. It has: {', '.join(settings.recipe)}. "
            "To count another, give its `wordkiln run` again with one more --recipe."
        )
    return f"{PAIRS}-{recipe}"


def lemmas(plain: Product, manifest: "Manifest") -> list[Product]:
    shared = {**plain.settings, "phrases": _phrase_source(manifest)}
    return [
        replace(plain, settings=shared, reads=(manifest.parsing_stage, TOKENS, *_corrections_of(manifest)))
    ]


def cooccurrences(plain: Product, manifest: "Manifest") -> list[Product]:
    shared = {**plain.settings, "phrases": _phrase_source(manifest)}
    return [
        replace(plain, name=name, settings={**shared, "window": window, "min_count": min_count})
        for (window, min_count), name in _cooccurrence_names(manifest.settings).items()
    ]


def _cooccurrence_names(settings: RunSettings) -> dict[tuple[int | None, int], str]:
    """By window and minimum count. The first keeps the plain name, as the first recipe does."""
    readers = [model for model, kind in MODEL_KINDS.items() if COOCCURRENCES in kind.reads]
    trainings = [training for model in readers for training in settings.trainings(model, dim=1)]
    first, *others = dict.fromkeys((training.window, training.min_count) for training in trainings)
    further = {(window, count): f"{COOCCURRENCES}-window{window}-mincount{count}" for window, count in others}
    return {first: COOCCURRENCES} | further


def models(plain: Product, manifest: "Manifest") -> list[Product]:
    """Each kind at each size, with each combination of its options, and each recipe if it reads pairs."""
    settings, grid = manifest.settings, []
    matrices = _cooccurrence_names(settings)
    kinds = [kind for kind in settings.model if kind not in left_out(manifest)]
    # None stands for each kind's own.
    dims: Sequence[int | None] = settings.dim or (None,)
    for model, dim in itertools.product(kinds, dims):
        trainings, reads = settings.trainings(model, dim), reads_of(model, manifest)
        recipes = settings.recipe if PAIRS in reads else settings.recipe[:1]
        for recipe, (training, variant) in itertools.product(
            recipes, zip(trainings, _variants(trainings), strict=True)
        ):
            counts = {
                PAIRS: contexts_name(settings, recipe),
                COOCCURRENCES: matrices.get((training.window, training.min_count), ""),
            }
            grid.append(
                replace(
                    plain,
                    name=f"{model}{counts[PAIRS].removeprefix(PAIRS)}{variant}-{training.dim}",
                    settings=training.as_recorded(),
                    reads=tuple(counts.get(name, name) for name in reads),
                )
            )
    return [model for model in grid if model.name not in manifest.too_large]


def reads_of(model: str, manifest: "Manifest") -> tuple[str, ...]:
    """What a kind of model learns from in this run."""
    kind = MODEL_KINDS[model]
    further = () if manifest.lacks_parser else kind.reads_if_parsed
    # Under `--lemmas`, the words are lemmas already.
    return tuple(name for name in kind.reads + further if not (name == LEMMAS and manifest.settings.lemmas))


def _variants(trainings: Sequence[ModelSettings]) -> list[str]:
    """For each training of one kind, the options in which they differ, as in `-window2-seed1`."""
    varying = [
        name for name in TrainingOptions.axis_names() if len({getattr(each, name) for each in trainings}) > 1
    ]
    return [
        "".join(f"-{name.replace('_', '')}{getattr(each, name)}" for name in varying) for each in trainings
    ]


def left_out(manifest: "Manifest") -> list[str]:
    """The kinds of model that the run asks for and cannot have."""
    kinds = manifest.settings.model
    return [kind for kind in kinds if manifest.lacks_parser and PAIRS in MODEL_KINDS[kind].reads]


def evaluation(plain: Product, manifest: "Manifest") -> list[Product]:
    return [replace(plain, reads=tuple(model.name for model in models(plain, manifest)))]


def _checksum(sources: "list[list[InputFile]]") -> str:
    return fingerprint([[file.checksum for file in source] for source in sources])
