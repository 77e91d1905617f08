"""A language's function words, as spaCy lists them."""

from importlib import import_module


def stop_words(lang: str) -> set[str]:
    """None for a language that spaCy lacks. Only the list is read, since a tokenizer may need a package."""
    try:
        return set(import_module(f"spacy.lang.{lang}.stop_words").STOP_WORDS)
    except ImportError:
        return set()
