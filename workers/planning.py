"""Settles what a `run` command asks for, given what its folder holds. Nothing here changes it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from wordkiln.compute.threads import in_order
from wordkiln.errors import InputError, RunFolderError
from wordkiln.formats.config import SettingsRequest
from wordkiln.formats.layout import FIRST_LAYOUT
from wordkiln.formats.manifest import InputFile, Manifest, ParserIdentity
from wordkiln.formats.run_folder import RunFolder
from wordkiln.models.training.kinds import MODEL_KINDS, PAIRS
from wordkiln.normalization import FIRST_RULES, LATEST_RULES
from wordkiln.pipeline.inputs.files import find_files
from wordkiln.pipeline.inputs.found import formats_found
from wordkiln.pipeline.inputs.sources import describe, group_files, if_unchanged
from wordkiln.pipeline.survey.new_files import Survey
from wordkiln.resources.benchmarks import split_column
from wordkiln.resources.parsers import identify_parser, no_parser
from wordkiln.resources.pipelines import has_default_parser
from wordkiln.settings import RunSettings
from wordkiln.settings.base import listed, some_of
from wordkiln.settings.help_text import option_name, value_text
from wordkiln.settings.values import as_list

from .graph.order import planned_stages
from .graph.products import left_out
from .state.kept_fields import metadata_checksum, shard_fields
from .state.layout import choose_layout, stored_layout
from .state.ledger import Ledger
from .state.recovery import foreign_stages

_HASHING_THREADS = 8
_NAMED_CHANGES = 3


@dataclass(frozen=True)
class Plan:
    manifest: Manifest
    # What the folder held before, if it was a run.
    earlier: Manifest | None
    # Lines that tell the user how the two differ.
    changes: list[str] = field(default_factory=list)
    # The stages whose finished jobs are thrown away.
    discarded: list[str] = field(default_factory=list)
    # The manifest's parser, if it has just been found and checked.
    located_parser: ParserIdentity | None = None


def plan_run(
    folder: RunFolder,
    ledger: Ledger,
    earlier: Manifest | None,
    inputs: Sequence[str],
    request: SettingsRequest,
    redo: bool,
) -> Plan:
    settings = request.resolve(earlier.settings if earlier else _settings_of_a_lost_manifest(folder))
    paths = _input_files(inputs, folder, earlier)
    split_settings = settings.model_copy(
        update={"keep_field": shard_fields(folder, ledger, earlier, settings)}
    )
    kept, text_changes = _kept_sources(earlier, split_settings, paths) if earlier else ([], [])
    if text_changes:
        split_settings = settings
    extended = earlier.model_copy(update={"sources": kept}) if earlier and kept else None
    survey = _survey(inputs, paths, settings, extended)
    added = list(in_order(lambda entry: describe(*entry), survey.formats.items(), _HASHING_THREADS))
    sources = kept + group_files(added, settings.shard_size)
    manifest = Manifest(
        settings=settings,
        sources=sources,
        sampled_sources=extended.sampled_sources if extended else len(sources),
        parsed_input=survey.is_parsed,
        first_sentences=survey.first_sentences | (extended.first_sentences if extended else {}),
        parser=earlier.parser if earlier and earlier.settings.lang == settings.lang else None,
        command_folder=request.command_folder or (earlier.command_folder if earlier else None),
        stage_versions=earlier.stage_versions if earlier else {},
        layout=choose_layout(folder, earlier, split_settings),
        shard_fields=split_settings.keep_field,
        metadata_checksum=metadata_checksum(settings, earlier),
    )
    manifest.rules = _choose_rules(manifest, earlier, ledger)
    manifest.corrects_lemmas = _corrects_lemmas(folder, earlier, split_settings)
    if earlier is None and manifest.rules == FIRST_RULES:
        # Its shards were cut as a release recognised its files.
        for file in manifest.files:
            file.format = None
    manifest.lacks_parser = _lacks_parser(manifest)
    located = _locate_parser(manifest, earlier)
    manifest.parser = None if manifest.lacks_parser else located or manifest.parser

    if earlier is None:
        conflicts = {stage: [f"its {stage} stage had others"] for stage in foreign_stages(manifest, ledger)}
    else:
        conflicts = {"split": text_changes, "parse": parser_changes(earlier.parser, manifest.parser)}
    at_stake = {"split": bool(ledger.records("split")) or has_parses(folder), "parse": has_parses(folder)}
    discarded = [stage for stage, reasons in conflicts.items() if reasons]
    if not redo and any(at_stake[stage] for stage in discarded):
        raise refusal(folder.root, [reason for reasons in conflicts.values() for reason in reasons])

    changes = _setting_changes(earlier.settings, settings, request) if earlier else []
    if omitted := left_out(manifest):
        changes.append(f"Left out: {listed(omitted)}, since {no_parser(settings.lang)}.")
    changes += survey.left_out_lines()
    if kept and added:
        names = some_of([file.path for file in added])
        changes.append(f"Adding {len(added)} new input files to the run: {names}.")
    if added:
        changes += map(str, formats_found(manifest))
    return Plan(manifest, earlier, changes, discarded, located)


def _settings_of_a_lost_manifest(folder: RunFolder) -> RunSettings | None:
    """Shards of the first layout were made with the defaults of release 0.1.0."""
    return (
        RunSettings.checked(RunSettings.earlier_values()) if stored_layout(folder) == FIRST_LAYOUT else None
    )


def _choose_rules(manifest: Manifest, earlier: Manifest | None, ledger: Ledger) -> int:
    """A run keeps its rules for as long as it keeps its sentences, even if it has lost its manifest."""
    if earlier:
        reads_alike = earlier.split_settings.reading == manifest.split_settings.reading
        return earlier.rules if reads_alike else LATEST_RULES
    if manifest.layout == FIRST_LAYOUT:
        return FIRST_RULES
    under_first_rules = manifest.model_copy(update={"rules": FIRST_RULES})
    was_split_so = bool(ledger.records("split")) and "split" not in foreign_stages(under_first_rules, ledger)
    return FIRST_RULES if was_split_so else LATEST_RULES


def _corrects_lemmas(folder: RunFolder, earlier: Manifest | None, settings: RunSettings) -> bool:
    """A run that has counted the parser's own lemmas goes on with those, so that its models stay current."""
    if earlier and (earlier.corrects_lemmas or earlier.split_settings.reading != settings.reading):
        return True
    words_are_lemmas = (earlier.settings if earlier else settings).lemmas
    has_counted = folder.lemmas.exists() or (words_are_lemmas and folder.counts("vocabulary").words.exists())
    return folder.corrections.exists() or not has_counted


