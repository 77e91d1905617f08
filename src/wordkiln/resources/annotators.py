"""What a spaCy pipeline can add to its trees, judged from its files, since loading it takes seconds."""

import configparser
import importlib.util
from pathlib import Path

from wordkiln.errors import ResourceError
from wordkiln.resources.requirements import require_loadable

_TAGGERS = {"tagger", "morphologizer"}
_TRAINED = {*_TAGGERS, "trainable_lemmatizer"}
# By a lemmatizer's mode, the table that it needs in any language.
_TABLES = {"lookup": "lemma_lookup", "pos_lookup": "lemma_lookup", "rule": "lemma_rules"}


class Annotators:
    """A pipeline's components for tags and lemmas."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._config = configparser.ConfigParser(interpolation=None)
        try:
            self._config.read(folder / "config.cfg", encoding="utf-8")
        except (configparser.Error, UnicodeError):
            raise ResourceError(f"{folder}: its config.cfg is damaged. Save the pipeline again.") from None
        sections = (section.split(".") for section in self._config.sections())
        names = [parts[1] for parts in sections if len(parts) == 2 and parts[0] == "components"]
        self._factories = {name: self._value(name, "factory") for name in names}

    @property
    def has_tagger(self) -> bool:
        return bool(_TAGGERS & set(self._factories.values()))

    @property
    def has_lemmatizer(self) -> bool:
        return any(factory.endswith("lemmatizer") for factory in self._factories.values())

    def why_slow(self) -> str:
        """A component with an encoder of its own takes the whole pipeline off the compiled path."""
        for name, factory in self._factories.items():
            encoder = self._value(f"{name}.model.tok2vec", "@architectures")
            if factory in _TRAINED and "Listener" not in encoder:
                return f"its {name} does not share the parser's encoder, and would slow it several times"
        return ""

    def why_no_lemmas(self) -> str:
        """What its lemmatizer lacks here, if anything."""
        require_loadable(self._folder)
        try:
            require_loadable(self._folder, lemmas=True)
        except ResourceError as error:
            return str(error).removeprefix(f"{self._folder}: ")
        for name, factory in self._factories.items():
            mode = self._value(name, "mode") if factory == "lemmatizer" else ""
            package = mode.removesuffix("_lookup")
            if mode.startswith("pymorphy") and not importlib.util.find_spec(package):
                return f"its {name} needs {package}. Run: pip install {package}"
            tables = self._folder / name / "lookups" / "lookups.bin"
            if mode in _TABLES and not (tables.is_file() and _TABLES[mode].encode() in tables.read_bytes()):
                return f"its {name} lacks the table {_TABLES[mode]}."
        return ""

    def _value(self, component: str, key: str) -> str:
        return self._config.get(f"components.{component}", key, fallback="").strip('"')
