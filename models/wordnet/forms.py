"""Which words are only other forms of one word: its inflections and its respellings."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence

from rapidfuzz.distance import Levenshtein

from wordkiln.arrays import Arrays, packed_lines, unpacked_lines

_SHORTEST_BASE = 3
_LONGEST_ENDING = 5
_SHORTEST_LOOK_ALIKE = 4
_ACCENTS_AND_JOINERS = re.compile(r"[\u0300-\u036f _.'’-]")

# What spellings of one word differ in, each with its normal form. A text has a word on each line.
# A look-behind keeps short words apart, such as `four` and `for`. It comes last, where it costs least.
_RESPELLINGS = {
    "en": [
        (r"our(?<=\w{6})", "or"),
        (r"s(?=e|ing|ation)(?<=\w\w[iy]s)", "z"),
        (r"re(?=s?$)(?<=\w\w[bt]re)", "er"),
        (r"ence(?=s?$)(?<=\w{7})", "ense"),
        (r"ogue(?=s?$)(?<=\w{6})", "og"),
        (r"[ao]e(?=\w\w)", "e"),
        (r"ph", "f"),
    ],
    # The agreement of 1990 dropped silent consonants.
    "pt": [(r"[cp](?=[ct])", ""), (r"mn", "n")],
}
# A base form's ending, and an inflection's, both without accents.
_ENDINGS = {
    "en": ":s :es y:ies man:men :ed e:ed y:ied :ing e:ing ie:ying :est e:est y:iest y:ier "
    + " ".join(f"{letter}:{letter * 2}{end}" for letter in "bdglmnprt" for end in ("ed", "ing", "est")),
    "pt": ":s :es m:ns ao:oes ao:aes l:is il:is il:eis o:a o:as or:ora or:oras es:esa es:esas ao:a ao:ona "
    "r: r:m r:do r:da r:dos r:das r:ndo r:ram r:mos ar:ou ar:ava ar:ei er:eu er:ido er:ida er:ia ir:iu ir:e",
}
_PLURAL_ENDINGS = ":s :es"


class WordForms:
    """A language's rules. One that has none here gets plurals in -s, and respellings by accent or hyphen."""

    def __init__(self, lang: str, irregular: Sequence[Sequence[str]] = ()) -> None:
        self.lang, self.irregular = lang, irregular
        self._respellings = [(re.compile(old, re.MULTILINE), new) for old, new in _RESPELLINGS.get(lang, [])]
        self._plain_endings: dict[str, list[str]] = defaultdict(list)
        self._inflected_endings: dict[str, list[str]] = defaultdict(list)
        for rule in _ENDINGS.get(lang, _PLURAL_ENDINGS).split():
            plain, inflected = rule.split(":")
            self._plain_endings[inflected].append(plain)
            self._inflected_endings[plain].append(inflected)
        self._bases: dict[str, list[str]] = defaultdict(list)
        self._inflections: dict[str, list[str]] = defaultdict(list)
        for inflection, base in irregular:
            self._bases[inflection].append(base)
            self._inflections[base].append(inflection)

    def arrays(self) -> Arrays:
        return {"lang": packed_lines([self.lang]), "irregular": packed_lines(map(" ".join, self.irregular))}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "WordForms":
        [lang] = unpacked_lines(arrays["lang"])
        return cls(lang, [pair.split() for pair in unpacked_lines(arrays["irregular"])])

    def normalized_spellings(self, words: Iterable[str]) -> list[str]:
        """Each in a spelling that its respellings share, as `colour` and `color` or `e-mail` and `email`."""
        lines = [word.replace("\n", " ") for word in words]
        text = _plain("\n".join([*lines, ""]))
        for pattern, replacement in self._respellings:
            text = pattern.sub(replacement, text)
        return text.split("\n")[:-1]

    def bases(self, word: str) -> list[str]:
        """The word, and then whatever it could be an inflection of, whether or not that is a word."""
        regular = [] if word.endswith("ss") else _with_other_endings(word, self._plain_endings)
        return [word, *self._bases.get(word, ()), *(base for base in regular if len(base) >= _SHORTEST_BASE)]

    def lemma(self, word: str, known: Container[str]) -> str | None:
        """The word or its base among those `known`. By rule the longest wins: `hoping` is not from `hop`."""
        bases = [word, *self._bases.get(word, ()), *sorted(self.bases(word), key=len, reverse=True)]
        return next((base for base in bases if base in known), None)

    def inflections(self, base: str) -> list[str]:
        regular = _with_other_endings(base, self._inflected_endings) if len(base) >= _SHORTEST_BASE else []
        return [base, *self._inflections.get(base, ()), *regular]


class FormIndex:
    """Finds a word's forms in a list of words."""

    def __init__(self, forms: WordForms, words: Sequence[str]) -> None:
        self.rules = forms
        self._numbers: dict[str, list[int]] = {}
        for number, spelling in enumerate(forms.normalized_spellings(words)):
            self._numbers.setdefault(spelling, []).append(number)

    def forms_of(self, word: str) -> list[int]:
        """The numbers of the word itself, its respellings, its base form, and all their inflections."""
        forms = self.rules
        plain, *bases = forms.bases(_plain(word))
        if bases:
            # Only a base that is a word counts: `string` is no form of `str`.
            spelled = zip(bases, forms.normalized_spellings(bases), strict=True)
            bases = [base for base, spelling in spelled if spelling in self._numbers]
        spellings = forms.normalized_spellings(
            [form for base in [plain, *bases] for form in forms.inflections(base)]
        )
        return sorted({number for each in spellings for number in self._numbers.get(each, ())})


def look_alike(first: str, second: str) -> bool:
    """Whether two synonyms are one letter apart, as `grey` and `gray`: a respelling that follows no rule."""
    is_long = min(len(first), len(second)) >= _SHORTEST_LOOK_ALIKE
    return is_long and Levenshtein.distance(first, second, score_cutoff=1) <= 1


def _plain(text: str) -> str:
    return _ACCENTS_AND_JOINERS.sub("", unicodedata.normalize("NFD", text.lower()))


def _with_other_endings(word: str, replacements: Mapping[str, list[str]]) -> list[str]:
    cuts = range(len(word), max(len(word) - _LONGEST_ENDING, 1) - 1, -1)
    return [word[:cut] + ending for cut in cuts for ending in replacements.get(word[cut:], ())]