def plan_resume(earlier: Manifest, time_limit: float | None) -> Plan:
    manifest = earlier.model_copy(update={"too_large": {}}, deep=True)
    if time_limit is not None:
        manifest.settings = RunSettings.checked(earlier.settings.as_given() | {"time_limit": time_limit})
    return Plan(manifest, earlier)


def has_parses(folder: RunFolder) -> bool:
    return any(folder.all_parses.glob("*.parquet")) or any(folder.unfinished("parse").glob("*/*.parquet"))


def parser_changes(old: ParserIdentity | None, new: ParserIdentity | None) -> list[str]:
    if old is None or (new and old.checksum == new.checksum):
        return []
    if new is None:
        return [f"the parser was {old.name}"]
    if old.name == new.name:
        return [f"the parser {new.name} has changed"]
    return [f"the parser was {old.name} and is now {new.name}"]


def refusal(root: Path, changes: list[str]) -> RunFolderError:
    named = "; ".join(changes[:_NAMED_CHANGES])
    if len(changes) > _NAMED_CHANGES:
        named += f", and {len(changes) - _NAMED_CHANGES} more"
    return RunFolderError(
        f"{root}: holds work from other inputs or settings: {named}.\n"
        "Give `wordkiln run` a new --out, or --redo to replace the work that this affects."
    )


def _input_files(inputs: Sequence[str], folder: RunFolder, earlier: Manifest | None) -> list[Path]:
    try:
        paths = find_files(inputs, outside=folder.root)
    except InputError as error:
        if earlier is None:
            raise
        raise InputError(
            f"{error}\nOnce they are split, `wordkiln resume` goes on without the inputs."
        ) from None
    # A release up to 0.2.0 listed a link's target, and read it by that name.
    known = {file.path for file in earlier.files} if earlier else set()
    return [path.resolve() if path.is_symlink() and str(path.resolve()) in known else path for path in paths]


def _survey(
    inputs: Sequence[str], paths: list[Path], settings: RunSettings, extended: Manifest | None
) -> Survey:
    """Of the files that the run does not have yet."""
    named = {Path(given).expanduser().resolve() for given in inputs}
    known = {file.path for file in extended.files} if extended else set()
    new = [path for path in paths if str(path) not in known]
    if len(paths) > 1:
        of_options = _files_of_options(settings)
        new = [path for path in new if path.resolve() not in of_options]
    survey = Survey(settings.reading, named, paths)
    survey.examine(new)
    if extended:
        _require_later_fields(extended, settings)
        survey.require_one_kind(extended.parsed_input, [each.format for each in formats_found(extended)])
    else:
        survey.require_corpus(inputs)
        survey.require_one_kind(None, [])
    return survey


