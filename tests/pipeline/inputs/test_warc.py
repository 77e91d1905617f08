import gzip
import zipfile

import pytest
from helpers import labels_of, paragraphs_of

from wordkiln.errors import InputError


def entry(kind, page, content, media="application/http"):
    headers = f"WARC-Type: {kind}\r\nWARC-Target-URI: http://a.test/{page}\r\nWARC-Date: 2024-02-20T21:10:55Z"
    opening = f"WARC/1.0\r\n{headers}\r\nContent-Type: {media}\r\nContent-Length: {len(content)}\r\n\r\n"
    return opening.encode() + content + b"\r\n\r\n"


def response(page, body, headers="Content-Type: text/html", status="200 OK"):
    return entry("response", page, f"HTTP/1.1 {status}\r\n{headers}\r\n\r\n".encode() + body)


ENTRIES = [
    entry("warcinfo", "", b"software: a crawler", "application/warc-fields"),
    entry("request", "a", b"GET /a HTTP/1.1\r\n\r\n"),
    response("robots.txt", b"Disallow: /b", "Content-Type: text/plain"),
    response(
        "a", "<nav>Home</nav><p>Печь\nгорит.".encode("cp1251"), "Content-Type: text/html; charset=cp1251"
    ),
    response("b", gzip.compress("<meta charset=latin1><p>Ação.".encode("latin1")), "Content-Encoding: gzip"),
    response("c", b"<p>No such page.", status="404 Not Found"),
    response("d", b"\x89PNG", "Content-Type: image/png"),
    entry("conversion", "e", b"One line.\nAnother.", "text/plain"),
]
PARAGRAPHS = ["Печь горит.", "Ação.", "One line.", "Another."]


@pytest.mark.parametrize(("name", "pack"), [("a.warc", bytes), ("a.warc.gz", gzip.compress)])
def test_a_crawl_gives_its_pages_with_their_addresses(tmp_path, name, pack):
    (tmp_path / name).write_bytes(b"".join(map(pack, ENTRIES)))
    paragraphs, tally = paragraphs_of(tmp_path / name)
    assert (paragraphs, tally["documents"]) == (PARAGRAPHS, 5)
    assert labels_of(tmp_path / name, id_field="url", keep_field="date") == [
        (f"http://a.test/{page}", "2024-02-20T21:10:55Z") for page in "abe"
    ]
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.write(tmp_path / name, name)
    assert paragraphs_of(tmp_path / "a.zip")[0] == PARAGRAPHS


@pytest.mark.parametrize("lost", [10, 60])
def test_a_truncated_crawl_is_refused(tmp_path, lost):
    (tmp_path / "a.warc").write_bytes(b"".join(ENTRIES)[:-lost])
    with pytest.raises(InputError, match=r"a\.warc: the WARC file is truncated"):
        paragraphs_of(tmp_path / "a.warc")
