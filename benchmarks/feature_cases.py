"""The rows of `features.py`. Each makes, from the material of one size, the case that is timed."""

import json
import shlex
import shutil
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import spacy
from material import CORPORA, Material
from measure import timed
from peers import PEERS, Task, gensim_trainer

from wordkiln.models.training.kinds import MODEL_KINDS
from wordkiln.pipeline.contexts.recipes import RECIPES
from wordkiln.resources.pipelines import find_pipeline
from wordkiln.resources.samples import gensim_data
from wordkiln.settings import TrainingOptions

HERE = Path(__file__).resolve().parent
SIMLEX, ANALOGIES = gensim_data("simlex999.txt"), gensim_data("questions-words.txt")
_RELEASED_CORPORA = ("txt", "csv", "parquet", "xml", "conllu")


class Timing(NamedTuple):
    process_seconds: float
    # Without starting Python and importing.
    call_seconds: float
    peak_megabytes: float = 0


class Peer(NamedTuple):
    name: str
    time: Callable[[], Timing]
    # A slow one is timed at the smallest size only. train.py and parse.py compare those at length.
    is_slow: bool = False


class Case(NamedTuple):
    # The command and the API's function, with their arguments. A feature that only Python has gives None.
    function: str | None
    arguments: list[Any]
    options: dict[str, Any]
    peer: Peer | None = None
    # Is called before each timing.
    prepare: Callable[[], object] | None = None
    # A function of `calls.py` and its arguments, where the API's call is not the command's.
    call: tuple[Any, ...] = ()
    # Whether release 0.1.0 takes the same command.
    is_released: bool = False


def time_call(name: str, *arguments: Any) -> Timing:
    cost = timed(sys.executable, HERE / "calls.py", name, json.dumps(arguments, default=str), quiet=True)
    return Timing(cost.seconds, float(cost.output.split()[-1]), cost.peak_megabytes)


def _calling(label: str, *arguments: Any) -> Peer:
    return Peer(label, partial(time_call, *arguments))


def _gensim(material: Material, method: str, *arguments: Any, **options: Any) -> Peer:
    return _calling("gensim", "gensim_use", material.saved_as("gensim"), method, arguments, options)


def _wikiextractor(dump: Path, out: Path) -> Peer | None:
    def time() -> Timing:
        cost = timed("wikiextractor", dump, "--no-templates", "--processes", 2, "-o", out, quiet=True)
        return Timing(cost.seconds, cost.seconds)

    return Peer("wikiextractor", time) if shutil.which("wikiextractor") else None


def _split(ending: str, material: Material) -> Case:
    corpus, options, peer = material.corpus(ending), {"out": material.out, "until": "split"}, None
    if ending == "txt":
        peer = _calling("Punkt + spaCy", "punkt_and_spacy", corpus, material.out)
    elif ending == "xml":
        peer = _wikiextractor(corpus, material.out)
    elif ending == "jsonl.gz":
        options |= {"id_field": "url", "keep_field": "half"}
    return Case("run", [corpus], options, peer, is_released=ending in _RELEASED_CORPORA)


def _dedupe(material: Material) -> Case:
    return Case("run", [material.corpus("txt")], {"out": material.out, "until": "split", "dedupe": True})


def _text_to_skipgram(material: Material) -> Case:
    corpus = material.corpus("txt")
    _, settings = gensim_trainer(TrainingOptions().for_model("skipgram", 100))
    peer = _calling("NLTK + gensim", "nltk_and_gensim", corpus, material.out, settings)
    options = {"out": material.out, "model": "skipgram", "until": "train"}
    return Case("run", [corpus], options, peer, is_released=True)


def _going_on(material: Material, stage: str, **options: Any) -> Case:
    """`run` on a copy of a folder that has come as far as `stage`."""
    copy = partial(shutil.copytree, material.run_until(stage), material.out)
    return Case("run", [material.corpus("jsonl.gz")], {"out": material.out, **options}, prepare=copy)


def _parse(material: Material) -> Case:
    peer = _calling("spaCy", "spacy_parse", find_pipeline("en_core_web_sm"), material.export("sentences"))
    return _going_on(material, "split", until="parse")._replace(peer=peer._replace(is_slow=True))


def _parse_through_spacy(material: Material) -> Case:
    def write(folder: Path) -> None:
        # A component that wordkiln does not know sends a pipeline through spaCy itself.
        nlp = spacy.load(find_pipeline("en_core_web_sm"))
        nlp.add_pipe("doc_cleaner")
        nlp.to_disk(folder)

    return _going_on(material, "split", until="parse", parser=material.made("pipeline", write))


def _parse_by_command(material: Material) -> Case:
    command = shlex.join([sys.executable, str(HERE.parent / "tests/toy_parser.py")])
    return _going_on(material, "split", until="parse", parser_command=command)


def _train(model: str, material: Material) -> Case:
    options = {"model": model, "out": material.out, "epochs": 1}
    if model not in PEERS:
        return Case("train", [material.run], options)
    corpus = material.export("contexts" if model == "deps" else "tokens")
    task = Task(corpus, TrainingOptions(epochs=1).for_model(model, 100), 2, material.out)
    original = PEERS[model][0]

    def time_original() -> Timing:
        material.out.mkdir()
        seconds, _ = original.train(task)
        return Timing(seconds, seconds)

    if original.name == "gensim":
        peer = _calling("gensim", "gensim_train", corpus, *gensim_trainer(task.training))
    else:
        peer = None if original.missing else Peer(original.name, time_original)
    if peer and model.startswith(("fasttext", "wang2vec")):
        peer = peer._replace(is_slow=True)
    source = corpus / "dep.contexts" if model == "deps" else corpus
    return Case("train", [source], options, peer, is_released=True)


