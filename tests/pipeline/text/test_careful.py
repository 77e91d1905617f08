"""The sentences and tokens of `--clean careful`, beside those of `--clean berlitz`."""

import pytest
from helpers import sentences_of, split

from wordkiln.pipeline.splitting.losses import loss_warning
from wordkiln.pipeline.text.cleaning.hyphens import join_broken_words
from wordkiln.settings import FirstReading


@pytest.fixture
def split_text(tmp_path):
    def run(text, **settings):
        (tmp_path / "a.txt").write_text(text, encoding="utf-8")
        return split(tmp_path / "a.txt", **settings)

    return run


@pytest.mark.parametrize(
    ("lang", "text", "tokens"),
    [
        ("en", "Both CD8+ (and Na+), C++ or C#.", "Both CD8+ ( and Na+ ) , C++ or C# ."),
        ("en", "Pure dibenz[a,h]anthracene binds [Mg2+].", "Pure dibenz[a,h]anthracene binds [ Mg2+ ] ."),
        ("en", "we won👩🏽‍🚀🇧🇷🇵🇹1️⃣ #KilnLife, #1", "we won 👩🏽‍🚀 🇧🇷 🇵🇹 1️⃣ #KilnLife , # 1"),
        ("en", "See https://a.org/c++#top or a+@b.org", "See https://a.org/c++#top or a+@b.org"),
        ("pt", "A Profa. Ana leu a pág. 3.", "A Profa. Ana leu a pág. 3 ."),
        ("zh", "我们在北京大学学习，见https://a.cn/b。", "我们 在 北京大学 学习 ， 见 https://a.cn/b 。"),
        ("zh", "我们 在 北京 大学 学 习 。", "我们 在 北京 大学 学 习 。"),
        ("zh", "我们在北京学习 你们在上海工作", "我们 在 北京 学习 你们 在 上海 工作"),
        ("zh", "他说：“我们走吧。”", '他 说 ： " 我们 走 吧 。 "'),
    ],
)
def test_tokens(split_text, lang, text, tokens):
    assert sentences_of(split_text(text, lang=lang)[0].tokens) == [tokens.split()]


def test_the_cleaning_does_not_choose_the_tokens_or_the_sentence_ends(split_text):
    def tokens(text, **settings):
        return sentences_of(split_text(text, clean="berlitz", min_tokens=1, **settings)[0].tokens)

    assert tokens("CD8+ [sic] #Kiln") == [["CD8+", "#Kiln"]]
    assert tokens("我们学习", lang="zh") == [["我们", "学习"]]
    assert tokens("Veio a Profa. Ana", lang="pt") == [["Veio", "a", "Profa.", "Ana"]]
    assert tokens("CD8+ #Kiln", kind=FirstReading) == [["CD8", "+", "#", "Kiln"]]
    assert tokens("我们学习", lang="zh", kind=FirstReading) == [list("我们学习")]


@pytest.mark.parametrize(
    ("lang", "sentences"),
    [
        ("pt", ["O Des. Pinto e a Sra. Rosa leram o art. 5 e a fl. 9.", "Depois saíram da sala."]),
        ("pt", ['"Onde fica o forno?", quis saber o Ten. Dias.', "Quem sabe? - disse ela."]),
        ("en", ["Sgt. Stone showed Fig. 2 to Capt. Reed.", "They both like art.", "It is a ripe fig."]),
    ],
)
def test_a_sentence_goes_on_after_an_abbreviation_or_a_quoted_question(split_text, lang, sentences):
    assert split_text(" ".join(sentences), lang=lang)[0].texts == sentences


@pytest.mark.parametrize(
    ("lang", "text", "joined"),
    [
        ("en", "tempera-\ntures, TEMPERA-\nTURES", "temperatures, TEMPERATURES"),
        ("en", "self-\nmade, clay-\nbased, half\u00ad\nway", "self-made, clay-based, halfway"),
        ("en", "Anglo-\nSaxon, 20-\nfold, e-\nmail", "Anglo-Saxon, 20-fold, e-mail"),
        ("en", "state-of-\nthe-art, run-\nof-the-mill", "state-of-the-art, run-of-the-mill"),
        ("en", "co-\nop, a co-op, self-\nish, selfish", "co-op, a co-op, selfish, selfish"),
        ("en", "salt-\nglazed with salt, so glazed", "salt-glazed with salt, so glazed"),
        ("pt", "couve-\n-flor, disse-\nlhe, cerâ-\nmica", "couve-flor, disse-lhe, cerâmica"),
        ("en", "co-\nop re-\nfire co-op re-fire dew-\nwet", "co-op re-fire co-op re-fire dew-wet"),
    ],
)
def test_a_word_broken_over_two_lines(lang, text, joined):
    assert join_broken_words(text, lang) == joined


@pytest.mark.parametrize("clean", ["careful", "berlitz"])
@pytest.mark.parametrize("marks", ["\u0301\u0316", "\u0f73"])
def test_a_huge_word_of_combining_marks_is_dropped(split_text, clean, marks):
    sentences, tally = split_text(f"It went on a{marks * 200_000} and stopped.", clean=clean)
    assert sentences.texts == ["It went on and stopped."]
    assert tally["dropped.spans.over 500 characters without a space"] == 1


@pytest.mark.parametrize(("min_tokens", "kept"), [(1, 3), (4, 2), (6, 1)])
def test_min_tokens(split_text, min_tokens, kept):
    sentences, tally = split_text("Yes\nIt is hot.\nThe kiln is very hot.", min_tokens=min_tokens)
    assert len(sentences.texts) == kept
    assert tally.get(f"dropped.sentences.under {min_tokens} tokens", 0) == 3 - kept


@pytest.mark.parametrize(
    ("text", "clean", "warning"),
    [
        (
            "Hot clay pots\nIt is very hot.",
            "careful",
            "46% of the text was dropped, mostly in sentences of under 4",
        ),
        ("It is [as the potter says] hot.", "berlitz", "give --clean careful"),
        (f"It is {'o' * 600} hot.", "careful", "long runs without a space"),
    ],
)
def test_a_large_loss_is_told_with_its_reason(split_text, text, clean, warning):
    assert warning in loss_warning(split_text(text, clean=clean)[1], min_tokens=4)


def test_markup_and_small_losses_give_no_warning(split_text):
    text = "Yes\nThe kiln is very hot.{{cite|" + "a " * 99 + "}}<script>" + "b " * 99 + "</script>"
    assert loss_warning(split_text(text)[1], min_tokens=4) is None
    assert loss_warning({"sentences": 3}, min_tokens=4) is None
