import pytest

from wordkiln.models.wordnet.forms import FormIndex, WordForms
from wordkiln.models.wordnet.lexicon import load_wordnet

SAME = {
    "en": "cloud:clouds city:cities goose:geese run:running bake:baked runs:ran happy:happiest colour:color "
    "ceasefire:cease-fire ice_cream:icecream organise:organizing theatre:theater foetus:fetus café:cafe",
    "pt": "nuvem:nuvens ação:ações animal:animais papel:papéis menino:menina falar:falando acção:ação "
    "óptimo:ótimo idéia:ideia guarda-chuva:guarda_chuva",
    "es": "nube:nubes canción:canciones",
}
DIFFERENT = {
    "en": "four:for teach:teacher happy:unhappy good:god ring:red sail:sailboat",
    "pt": "nuvem:névoa casa:casaco feliz:infeliz carro:caro",
    "es": "nube:nublado",
}


@pytest.mark.parametrize("lang", SAME)
def test_forms_of_one_word_find_each_other_and_no_other_word(lang):
    forms = load_wordnet(lang).forms if lang == "en" else WordForms(lang)
    same, different = ([pair.split(":") for pair in table[lang].split()] for table in (SAME, DIFFERENT))
    words = sorted({word for pair in same + different for word in pair})
    index = FormIndex(forms, words)

    def found(pairs):
        both_ways = pairs + [pair[::-1] for pair in pairs]
        return [[a, b] for a, b in both_ways if words.index(b) in index.forms_of(a)]

    assert found(same) == same + [pair[::-1] for pair in same]
    assert found(different) == []


def test_a_lemma_is_the_word_itself_or_an_irregular_base_or_the_longest_by_rule():
    forms = WordForms("en", [("geese", "goose")])
    known = {"hop", "hope", "goose", "glasses", "glass"}
    found = [forms.lemma(word, known) for word in ("hoping", "hopping", "geese", "glasses", "qqq")]
    assert found == ["hope", "hop", "goose", "glasses", None]
