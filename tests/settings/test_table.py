import pytest

from wordkiln.errors import SettingsError
from wordkiln.formats.config import SettingsRequest
from wordkiln.models.training.kinds import MODEL_KINDS, ModelKind
from wordkiln.settings import RunSettings, TrainingOptions
from wordkiln.settings.help_text import describe


def resolved(stored, options, config=None, reset=()):
    return SettingsRequest.of(options, config, reset, names=[]).resolve(RunSettings(**stored))


def test_options_win_over_the_file_and_the_file_over_what_is_stored(tmp_path):
    (tmp_path / "a.toml").write_text("seed = 2\nwindow = 2")
    stored = {"seed": 1, "window": 1, "epochs": 1, "negative": 1, "until": "split"}
    settings = resolved(stored, {"seed": 3, "epochs": None}, tmp_path / "a.toml", reset=["--negative"])
    assert (settings.seed, settings.window, settings.epochs, settings.negative) == (3, 2, 1, None)
    assert settings.until is None


def test_naming_a_parser_either_way_replaces_the_stored_one():
    assert resolved({"parser_command": "parse"}, {"parser": "en_core_web_lg"}).parser_command is None
    assert resolved({"parser": "en_core_web_lg"}, {"parser_command": "parse --all"}).parser is None


def test_a_file_that_sets_one_setting_in_two_spellings_is_refused(tmp_path):
    (tmp_path / "a.toml").write_text("min-count = 2\nmin_count = 3")
    with pytest.raises(SettingsError, match="sets min_count twice"):
        resolved({}, {}, tmp_path / "a.toml")


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"model": "skip-gram"}, "Did you mean 'skipgram'"),
        ({"until": "punkt"}, "give 'split', 'dedupe', 'vocabulary'"),
        ({"window": [2, 0]}, "window = 0"),
        ({"window": []}, "one or more numbers"),
        ({"by_model": {"glov": {"window": 2}}}, "no model 'glov'"),
        ({"by_model": {"glove": {"lang": "pt"}}}, "own options are min_count, epochs"),
        ({"seed": list(range(40)), "epochs": list(range(1, 41))}, "1,600 combinations, and the limit"),
        ({"window": 0}, "greater than or equal to 1"),
        ({"model": []}, "at least 1 item"),
    ],
)
def test_a_wrong_value_is_named(values, message):
    with pytest.raises(SettingsError, match=message):
        RunSettings.checked(values)


def test_a_new_kind_of_model_needs_only_its_row(again, monkeypatch):
    defaults = {**MODEL_KINDS["skipgram"].defaults, "window": 20}
    monkeypatch.setitem(
        MODEL_KINDS, "topical", ModelKind(MODEL_KINDS["skipgram"].learner, defaults, "Wide windows.")
    )
    assert "topical 20" in next(each.help for each in describe(TrainingOptions) if each.name == "window")
    [model] = again(model="topical", until="train").models
    assert '"window": 20' in (model / "model.json").read_text()
