import glob
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import wordkiln
from wordkiln.errors import InputError
from wordkiln.models.files.storage import save_vectors
from wordkiln.models.vectors import Vectors
from wordkiln.pipeline.inputs import searching
from wordkiln.pipeline.inputs.files import find_files

TEXT = "The kiln was lit at dawn.\n"
PAGE = (Path(wordkiln.__file__).parent / "reporting/templates/head.html").read_text()
CORPUS = ["corp/a.txt", "corp/more/b.txt"]
OUTPUTS = {
    "killed before run.json": {"out/driver.lock": "", "out/driver.txt": "process 1 on host"},
    "fit": {"out/fit.json": '{\n "wordkiln_relations": 1\n}', "out/relations.vec": "0 0"},
    "damaged fit": {"out/fit.json": "", "out/words.json": "[]", "out/fits.npz": ""},
    "damaged model": {"out/model.json": "null", "out/words.json": "[]", "out/vectors.npy": ""},
    "report folder": {"out/report.html": PAGE, "out/results.json": "{}", "out/tables/a.csv": "a,b"},
    "report page": {"out.html": PAGE, "out-files/results.json": "{}", "out-files/tables/a.md": "a"},
    "report among the corpus": {"report.html": PAGE, "results.json": "{}", "tables/a.tex": "a"},
}


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def logged(monkeypatch):
    lines = []
    monkeypatch.setattr(searching.log, "info", lambda message, *values: lines.append(message % values))
    return lines


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("split")
    (folder / "a.txt").write_text(TEXT)
    return wordkiln.run(folder / "a.txt", folder / "run", until="split", workers=1).folder


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


def found(*inputs, outside="elsewhere"):
    return [str(path.relative_to(Path.cwd())) for path in find_files(inputs, Path(outside))]


def as_a_shell_gives(pattern):
    return sorted(glob.glob(pattern, recursive=True))  # noqa: PTH207


