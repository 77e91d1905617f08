import pytest

from wordkiln.resources import wordnet


@pytest.mark.parametrize(
    ("lang", "file", "lemmas", "words"),
    [
        ("zh", "cow/wn-data-cmn", ["美丽+的", "慢慢+地", "法+语", "C++"], ["美丽", "慢慢", "法语", "c++"]),
        ("ja", "jpn/wn-data-jpn", ["勉強+する", "静か+な", "犬"], ["勉強", "静か", "犬"]),
        ("he", "heb/wn-data-heb", ["כֶּלֶב", "!שָׁלוֹם", "GAP!"], ["כלב", "שלום"]),
        ("ar", "arb/wn-data-arb", ["كِتَاب", "مُعَلِّم"], ["كتاب", "معلم"]),
        ("it", "ita/wn-data-ita", ["GAP!", "PSEUDOGAP!", "Città del Capo", "gap"], ["città_del_capo", "gap"]),
    ],
)
def test_lemmas_are_spelt_as_in_texts(tmp_path, monkeypatch, lang, file, lemmas, words):
    path = tmp_path / f"{file}.tab"
    path.parent.mkdir()
    path.write_text("".join(f"00001740-s\tlemma\t{lemma}\n" for lemma in lemmas), encoding="utf-8")
    monkeypatch.setattr(wordnet, "find_nltk_data", lambda resource: tmp_path)
    assert wordnet.omw_lemmas(lang) == {"00001740-a": words}
