"""What the term finder knows of each language's grammar. One that has no row gets the defaults."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product

# The most words that agree in number: the head, and the modifiers after it.
_MOST_INFLECTED = 3
# The "a" of "vitamin a" has no plural, and "ms" is none.
_SHORTEST_NOUN = 3


@dataclass(frozen=True)
class TermRules:
    # Whether a term's noun comes before its modifiers, which then agree with it, as in "energias renováveis".
    is_head_first: bool = False
    # What ties a second noun to the first, as in "taxa de juro".
    links: frozenset[str] = frozenset()
    # A word that these often follow is a verb.
    articles: frozenset[str] = frozenset()
    # A word that often follows these is graded or a predicate, as `large` is and `nuclear` is not.
    degree_words: frozenset[str] = frozenset()
    # The ending of a singular, and that of its plural.
    endings: tuple[tuple[str, str], ...] = ()
    # A tagger takes a noun with this ending for a verb, as in "decision making".
    gerund_ending: str | None = None
    # Words that go with any noun, and so make no term.
    free_modifiers: frozenset[str] = frozenset()
    # The same, but also before a hyphen, as in "five-year" and "highest-grossing".
    free_prefixes: frozenset[str] = frozenset()
    # Nouns that go with any modifier.
    free_heads: frozenset[str] = frozenset()

    def head_place(self, words: Sequence[str]) -> int:
        return 0 if self.is_head_first else self._end_of_first_part(words) - 1

    def has_free_modifier(self, words: Sequence[str]) -> bool:
        # Where the head comes first, such a word may stand before it, and so in its place.
        head = None if self.is_head_first else self.head_place(words)
        return any(
            word in self.free_modifiers or word.partition("-")[0] in self.free_prefixes
            for place, word in enumerate(words)
            if place != head
        )

    def singulars(self, words: Sequence[str]) -> list[tuple[str, ...]]:
        """What the term may be in the singular, if it is a plural. Most of these are no words."""
        return self._inflected(words, self.singulars_of_word)

    def plurals(self, words: Sequence[str]) -> list[tuple[str, ...]]:
        """What the term may be in the plural. Most of these are no words."""
        return self._inflected(words, self._plurals_of_word)

    def singulars_of_word(self, word: str) -> list[str]:
        changes = self._by_last_letter.get(word[-1:], ())
        return [word.removesuffix(plural) + singular for singular, plural in changes if word.endswith(plural)]

    def _plurals_of_word(self, word: str) -> list[str]:
        return [
            word.removesuffix(singular) + plural
            for singular, plural in self.endings
            if word.endswith(singular)
        ]

    @cached_property
    def _by_last_letter(self) -> dict[str, list[tuple[str, str]]]:
        """The `endings`, by the plural's last letter."""
        letters = {plural[-1] for _, plural in self.endings}
        return {letter: [pair for pair in self.endings if pair[1][-1] == letter] for letter in letters}

    def _inflected(self, words: Sequence[str], inflect: Callable[[str], list[str]]) -> list[tuple[str, ...]]:
        head = self.head_place(words)
        if len(words[head]) < _SHORTEST_NOUN:
            return []
        if not self.is_head_first:
            return [(*words[:head], noun, *words[head + 1 :]) for noun in inflect(words[head])]
        end = min(self._end_of_first_part(words), _MOST_INFLECTED)
        modifiers = (inflect(word) or [word] for word in words[1:end])
        return [(*first_part, *words[end:]) for first_part in product(inflect(words[0]), *modifiers)]

    def _end_of_first_part(self, words: Sequence[str]) -> int:
        if self.links.isdisjoint(words):
            return len(words)
        return next((place for place in range(1, len(words)) if words[place] in self.links), len(words))


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _endings(text: str) -> tuple[tuple[str, str], ...]:
    return tuple((singular, plural) for singular, _, plural in (each.partition(":") for each in text.split()))


_PORTUGUESE_STEMS = """outr mesm própri cert vári divers primeir segund terceir últim próxim seguint
    passad inteir tod nov present futur recent únic específic concret"""
_LANGUAGES = {
    "en": TermRules(
        links=_words("of"),
        articles=_words("the a an its their our his"),
        degree_words=_words("very more most less too so quite highly relatively is are was were be"),
        gerund_ending="ing",
        endings=_endings(
            """:s s:ses x:xes z:zes ch:ches sh:shes o:oes y:ies sis:ses ex:ices ix:ices us:i pus:pora um:a
            rion:ria non:na ton:ta ma:mata a:ae man:men child:children foot:feet tooth:teeth mouse:mice
            lf:lves"""
        ),
        free_modifiers=_words(
            """other same such many much more most few fewer less least several various numerous certain own
            first second third fourth fifth sixth seventh eighth ninth tenth last next previous following
            former latter only entire whole overall total main major particular specific additional further
            new recent current present original future subsequent modern contemporary annual average multiple
            single actual so-called well-known best-known notable typical consecutive respective
            wide vast key younger older eldest youngest oldest larger smaller largest greater higher lower"""
        ),
        free_prefixes=_words(
            """one two three four five six seven eight nine ten eleven twelve twenty thirty hundred second
            third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth
            fifteenth sixteenth seventeenth eighteenth nineteenth twentieth most much more less lesser least
            best better highest higher lowest lower longest longer largest larger fastest ever then now
            great"""
        ),
        free_heads=_words(
            """century decade year month week day time part side half end number amount percent example kind
            type thing way use purpose reason version portion"""
        ),
    ),
    "pt": TermRules(
        is_head_first=True,
        links=_words("de do da dos das"),
        articles=_words("o os as um uma"),
        degree_words=_words("muito mais menos tão bastante bem é são era eram ser"),
        endings=_endings(
            ":s r:res z:zes s:ses ês:eses ão:ões ão:ães m:ns al:ais el:eis el:éis ol:óis il:is il:eis"
        ),
        free_modifiers=_words("tal tais anterior anteriores atual atuais actual actuais principal principais")
        | {
            stem + ending
            for stem in _PORTUGUESE_STEMS.split()
            for ending in ("o", "a", "os", "as", "e", "es")
        },
        free_heads=_words(
            """século década ano mês semana dia hora minuto vez parte lado fim número espécie tipo coisa
            cousa modo maneira par ar falta matéria termo nível instante gesto pedaço pedacinho"""
        ),
    ),
    "es": TermRules(is_head_first=True, links=_words("de del"), endings=_endings(":s :es z:ces ón:ones")),
    "fr": TermRules(is_head_first=True, links=_words("de du des"), endings=_endings(":s u:ux al:aux")),
    "it": TermRules(is_head_first=True, links=_words("di del della"), endings=_endings("o:i e:i a:e io:i")),
}


def term_rules(lang: str) -> TermRules:
    return _LANGUAGES.get(lang, TermRules())
