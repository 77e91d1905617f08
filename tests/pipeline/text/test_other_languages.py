import json

import pytest
from helpers import command, conllu_of

import wordkiln
from wordkiln.errors import SettingsError, TrainingError
from wordkiln.pipeline.splitting.languages import LanguageCheck, language_warning, other_languages
from wordkiln.pipeline.tally import Tally

ENGLISH = "The potter fired the kiln before dawn, and the whole village came to watch the smoke rise."
FRENCH = "Le potier a allumé le four avant l'aube, et tout le village est venu regarder monter la fumée."
CHINESE = "陶工在天亮之前点燃了窑炉，全村的人都来看烟慢慢升起。"
HEBREW = "הקדר הדליק את הכבשן לפני עלות השחר, וכל הכפר בא לראות את העשן עולה."
NORWEGIAN = "Pottemakeren fyrte opp ovnen før daggry, og hele landsbyen kom for å se røyken stige."


@pytest.mark.parametrize(
    ("lang", "text", "found"),
    [
        ("en", ENGLISH, None),
        ("en", FRENCH, "French"),
        ("en", CHINESE, "Chinese"),
        ("en", HEBREW, "Hebrew"),
        ("fr", ENGLISH, "English"),
        ("he", HEBREW, None),
        ("nb", NORWEGIAN, None),
        ("zh", CHINESE, None),
        ("en", "C'est la vie.", None),
        ("en", f"{ENGLISH} {FRENCH} The bowls came out of it whole, and they were sold at the fair.", None),
        ("en", "12 345 678 " * 20, None),
        ("en", f"{ENGLISH}\uffff", None),
        ("lij", FRENCH, None),
    ],
)
def test_only_text_that_is_clearly_in_another_language_is_named(lang, text, found):
    assert LanguageCheck(lang)(text, Tally()) == found


def shares_of(*texts):
    check, tally = LanguageCheck("en"), Tally()
    for text in texts:
        check(text, tally)
    return other_languages(tally)


def test_two_percent_is_worth_a_warning():
    assert language_warning(shares_of(FRENCH, *[ENGLISH] * 60), is_left_out=False) is None
    share = len(FRENCH) / (len(FRENCH) + 40 * len(ENGLISH))
    assert shares_of(FRENCH, *[ENGLISH] * 40) == {"fr": pytest.approx(share)}
    assert "give --lang fr" in language_warning(shares_of(FRENCH), is_left_out=False)


@pytest.fixture
def run(scheduler, tmp_path):
    def split(text, name="a.txt", until="split", **options):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return wordkiln.run(tmp_path / name, tmp_path / "run", until=until, scheduler=scheduler, **options)

    return split


MIXED = "\n\n".join([ENGLISH, FRENCH, ENGLISH, CHINESE, ENGLISH, "Yes."])


def texts_of(status):
    return [sentence.text for sentence in wordkiln.open(status.folder).sentences()]


def test_a_run_names_other_languages_and_keeps_them(run, messages):
    status = run(MIXED)
    assert texts_of(status) == [ENGLISH, FRENCH, ENGLISH, ENGLISH]
    assert status.dropped["sentences"] == {"in another language, under 4 tokens": 1, "under 4 tokens": 1}
    assert any("French (23.9%) and Chinese (6.6%). --only-lang leaves it out." in each for each in messages)
    assert "French (23.9%)" in command("status", status.folder).stdout
    assert list(json.loads(command("status", status.folder, "--json").stdout)["other_languages"]) == [
        "fr",
        "zh",
    ]


def test_only_lang_leaves_them_out(run):
    status = run(MIXED, only_lang=True)
    assert texts_of(status) == [ENGLISH] * 3
    assert status.dropped["paragraphs"] == {"in Chinese": 1, "in French": 1}


def test_only_lang_leaves_out_a_treebanks_sentences(run):
    def flat(text):
        first, *others = text.split()
        return " ".join([f"{first}/0/root", *(f"{word}/1/dep" for word in others)])

    status = run(conllu_of(flat(FRENCH), flat(ENGLISH)), "a.conllu", only_lang=True)
    assert [each.words for each in wordkiln.open(status.folder).sentences()] == [ENGLISH.split()]
    assert (status.read, status.dropped["sentences"]) == (2, {"in French": 1})


def test_only_lang_is_refused_for_a_language_that_the_identifier_lacks(run):
    with pytest.raises(SettingsError, match="does not know 'lij'"):
        run(MIXED, lang="lij", only_lang=True)


def test_a_corpus_of_numbers_is_told_of_keep_numbers(run):
    with pytest.raises(TrainingError, match="--keep-numbers"):
        run("11 12 13 14 15\n\n" * 20, format="text", model="skipgram", until="train")
