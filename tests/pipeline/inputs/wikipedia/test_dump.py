import bz2

from helpers import dump, page, paragraphs_of

from wordkiln.resources.samples import SAMPLE_DUMP, gensim_data


def test_a_dump_keeps_articles_and_counts_the_rest(tmp_path):
    pages = [
        page("Old", "#REDIRECT [[New]]", extra='<redirect title="New"/>'),
        page("Talk:New", "Some talk goes on here.", ns=1),
        page("Empty", ""),
        page("New", "It is new."),
    ]
    (tmp_path / "a.xml").write_text(dump(*pages))
    assert paragraphs_of(tmp_path / "a.xml") == (
        ["It is new."],
        {
            "documents": 4,
            "dropped.documents.redirect": 1,
            "dropped.documents.not an article": 1,
            "dropped.documents.empty": 1,
        },
    )


def test_a_real_dump_reads_the_same_in_any_block_size():
    path = gensim_data(SAMPLE_DUMP)
    whole, tally = paragraphs_of(path, shard_size=10_000_000)
    assert paragraphs_of(path, shard_size=20_000) == (whole, tally)
    xml = bz2.decompress(path.read_bytes()).decode()
    assert tally["documents"] == xml.count("<page>")
    not_articles = tally["dropped.documents.redirect"] + tally["dropped.documents.not an article"]
    assert not_articles == xml.count("<redirect ")
    assert not [text for text in whole if any(mark in text for mark in ("<ref", "thumb|", "'''", "&nbsp"))]


def test_an_old_schema_has_namespaces_only_in_its_titles(tmp_path):
    pages = [
        page("Categoria:Fornos", "No."),
        page("Alien: O Filme", "Sim."),
        page("X", "#REDIRECIONAMENTO [[Y]]"),
    ]
    (tmp_path / "a.xml").write_text(dump(*pages).replace("<ns>0</ns>", "").replace("0.11", "0.3"))
    assert paragraphs_of(tmp_path / "a.xml")[0] == ["Sim."]


def test_the_bulgarian_dump_has_no_file_or_category_links():
    text = " ".join(paragraphs_of(gensim_data("bgwiki-latest-pages-articles-shortened.xml.bz2"))[0])
    assert "Григорианският календар" in text
    assert not [mark for mark in ("Категория:", "Файл:", "Картинка:", "px|", "мини|") if mark in text]
