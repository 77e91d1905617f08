"""`fetch`: bring resources into the cache ahead of a run."""

from pathlib import Path

from wordkiln.models.evaluation.suite import Suite
from wordkiln.models.evaluation.wordnet_similarity import fetch_baseline
from wordkiln.models.wordnet.lexicon import wordnet_file
from wordkiln.progress import log
from wordkiln.resources.benchmarks import benchmark_path, default_benchmarks, listed_name
from wordkiln.resources.encoders import is_encoder
from wordkiln.resources.nltk_data import find_punkt_tab
from wordkiln.resources.pipelines import choose_default_parser, find_pipeline
from wordkiln.resources.wordnet import has_wordnet
from wordkiln.settings import language_code

_BY_LANGUAGE = {
    "wordnet": wordnet_file,
    "wordnet:path": fetch_baseline,
    "wordnet:wup": fetch_baseline,
    "punkt_tab": find_punkt_tab,
}


def fetch(*resources: str, lang: str = "en") -> dict[str, Path]:
    """Bring resources into the cache, and say where each is.

    Args:
        resources: `wordnet`, the baselines `wordnet:path` and `wordnet:wup`, `punkt_tab`, benchmarks,
            spaCy's pipelines or `hf:NAME`. With none, it fetches what a run in `lang` needs by default.
        lang: The language of the run, WordNet and Punkt.

    Example:
        >>> wordkiln.fetch("wordnet", "pt65", lang="pt")
    """
    lang = language_code(lang)
    return {name: _fetch_by_name(name, lang) for name in resources or _fetch_defaults(lang)}


def _fetch_defaults(lang: str) -> list[str]:
    """Returns the names to report. A run does without what its language lacks, so this does too."""
    Suite(lang).add_benchmarks(default_benchmarks(lang), must_fetch=False)
    names = []
    if parser := choose_default_parser(lang):
        names.append(parser)
    else:
        log.info("spaCy has no parser for %r, so none is fetched.", lang)
    if has_wordnet(lang):
        names.append("wordnet")
    else:
        log.info("The Open Multilingual Wordnet has no %r, so no WordNet is fetched.", lang)
    return names


def _fetch_by_name(name: str, lang: str) -> Path:
    if name in _BY_LANGUAGE:
        return _BY_LANGUAGE[name](lang)
    if is_encoder(name):
        from wordkiln.models.encoder import fetch_encoder

        return fetch_encoder(name)
    if listed_name(name):
        return benchmark_path(name)
    return find_pipeline(name)
