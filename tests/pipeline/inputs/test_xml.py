import pytest
from helpers import labels_of, paragraphs_of

from wordkiln.errors import InputError
from wordkiln.pipeline.inputs.detection import file_blocks
from wordkiln.pipeline.inputs.formats.xml import events
from wordkiln.settings import EarlierReading, Reading

HEADER = """<teiHeader><fileDesc>
<titleStmt><title>The <hi>Kiln</hi></title><author>Potter, Ann</author><author>Clay, Bo</author></titleStmt>
<publicationStmt><date when="2021-04-09"/></publicationStmt>
<sourceDesc><bibl type="printSource"><date>1900</date></bibl>
<bibl type="firstEdition"><date>1851</date></bibl>
</sourceDesc></fileDesc></teiHeader>"""
ARTICLE = """<!DOCTYPE article PUBLIC "-//NLM//DTD JATS v1.0//EN" "JATS.dtd"><article><front><article-meta>
<article-id pub-id-type="doi">10.0/k</article-id><title-group><article-title>Ash</article-title></title-group>
<contrib-group><contrib contrib-type="author">
<name><surname>Potter</surname><given-names>Ann</given-names></name>
</contrib><contrib contrib-type="editor"><name><surname>Clay</surname></name></contrib></contrib-group>
<pub-date><year>2012</year></pub-date><pub-date><day>5</day><month>3</month><year>2012</year></pub-date>
<abstract><p>Ash melts.</p></abstract></article-meta></front><body>{}</body>
<back><ref-list><ref>A handbook.</ref></ref-list></back></article>"""
VOLUMES = """<collection id="K"><volume id="1"><meta><year>1999</year><venue>a</venue><venue>b</venue></meta>
<paper id="7"><author><first>Ann</first><last>Potter</last></author><url hash="x1">u</url>
<abstract><case>K</case>ilns are <i>very</i> hot.</abstract></paper>
<paper id="8"/></volume><volume id="2"><meta><year>2000</year></meta>
<paper id="9"><cites><year>1800</year></cites>
<year>2001</year><abstract><p>One</p><p>Two</p></abstract></paper>
<paper id="10"><abstract>Last.</abstract></paper></volume></collection>"""
PAPERS = {"record": "paper", "text_field": "abstract"}


@pytest.fixture
def written(tmp_path):
    def write(text, encoding="utf-8"):
        (tmp_path / "a.xml").write_text(text, encoding=encoding)
        return tmp_path / "a.xml"

    return write


def tei(body, attributes='xmlns="http://www.tei-c.org/ns/1.0"'):
    return f"<TEI {attributes}>{HEADER}<text>{body}</text></TEI>"


def records_of(path, **settings):
    return [record for block in file_blocks(path, Reading(**settings)) for record in block.records]


@pytest.mark.parametrize(
    ("body", "paragraphs"),
    [
        (
            "<head>One</head><p>She was inter<hi>est</hi>ed\n  in it.</p>",
            ["One", "She was interested in it."],
        ),
        ("<p>It burned<note><p>For days.</p></note> well.</p>", ["It burned well."]),
        ('<p>a fur-\n<lb break="no"/>nace<lb/>and ov<pb n="2"/>en</p>', ["a furnace and oven"]),
        ("<p><choice><sic>teh</sic><corr>the</corr></choice> <del>old </del>pot</p>", ["the pot"]),
        ("<lg><l>The fire</l><l>is out.</l></lg><p>So.</p>", ["The fire is out.", "So."]),
        ("<p><s><w>It</w><w>is</w><pc>.</pc></s><s><w>Yes</w></s></p>", ["It is. Yes"]),
        (
            '<div type="titlepage"><p>Sold here</p></div><p>Text</p><listBibl><bibl>B</bibl></listBibl>',
            ["Text"],
        ),
        ("<p>Write &lt;b&gt; for bold.</p>", ["Write <b> for bold."]),
    ],
)
def test_tei_gives_the_works_own_text(written, body, paragraphs):
    assert paragraphs_of(written(tei(body)))[0] == paragraphs


def test_each_work_of_a_tei_corpus_is_a_document_with_its_headers_fields(written):
    works = tei("<p>One.</p>", 'xml:id="first"') + tei("<p>Two.</p>")
    records = records_of(written(f"<teiCorpus><teiHeader><p>About.</p></teiHeader>{works}</teiCorpus>"))
    assert [(record.id, record.text) for record in records] == [("first", "One."), ("2", "Two.")]
    assert dict(records[0].own_fields) == {
        "title": "The Kiln",
        "author": "Potter, Ann; Clay, Bo",
        "date": "1851",
    }


