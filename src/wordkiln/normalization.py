"""The one mapping from a token to its vocabulary entry, for training and for look-ups alike."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, Self

_NUMBER = re.compile(r"[-+]?[.,]?\d+(?:[.,:/-]\d+)*\.?")
_EMAIL = re.compile(r"(?:mailto:)?[\w.%+'-]+@[\w-]+(?:\.[\w-]+)+")
_URL = re.compile(
    r"""
      (?: [a-z][a-z0-9+]*:// | www\d?\. ) \S+       # "https://kiln.io", "www.kiln.io"
    # Without those, only the commonest endings tell an address from a missing space, as in "end.The".
    | [\w-]+ (?:\.[\w-]+)*
      \. (?: com | org | net | edu | gov | info | co\.uk | ac\.uk )
      (?:\.[a-z]{2})? (?:[/:?]\S*)?                 # "forno.com.br/a"
    """,
    re.VERBOSE,
)
# Azerbaijani, Crimean Tatar, Gagauz and Turkish.
_DOTLESS_I_LANGUAGES = ("az", "crh", "gag", "tr")
# The values of `Manifest.rules`.
FIRST_RULES, LATEST_RULES = 1, 2


@dataclass(frozen=True, kw_only=True)
class WordRule:
    """Turns a token into a word of the vocabulary. The defaults are the rule of release 0.1.0.

    Words are lower-cased. Numbers become `0`, e-mail addresses `EMAIL` and URLs `URL`, and spaces `_`.
    """

    keep_case: bool = False
    keep_numbers: bool = False
    # Whether `I` is the capital of `ı`, and `İ` that of `i`, as in Turkish.
    dotless_i: bool = False

    def normalize(self, token: str) -> str:
        lower = self.lower(token)
        word = unicodedata.normalize("NFC", token) if self.keep_case else lower
        if lower.isalpha():
            return word
        if _NUMBER.fullmatch(lower):
            return word if self.keep_numbers else "0"
        if _EMAIL.fullmatch(lower):
            return "EMAIL"
        if _URL.fullmatch(lower):
            return "URL"
        # Phrases and treebanks have spaces in a word; the text formats of word2vec and word2vecf cannot.
        return "_".join(word.split()) or "_"

    @property
    def placeholders(self) -> dict[str, re.Pattern[str]]:
        """The words that stand for a whole kind of token, each with the pattern of its tokens."""
        addresses = {"URL": _URL, "EMAIL": _EMAIL}
        return addresses if self.keep_numbers else addresses | {"0": _NUMBER}

    def lower(self, text: str) -> str:
        """In the language's lower case, with composed accents."""
        if self.dotless_i:
            text = unicodedata.normalize("NFC", text).replace("İ", "i").replace("I", "ı")
        return unicodedata.normalize("NFC", text.lower())


PLAIN_RULE = WordRule()
normalize = PLAIN_RULE.normalize


@dataclass(frozen=True, kw_only=True)
class WordSettings:
    """All that decides which words a run's sentences give. The defaults are those of release 0.1.0."""

    lang: str
    # Whether the words are lemmas, and not forms.
    lemmas: bool = False
    clean: str = "berlitz"
    keep_case: bool = False
    keep_numbers: bool = False
    # Where the run's phrases are from, if it has any.
    phrases: str | None = None
    rules: int = FIRST_RULES

    @classmethod
    def of(cls, recorded: Mapping[str, Any]) -> Self:
        """From a product's settings. A record lacks those that came after it was made."""
        return cls(**{field.name: recorded[field.name] for field in fields(cls) if field.name in recorded})

    @property
    def has_first_rules(self) -> bool:
        """Whether a parser's pieces stay apart, TIGER's labels are unknown, and `I` is always `i`."""
        return self.clean == "berlitz" and self.rules == FIRST_RULES

    @property
    def rule(self) -> WordRule:
        return WordRule(
            keep_case=self.keep_case,
            keep_numbers=self.keep_numbers,
            dotless_i=not self.has_first_rules and self.lang in _DOTLESS_I_LANGUAGES,
        )


def is_punctuation(word: str) -> bool:
    return not word[:1].isalnum() and all(unicodedata.category(char)[0] == "P" for char in word)
