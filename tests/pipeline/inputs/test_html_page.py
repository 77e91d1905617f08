import pytest
from helpers import paragraphs_of, split

from wordkiln.errors import InputError
from wordkiln.settings import FirstReading


@pytest.mark.parametrize(
    ("source", "paragraphs"),
    [
        (
            "<P>The <b>k</b>iln\r\nis hot.<P>It<br>glows.<br> <br>Still",
            ["The kiln is hot.", "It glows.", "Still"],
        ),
        ("<script>if (a<b) w('<p>x</p>')</script><style>p {}</style><!-- <p>no -->Yes", ["Yes"]),
        ("<nav><ul><li>Home</ul></nav><div hidden><p>No</div><ul><li>One<li>Two</ul>", ["One", "Two"]),
        ("<p>The &lt;b&gt; tag &amp; caf&eacute;<sup><a>[1]</a></sup>", ["The <b> tag & café"]),
        ("<pre>One\nline.\n\nTwo.</pre><table><tr><td>a<td>b</table>", ["One line.", "Two.", "a", "b"]),
        ('<meta charset="iso-8859-1"><p>ação', ["ação"]),
        ("<html><p>One</p></html>\n<html><title>T</title><p>Two</p></html>", ["One", "Two"]),
        ("<div>" * 5000 + "Deep" + "</div>" * 5000 + "<p>After", ["Deep", "After"]),
        ("<html><body></body></html>", []),
    ],
    ids=range(9),
)
def test_a_page_gives_the_paragraphs_that_a_browser_shows(tmp_path, source, paragraphs):
    (tmp_path / "a.html").write_text(source)
    assert paragraphs_of(tmp_path / "a.html")[0] == paragraphs


def test_a_long_page_is_one_document_in_many_shards(tmp_path):
    lines = [f"The kiln was fired {number} times." for number in range(5000)]
    (tmp_path / "a").write_text("<!doctype html><title>Log</title><p>" + "<p>".join(lines).replace(" ", "\n"))
    sentences, tally = split(tmp_path / "a", shard_size=5000)
    assert (sentences.texts, tally["documents"]) == (lines, 1)
    assert {origin.document for origin in sentences.origins} == {"Log"}


def test_a_page_nested_past_the_limit_is_refused(tmp_path):
    (tmp_path / "a.html").write_text("<div>" * 20_000)
    with pytest.raises(InputError, match="nest over 10,000 deep"):
        paragraphs_of(tmp_path / "a.html")


def test_only_the_first_rules_read_a_page_as_lines(tmp_path):
    (tmp_path / "a.html").write_text("<html><p>The kiln\nis hot.</p></html>")
    assert paragraphs_of(tmp_path / "a.html", FirstReading, clean="berlitz")[0] == ["The kiln", "is hot."]
    assert paragraphs_of(tmp_path / "a.html", clean="berlitz")[0] == ["The kiln is hot."]
