import gzip
import zipfile

import pytest
from helpers import paragraphs_of, split

import wordkiln
from wordkiln.errors import InputError


def pdf_of(*pages, trailer=""):
    """Each page is a list of (x, y, size, text), set in Courier."""
    font = "<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Courier>>>>>>"
    kids = " ".join(f"{3 + 2 * at} 0 R" for at in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>"]
    for lines in pages:
        drawn = "\n".join(f"BT /F {size} Tf {x} {y} Td ({text}) Tj ET" for x, y, size, text in lines)
        contents = f"/Contents {len(objects) + 2} 0 R"
        objects.append(f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Resources{font}{contents}>>")
        objects.append(f"<</Length {len(drawn)}>>stream\n{drawn}\nendstream")
    body = "".join(f"{number} 0 obj\n{each}\nendobj\n" for number, each in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R{trailer}>>\n%%EOF\n".encode()


def column(text, x=50, y=700, size=10):
    return [(x, y - 1.2 * size * at, size, line) for at, line in enumerate(text.split("|"))]


def margins(header, number):
    return [(50, 760, 10, header), (300, 40, 10, number)]


def read(tmp_path, *pages):
    (tmp_path / "a.pdf").write_bytes(pdf_of(*pages))
    return paragraphs_of(tmp_path / "a.pdf")[0]


@pytest.mark.parametrize(
    ("headers", "numbers"),
    [
        (["Journal of Kilns"] * 2, ["1", "2"]),
        (["Kilns, page 11, spring", "Kilns, page 12, spring"], ["- iv -", "- v -"]),
        (["Firing 41", "42 Cooling"], ["Page 1 of 2", "Page 2 of 2"]),
    ],
)
def test_a_sentence_crosses_columns_and_pages_past_all_that_is_between(tmp_path, headers, numbers):
    first = [
        *margins(headers[0], numbers[0]),
        *column("Firing", y=720, size=14),
        *column("The kiln was lit at dawn by two|potters, who had come over from"),
        *column("Stoke for it. It reached a tem-|perature that, they said, would", x=320),
        *column("A note on the kiln stands here.", y=100, size=8),
    ]
    second = [
        *margins(headers[1], numbers[1]),
        *column("Figure 1: The kiln at night."),
        *column("melt any glaze, and stayed hot.|It cooled.|Opening|We opened it on the third day.", y=600),
    ]
    assert read(tmp_path, first, second) == [
        "Firing",
        "The kiln was lit at dawn by two potters, who had come over from Stoke for it. It reached a "
        "temperature that, they said, would melt any glaze, and stayed hot. It cooled.",
        "A note on the kiln stands here.",
        "Figure 1: The kiln at night.",
        "Opening",
        "We opened it on the third day.",
    ]


def test_a_footnotes_number_is_not_part_of_a_word(tmp_path):
    page = [(50, 700, 10, "It was fired in a kiln"), (182, 704, 7, "3"), (192, 700, 10, "with CO2 in it.")]
    assert read(tmp_path, page) == ["It was fired in a kiln with CO2 in it."]


def test_sentences_that_only_resemble_each_other_are_no_header(tmp_path):
    texts = [f"Firing number {number} went well." for number in (1, 2, 3)]
    assert read(tmp_path, *([*margins("Log", "9"), *column(text)] for text in texts)) == texts


LOCK = f"/ID[<00><00>]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'1' * 64}>/U<{'2' * 64}>>>"
GOOD = pdf_of(column("The kiln was lit at dawn."))


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (pdf_of([], []), "scanned"),
        (pdf_of(column("Secret"), trailer=LOCK), "encrypted"),
        (GOOD[:40], "damaged"),
    ],
)
def test_a_pdf_without_text_is_named_and_the_others_are_read(tmp_path, content, reason):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("bad.pdf", content)
        archive.writestr("good", GOOD)
    sentences, tally = split(tmp_path / "a.zip")
    assert sentences.texts == ["The kiln was lit at dawn."]
    assert [reason in key for key in tally if key.startswith("dropped.documents")] == [True]


def test_a_compressed_pdf(tmp_path):
    (tmp_path / "a.pdf.gz").write_bytes(gzip.compress(GOOD))
    assert paragraphs_of(tmp_path / "a.pdf.gz")[0] == ["The kiln was lit at dawn."]


@pytest.mark.slow
def test_a_run_names_a_scan(tmp_path, scheduler, capsys):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/scan.pdf").write_bytes(pdf_of([]))
    options = {"until": "split", "min_count": 1, "scheduler": scheduler}
    with pytest.raises(InputError, match=r"scan\.pdf: is a scanned PDF"):
        wordkiln.run(tmp_path / "in", tmp_path / "alone", **options)
    (tmp_path / "in/text.pdf").write_bytes(GOOD)
    wordkiln.run(tmp_path / "in", tmp_path / "both", **options)
    assert "scan.pdf: left out, since it is a scanned PDF" in capsys.readouterr().err
