import pytest

from wordkiln.errors import InputError
from wordkiln.models.refining.lexicon_files import read_lexicon_file

BOTH = {("synonym", "big", "large"), ("synonym", "big", "huge"), ("antonym", "big", "small")}
LIKE = {("synonym", "big", "large"), ("synonym", "big", "huge"), ("synonym", "hot", "warm")}
UNLIKE = {("antonym", "big", "small"), ("antonym", "hot", "cold")}


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("a.tsv", "big\tlarge\tsynonym\nbig\thuge\tsynonym\nbig\tsmall\tantonym\n", BOTH),
        ("a.csv", "word1,word2,relation\nbig,large,Syn\nbig,huge,SYN\nbig,small,ant\n", BOTH),
        ("a.csv", "My list\n\nfirst;second;kind\nbig;large/huge;sinônimo\nbig;small;antônimo\n", BOTH),
        ("a.txt", "synonym big large\nsynonym big huge\nantonym big small\n", BOTH),
        ("a.txt", "big synonym large\nbig synonym huge\nbig antonym small\n", BOTH),
        ("a.csv", 'word,synonyms,antonyms\nbig,"large, huge",small\n', BOTH),
        ("a.csv", "word,,synonym,notes\nbig,,large/huge,checked\nhot,,warm,\n", LIKE),
        ("a.csv", "note,label,w1,w2\n,antonym,big,small\nsure,antonym,hot,cold\n", UNLIKE),
        ("ppdb.txt", "big large huge\nlonely\nhot warm\n", LIKE),
        ("synonyms.txt", "big: large, huge\nhot: warm\n", LIKE),
        ("synonyms.txt", "big, large, huge\nhot, warm\n", LIKE),
        ("wordnet_antonyms.txt", "# opposites\nbig small\nhot cold\n", UNLIKE),
        ("antonyms.txt", "en_big en_small\nen_hot en_cold\n", UNLIKE),
        ("a.csv", "word,antonym\nbig,small\nhot,cold\n", UNLIKE),
    ],
)
def test_each_layout_gives_its_pairs(tmp_path, name, text, expected):
    (tmp_path / name).write_text(text, encoding="utf-8")
    assert set(read_lexicon_file(tmp_path / name)) == expected


def test_a_relation_s_name_can_be_a_word_in_a_list(tmp_path):
    (path := tmp_path / "synonyms.txt").write_text(
        "contrary reverse opposite\nbig large huge\nhot warm mild\n"
    )
    assert ("synonym", "contrary", "opposite") in read_lexicon_file(path)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.tsv", "big\tlarge\tsynonym\ndog\tanimal\thypernym\n", "line 2: 'hypernym' is no known relation"),
        ("a.tsv", "dog\tanimal\thypernym\n", "'hypernym' is no known relation"),
        ("a.tsv", "big\tlarge\tsynonym\nhot\tcold\n", "line 2: is not two words and a relation"),
        ("a.tsv", "big\tlarge\t9.5\nbig\tsmall\t0.5\n", "ends in a number"),
        ("a.csv", "word,hypernym\ndog,animal\n", "neither synonyms nor antonyms"),
        ("synonyms-and-antonyms.txt", "big large\nbig small\n", "does not say which pairs"),
        ("a.txt", "\n", "has no pairs"),
    ],
)
def test_what_is_unclear_is_refused(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=message):
        read_lexicon_file(tmp_path / name)
