import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wordkiln.normalization import normalize
from wordkiln.pipeline.tally import Tally
from wordkiln.pipeline.text.cleaning.cleaner import clean_paragraphs


def clean(text, is_careful=False):
    return clean_paragraphs(text, Tally(), is_careful)


@pytest.mark.parametrize(
    ("raw", "cleaned"),
    [
        ('A <b>bold</b> <a href="x.html">link</a> here.', "A bold link here."),
        ("One<br>two<br/>three &lt;br&gt;four", "One two three four"),
        ("H<sub>2</sub>O &amp; AT&amp;amp;T&nbsp;now", "H2O & AT&T now"),
        ("Seen <script>var a = 1;</script><!-- not -->here", "Seen here"),
        ("If a < b and c > d, or x<y and z>w", "If a < b and c > d, or x<y and z>w"),
        ("See ?a=1&copy=2 now", "See ?a=1&copy=2 now"),
        ("\x1b[32mgreen\x1b[0m text", "green text"),
        ("Kept (in parentheses) but not () or (; these)", "Kept (in parentheses) but not or (these)"),
        ("“Quoted”, «cited», ``typed'' and it’s ‘so’", '"Quoted", "cited", "typed" and it\'s \'so\''),
        ("1990–1995 came—and went--fast", "1990-1995 came - and went - fast"),
        ("O Dr. Silva e o guarda‑chuva", "O Dr. Silva e o guarda-chuva"),
        ("soft\u00adhyphen zero\u200bwidth no\u00a0break\ttab \ud800", "softhyphen zerowidth no break tab"),
        (unicodedata.normalize("NFD", "ação"), "ação"),
    ],
)
@pytest.mark.parametrize("is_careful", [False, True])
def test_cleaning(raw, cleaned, is_careful):
    assert clean(raw, is_careful) == [cleaned]


@pytest.mark.parametrize(
    ("raw", "cleaned"),
    [
        ("Rome [citation [3] needed] fell {in {476}}.", "Rome fell."),
        ("glued[1]words", "glued words"),
        ("One [stray bracket keeps} the rest", "One stray bracket keeps the rest"),
        ("A \x93ﬁne\x94 List<String> here", "A ﬁne List here"),
    ],
)
def test_the_papers_cleaning_removes_all_in_brackets(raw, cleaned):
    assert clean(raw) == [cleaned]


@pytest.mark.parametrize(
    ("raw", "cleaned"),
    [
        ("Clay shrinks [3], cracks [4, 7–9][12] and sets.[a]", "Clay shrinks, cracks and sets."),
        ("It fell.[1]Then[note 2] it rose [5], [6].[Citation needed]", "It fell. Then it rose."),
        ("Some[who?] say so[dubious – discuss] [...] often[^1]", "Some say so often"),
        ("O forno caiu[carece de fontes?] ontem", "O forno caiu ontem"),
        ("See [[Kiln|the oven]], [[clay]]s and [a map](https://a.org/b)", "See the oven, clays and a map"),
        ("A [b]hot[/b] [url=http://a.org]kiln[/url] {{fact|date={{x}}}}.", "A hot kiln."),
        ("The sum {\\displaystyle x^{2}} grows", "The sum grows"),
        ('"[T]he kiln crack[s]"', '"The kiln cracks"'),
        ("A \x93ﬁne\x94 \x96 c\x9cur\x92s ﬂaw\x85", 'A "fine" - cœur\'s flaw…'),
        ("A **hot kiln** <section end=two words/>for 2**3**4", "A hot kiln for 2**3**4"),
        ("<body>\n<seg>Fired</seg><poem>", "Fired"),
    ],
)
def test_careful_cleaning_removes_markup_and_citation_marks(raw, cleaned):
    assert clean(raw, is_careful=True) == [cleaned]


@pytest.mark.parametrize(
    "text",
    [
        "Both [Mg2+] and [3H]thymidine rose with calix[4]arene and [2]rotaxane.",
        '"[The potter] made [a] jug [sic]", she wrote [1921].',
        "On the interval [1, 2], the vector [3, 4, 5] stays no intervalo [2, 10].",
        "For x[1] in [0, 1] or {4, {10}}, and [Fe(CN)6](aq).",
        "A List<String> is fine <laughs> by me.",
    ],
)
def test_careful_cleaning_keeps_the_authors_words(text):
    assert clean(text, is_careful=True) == [text]


@given(st.text(st.one_of(st.sampled_from("[]{}<>/|^().,1a \n\0"), st.characters())))
def test_careful_cleaning_gives_single_spaced_text(text):
    for paragraph in clean(text, is_careful=True):
        assert paragraph == " ".join(paragraph.replace("\0", "").split()) != ""


def test_drops_are_counted():
    tally = Tally()
    clean_paragraphs("a [b [c]] d {e} <i>f</i>", tally, is_careful=False)
    assert +tally == {"dropped.spans.in brackets": 2, "dropped.spans.HTML": 2, "characters.lost.brackets": 10}


@given(st.text(st.one_of(st.sampled_from('[]{}<>/&;#()!- \n\t="ab'), st.characters())))
def test_any_text_comes_out_single_spaced_without_brackets(text):
    for paragraph in clean(text):
        assert paragraph == " ".join(paragraph.split()) != ""
        assert not set(paragraph) & set("[]{}")
        paragraph.encode()


@pytest.mark.parametrize(
    ("token", "word"),
    [
        ("Ação", "ação"),
        ("Dr.", "dr."),
        ("Guarda-Chuva", "guarda-chuva"),
        *[(number, "0") for number in ("7", "1,234.56", "1.234,56", "-3", "12:30", "1990-1995")],
        ("B52", "b52"),
        ("Ana.Silva+x@example.com.br", "EMAIL"),
        *[(url, "URL") for url in ("https://example.org/a?b=1", "WWW.example.pt", "example.com/page")],
        ("end.The", "end.the"),
        ("New York", "new_york"),
    ],
)
def test_normalization(token, word):
    assert normalize(token) == word


@pytest.mark.parametrize(
    ("raw", "cleaned"),
    [
        ('A <a href="u" download>kiln</a>, <font color="red"size=2>hot</font>.', "A kiln, hot."),
        ("In <st1:place>Bath</st1:place>, it is hot.<o:p></o:p>", "In Bath, it is hot."),
        ("One<hr noshade>two<td nowrap width=5 x>three", "One two three"),
        ("See <mailto:ana>, <std::map> or if x <b and y = 1> 0", None),
    ],
)
def test_malformed_tags_go_unless_a_stored_run_had_them(raw, cleaned):
    assert " ".join(clean(raw, is_careful=True)) == (cleaned or raw)
    assert "<" in clean_paragraphs(raw, Tally(), is_careful=True, has_first_readers=True)[0]
