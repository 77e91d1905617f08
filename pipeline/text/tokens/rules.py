"""A language's rules for tokens. They are spaCy's, kept in the cache, since importing spaCy is slow."""

import json
import re
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from typing import Any, NamedTuple

from wordkiln.cache import cache_path
from wordkiln.errors import ResourceError
from wordkiln.formats.atomic import write_json

_FORMAT = 1
MATCHERS = {
    "prefix": "prefix_search",
    "suffix": "suffix_search",
    "infix": "infix_finditer",
    "token": "token_match",
    "url": "url_match",
}


class TokenRules(NamedTuple):
    lang: str
    # Each with its tokens: "cannot" is "can" and "not".
    special_cases: dict[str, list[str]]
    # The regular expressions that the language has of those in `MATCHERS`, with their flags.
    patterns: dict[str, tuple[str, int]]

    def compiled(self, name: str) -> re.Pattern[str]:
        """One that never matches stands in for any that the language lacks."""
        return re.compile(*self.patterns.get(name, ("(?!)", 0)))


@cache
def token_rules(lang: str) -> TokenRules | None:
    """None for a language such as Japanese, whose words a segmenter finds."""
    try:
        path = cache_path(f"token-rules/{lang}-spacy-{version('spacy')}-{_FORMAT}.json")
    except ResourceError:
        return _from_spacy(lang)
    with suppress(OSError, ValueError, TypeError):
        return TokenRules(**json.loads(path.read_bytes()))
    rules = _from_spacy(lang)
    if rules:
        with suppress(OSError):
            write_json(path, rules._asdict())
    return rules


def _from_spacy(lang: str) -> TokenRules | None:
    from .languages import blank_language

    return rules_of(blank_language(lang).tokenizer, lang)


def rules_of(tokenizer: Any, lang: str) -> TokenRules | None:
    """Those of one of spaCy's tokenizers, if it has such rules."""
    from spacy.attrs import IDS, intify_attrs
    from spacy.tokenizer import Tokenizer

    if type(tokenizer) is not Tokenizer:
        return None
    special_cases = {
        text: [form for token in tokens if (form := intify_attrs(token)[IDS["ORTH"]])]
        for text, tokens in tokenizer.rules.items()
    }
    # Unless a user's code has replaced it, each matcher is a method of a compiled pattern.
    methods = {name: getattr(tokenizer, attribute) for name, attribute in MATCHERS.items()}
    compiled: dict[str, Any] = {
        name: getattr(each, "__self__", None) for name, each in methods.items() if each
    }
    if not all(isinstance(each, re.Pattern) for each in compiled.values()):
        return None
    patterns = {name: (each.pattern, each.flags) for name, each in compiled.items()}
    return TokenRules(lang, special_cases, patterns)
