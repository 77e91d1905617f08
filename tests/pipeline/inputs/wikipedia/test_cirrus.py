import json

from helpers import labels_of, paragraphs_of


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
