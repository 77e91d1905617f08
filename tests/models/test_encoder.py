"""`hf:NAME`, with the smallest real encoder."""

import importlib.util
import json
import shutil
import signal
import subprocess
import sys
import time
from dataclasses import replace

import numpy as np
import pytest
from conftest import lacking
from helpers import command
from scipy.stats import spearmanr

import wordkiln
from wordkiln import Vectors, WordkilnError
from wordkiln.errors import ResourceError
from wordkiln.models import encoder
from wordkiln.models.encoder import Encoder, fetch_encoder
from wordkiln.models.evaluation.benchmarks import read_benchmark
from wordkiln.models.refining.teacher import teach
from wordkiln.resources import requirements
from wordkiln.resources.encoders import encoder_file, find_encoder
from wordkiln.resources.samples import gensim_data

NAME = "hf:sentence-transformers/all-MiniLM-L6-v2"


def with_the_extra(test):
    skip = pytest.mark.skipif(not importlib.util.find_spec("transformers"), reason="needs the extra `hf`")
    return pytest.mark.hf(pytest.mark.slow(skip(test)))


@pytest.fixture(scope="session")
def snapshot():
    try:
        return fetch_encoder(NAME)
    except ResourceError as error:
        lacking(str(error))


@pytest.fixture
def folder(snapshot, tmp_path):
    return shutil.copytree(snapshot, tmp_path / "encoder")


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("WORDKILN_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def change_config(folder, **values):
    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(config | values))


def test_without_the_extra_the_error_says_how_to_add_it(monkeypatch):
    monkeypatch.setattr(requirements, "_is_installed", lambda package: False)
    with pytest.raises(ResourceError, match=r"torch, transformers\. Run: pip install .*\[hf\]"):
        wordkiln.evaluate(NAME, "simlex999")


def test_an_encoder_is_refused_where_a_vocabulary_is_needed(tmp_path):
    for call in (
        lambda: wordkiln.load_vectors(NAME),
        lambda: wordkiln.neighbors(NAME, "dog"),
        lambda: wordkiln.convert(NAME, tmp_path / "out.vec"),
        lambda: wordkiln.evaluate(NAME, gensim_data("questions-words.txt")),
    ):
        with pytest.raises(WordkilnError, match="an encoder has no vocabulary"):
            call()


@with_the_extra
def test_the_baseline_scores_as_the_librarys_own_pipeline_does(snapshot, empty_cache):
    from transformers import pipeline

    benchmark = read_benchmark(gensim_data("wordsim353.tsv"))
    words = sorted({*benchmark.firsts, *benchmark.seconds})
    features = pipeline("feature-extraction", str(snapshot))(words)
    means = {word: np.mean(tokens[0], axis=0) for word, tokens in zip(words, features, strict=True)}
    units = {word: mean / np.linalg.norm(mean) for word, mean in means.items()}
    cosines = [
        units[one] @ units[other] for one, other in zip(benchmark.firsts, benchmark.seconds, strict=True)
    ]
    [score] = wordkiln.evaluate(NAME, gensim_data("wordsim353.tsv"))
    assert (score.model, score.covered) == (NAME, score.pairs)
    assert score.spearman == pytest.approx(spearmanr(cosines, benchmark.scores).statistic, abs=0.005)


def ask_for(folder, *modules, pooling):
    """Give the model these steps after its pooling, as sentence-transformers would save them."""
    kinds = ["Transformer", "Pooling", *modules]
    paths = ["", *(f"{number}_{kind}" for number, kind in enumerate(kinds) if number)]
    steps = [
        {"path": path, "type": f"sentence_transformers.models.{kind}"}
        for path, kind in zip(paths, kinds, strict=True)
    ]
    (folder / "modules.json").write_text(json.dumps(steps))
    (folder / "1_Pooling" / "config.json").write_text(json.dumps(pooling))


@with_the_extra
@pytest.mark.parametrize("pooling", [{"pooling_mode_cls_token": True}, {"pooling_mode": "cls"}])
def test_a_models_own_prompt_pooling_and_dense_layer_are_applied(folder, empty_cache, pooling):
    import torch
    from safetensors.torch import save_file
    from transformers import pipeline

    dense = torch.nn.Linear(384, 16)
    ask_for(folder, "Dense", "Normalize", pooling=pooling)
    (folder / "2_Dense").mkdir()
    (folder / "2_Dense" / "config.json").write_text(
        '{"activation_function": "torch.nn.modules.activation.Tanh"}'
    )
    save_file(
        {f"linear.{name}": each for name, each in dense.state_dict().items()},
        folder / "2_Dense/model.safetensors",
    )
    prompts = {"prompts": {"query": "query: ", "passage": "passage: "}, "default_prompt_name": "query"}
    (folder / "config_sentence_transformers.json").write_text(json.dumps(prompts))

    [tokens] = pipeline("feature-extraction", str(folder))("query: kiln")
    expected = torch.tanh(dense(torch.tensor(tokens[0]))).detach().numpy()
    kiln, unknown = Encoder(f"hf:{folder}").embed(["kiln", "_"], "last")
    assert kiln @ expected / np.linalg.norm(expected) > 0.999
    assert not unknown.any()


@with_the_extra
def test_a_file_that_the_hub_lacks_is_no_error_even_offline(snapshot, empty_cache, monkeypatch):
    files = find_encoder(NAME)
    assert encoder_file(files, "2_Dense/config.json") is None
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    assert encoder_file(files, "2_Dense/config.json") is None
    assert encoder_file(files, "modules.json") == snapshot / "modules.json"