def _train_from_earlier(material: Material) -> Case:
    options = {"init": material.trained("skipgram-100"), "out": material.out, "epochs": 1}
    return Case("train", [material.export("tokens")], options)


def _save(form: str, material: Material) -> Case:
    peer = None
    if form.startswith("word2vec"):
        peer = _gensim(material, "save_word2vec_format", material.out, binary="binary" in form)
    model, out = material.model, material.out
    call = ("save", model, out, form)
    return Case("convert", [model, out], {"format": form}, peer, call=call, is_released=form != "spacy")


def _load(form: str, material: Material) -> Case:
    """The command also saves a model folder."""
    saved = material.saved_as(form)
    peer, call = _calling("gensim", "gensim_load", saved, form), ("api", "load_vectors", [saved], {})
    return Case("convert", [saved, material.out], {}, peer, call=call, is_released=True)


def _similarity(material: Material) -> Case:
    peer = _gensim(material, "evaluate_word_pairs", SIMLEX)
    return Case("evaluate", [material.model], {"benchmark": SIMLEX}, peer, is_released=True)


def _analogies(material: Material) -> Case:
    peer = _gensim(material, "evaluate_word_analogies", ANALOGIES)
    options = {"benchmark": ANALOGIES, "method": "3cosadd"}
    return Case("evaluate", [material.model], options, peer, is_released=True)


def _evaluate_three(material: Material, **options: Any) -> Case:
    models = [material.trained(name) for name in ("skipgram-100", "deps-100", "blend-300")]
    options["benchmark"] = SIMLEX
    return Case("evaluate", models, options, call=("api", "evaluate", [models], options))


def _neighbors(material: Material) -> Case:
    peer = _gensim(material, "most_similar", "time")
    return Case("neighbors", [material.model], {"word": "time"}, peer, is_released=True)


def _fit_ranker(material: Material) -> Case:
    """The word ranker, which learns every relation. `propose` trains the synset ranker."""
    arguments = [material.trained("blend-300")]
    options = {"method": "ranker", "relation": "antonym", "save": material.out}
    call = ("api", "fit_relations", arguments, options)
    return Case("relations", arguments, options, call=call)


def _propose(material: Material) -> Case:
    return Case("propose", [material.run], {"out": material.sheet, "force": True})


def _compare(material: Material) -> Case:
    return Case("compare", [material.run], {"by": "half", "out": material.out})


def _export(what: str, material: Material) -> Case:
    return Case("export", [material.run, what], {"out": material.out})


def _in_python(*call: Any) -> Case:
    return Case(None, [], {}, call=call)


def _on_the_run(function: str, material: Material) -> Case:
    return Case(function, [material.run], {})


_VECTOR_FILES = ("word2vec", "word2vec-binary", "fasttext")
FEATURES: dict[str, Callable[[Material], Case]] = {
    **{f"split {ending}": partial(_split, ending) for ending in CORPORA},
    "split texts in Python": lambda m: _in_python("run_on_texts", m.corpus("txt"), m.out),
    "split txt --dedupe": _dedupe,
    "--phrases auto --keep-case": lambda m: _going_on(
        m, "contexts", until="vocabulary", phrases="auto", keep_case=True
    ),
    "text to skipgram": _text_to_skipgram,
    "parse, with tags and lemmas": _parse,
    "parse through spaCy": _parse_through_spacy,
    "parse by a trivial command": _parse_by_command,
    "contexts of two more recipes": lambda m: _going_on(m, "contexts", until="contexts", recipe=[*RECIPES]),
    "--lemmas": lambda m: _going_on(m, "contexts", until="contexts", lemmas=True),
    **{f"train {model}": partial(_train, model) for model in MODEL_KINDS},
    "train --init": _train_from_earlier,
    "train token lists": lambda m: _in_python("train_on_lists", m.export("tokens"), m.out),
    "sweep of four models": lambda m: _going_on(
        m, "contexts", until="train", model="skipgram", epochs=1, window=[2, 5], seed=[1, 2]
    ),
    **{f"save {form}": partial(_save, form) for form in (*_VECTOR_FILES, "spacy")},
    **{f"load {form}": partial(_load, form) for form in _VECTOR_FILES},
    "to_gensim": lambda m: _in_python("use", m.model, "to_gensim", None),
    "embed": lambda m: _in_python("use", m.trained("blend-300"), "embed", m.export("sentences")),
    "neighbors": _neighbors,
    "neighbors --explain": lambda m: Case(
        "neighbors", [m.trained("deps-100")], {"word": "time", "explain": True}
    ),
    "similarity": _similarity,
    "analogies": _analogies,
    "wordnet:path": lambda m: Case("evaluate", ["wordnet:path"], {"benchmark": SIMLEX}, is_released=True),
    "paired tests of three models": _evaluate_three,
    "evaluate --report, with its look-up": lambda m: _evaluate_three(m, report=m.out),
    "relations 3cosavg": lambda m: Case("relations", [m.model], {"method": "3cosavg"}, is_released=True),
    "relations ranker": _fit_ranker,
    "refine --lexicon": lambda m: Case("refine", [m.model], {"lexicon": "wordnet", "out": m.out}),
    "refine --teacher": lambda m: Case(
        "refine", [m.model], {"teacher": m.trained("blend-300"), "out": m.out}
    ),
    "propose": _propose,
    "propose --accepted": lambda m: Case("propose", [m.run], {"accepted": m.reviewed_sheet, "out": m.out}),
    "compare": _compare,
    **{f"export {what}": partial(_export, what) for what in ("tokens", "conllu", "contexts")},
    **{function: partial(_on_the_run, function) for function in ("report", "status", "resume")},
}
# The slow features, and the share of the text that each gets.
SHARES = {"parse through spaCy": 0.02, "parse by a trivial command": 0.1}
