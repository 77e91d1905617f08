"""The table of stages: their order, their versions, and that a row is all a new one needs."""

import json
from dataclasses import replace
from functools import partial

import pytest
from clusters import RELEASED
from faults import contents, written_at

from wordkiln.errors import RunFolderError
from wordkiln.formats.atomic import write_text
from wordkiln.formats.manifest import Manifest
from wordkiln.lazy import Lazy
from wordkiln.settings import RunSettings
from wordkiln.workers.engine.jobs import Job, Outcome
from wordkiln.workers.engine.stage_work import StageWork
from wordkiln.workers.graph.order import planned_stages
from wordkiln.workers.graph.table import STAGES, Stage
from wordkiln.workers.state import catalog


@pytest.mark.parametrize(
    ("settings", "parsed_input", "expected"),
    [
        ({}, False, "punkt split vocabulary parse contexts lemmas train evaluate"),
        ({}, True, "split vocabulary contexts lemmas train evaluate"),
        ({"model": "glove"}, False, "punkt split vocabulary cooccurrences train evaluate"),
        ({"model": "cbow", "lemmas": True}, False, "punkt split parse vocabulary forms train evaluate"),
        ({"until": "split"}, False, "punkt split vocabulary"),
        (
            {"until": "split", "keep_case": True, "phrases": "a.txt"},
            False,
            "punkt split phrases casing vocabulary",
        ),
        ({"phrases": "auto"}, False, "punkt split parse phrases vocabulary contexts lemmas train evaluate"),
        ({"phrases": "auto", "model": "cbow"}, False, "punkt split phrases vocabulary train evaluate"),
        ({"until": "split", "lemmas": True}, False, "punkt split"),
        ({"until": "parse", "lemmas": True}, False, "punkt split parse"),
        ({"until": "vocabulary", "lemmas": True}, False, "punkt split parse vocabulary forms"),
        ({"dedupe": True}, False, "punkt split dedupe vocabulary parse contexts lemmas train evaluate"),
        ({"dedupe": True, "until": "split"}, True, "split dedupe vocabulary"),
        ({"until": "parse"}, True, "split vocabulary"),
        ({"until": "contexts", "model": "cbow"}, False, "punkt split vocabulary parse contexts"),
    ],
)
def test_the_order_follows_from_what_each_stage_reads(settings, parsed_input, expected):
    manifest = Manifest(
        settings=RunSettings(**settings),
        sources=[],
        sampled_sources=0,
        parsed_input=parsed_input,
        parser=None,
    )
    assert [stage.name for stage in planned_stages(manifest)] == expected.split()


def test_every_setting_names_a_stage_that_there_is():
    assert RunSettings.table().keys() == RunSettings.model_fields.keys() - {"sweep", "by_model"}
    assert {row.affects for row in RunSettings.table().values()} <= {*STAGES, None}


class Totals(StageWork):
    def make(self, run, product):
        def write(total):
            write_text(self.folder.root / "total.txt", str(total))
            return Outcome([self.folder.root / "total.txt"])

        total = sum(job.counts["sentences"] for job in self.catalog.jobs("split"))
        run.run_here(Job("total", self.catalog.key(product), partial(write, total)))


def test_a_new_stage_is_run_skipped_and_redone_by_its_row_alone(
    again, tiny_run, village, monkeypatch, messages
):
    row = Stage("totals", version=1, work=Lazy(f"{__name__}:Totals"), reads=("split",), is_wanted=True)
    monkeypatch.setitem(STAGES, "totals", row)
    assert again().stages["totals"].complete
    assert (tiny_run / "total.txt").read_text() == "252"
    again()
    assert "totals: already done" in messages
    status = again([village, RELEASED / "more.txt"])
    assert (tiny_run / "total.txt").read_text() == str(status.sentences) != "252"


def upgrade(monkeypatch, what):
    if what in STAGES:
        monkeypatch.setitem(STAGES, what, replace(STAGES[what], version=STAGES[what].version + 1))
    else:
        installed = catalog.version
        monkeypatch.setattr(catalog, "version", lambda name: "99.0" if name == what else installed(name))


def test_an_upgrade_leaves_finished_work_valid(again, tiny_run, monkeypatch):
    for what in ["spacy", *STAGES.keys() - {"evaluate"}]:
        upgrade(monkeypatch, what)
    before = {name: written_at(tiny_run / name) for name in ("sentences", "parses", "contexts", "models")}
    assert len(again().models) == 2
    assert {name: written_at(tiny_run / name) for name in before} == before


@pytest.mark.parametrize("upgraded", ["split", "spacy"])
def test_an_unfinished_split_starts_again_after_an_upgrade(again, tiny_run, village, monkeypatch, upgraded):
    sentences, parses = written_at(tiny_run / "sentences"), written_at(tiny_run / "parses")
    upgrade(monkeypatch, upgraded)
    again([village, RELEASED / "more.txt"], until="split")
    assert not sentences.items() & written_at(tiny_run / "sentences").items()
    # The sentences came out the same, so their parses still hold.
    monkeypatch.undo()
    again([village, RELEASED / "more.txt"], until="parse")
    assert parses.items() < written_at(tiny_run / "parses").items()


def test_parses_of_two_versions_are_neither_mixed_nor_dropped_unasked(again, tiny_run, village, monkeypatch):
    before, parses, inputs = (
        contents(tiny_run),
        written_at(tiny_run / "parses"),
        [village, RELEASED / "more.txt"],
    )
    upgrade(monkeypatch, "parse")
    with pytest.raises(RunFolderError, match=r"parse stage was version 1 and is now 2(?s:.*)--redo"):
        again(inputs, until="parse")
    assert contents(tiny_run) == before
    again(inputs, until="parse", redo=True)
    assert not parses.items() & written_at(tiny_run / "parses").items()
    assert json.loads((tiny_run / "records/parse.json").read_text())["versions"] == {"parse stage": "2"}
