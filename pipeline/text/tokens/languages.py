"""spaCy's languages, without a trained pipeline."""

import spacy
from spacy.language import Language

from wordkiln.errors import SettingsError


def blank_language(code: str) -> Language:
    """spaCy's rules for a language, or its multilingual ones where it has none."""
    try:
        spacy.util.get_lang_class(code)
    except ImportError:
        return spacy.blank("xx")
    try:
        return spacy.blank(code)
    except ImportError as error:
        raise SettingsError(f"spaCy's tokenizer for {code!r} needs another package: {error}") from error
