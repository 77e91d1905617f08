import json

import pytest
from helpers import labels_of, paragraphs_of

from wordkiln.settings import EarlierReading


def test_each_article_is_read_with_its_id_wherever_a_shard_ends(tmp_path):
    rows = [{"index": {"_type": "namespace", "_id": "4"}}, {"name": ["wikipedia"]}]
    for number in range(100, 160):
        page = {"namespace": number % 2, "title": f"T{number}", "text": f"Kiln {number} is hot .[1]"}
        rows += [{"index": {"_type": "page", "_id": str(number)}}, page]
    (tmp_path / "a.json").write_text("\n".join(map(json.dumps, rows)))
    articles = range(100, 160, 2)
    paragraphs, tally = paragraphs_of(tmp_path / "a.json", shard_size=1000)
    assert paragraphs == [f"Kiln {number} is hot ." for number in articles]
    assert (tally["documents"], tally["dropped.documents.not an article"]) == (61, 31)
    assert labels_of(tmp_path / "a.json", keep_field="title", shard_size=1000) == [
        (str(number), f"T{number}") for number in articles
    ]


PROSE = "A kiln is an oven. It was described by J. Smith in 1950. Most kilns now burn gas or use electricity."
CITATIONS = (
    'Smith, John (2020). "How the kilns of the north were built". Pottery News. Retrieved 5 June 2021.'
)


@pytest.mark.parametrize(
    ("references", "source"),
    [
        (CITATIONS, None),
        (f"{CITATIONS} Rhodes, D. (1968). Kilns. Chilton. ISBN 978-0-8019-5358-6. Official website", None),
        ("^ a b Rhodes 1968, p. 4. ^ Smith says that this is in doubt.", None),
        (
            "Rhodes says that all of this is in doubt. Official website",
            "A '''kiln''' is an oven.\n\nMost kilns now burn [[Natural gas|gas]] or use electricity."
            "<ref>Rhodes says that all of this is in doubt.</ref>\n==Links==\n* {{Official website}}",
        ),
        ("", None),
    ],
)
def test_the_reference_list_is_left_out(tmp_path, references, source):
    page = {"namespace": 0, "title": "Kiln", "text": f"{PROSE} {references}", "source_text": source}
    (tmp_path / "a.json").write_text(f'{{"index": {{"_id": "1"}}}}\n{json.dumps(page)}\n')
    assert paragraphs_of(tmp_path / "a.json")[0] == [PROSE]
    assert paragraphs_of(tmp_path / "a.json", EarlierReading)[0] == [page["text"].strip()]
