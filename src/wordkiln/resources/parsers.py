"""A parser's identity: where it is, and a checksum that changes when its trees may."""

import os
import re
import shlex
import shutil
from pathlib import Path

from wordkiln.errors import ResourceError, SettingsError
from wordkiln.formats.fingerprints import checksum, fingerprint
from wordkiln.formats.manifest import ParserIdentity
from wordkiln.resources.annotators import Annotators
from wordkiln.resources.pipelines import choose_default_parser, default_parser, find_pipeline, read_meta
from wordkiln.resources.requirements import require_loadable
from wordkiln.settings import RunSettings

# A system update replaces these without changing the parser that they run.
_INTERPRETER = re.compile(r"(python|perl|ruby|java|node|bash|dash|sh|env|docker|podman|apptainer|ssh)[\d.]*")


def identify_parser(
    settings: RunSettings, directory: Path, old: ParserIdentity | None, annotates: bool = False
) -> ParserIdentity:
    """Find or fetch the parser. A command runs in `directory`.

    A pipeline that `annotates` stores what tags and lemmas it can. Otherwise, as in release 0.1.0, it
    stores them only for `--lemmas`.
    """
    if command := settings.parser_command:
        # Files that have appeared since the first start are the program's output, not part of it.
        files = old.files if old and old.command == command else _named_files(command, directory)
        parser = ParserIdentity(name=shlex.join(command), folder=str(directory), command=command, files=files)
        parser.checksum = _current_checksum(parser)
    else:
        name = settings.parser or _default_name(settings.lang, old)
        pipeline = find_pipeline(name)
        if (lang := read_meta(pipeline)["lang"]) not in (settings.lang, "xx"):
            raise SettingsError(
                f"{name}: parses {lang!r}, but the run's language is {settings.lang!r}. "
                f"Give --lang {lang}, or another parser."
            )
        annotators = Annotators(pipeline)
        if settings.lemmas and not annotators.has_lemmatizer:
            raise SettingsError(f"{name}: has no lemmatizer. Give --no-lemmas, or give another parser.")
        parser = ParserIdentity(name=name, folder=str(pipeline), lemmas=settings.lemmas)
        parser.checksum = _current_checksum(parser)
        if annotates:
            _choose_annotations(parser, annotators, old)
        elif old and old.lemmas and annotators.has_lemmatizer:
            # Parses that have lemmas also serve a run that wants none.
            parser.lemmas = True
        require_loadable(pipeline, parser.lemmas)
    return parser


def _choose_annotations(parser: ParserIdentity, annotators: Annotators, old: ParserIdentity | None) -> None:
    if parser.lemmas:
        if reason := annotators.why_no_lemmas():
            raise ResourceError(f"{parser.name}: gives no lemmas for --lemmas, because {reason}")
        parser.tags = True
    elif old and old.tags and old.checksum == parser.checksum:
        # A package that has been installed since is no reason to parse again.
        parser.tags, parser.lemmas, parser.remark = True, old.lemmas, old.remark
    elif reason := annotators.why_slow():
        parser.remark = f"Tags and lemmas are stored only with --lemmas, because {reason}."
    else:
        if annotators.has_lemmatizer and (reason := annotators.why_no_lemmas()):
            parser.remark = f"No lemmas are stored, because {reason}"
        parser.lemmas = annotators.has_lemmatizer and not reason
        parser.tags = parser.lemmas or annotators.has_tagger


def no_parser(lang: str) -> str:
    return f"spaCy has no parser for {lang!r}, and none is given with --parser or --parser-command"


def _default_name(lang: str, old: ParserIdentity | None) -> str:
    """A run keeps to the pipeline that it began with, whichever is in reach now."""
    if old and old.name in (default_parser(lang, "sm"), default_parser(lang, "md")):
        return old.name
    name = choose_default_parser(lang)
    if name is None:
        raise SettingsError(
            f"{no_parser(lang)}. Give one, or parsed input, or ask for nothing that needs parses."
        )
    return name


def require_unchanged(parser: ParserIdentity) -> None:
    if _current_checksum(parser) != parser.checksum:
        raise ResourceError(f"The parser {parser.name} is not the one that the run began with.")


def _current_checksum(parser: ParserIdentity) -> str:
    folder = Path(parser.folder)
    if not folder.is_dir():
        raise ResourceError(f"{folder}: no such folder, and the parser needs it. Put it back.")
    if not parser.command:
        return checksum(folder)
    name = parser.command[0]
    program = shutil.which(folder / name if os.sep in name else name)
    if not program:
        raise ResourceError(f"{name}: no such program, or it is not executable. Correct --parser-command.")
    own = None if _INTERPRETER.fullmatch(Path(name).name) else checksum(Path(program))
    files = [(folder / file).is_file() and checksum(folder / file) for file in parser.files]
    return fingerprint(parser.command, own, files)


def _named_files(command: list[str], directory: Path) -> list[str]:
    """The scripts and models among a command's arguments."""
    names = (argument.rpartition("=")[2] if argument[:1] == "-" else argument for argument in command[1:])
    return [
        name
        for name in names
        # Path.is_file raises for an argument that is too long to be a name, such as `python -c`'s.
        if os.path.isfile(directory / name)  # noqa: PTH113
        and (directory / name).stat().st_size
        and not name.endswith(".log")
    ]
