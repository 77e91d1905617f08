"""The models that a command is given, each under a short name."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from wordkiln.errors import SettingsError
from wordkiln.formats.run_folder import MODEL_FILES
from wordkiln.models.files.spacy_pipeline import DESCRIPTION
from wordkiln.models.files.storage import Source as Source
from wordkiln.models.files.storage import as_source as as_source
from wordkiln.models.files.storage import is_gensims, load_vectors, provenance_of
from wordkiln.models.vectors import Vectors
from wordkiln.resources.encoders import is_encoder
from wordkiln.settings import language_code


def listed(given: Any) -> list[Any]:
    """A repeatable option, which may be given as one value, several or None."""
    if given is None:
        return []
    is_one = isinstance(given, str | Vectors) or is_gensims(given) or not isinstance(given, Iterable)
    return [given] if is_one else list(given)


def named(given: Source | Sequence[Source]) -> dict[str, str | Path | Vectors]:
    """Each under its last name, or its whole path where two share that."""
    sources = list(map(as_source, listed(given)))
    if not sources:
        raise SettingsError("Give at least one model.")
    names = [_short_name(source, number) for number, source in enumerate(sources, 1)]
    uses = Counter(names)
    return {
        name if uses[name] == 1 else str(source): source for name, source in zip(names, sources, strict=True)
    }


def opened(source: Source, limit: int | None = None, needed: Iterable[str] | None = None) -> Vectors:
    """Of a file, only the `needed` words are loaded. A model folder is mapped, and so costs little whole."""
    is_file = isinstance(source, str | Path) and not Path(source).expanduser().is_dir()
    return load_vectors(source, limit=limit, words=needed if is_file else None)


def files_of(sources: Iterable[Source]) -> list[Path]:
    """The files that these models are read from, which a command must not overwrite."""
    files = []
    for source in sources:
        if isinstance(source, str | Path):
            path = Path(source).expanduser()
            files += [path / name for name in (*MODEL_FILES, DESCRIPTION)] if path.is_dir() else [path]
    return files


def language_of(sources: Iterable[Source], given: str | None) -> str:
    """The language that is given, or else that of the models' runs, or else English."""
    if given:
        return language_code(given)
    languages = {lang for source in sources if (lang := provenance_of(source).get("corpus", {}).get("lang"))}
    if len(languages) > 1:
        raise SettingsError(
            f"The models are of several languages ({', '.join(sorted(languages))}). Give --lang."
        )
    return language_code(languages.pop() if languages else "en")


def _short_name(source: str | Path | Vectors, number: int) -> str:
    if isinstance(source, Vectors):
        return f"vectors {number}"
    return str(source) if is_encoder(source) else Path(source).absolute().name
