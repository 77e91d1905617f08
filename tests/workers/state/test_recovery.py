"""The way back from a damaged ledger or run.json."""

import shutil

import pytest
from clusters import TINY
from faults import contents, exports, written_at
from helpers import command

import wordkiln
from wordkiln.errors import RunFolderError


def halved(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


DAMAGE = {
    "halved": halved,
    "emptied": lambda path: path.write_bytes(b""),
    "null": lambda path: path.write_text("null"),
    "deleted": lambda path: path.unlink(),
}


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("file", ["ledger.sqlite", "run.json"])
def test_status_names_the_way_back_and_it_redoes_nothing(tiny_run, file, damage):
    whole, kept = wordkiln.status(tiny_run), [written_at(tiny_run / name) for name in ("parses", "models")]
    DAMAGE[damage](tiny_run / file)
    with pytest.raises(RunFolderError, match=f"{file}: is missing or damaged.\n`wordkiln resume`"):
        wordkiln.status(tiny_run)
    mended = wordkiln.resume(tiny_run)
    times = {"stages": None, "seconds_elapsed": None}
    assert vars(mended) | times == vars(whole) | times
    assert [written_at(tiny_run / name) for name in ("parses", "models")] == kept


def test_the_command_line_shows_no_traceback(tiny_run):
    halved(tiny_run / "ledger.sqlite")
    assert len(command("status", tiny_run).stderr.splitlines()) == 2


def test_a_rebuilt_ledger_has_the_quarantine(village, scheduler, tmp_path):
    (tmp_path / "a.txt").write_text("This one RAISES at once. This one is fine.")
    run = wordkiln.run(tmp_path / "a.txt", tmp_path / "run", until="parse", scheduler=scheduler, **TINY)
    halved(run.folder / "ledger.sqlite")
    assert [entry.text for entry in wordkiln.resume(run.folder).quarantine] == ["This one RAISES at once."]


def test_parses_of_an_unfinished_stage_are_kept_if_they_fit_their_sentences(tiny_run, tmp_path, monkeypatch):
    whole = exports(tiny_run, tmp_path / "whole")
    (tiny_run / "records/parse.json").unlink()
    halved(tiny_run / "ledger.sqlite")
    first, second, third, _ = sorted((tiny_run / "parses").iterdir())
    halved(second)
    shutil.copy(first, third)
    monkeypatch.setenv("TOY_FED", str(tmp_path / "fed"))
    models = contents(tiny_run / "models")
    wordkiln.resume(tiny_run, workers=1)
    assert 100 < len((tmp_path / "fed").read_text().splitlines()) < 140
    assert exports(tiny_run, tmp_path / "mended") == whole
    assert contents(tiny_run / "models") == models


def test_another_programs_run_json_is_left_alone(village, tmp_path):
    (tmp_path / "run.json").write_text('{"experiment": 7}')
    with pytest.raises(RunFolderError, match="is not wordkiln's"):
        wordkiln.run(village, tmp_path)
    assert (tmp_path / "run.json").read_text() == '{"experiment": 7}'
