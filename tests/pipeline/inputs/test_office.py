import tarfile
import zipfile
from datetime import date

import docx
import openpyxl
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from helpers import labels_of, paragraphs_of

from wordkiln.errors import InputError
from wordkiln.pipeline.inputs.formats import members

REVISED = f"""<w:p {nsdecls("w")}>
<w:r><w:t xml:space="preserve">It was </w:t></w:r>
<w:del><w:r><w:tab/><w:delText>cold</w:delText></w:r></w:del>
<w:ins><w:r><w:t>red</w:t><w:noBreakHyphen/><w:t>hot</w:t></w:r></w:ins>
<w:r><w:rPr><w:vanish/></w:rPr><w:t>unseen</w:t></w:r><w:r><w:instrText>PAGE</w:instrText></w:r>
<w:r><w:pict><w:txbxContent><w:p><w:r><w:t>A box.</w:t></w:r></w:p></w:txbxContent></w:pict></w:r>
<w:hyperlink><w:r><w:br/><w:t>inside.</w:t></w:r></w:hyperlink></w:p>"""
PARAGRAPHS = ["An interested <b> potter.", "It was red-hot inside.", "A box.", "A cell."]


@pytest.fixture
def document(tmp_path):
    made = docx.Document()
    made.sections[0].header.paragraphs[0].text = "A running header"
    made.add_paragraph("Firing 3", made.styles.add_style("toc 1", 1))
    paragraph = made.add_paragraph("An inter")
    paragraph.add_run("est").bold = True
    paragraph.add_run("ed <b> potter.")
    made.element.body.insert(2, parse_xml(REVISED))
    made.add_table(1, 1).cell(0, 0).text = "A cell."
    made.save(tmp_path / "a.docx")
    return tmp_path / "a.docx"


@pytest.fixture
def workbook(tmp_path):
    made = openpyxl.Workbook()
    made.active.append(["Read me first"])
    sheets = {
        "a": [["Survey"], [], [None, "Text", "day"], [None, "One.\nTwo.", date(1901, 1, 28), "a remark"]],
        "b": [["day", "text"], [1995.0, "<i>Three.</i>"], [], [1996], [None, 4]],
    }
    for name, rows in sheets.items():
        sheet = made.create_sheet(name)
        for row in rows:
            sheet.append(row)
    made.save(tmp_path / "a.xlsx")
    return tmp_path / "a.xlsx"


def test_a_word_document_gives_the_text_that_word_shows(document):
    assert paragraphs_of(document)[0] == PARAGRAPHS
    assert paragraphs_of(document.rename(document.with_name("blob")))[0] == PARAGRAPHS
    assert paragraphs_of(document.with_name("blob"), format="docx")[0] == PARAGRAPHS


def test_each_sheet_with_the_texts_column_is_a_table(workbook):
    paragraphs, tally = paragraphs_of(workbook)
    assert paragraphs == ["One.", "Two.", "Three.", "4"]
    assert tally["dropped.sheets.without the text's column"] == tally["dropped.documents.null"] == 1
    assert labels_of(workbook, keep_field="day") == [("1", "1901-01-28"), ("2", "1995"), ("4", None)]
    with pytest.raises(InputError, match=r"a\.xlsx: no field 'body' .*Text, day"):
        paragraphs_of(workbook, text_field="body")


def test_they_are_read_inside_archives(tmp_path, document, workbook):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.write(document, "a.docx")
    with tarfile.open(tmp_path / "a.tar.gz", "w:gz") as archive:
        archive.add(tmp_path / "a.zip", "a.zip")
        archive.add(workbook, "a.xlsx")
    assert paragraphs_of(tmp_path / "a.tar.gz")[0] == [*PARAGRAPHS, "One.", "Two.", "Three.", "4"]


@pytest.mark.parametrize("kind", ["document", "workbook"])
def test_the_limit_on_expansion_holds(kind, request, monkeypatch):
    path = request.getfixturevalue(kind)
    monkeypatch.setattr(members, "ALWAYS_ALLOWED_BYTES", 0)
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as package:
        package.writestr("padding.xml", " " * 6_000_000)
    with pytest.raises(InputError, match="expands to over"):
        paragraphs_of(path)


def test_a_damaged_document_is_counted(document):
    document.write_bytes(document.read_bytes()[:2000])
    paragraphs, tally = paragraphs_of(document)
    assert not paragraphs and any("damaged" in key for key in tally)
