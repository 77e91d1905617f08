import pytest

from wordkiln.errors import InputError, NotCorpusError
from wordkiln.pipeline.inputs.detection import detect_format
from wordkiln.settings import Reading

TEXTS = {
    "verse": "\tRed clay,\n\tgrey ash,\n\nslow fire,\ncold dawn\n",
    "tokenised": "<s> the kiln , at 1200 degrees , was hot . </s>\n" * 5,
    "short lines": "yes\nno way\nok\n2 pm\nfine\n",
    "Chinese": "窑火在黎明点燃。\n烧了一整天\n第二天开窑，陶器完好。\n",
    "Thai": "เตาเผาถูกจุดตอนรุ่งสาง\nมันไหม้ทั้งวัน\n",
    "Hindi": "भट्ठा भोर में जलाया गया।\nवह दिन भर जला\n",
    "Arabic": "أشعل الفرن عند الفجر\nواحترق طوال اليوم\n",
    "figures": "Sales rose 4.5 % to 1,200 in 2019 , from 1,148 in 2018 .\n" * 5,
    "labelled": "pos\tThe glaze is lovely\nneg\tThe lid does not fit\n" * 3,
    "contents first": "".join(f"{n} .... {9 * n}\n" for n in range(20)) + "It was lit at dawn.\n" * 20,
    "leftover tags": "<p>The kiln was <b>lit</b> at dawn.</p>\n",
    "chat": "<ann> is it lit\n<bo> yes\n",
    "Markdown": "# Kilns\n\n- [one](http://a.example)\n\nThey are *very* hot.\n",
}
OTHERS = {
    "markup": "<DOC>\n<DOCNO>1</DOCNO>\n<TEXT>The kiln was lit at dawn.</TEXT>\n</DOC>\n",
    "vectors": "2 3\nkiln 0.1 -0.2 1e-05\npot 0.3 0.25 0.5\n",
    "table of words": "kiln\tNOUN\nburn\tVERB\n",
    "table of words or numbers": "the 90\nof 80\nkiln 7\npot 6\nash 5\nclay 5\n",
    "table of words or": "1\thttp://a.example/1\t2021-03-04\n2\thttp://a.example/2\t2021-03-05\n",
    "a table": "1\t1999\tIt was lit at dawn.\n2\t2000\tIt burned all day.\n3\t2001\tIt is cold now.\n",
    "code": "{\\rtf1 The kiln was lit at dawn.}",
    "not text": "\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\1\0",
    "one JSON object": '{\n "name": "kilns"\n}',
}


def format_of(tmp_path, text, name="a.txt", saved_as="utf-8", **settings):
    (tmp_path / name).write_text(text, encoding=saved_as)
    return detect_format(tmp_path / name, Reading(**settings)).name


@pytest.mark.parametrize("kind", TEXTS)
def test_real_text_of_any_kind_is_prose(tmp_path, kind):
    assert format_of(tmp_path, TEXTS[kind]) in ("text", "wrapped")


@pytest.mark.parametrize("kind", OTHERS)
def test_what_is_not_prose_is_named_unless_the_format_is_given(tmp_path, kind):
    with pytest.raises(NotCorpusError, match=rf"a\.txt: .*{kind}"):
        format_of(tmp_path, OTHERS[kind])
    assert format_of(tmp_path, OTHERS[kind], format="text") == "text"


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be", "cp1251"])
def test_text_in_another_encoding_is_an_error_and_never_left_out(tmp_path, encoding):
    with pytest.raises(InputError, match="--encoding") as raised:
        format_of(tmp_path, "Печь зажгли на рассвете.\n" * 9, saved_as=encoding)
    assert not isinstance(raised.value, NotCorpusError)


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("notes.csv.txt", "It was lit, they say, at dawn.\n", "text"),
        ("a.CSV.001", "text\nIt was lit.\n", "csv"),
        ("no-suffix", "id,text\n1,It was lit at dawn.\n", "csv"),
    ],
)
def test_a_table_is_known_by_its_last_suffix_or_its_header(tmp_path, name, text, expected):
    assert format_of(tmp_path, text, name) == expected