@with_the_extra
def test_a_step_that_cannot_be_applied_is_refused_by_name(folder, empty_cache):
    ask_for(folder, "LSTM", pooling={})
    with pytest.raises(ResourceError, match=r"asks for the module sentence_transformers\.models\.LSTM"):
        wordkiln.evaluate(f"hf:{folder}", gensim_data("wordsim353.tsv"))


@with_the_extra
def test_odd_words(snapshot, empty_cache):
    words = ["new_york", "new york", "\U0001f9a4", "_", "[MASK]", "[ mask ]", "a-" * 900]
    matrix = Encoder(NAME).embed(words, "layers")
    assert matrix.any(axis=1).tolist() == [True, True, False, False, True, True, True]
    assert matrix[0] @ matrix[1] > 0.999 and matrix[4] @ matrix[5] > 0.999


@with_the_extra
def test_a_killed_encoder_resumes_and_gives_the_same_vectors(snapshot, empty_cache, messages):
    words = [str(number) for number in range(3 * encoder.WORDS_PER_BLOCK)]
    code = f"from wordkiln.models.encoder import Encoder; Encoder({NAME!r}).embed({words!r}, 'layers')"
    with subprocess.Popen([sys.executable, "-c", code]) as process:
        while process.poll() is None and not list(empty_cache.rglob("*.npy")):
            time.sleep(0.01)
        process.kill()
    assert process.returncode == -signal.SIGKILL
    resumed = Encoder(NAME).embed(words, "layers")
    assert any("resuming, with" in line for line in messages)
    # A damaged block is made again.
    for block in empty_cache.rglob("*.npy"):
        block.write_bytes(block.read_bytes()[:1000])
    assert (Encoder(NAME).embed(words, "layers") == resumed).all()


@with_the_extra
def test_a_changed_folder_is_not_answered_from_the_cache(folder, empty_cache):
    before = Encoder(f"hf:{folder}").embed(["kiln"], "last")
    change_config(folder, num_hidden_layers=2)
    assert (Encoder(f"hf:{folder}").embed(["kiln"], "last") @ before.T).item() < 0.95


@with_the_extra
def test_a_models_own_code_never_runs(folder, empty_cache):
    (folder / "own.py").write_text(f"open({str(folder / 'ran')!r}, 'w')")
    change_config(folder, model_type="own", auto_map={"AutoConfig": "own.Config", "AutoModel": "own.Model"})
    with pytest.raises(ResourceError, match="needs code of its own"):
        Encoder(f"hf:{folder}").embed(["kiln"], "last")
    assert not (folder / "ran").exists()


@with_the_extra
@pytest.mark.parametrize(
    ("removed", "layers", "message"),
    [
        (["model.safetensors"], 6, "cannot be loaded"),
        (["tokenizer.json", "vocab.txt"], 6, "tokenizer"),
        (["config.json"], 6, "not a folder with a config.json"),
        ([], 7, "lacks weights"),
    ],
)
def test_an_incomplete_folder_is_refused(folder, empty_cache, removed, layers, message):
    change_config(folder, num_hidden_layers=layers)
    for name in removed:
        (folder / name).unlink(missing_ok=True)
    with pytest.raises(ResourceError, match=message):
        Encoder(f"hf:{folder}").embed(["kiln"], "last")


@with_the_extra
def test_planted_words_keep_the_corpus_sense(snapshot):
    real = wordkiln.load_vectors("spacy:en_core_web_lg", limit=20_000)
    rows = [row for row, word in enumerate(real.words) if word.isalpha() and word.islower()][:5000]
    real = Vectors([real.words[row] for row in rows], real.matrix[rows])
    disguises = {"guitar": "zorblat", "dog": "carburetor", "coffee": "\U0001f9a4"}
    taught = teach(replace(real, words=[disguises.get(word, word) for word in real.words]), NAME)
    for word, disguise in disguises.items():
        assert len(dict(taught.nearest(disguise, 10)).keys() & dict(real.nearest(word, 10)).keys()) >= 6


@with_the_extra
def test_a_run_scores_a_folder_as_a_baseline(folder, again, tiny_run, monkeypatch):
    monkeypatch.chdir(folder.parent)
    again(baseline="hf:encoder")
    results = json.loads((tiny_run / "results.json").read_text())
    [row] = [row for row in results["similarity"] if row["model"] == f"hf:{folder}"]
    assert row["covered"] == row["pairs"]
    assert any("word similarity only" in gap for gap in results["gaps"])
    assert f"hf:{folder}" in (tiny_run / "report.html").read_text()


@with_the_extra
def test_a_run_does_not_import_torch(village, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    finished = command("run", village, "--out", tmp_path / "run", "--workers", 1, "--until", "parse")
    assert finished.returncode == 0
    assert "thinc.compat" in finished.stderr and "torch.nn" not in finished.stderr


@with_the_extra
def test_refine_records_the_encoder_and_its_revision(snapshot, tmp_path):
    finished = command(
        "refine", gensim_data("lee_fasttext.vec"), "--teacher", NAME, "--out", tmp_path / "out"
    )
    assert finished.returncode == 0, finished.stderr
    taught = wordkiln.load_vectors(tmp_path / "out")
    assert taught.provenance["refined"] == [{"teacher": NAME, "revision": snapshot.name}]
    assert taught.matrix.shape == (len(wordkiln.load_vectors(gensim_data("lee_fasttext.vec"))), 300)
