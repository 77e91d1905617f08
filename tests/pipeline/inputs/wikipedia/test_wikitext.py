import pytest
from helpers import dump, page, paragraphs_of, split


def article(markup, tmp_path):
    (tmp_path / "a.xml").write_text(dump(page("A", markup)))
    return split(tmp_path / "a.xml")[0].texts


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("{{formatnum:12345}} people", "12345 people"),
        ("{{convert|5|km|mi|abbr=on}} away", "5 km away"),
        ("{{Convert|5|to|10|C|F}} or {{cvt|6|ft|2|in|m}}", "5 to 10 °C or 6 ft 2 in"),
        ("{{lang|fr|''[[Vie|la vie]]''}}, {{lang-ru|жизнь}}", "la vie, жизнь"),
        ("{{nowrap|1=a = {{formatnum:2}}{{cn|date=May}}}}", "a = 2"),
        ("{{chem|H|2|O}}, pre{{nowrap|fixed}}ly", "H2O, prefixedly"),
        ("{{dtlink|7|9|1822}}, {{fmtn|3500}} no {{séc|XIX}}", "7 de setembro de 1822, 3500 no século XIX"),
        ("Kiln ({{IPA|x}}; {{respell|y}}), <math>a</math>, so", "Kiln, so"),
        ("[[Arquivo:a|b]][[Categoria:c]]here<ref>{{cite|{{a}}}}</ref>", "here"),
    ],
)
def test_templates_leave_their_words_and_no_debris(tmp_path, markup, text):
    assert article(f"We saw it: {markup}.", tmp_path) == [f"We saw it: {text}."]


def test_wiki_markup_leaves_only_prose(tmp_path):
    markup = """{{Infobox|name={{lang|x}}
|size=3}}
[[Ficheiro:a.jpg|thumb|A [[nested|caption]] here]][[Imagem:b.png|Alias]]
'''Kilns''' are [[oven]]s<ref name="a">{{cite|b}}</ref> used in [[Ancient Rome|Rome]]<ref name=a/>
and [http://example.org elsewhere]{{fact}}.<!-- hidden -->
== History ==
{| class="wikitable"
|-
| cell || cell
|}
* An item
See [[Star Trek: Voyager]] for <math>x^{2}</math> more.
[[Categoria:Fornos]]
[[de:Ofen]]"""
    (tmp_path / "a.xml").write_text(dump(page("Kiln", markup)))
    assert paragraphs_of(tmp_path / "a.xml")[0] == [
        "Kilns are ovens used in Rome and elsewhere.",
        "See Star Trek: Voyager for more.",
    ]
