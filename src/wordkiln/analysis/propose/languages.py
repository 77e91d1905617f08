"""What `propose` knows of each language. One that has no row gets the defaults."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Language:
    # A word with any other letter is foreign. None allows all.
    letters: str | None = None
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


LANGUAGES = {
    "en": Language(
        letters="abcdefghijklmnopqrstuvwxyzéèï",
        conjugated_endings=("ed", "ing"),
        adverb_endings=("ly", "wise", "wide", "ward", "wards"),
        noun_endings=("ing",),
        comparative_endings=("er", "r"),
    ),
    "pt": Language(
        letters="abcdefghijklmnopqrstuvwxyzáàâãçéêíóôõúü",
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
    ),
}


def language_of(code: str) -> Language:
    return LANGUAGES.get(code, Language())