def _require_later_fields(extended: Manifest, settings: RunSettings) -> None:
    """That some input has each field which the run is newly asked to keep."""
    later = [name for name in settings.keep_field if name not in extended.settings.keep_field]
    if later:
        paths = [Path(file.path) for file in extended.files]
        survey = Survey(settings.reading.model_copy(update={"keep_field": later}), named=(), all_paths=paths)
        survey.examine(paths)
        survey.require_fields()


def _files_of_options(settings: RunSettings) -> set[Path]:
    """A table of metadata, a list of phrases or a benchmark may lie in the corpus's folder."""
    values = (getattr(settings, name) for name, row in RunSettings.table().items() if row.is_path)
    return {Path(split_column(each)[0]).resolve() for value in values if value for each in as_list(value)}


def _kept_sources(
    earlier: Manifest, settings: RunSettings, paths: list[Path]
) -> tuple[list[list[InputFile]], list[str]]:
    """The earlier sources where they are now or, if their shards no longer hold, none and the reasons."""
    changes = [
        f"{name} was {getattr(earlier.split_settings, name)} and is now {getattr(settings, name)}"
        for name in RunSettings.affecting("split")
        if getattr(earlier.split_settings, name) != getattr(settings, name)
    ]
    given, known = set(map(str, paths)), {file.path for file in earlier.files}
    # An input that has only moved is recognised by its checksum.
    moved: dict[str, list[InputFile]] = defaultdict(list)
    if not known <= given:
        for file in in_order(describe, [path for path in paths if str(path) not in known], _HASHING_THREADS):
            moved[file.checksum].append(file)

    def located(file: InputFile) -> InputFile:
        if file.path in given:
            if now := if_unchanged(file):
                return now
            changes.append(f"{file.path} has changed")
        elif moved[file.checksum]:
            return moved[file.checksum].pop(0).model_copy(update={"format": file.format})
        else:
            changes.append(f"{file.path} is no longer an input")
        return file

    sources = [list(map(located, source)) for source in earlier.sources]
    return ([], changes) if changes else (sources, [])


def _lacks_parser(manifest: Manifest) -> bool:
    """False if no model would be left, so that the search for a parser fails and says why."""
    settings = manifest.settings
    if (
        manifest.parsed_input
        or settings.parser
        or settings.parser_command
        or has_default_parser(settings.lang)
    ):
        return False
    return any(PAIRS not in MODEL_KINDS[kind].reads for kind in settings.model)


def _locate_parser(manifest: Manifest, earlier: Manifest | None) -> ParserIdentity | None:
    """Also for a run that stops short of parsing, if it has parses that the new settings may not fit."""
    is_needed = any(stage.name == "parse" for stage in planned_stages(manifest))
    if earlier and manifest.parser and not manifest.lacks_parser and not manifest.parsed_input:
        names = {*RunSettings.affecting("parse"), "lemmas"}
        is_needed |= earlier.settings.model_dump(include=names) != manifest.settings.model_dump(include=names)
    if not is_needed:
        return None
    directory, annotates = Path(manifest.command_folder or "").resolve(), manifest.layout != FIRST_LAYOUT
    return identify_parser(manifest.settings, directory, manifest.parser, annotates)


def _setting_changes(before: RunSettings, now: RunSettings, request: SettingsRequest) -> list[str]:
    changes, kept = [], []
    old_values, new_values = before.as_given(), now.as_given()
    for name, row in RunSettings.table().items():
        old, new = old_values[name], new_values[name]
        if name == "until":
            continue
        if old != new:
            changes.append(
                f"{option_name(name)} changes from {value_text(row, old)} to {value_text(row, new)}."
            )
        elif name not in request.given and new != RunSettings.defaults()[name]:
            kept.append(f"{option_name(name)} {value_text(row, new)}")
    for model in dict.fromkeys([*before.by_model, *now.by_model]):
        old, new = (_own_options_text(each, model) for each in (before, now))
        if old != new:
            changes.append(f"The own options of {model} change from {old} to {new}.")
        elif "by_model" not in request.given and new != "none":
            kept.append(f"for {model}, {new}")
    if kept:
        changes.insert(0, f"Keeping the run's settings: {'; '.join(kept)}.")
    return changes


def _own_options_text(settings: RunSettings, model: str) -> str:
    rows = RunSettings.table()
    sections = [
        " ".join(f"{option_name(name)} {value_text(rows[name], values)}" for name, values in section.items())
        for section in settings.by_model.get(model, [])
    ]
    return " or ".join(filter(None, sections)) or "none"