@pytest.mark.parametrize("encoding", ["iso-8859-1", "utf-16", "utf-8"])
def test_the_declared_encoding_is_used(written, encoding):
    path = written(f'<?xml version="1.0" encoding="{encoding}"?>' + tei("<p>Água</p>"), encoding)
    assert paragraphs_of(path)[0] == ["Água"]


def test_an_undeclared_encoding_needs_its_option(written):
    path = written(tei("<p>Água</p>"), "cp1252")
    assert paragraphs_of(path, encoding="cp1252")[0] == ["Água"]
    with pytest.raises(InputError, match=r"a\.xml: broken XML.*--encoding"):
        paragraphs_of(path)


def test_jats_gives_its_abstract_body_and_fields(written):
    def cited(text):
        return f'<xref ref-type="bibr">{text}</xref>'

    body = f"""<sec><label>1</label><title>Results</title>
    <p>SiO<sub>2</sub> rose [{cited(1)}, {cited(2)}]
    fast
    (see {cited("Lee 2003")}), as {cited("Kim (2001)")} said.<sup>{cited(3)},{cited(4)}</sup>
    <fig><caption><p>A pot.</p></caption></fig>It&nbsp;fell.</p></sec>"""
    (record,) = records_of(written(ARTICLE.format(body)))
    assert record.text == "Ash melts.\nResults\nSiO2 rose fast, as Kim (2001) said. It fell."
    assert record.id == "10.0/k"
    assert dict(record.own_fields) == {"title": "Ash", "author": "Potter, Ann", "date": "2012-03-05"}


@pytest.mark.parametrize("read_bytes", [7, 10_000])
def test_records_have_their_own_fields_and_those_of_their_ancestors(written, monkeypatch, read_bytes):
    monkeypatch.setattr(events, "_READ_BYTES", read_bytes)
    path, fields = written(VOLUMES), ["year", "venue", "author", "volume/id", "url/hash"]
    assert labels_of(path, **PAPERS, id_field="id", keep_field=fields) == [
        ("7", "1999", "a; b", "Ann Potter", "1", "x1"),
        ("9", "2001", None, None, "2", None),
        ("10", "2000", None, None, "2", None),
    ]
    assert paragraphs_of(path, **PAPERS) == (
        ["Kilns are very hot.", "One", "Two", "Last."],
        {"documents": 4, "dropped.documents.null": 1},
    )


def test_a_record_takes_no_field_from_the_items_beside_it(written):
    books = "<book><year>1</year></book><book><year>2</year></book>"
    path = written(f"<all>{books}<paper><abstract>Text.</abstract></paper></all>")
    assert labels_of(path, **PAPERS, keep_field=["year"]) == [("1", None)]


@pytest.mark.parametrize(
    ("record", "field"), [('<row Body="It is hot."/>', "body"), ("<row>It is <b>hot</b>.</row>", "text")]
)
def test_the_text_may_be_an_attribute_or_the_record_itself(written, record, field):
    assert paragraphs_of(written(f"<all>{record}</all>"), record="row", text_field=field)[0] == ["It is hot."]


def test_entities_are_not_expanded(written, tmp_path):
    (tmp_path / "other.txt").write_text("outside")
    entities = f'<!ENTITY a "inside"><!ENTITY b SYSTEM "{tmp_path}/other.txt">'
    path = written(f"<!DOCTYPE all [{entities}]><all><row>One &a; two &b; three</row></all>")
    assert paragraphs_of(path, record="row")[0] == ["One two three"]


@pytest.mark.parametrize(
    ("text", "settings", "message"),
    [
        (VOLUMES[:-20], PAPERS, "broken XML"),
        (VOLUMES.replace("Last", "&unknown;"), PAPERS, "broken XML.*unknown"),
        (VOLUMES, {"record": "article"}, r"has no <article> \(its tags: collection, volume"),
        (VOLUMES, {}, "is XML or other markup. Give --record"),
    ],
    ids=range(4),
)
def test_xml_that_cannot_be_read_is_refused(written, text, settings, message):
    with pytest.raises(InputError, match=rf"a\.xml: {message}"):
        paragraphs_of(written(text), **settings)


def test_a_run_of_a_release_goes_on_reading_tei_as_text(written):
    assert {block.format for block in file_blocks(written(tei("<p>One.</p>")), EarlierReading())} == {"text"}