def test_files_folders_and_globs(tmp_path):
    for name in ("b/2.txt", "b/1.txt", "b/.DS_Store", "b/run/run.json", "a [1].txt", "c.gz"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    given = [tmp_path / "b", tmp_path / "a [1].txt", tmp_path / "*.gz", tmp_path / "b/1.txt"]
    found = find_files(map(str, given), outside=tmp_path / "b/run")
    assert [str(path.relative_to(tmp_path)) for path in found] == ["b/1.txt", "b/2.txt", "a [1].txt", "c.gz"]
    with pytest.raises(InputError, match="no such file"):
        find_files([str(tmp_path / "*.xz")], outside=tmp_path / "run")


def test_stray_files_are_left_out(tmp_path):
    for name in ("a.txt", "a.txt~", "Thumbs.db", "._a.txt", "~$a.txt", "pt-multistream-index.txt.bz2"):
        (tmp_path / name).touch()
    for given in (tmp_path, tmp_path / "*"):
        assert [path.name for path in find_files([str(given)], outside=tmp_path / "run")] == ["a.txt"]


@pytest.mark.parametrize(
    "pattern",
    ["c/**/*.txt", "**/b*", "c/*/*", "c/?.txt", "c/[ab]*", "c/**/d/*", "c/.h/*", "c/a/../*.txt", "c/**/*"],
)
def test_a_glob_gives_what_pythons_does_in_the_same_order(pattern):
    write(
        dict.fromkeys(["c/a.txt", "c/a/b.txt", "c/a-z/b.gz", "c/a/d/e.txt", "c/d/f.txt", "c/.h/g.txt"], TEXT)
    )
    assert found(pattern) == found(*as_a_shell_gives(pattern)) != []


@pytest.mark.parametrize("kind", ["run", "run with a damaged run.json", "model", *OUTPUTS])
@pytest.mark.parametrize("pattern", ["corp", "corp/*", "corp/**", "corp/**/*"])
@pytest.mark.parametrize("by_shell", [False, True])
def test_own_output_is_left_out_with_one_line(run, logged, kind, pattern, by_shell):
    write(dict.fromkeys(CORPUS, TEXT))
    if kind in OUTPUTS:
        write({f"corp/{name}": text for name, text in OUTPUTS[kind].items()})
    elif kind == "model":
        save_vectors(Vectors(["kiln"], np.ones((1, 2), np.float32)), Path("corp/out"))
    else:
        shutil.copytree(run, "corp/out")
        if "damaged" in kind:
            write({"corp/out/run.json": '{\n "wor'})
    assert found(*(as_a_shell_gives(pattern) if by_shell else [pattern])) == CORPUS
    assert len(logged) == 1
    assert "left out" in logged[0]


def test_a_glob_for_one_kind_of_file_does_not_look_into_a_run(run):
    write({"corp/more/a.parquet": ""})
    shutil.copytree(run, "corp/out")
    assert found("corp/**/*.parquet") == found("corp/*/*") == ["corp/more/a.parquet"]
    assert found(*as_a_shell_gives("corp/**/*.parquet")) == ["corp/more/a.parquet"]
    with pytest.raises(InputError, match="no such file, folder or match"):
        found("corp/more", "corp/**/*.parqet")


def test_a_shells_glob_does_not_add_a_runs_stored_texts_to_a_corpus(run):
    shutil.copytree(run, "corp/out")
    write({"corp/a.jsonl": "", "corp/out/given-texts/1.jsonl": ""})
    assert found(*as_a_shell_gives("corp/**/*.jsonl")) == ["corp/a.jsonl"]
    assert found("corp/out/given-texts/1.jsonl") == ["corp/out/given-texts/1.jsonl"]
    assert len(found("corp/a.jsonl", "corp/out/given-texts")) == 2


def test_a_shells_glob_may_give_the_runs_own_folder(run):
    write(dict.fromkeys(CORPUS, TEXT))
    shutil.copytree(run, "corp/out")
    Path("corp/new").mkdir()
    assert found(*as_a_shell_gives("corp/*"), outside="corp/new") == CORPUS
    assert found("corp/a.txt", "corp/out", outside="corp/out") == ["corp/a.txt"]


def test_a_users_files_with_the_same_names_are_corpus(logged):
    names = [
        "driver.txt",
        "fit.json",
        "model.json",
        "report.html",
        "results.json",
        "run.json",
        "tables/a.csv",
    ]
    write({f"corp/{name}": '{"text": "It opens with \\"wordkiln_run\\": 1."}' for name in names})
    assert (
        found("corp") == found("corp/*") == found(*as_a_shell_gives("corp/*")) == [f"corp/{n}" for n in names]
    )
    assert logged == []


@pytest.mark.parametrize(
    "given",
    ["corp/out/sentences", "corp/out/sentences/*.parquet", "corp/*/sentences/*", "corp/**/sentences/*"],
)
def test_files_that_are_named_inside_a_run_are_read(run, given):
    write(dict.fromkeys(CORPUS, TEXT))
    shutil.copytree(run, "corp/out")
    shards = as_a_shell_gives("corp/out/sentences/*")
    assert found(given) == shards != []
    assert found("corp", *as_a_shell_gives(given)) == CORPUS + shards


def test_a_run_alone_is_no_corpus(run):
    for given in (run, run / "*", run / "**"):
        with pytest.raises(InputError, match="nothing but wordkiln's own output"):
            found(str(given))


@pytest.mark.parametrize("given", ["corp", "corp/**", "corp/**/*.txt"])
def test_links_that_go_round_in_circles_give_each_file_once(given):
    write(dict.fromkeys(CORPUS, TEXT))
    for link, target in {"one": ".", "two": ".", "more/up": "..", "self": "self", "gone": "nowhere"}.items():
        Path("corp", link).symlink_to(target)
    assert found(given) == CORPUS


@pytest.mark.parametrize("given", ["corp", "corp/**/*.txt", "corp/*/*.txt", "corp/*/b.txt", "corp/more/*"])
@pytest.mark.parametrize("mode", [0o000, 0o400])
def test_an_unreadable_folder_is_an_error(program, given, mode):
    write(dict.fromkeys([*CORPUS, "corp/open/b.txt"], TEXT))
    script = "from pathlib import Path; from wordkiln.pipeline.inputs.files import find_files\n"
    script += f"find_files([{given!r}], Path('run'))"
    # Root reads anything, until it gives up the right.
    prefix = [program("setpriv"), "--bounding-set=-all", "--inh-caps=-all"] if os.geteuid() == 0 else []
    Path("corp/more").chmod(mode)
    try:
        ended = subprocess.run([*prefix, sys.executable, "-c", script], capture_output=True, text=True)
    finally:
        Path("corp/more").chmod(0o700)
    message = ended.stderr.splitlines()[-1]
    assert "InputError: corp/more" in message
    assert "cannot be read: Permission denied" in message
