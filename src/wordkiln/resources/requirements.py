"""Quick checks that the other packages which a language or a pipeline needs are installed."""

import importlib.metadata
import re
import shlex
from collections.abc import Iterable
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from wordkiln.errors import ResourceError, printable
from wordkiln.resources.pipelines import read_meta

# What spaCy's tokenizer for a language imports.
_TOKENIZER_PACKAGES = {
    "ja": ["sudachipy", "sudachidict-core"],
    "ko": ["natto-py"],
    "th": ["pythainlp"],
    "vi": ["pyvi"],
}
# The packages that each of wordkiln's extras installs.
EXTRAS = _TOKENIZER_PACKAGES | {
    "hf": ["huggingface-hub", "safetensors", "torch", "transformers"],
    "pandas": ["pandas"],
    "ru": ["pymorphy3"],
    "uk": ["pymorphy3", "pymorphy3-dicts-uk"],
    "zh": ["rjieba", "spacy-pkuseg"],
}
_CHINESE_SEGMENTER_PACKAGES = {"pkuseg": "spacy-pkuseg", "jieba": "jieba"}
# Only a lemmatizer imports these, and it is loaded only for lemmas.
_LEMMATIZER_PACKAGE_PREFIX = "pymorphy"
# Those of spaCy's own pipelines. Any other is looked up in spaCy, whose import takes a second.
_USUAL_FACTORIES = {
    "attribute_ruler", "lemmatizer", "morphologizer", "ner", "parser", "senter", "tagger", "tok2vec",
    "trainable_lemmatizer",
}  # fmt: skip
_FACTORY_PACKAGES = {"transformer": "spacy-transformers", "curated_transformer": "spacy-curated-transformers"}
# Such as `factory = "parser"` or `@tokenizers = "spacy.ja.JapaneseTokenizer"`.
_NAMED_IN_CONFIG = re.compile(r'^(factory|segmenter|@tokenizers|@architectures) = "(.+)"', re.MULTILINE)


def require_tokenizer(lang: str, has_first_rules: bool = False) -> None:
    """Raise unless the language's tokenizer has the packages that it needs."""
    segments_chinese = lang == "zh" and not has_first_rules
    needed = ["rjieba"] if segments_chinese else _TOKENIZER_PACKAGES.get(lang, [])
    _require_installed(f"The tokenizer for {lang!r}", needed)


def require_extra(subject: str, extra: str) -> None:
    """Raise unless the packages of one of wordkiln's extras are installed."""
    _require_installed(subject, EXTRAS[extra])


def require_loadable(folder: Path, lemmas: bool = False) -> None:
    """Raise unless the packages that the pipeline in `folder` needs are installed. It is not loaded."""
    named = _NAMED_IN_CONFIG.findall((folder / "config.cfg").read_text(encoding="utf-8"))
    needed = [str(requirement) for requirement in read_meta(folder).get("requirements") or []]
    if not lemmas:
        needed = [each for each in needed if not each.startswith(_LEMMATIZER_PACKAGE_PREFIX)]
    for kind, name in named:
        if kind == "@tokenizers" and name.startswith("spacy."):
            needed += _TOKENIZER_PACKAGES.get(name.split(".")[1], [])
        elif kind == "segmenter" and name in _CHINESE_SEGMENTER_PACKAGES:
            needed.append(_CHINESE_SEGMENTER_PACKAGES[name])
        elif kind == "factory" and name in _FACTORY_PACKAGES:
            needed.append(_FACTORY_PACKAGES[name])
    _require_installed(f"{folder}: this pipeline", needed)

    lang = str(read_meta(folder)["lang"])
    if unknown := sorted({name for kind, name in named if not _is_registered(kind, name, lang)}):
        raise ResourceError(
            f"{folder}: this pipeline uses {printable(', '.join(unknown))}, which no installed package "
            "provides. Install the package that came with it, or give another --parser."
        )


def _require_installed(subject: str, requirements: Iterable[str]) -> None:
    missing: dict[str, str] = {}
    for text in requirements:
        try:
            requirement = Requirement(text)
        except InvalidRequirement:
            continue
        applies = requirement.marker is None or requirement.marker.evaluate()
        if applies and not _is_installed(requirement.name):
            missing.setdefault(canonicalize_name(requirement.name), str(requirement))
    if missing:
        extra = next((name for name, packages in EXTRAS.items() if missing.keys() <= set(packages)), None)
        install = [f"wordkiln[{extra}]"] if extra else missing.values()
        raise ResourceError(f"{subject} needs {', '.join(missing)}. Run: pip install {shlex.join(install)}")


def _is_installed(package: str) -> bool:
    # Any version passes: a pipeline's pins are often narrower than what works.
    try:
        importlib.metadata.distribution(package)
    except importlib.metadata.PackageNotFoundError:
        return False
    return True


def _is_registered(kind: str, name: str, lang: str) -> bool:
    is_usual = name in _USUAL_FACTORIES if kind == "factory" else name.startswith("spacy.")
    if is_usual or kind == "segmenter":
        return True
    import spacy

    if kind != "factory":
        return bool(spacy.util.registry.has(kind.removeprefix("@"), name))
    # Making a Language loads the components that other packages offer.
    spacy.blank("xx")
    return any(spacy.util.registry.has("factories", each) for each in (name, f"{lang}.{name}"))
