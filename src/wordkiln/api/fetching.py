"""`fetch`: bring resources into the cache ahead of a run."""

from pathlib import Path

from wordkiln.models.lexicon import lexicon_file
from wordkiln.resources.nltk_data import find_punkt_tab
from wordkiln.resources.pipelines import default_parser, find_pipeline
from wordkiln.settings import language_code


def fetch(*resources: str, lang: str = "en") -> dict[str, Path]:
    """Fetch `wordnet`, `punkt_tab` or spaCy pipelines by name, and say where each is.

    With no names, it fetches what a run in `lang` needs by default.
    """
    lang = language_code(lang)
    by_language = {"wordnet": lexicon_file, "punkt_tab": find_punkt_tab}
    return {
        name: by_language[name](lang) if name in by_language else find_pipeline(name)
        for name in resources or (default_parser(lang), "wordnet")
    }
