"""Abbreviations that spaCy's lists lack, and that Punkt cannot learn from a small sample."""

from typing import NamedTuple, Self

# A name follows each of these, so with a capital it never ends a sentence.
_TITLES = {
    "en": "Mr Mrs Ms Messrs Dr Prof Rev Hon Gen Col Maj Capt Lt Sgt Cpl Adm Cmdr Gov Sen Rep Pres Mt Fr",
    "pt": "Sr Sra Srs Sras Srta Dr Dra Drs Dras Prof Profa Profs Eng Arq Exmo Exma Exmos Ilmo Ilma Revmo "
    "Dep Sen Gov Pres Min Des Rel Adv Cel Gen Gal Maj Cap Ten Sgt Alm Brig Cmte Pe Fr Mons Sto Sta Av Pça",
    "es": "Sr Sra Sres Srta Dr Dra Prof Profa Lic Ing Arq Dña Excmo Excma Gral Cnel Tte Mons Sto Sta Avda",
    "fr": "MM Mme Mlle Dr Pr Mgr Ste",
    "de": "Dr Prof Hr Fr Frl Dipl Ing",
    "it": "Sig Sigg Dott Dr Prof Avv Ing Arch Geom Rag On Sen Mons",
}
# These end no sentence if a number or a small letter follows.
_SHORT_FORMS = {
    "en": "approx cf ch eq eqs fig figs pp ref refs sec vol vols vs viz al ca ibid",
    "pt": "fl fls art arts inc pág págs pp cap caps vol vols núm proc doc docs séc sécs cf ed fig tel "
    "aprox apto ltda cia obs op cit ref",
    "es": "art arts pág págs pp cap vol núm fig tel aprox cf ed",
    "fr": "art chap cf éd env fig pp vol",
    "de": "abb abs bd bzw ca nr vgl",
    "it": "art artt cap cfr fig pag pagg vol",
}
# Also words, so that their full stop may be a sentence's.
_WORDS = {"art", "cap", "fig", "figs", "sec", "ref", "refs", "doc", "docs", "vol", "al", "ed", "tel", "cia"}


class Abbreviations(NamedTuple):
    """Each with its full stop."""

    titles: frozenset[str]
    short_forms: frozenset[str]

    @classmethod
    def of(cls, lang: str) -> Self:
        short_forms = _SHORT_FORMS.get(lang, "").split()
        return cls(
            titles=frozenset(f"{title}." for title in _TITLES.get(lang, "").split()),
            short_forms=frozenset(f"{form}." for word in short_forms for form in (word, word.title())),
        )

    @property
    def tokens(self) -> list[str]:
        """Those that are one token with their full stop."""
        return sorted(self.titles | {form for form in self.short_forms if form[:-1].lower() not in _WORDS})
