"""Finds text that is not in the run's language, with the Compact Language Detector 2."""

from collections.abc import Mapping

import pycld2

from wordkiln.errors import SettingsError
from wordkiln.settings.base import listed

from ..tally import CHECKED_CHARACTERS, FOREIGN_CHARACTERS, KEPT_CHARACTERS, Tally

# The detector is often wrong about fewer bytes of letters than this.
_LEAST_BYTES = 50
# Text is in a language that has more of it than this.
_MAJORITY_PERCENT = 50
# Of a corpus: the share in other languages that is worth a warning, and that of one that it names.
_NOTABLE_SHARE, _NAMED_SHARE = 0.02, 0.001
_NAMED_LANGUAGES = 3

# The detector's codes that are not today's.
_CODES = {"iw": "he", "jw": "jv", "zh-Hant": "zh"}
# A run in one of these takes the others for its own language, since the detector confuses them.
_CLOSE_LANGUAGES = [{"bs", "hr", "sr"}, {"id", "ms"}, {"nb", "nn", "no"}, {"fil", "tl"}]
_DETECTED = {code: name for name, code in pycld2.LANGUAGES if name in pycld2.DETECTED_LANGUAGES}
_NAMES: dict[str, str] = {code: name.replace("_", " ").title() for code, name in _DETECTED.items()}
_NAMES |= {"he": "Hebrew", "jv": "Javanese", "nn": "Nynorsk"}


class LanguageCheck:
    """Counts a run's text in other languages. In a language that the detector lacks, it finds none."""

    def __init__(self, lang: str) -> None:
        self._lang = lang
        close = next((group for group in _CLOSE_LANGUAGES if lang in group), {lang})
        # As the detector writes them.
        self._own = {code for code in _DETECTED if _CODES.get(code, code) in close}
        self._hint = lang if lang in self._own else min(self._own, default=None)

    def require_known(self) -> None:
        if not self._own:
            raise SettingsError(
                f"--only-lang: the language identifier does not know {self._lang!r}. Give --no-only-lang."
            )

    def __call__(self, text: str, tally: Tally) -> str | None:
        """The name of the text's language, if that is clearly another."""
        tally[CHECKED_CHARACTERS] += len(text)
        code = self._other_language(text) if self._own else None
        if code is None:
            return None
        tally[f"{FOREIGN_CHARACTERS}.{code}"] += len(text)
        return _NAMES.get(code, code)

    def _other_language(self, text: str) -> str | None:
        try:
            _, letter_bytes, found = pycld2.detect(text, isPlainText=True, hintLanguage=self._hint)
        except pycld2.error:
            # It refuses control characters and noncharacters.
            return None
        _, likeliest, percent, _ = found[0]
        is_clear = letter_bytes >= _LEAST_BYTES and likeliest in _DETECTED and percent > _MAJORITY_PERCENT
        return _CODES.get(likeliest, likeliest) if is_clear and likeliest not in self._own else None


def other_languages(counts: Mapping[str, int]) -> dict[str, float]:
    """Their shares of the split stage's text by code, the largest first, if together they have over 2%."""
    # The shards of an earlier release were not checked.
    total = max(counts.get(CHECKED_CHARACTERS, 0), counts.get(KEPT_CHARACTERS, 0), 1)
    prefix = f"{FOREIGN_CHARACTERS}."
    shares = {
        key.removeprefix(prefix): count / total for key, count in counts.items() if key.startswith(prefix)
    }
    if sum(shares.values()) <= _NOTABLE_SHARE:
        return {}
    ranked = sorted(shares, key=lambda code: (-shares[code], code))
    return {code: shares[code] for code in ranked if shares[code] >= _NAMED_SHARE}


def describe_languages(shares: Mapping[str, float]) -> str:
    named = [f"{_NAMES.get(code, code)} ({share:.1%})" for code, share in shares.items()][:_NAMED_LANGUAGES]
    return f"{sum(shares.values()):.1%} of the text is in another language: {listed(named)}."


def language_warning(shares: Mapping[str, float], is_left_out: bool) -> str | None:
    """What to tell a user of the `other_languages`."""
    if not shares:
        return None
    advice = "It was left out." if is_left_out else "--only-lang leaves it out."
    code, largest = next(iter(shares.items()))
    if largest > 1 / 2:
        advice += f" If {_NAMES.get(code, code)} is the corpus's language, give --lang {code}."
    return f"{describe_languages(shares)} {advice}"
