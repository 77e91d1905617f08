import bz2
import os
import shutil
import zipfile

import nltk.data
import pytest
from helpers import command

from wordkiln.errors import ResourceError
from wordkiln.models.wordnet.reading import read_wordnet
from wordkiln.resources import conda, nltk_data
from wordkiln.resources.nltk_data import find_nltk_data, find_punkt_tab
from wordkiln.resources.wordnet import WORDNET_30, WORDNET_31

OTHER_USER = 54321
PUNKT_FILES = ("abbrev_types.txt", "collocations.tab", "sent_starters.txt", "ortho_context.tab")


@pytest.fixture
def nothing_installed(monkeypatch):
    monkeypatch.setattr(nltk.data, "path", [])


@pytest.fixture
def group_umask():
    before = os.umask(0o002)
    yield
    os.umask(before)


def modes_under(folder):
    return {path.stat().st_mode & 0o777 for path in folder.rglob("*")}


def test_punkt_is_fetched_checked_and_open_to_the_group(
    site, nothing_installed, group_umask, tmp_path, monkeypatch
):
    members = {f"punkt_tab/english/{name}": name for name in PUNKT_FILES}
    sha256 = site.add_zip("/nltk/commit/packages/tokenizers/punkt_tab.zip", members)
    monkeypatch.setitem(nltk_data.RELEASES, "tokenizers/punkt_tab", nltk_data.Release("commit", "md5:0"))
    with pytest.raises(ResourceError, match=r"(?s)checksum differs.*NLTK_DATA"):
        find_punkt_tab("en")
    nltk_data.RELEASES["tokenizers/punkt_tab"] = nltk_data.Release("commit", f"sha256:{sha256}")
    assert (find_punkt_tab("en") / "abbrev_types.txt").read_text() == "abbrev_types.txt"
    assert modes_under(tmp_path / "cache") == {0o664, 0o775}


def test_one_download_from_conda_forge_brings_the_three_corpora_and_no_more(
    site, nothing_installed, group_umask, tmp_path, monkeypatch
):
    names = ["wordnet", "brown", "wordnet31", "omw-1.4"]
    members = {f"lib/nltk_data/corpora/{name}/README": name for name in names}
    members["lib/nltk_data/corpora/wordnet/../../../../../../escaped"] = "outside"
    sha256 = site.add("/conda/linux-64/data.tar.bz2", bz2.compress(site.tar(members)))
    monkeypatch.setattr(nltk_data, "CONDA_PACKAGE", conda.Package("linux-64/data.tar.bz2", sha256))
    for name in ("wordnet31", "wordnet", "omw-1.4"):
        assert (find_nltk_data(f"corpora/{name}") / "README").read_text() == name
    assert sum(path.startswith("/conda") for path, _ in site.requests) == 1
    corpora = tmp_path / "cache/nltk_data/corpora"
    assert {path.name for path in corpora.iterdir()} == {".lock", "wordnet", "wordnet31", "omw-1.4"}
    assert modes_under(corpora) == {0o664, 0o775}


@pytest.mark.parametrize("content", [None, "00001740 03 n"])
def test_a_damaged_wordnet_is_named(tmp_path, monkeypatch, content):
    folder = tmp_path / WORDNET_31
    folder.mkdir(parents=True)
    (folder / ("data.noun" if content else "README")).write_text(content or "")
    monkeypatch.setattr(nltk.data, "path", [str(tmp_path)])
    with pytest.raises(ResourceError, match=r"wordnet31/data\.noun: .* to have it fetched"):
        read_wordnet("en")


@pytest.mark.slow
@pytest.mark.parametrize("form", ["in a shared cache", "zipped", "hard links", "symbolic links"])
def test_data_that_a_group_can_write_and_a_colleague_owns_is_read(data, tmp_path, form):
    store = tmp_path / "store"
    for name in ("wordnet", "omw-1.4"):
        zipped = data / f"nltk_data/corpora/{name}.zip"
        if form == "zipped":
            (store / "corpora").mkdir(parents=True, exist_ok=True)
            shutil.copyfile(zipped, store / "corpora" / zipped.name)
        else:
            zipfile.ZipFile(zipped).extractall(store / "corpora")
    shutil.copytree(data / "nltk_data/tokenizers", store / "tokenizers", copy_function=shutil.copyfile)
    for path in [store, *store.rglob("*")]:
        path.chmod(0o775 if path.is_dir() else 0o664)
    root = tmp_path / ("cache/nltk_data" if form == "in a shared cache" else "nltk_data")
    shutil.copytree(store, root, copy_function=os.symlink if form == "symbolic links" else os.link)
    if os.geteuid() == 0:
        for path in [root, *root.rglob("*")]:
            os.chown(path, OTHER_USER, -1)

    places = {"WORDKILN_CACHE": str(tmp_path / "cache"), "NLTK_DATA": str(tmp_path / "nltk_data")}
    options = {"env": os.environ | places, "umask": 0o002}
    fetched = command("fetch", "wordnet", "wordnet:path", "punkt_tab", "--lang", "pt", **options)
    assert (fetched.returncode, fetched.stderr) == (0, "")
    assert f"wordnet:path: {root / WORDNET_30}" in fetched.stdout
    benchmark = data / "benchmarks/PT65.tsv"
    scored = command("evaluate", "wordnet:path", "--lang", "pt", "--benchmark", benchmark, **options)
    assert "0.812" in scored.stdout, scored.stderr
