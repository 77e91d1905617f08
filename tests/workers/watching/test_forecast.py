"""Runs are played through the forecast with the stage times of real ones."""

from itertools import pairwise

import pytest

from wordkiln.formats.manifest import InputFile, Manifest
from wordkiln.formats.run_folder import RunFolder
from wordkiln.progress import Advance
from wordkiln.settings import RunSettings
from wordkiln.workers.state.catalog import Catalog
from wordkiln.workers.watching.costs import Cost, Scale, costs_of
from wordkiln.workers.watching.forecast import Forecast, Pace

TICK = 0.25
# Seconds of a run of 19M tokens of Wikipedia on 2 cores, and those before each first progress.
# The start of Dask, which the log leaves out, is added to punkt.
WIKIPEDIA = Scale(characters=104e6, tokens=18.9e6, shards=100, workers=2, threads=2)
LOGGED = {
    "punkt": {"punkt": 2.5},
    "split": {"split": 6.0},
    "vocabulary": {"vocabulary": 2.1},
    "parse": {"parse": 27.5},
    "contexts": {"contexts": 4.5},
    "train": {"skipgram-100": 10.9, "deps-100": 8.7},
    "evaluate": {"evaluate": 7.5},
}
LOADING = {"punkt": 2.25, "parse": 2.0}


def costs_for(stages, tmp_path, **settings):
    settings = RunSettings.checked({"model": ["skipgram", "deps"], **settings})
    dump = InputFile(path="wiki.txt", size=WIKIPEDIA.characters, modified_ns=0, checksum="")
    manifest = Manifest(
        settings=settings, sources=[[dump]], sampled_sources=0, parsed_input=False, parser=None
    )
    catalog = Catalog(RunFolder(tmp_path), manifest)
    return {
        stage: costs_of(stage, catalog.products_of(stage), manifest, WIKIPEDIA.tokens, False)
        for stage in stages
    }


def play(costs, times, slowness=1):
    forecast, seen, left = Forecast(WIKIPEDIA), [], dict(costs)
    for stage, parts in times.items():
        forecast.begin(stage, dict(left), {})
        del left[stage]
        for name, seconds in parts.items():
            ticks, idle = round(slowness * seconds / TICK), round(slowness * LOADING.get(name, 0) / TICK)
            for tick in range(1, ticks + 1):
                forecast.pass_time(TICK)
                forecast.hear({name: Advance(max(tick - idle, 0) / max(ticks - idle, 1), 0, 0)})
                seen.append(forecast.progress)
    return seen


def worst_error(seen):
    whole = seen[-1].elapsed
    judged = [each for each in seen if 0.2 <= each.elapsed / whole <= 0.7]
    return max(abs(each.left / (whole - each.elapsed) - 1) for each in judged)


@pytest.mark.parametrize("slowness", [0.5, 1, 5])
def test_after_a_fifth_the_estimate_holds_on_a_machine_of_any_speed(slowness, tmp_path):
    seen = play(costs_for(LOGGED, tmp_path), LOGGED, slowness)
    assert worst_error(seen) < 0.3
    assert all(before.share <= after.share < 1 for before, after in pairwise(seen))
    assert seen[len(seen) // 2].share == pytest.approx(0.5, abs=0.1)


@pytest.mark.parametrize("settings", [{}, {"parser_command": ["udpipe"]}])
def test_a_slow_parser_sets_its_own_pace_and_not_that_of_training(settings, tmp_path):
    times = LOGGED | {"parse": {"parse": 600}}
    assert worst_error(play(costs_for(times, tmp_path, **settings), times)) < 0.3


def test_only_finished_work_moves_the_share():
    forecast = Forecast(WIKIPEDIA)
    forecast.begin("parse", {"parse": {"parse": Cost(0, fixed=100)}}, {})
    forecast.pass_time(60)
    assert forecast.share == 0
    for done in range(1, 21):
        forecast.pass_time(1)
        forecast.hear({"parse": Advance(done / 100, 0, 0)})
    assert (before := forecast.share) == pytest.approx(0.2, abs=0.01)
    for _ in range(600):
        forecast.pass_time(1)
        forecast.hear({"parse": Advance(0.2, 0, 0)})
    assert forecast.share == before
    forecast.hear({"parse": Advance(0.21, 0, 0)})
    assert forecast.share == pytest.approx(0.21, abs=0.01)


def test_a_sweep_weighs_its_models_by_their_options(tmp_path):
    costs = costs_for(["train"], tmp_path, model=["cbow"], epochs=[1, 20])
    times = {"train": {"cbow-epochs1-100": 6, "cbow-epochs20-100": 120}}
    assert costs["train"].keys() == times["train"].keys()
    # The first model is half of the jobs, and a twentieth of the time.
    assert play(costs, times)[round(6 / TICK)].left == pytest.approx(120, rel=0.3)


def test_work_from_a_checkpoint_says_nothing_of_the_pace():
    forecast = Forecast(WIKIPEDIA, elapsed=800)
    forecast.begin("train", {"train": {"model": Cost(0, fixed=50)}}, {})
    for second in range(1, 21):
        forecast.pass_time(1)
        forecast.hear({"model": Advance(0.8 + second / 1000, 0.8, 0)})
    assert forecast.progress[1:] == pytest.approx((820, 180), rel=0.05)


def test_a_resumed_run_starts_from_the_pace_and_the_share_that_it_had():
    forecast = Forecast(WIKIPEDIA, paces={"parse": Pace(seconds=20, expected=2, is_typical=False)})
    forecast.begin("", {"parse": {"parse": Cost(0, fixed=100)}}, {"parse": 0.75})
    assert forecast.seconds_left == pytest.approx(250, rel=0.05)


def test_workers_that_join_shorten_the_estimate_at_once():
    forecast = Forecast(WIKIPEDIA)
    forecast.begin("parse", {"parse": {"parse": Cost(5, fixed=0, shared_among="shards")}}, {})
    with_two = forecast.seconds_left
    forecast.scale = WIKIPEDIA._replace(workers=20)
    assert forecast.seconds_left == pytest.approx(with_two / 10)
