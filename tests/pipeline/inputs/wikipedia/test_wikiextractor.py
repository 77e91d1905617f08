import pytest
from helpers import split


def extracted(text, tmp_path):
    (tmp_path / "wiki_00").write_text(f'<doc id="1" url="u" title="T">\nT\n\n{text}\n</doc>\n')
    return split(tmp_path / "wiki_00")[0].texts


@pytest.mark.parametrize(
    ("raw", "sentences"),
    [
        ("One&lt;br&gt;two <poem>three</poem><nowiki/>four.", ["One two three four."]),
        ("Let formula_12 hold if a &lt; b and c > d.", ["Let hold if a < b and c > d."]),
        ("See the [[kiln|big oven]] and[[its door.", ["See the big oven and its door."]),
        ('It is , like "", hot ( or about ) at .', ["It is, like, hot (or about) at."]),
        (", it ranked fourth in .5 of them.", ["it ranked fourth in .5 of them."]),
        ("It was led by Zeka.The league ended there.", ["It was led by Zeka.", "The league ended there."]),
        ('Then "Kerrang!" gave it five stars.', ['Then "Kerrang!" gave it five stars.']),
        ("| valign=top | and more\nImage:a.png|A dark field view\n* It is a list.", ["It is a list."]),
    ],
)
def test_wikiextractors_leftovers(tmp_path, raw, sentences):
    assert extracted(raw, tmp_path) == sentences
