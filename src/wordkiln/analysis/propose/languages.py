"""What `propose` knows of each language. One that has no row gets the defaults."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Language:
    # A word with any other letter is foreign. None allows all.
    letters: str | None = None
    # Whether a term's noun comes before its modifiers, as in "energia nuclear".
    is_head_first: bool = False
    # What ties a second noun to the first, as in "taxa de juro".
    links: tuple[str, ...] = ()
    # A verb's lemma has one of these, unless the lemmatiser has failed.
    verb_endings: tuple[str, ...] = ("",)
    # And some form of a real verb has one of these, which no noun's plural has.
    conjugated_endings: tuple[str, ...] = ("",)
    # A tagger takes many a rare word for an adverb, so one must end like an adverb.
    adverb_endings: tuple[str, ...] = ("",)
    # Endings that inflect other words, but make a new noun.
    noun_endings: tuple[str, ...] = ()
    # What makes a comparative of an adjective.
    comparative_endings: tuple[str, ...] = ()
    # A word with one of these is only a form of another word, or a verb with a pronoun.
    inflected_endings: tuple[str, ...] = ()
    # Old or regional spellings, beyond those of wordnet/forms.py: a pattern, and what stands for it today.
    spellings: tuple[tuple[str, str], ...] = ()
    # Letters that no respelling gains or loses: `troça` is not `troca`.
    distinct_letters: str = ""
    # What makes a modifier of any word, with a hyphen, as in "five-year" and "highest-grossing".
    free_prefixes: frozenset[str] = frozenset()
    # Words that go with any noun, and so make no term.
    free_modifiers: frozenset[str] = frozenset()
    # Nouns that go with any modifier.
    free_heads: frozenset[str] = frozenset()


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


LANGUAGES = {
    "en": Language(
        letters="abcdefghijklmnopqrstuvwxyzéèï",
        conjugated_endings=("ed", "ing"),
        adverb_endings=("ly", "wise", "wide", "ward", "wards"),
        noun_endings=("ing",),
        comparative_endings=("er", "r"),
        free_prefixes=_words(
            """one two three four five six seven eight nine ten eleven twelve twenty thirty hundred second
            third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth
            fifteenth sixteenth seventeenth eighteenth nineteenth twentieth most much more less lesser least
            best better highest higher lowest lower longest longer largest larger fastest ever then now
            great"""
        ),
        free_modifiers=_words(
            """other same such many much more most few fewer less least several various numerous certain own
            first second third fourth fifth sixth seventh eighth ninth tenth last next previous following
            former latter only entire whole overall total main major particular specific additional further
            new recent current present original future subsequent modern contemporary annual average multiple
            single actual so-called well-known best-known notable typical consecutive respective
            wide vast key younger older eldest youngest oldest larger smaller largest greater higher lower"""
        ),
        free_heads=_words(
            """century decade year month week day time part side half end number amount percent example kind
            type thing way use purpose reason version portion"""
        ),
    ),
    "pt": Language(
        letters="abcdefghijklmnopqrstuvwxyzáàâãçéêíóôõúü",
        is_head_first=True,
        links=("de",),
        verb_endings=("ar", "er", "ir", "por", "pôr"),
        conjugated_endings=("do", "da", "dos", "das", "ou", "eu", "iu", "va", "vam", "ia", "iam", "mos"),
        adverb_endings=("mente",),
        noun_endings=("a", "do"),
        inflected_endings=tuple(
            """íssimo íssima zinho zinha -me -te -se -nos -vos -lhe -lhes -o -a -os -as -lo -la -los -las
            -no -na -nas -lho -lha -mo -ma contigo vier disser quiser puder fizer trouxer puser souber tiver
            houver couber üiu""".split()  # noqa: SIM905
        ),
        distinct_letters="çãõ",
        spellings=(("ou", "oi"), (r"([bcdfglmnpt])\1", r"\1"), ("ph", "f"), ("th", "t"), ("y", "i")),
        free_modifiers=_words(
            """outro mesmo próprio tal certo vário diverso primeiro segundo terceiro último próximo anterior
            seguinte passado inteiro todo novo atual actual presente futuro recente principal único
            específico concreto"""
        ),
        free_heads=_words(
            """século década ano mês semana dia hora minuto vez parte lado fim número espécie tipo coisa
            cousa modo maneira par ar falta matéria termo nível instante gesto pedaço pedacinho"""
        ),
    ),
}


def language_of(code: str) -> Language:
    return LANGUAGES.get(code, Language())
