"""Every feature through the command line and the Python API, small and large, beside its peer.

A cell is seconds and the largest process's megabytes. The command is set against the peer's whole process,
and the API against its call alone. Peers that are programs are used if they are on PATH.
"""

import argparse
import json
import re
import shlex
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import spacy
from material import Material
from measure import COMMAND, Cost, describe_machine, timed
from peers import PEERS, Task

import wordkiln
from wordkiln.formats.atomic import remove
from wordkiln.models.training.kinds import MODEL_KINDS
from wordkiln.pipeline.inputs.files import find_files
from wordkiln.pipeline.recipes import RECIPES
from wordkiln.resources.pipelines import find_pipeline
from wordkiln.resources.samples import gensim_data
from wordkiln.settings import TrainingOptions

HERE = Path(__file__).resolve().parent
FORMATS = ["txt", "txt.gz", "txt.bz2", "wiki", "jsonl", "csv", "parquet", "xml", "conllu"]
# The whole process, and the seconds of the call in it.
Timing = tuple[Cost, float]


class Case(NamedTuple):
    name: str
    # The command and the API's function, with their arguments.
    function: str
    arguments: list[Any]
    options: dict[str, Any]
    peer: tuple[str, Callable[[], Timing]] | None = None
    # Makes `out` ready before each side.
    prepare: Callable[[], object] | None = None
    # In place of the function, where the API has a more direct call than the command's.
    call: tuple[Any, ...] = ()


def call(name: str, *arguments: Any) -> Timing:
    cost = timed(sys.executable, HERE / "calls.py", name, json.dumps(arguments, default=str), quiet=True)
    return cost, float(cost.output.split()[-1])


def calling(label: str, *arguments: Any) -> tuple[str, Callable[[], Timing]]:
    return label, lambda: call(*arguments)


def program(name: str, *arguments: Any) -> tuple[str, Callable[[], Timing]] | None:
    def run() -> Timing:
        return (cost := timed(name, *arguments, quiet=True)), cost.seconds

    return (Path(name).name, run) if shutil.which(name) else None


def text_cases(material: Material, out: Path) -> Iterator[Case]:
    for ending in FORMATS:
        corpus = material.corpus(ending)
        peers = {
            "txt": calling("Punkt + spaCy", "glued_script", corpus, out, False),
            "xml": program("wikiextractor", corpus, "--no-templates", "--processes", 2, "--quiet", "-o", out),
        }
        yield Case(f"split {ending}", "run", [corpus], {"out": out, "until": "split"}, peers.get(ending))
    corpus = material.corpus("txt")
    peer = calling("Punkt + spaCy + gensim", "glued_script", corpus, out, True)
    yield Case("text to skipgram", "run", [corpus], {"out": out, "model": "skipgram", "until": "train"}, peer)


def parse_cases(material: Material, out: Path) -> Iterator[Case]:
    corpus, small = material.corpus("txt"), find_pipeline("en_core_web_sm")
    # A component that wordkiln does not know sends a pipeline through spaCy itself.
    nlp = spacy.load(small)
    nlp.add_pipe("doc_cleaner")
    nlp.to_disk(material.folder / "unknown")
    toy = [sys.executable, str(HERE.parent / "tests/toy_parser.py")]
    for name, options, peer in (
        ("compiled", {}, calling("spaCy", "spacy_parse", small, material.export("sentences"))),
        ("with lemmas", {"lemmas": True, "model": "deps"}, None),
        ("through spaCy", {"parser": material.folder / "unknown"}, None),
        ("by a trivial command", {"parser_command": shlex.join(toy)}, None),
    ):
        options |= {"out": out, "until": "parse"}
        yield Case(f"parse {name}", "run", [corpus], options, peer, lambda: material.copy_of("split"))
    for recipe in RECIPES:
        options = {"out": out, "until": "contexts", "recipe": recipe}
        yield Case(f"contexts {recipe}", "run", [corpus], options, None, lambda: material.copy_of("parse"))


def training_cases(material: Material, out: Path) -> Iterator[Case]:
    tokens, pairs = material.export("tokens"), material.export("contexts")
    for model in MODEL_KINDS:
        source = {"deps": pairs / "dep.contexts", "hybrid": material.run, "blend": material.run}.get(
            model, tokens
        )
        task = Task(
            pairs if model == "deps" else tokens, TrainingOptions(epochs=1).for_model(model, 100), 2, out
        )
        peer = None
        for original in PEERS.get(model, [])[:1]:

            def run(original: Any = original, task: Task = task) -> Timing:
                out.mkdir()
                return Cost(seconds := original.train(task)[0], 0), seconds

            peer = None if original.missing else (original.name, run)
            peer = calling("gensim", "gensim_train", tokens, model) if original.name == "gensim" else peer
        yield Case(f"train {model}", "train", [source], {"model": model, "out": out, "epochs": 1}, peer)


def vector_cases(material: Material, out: Path) -> Iterator[Case]:
    model, keyed = material.model, material.folder / "model.kv"

    def gensim(method: str, *arguments: Any, **options: Any) -> tuple[str, Callable[[], Timing]]:
        return calling("gensim", "gensim_use", keyed, method, arguments, options)

    for form in ("word2vec", "glove", "word2vec-binary", "fasttext", "folder"):
        remove(saved := material.folder / f"vectors-{form}")
        wordkiln.convert(model, saved, format=form)
        saver = gensim("save_word2vec_format", out, binary="binary" in form, write_header=form != "glove")
        saver = None if form in ("fasttext", "folder") else saver
        loader = None if form == "folder" else calling("gensim", "gensim_load", saved, form)
        yield Case(
            f"save {form}", "convert", [model, out], {"format": form}, saver, call=("save", model, out, form)
        )
        yield Case(
            f"load {form}", "convert", [saved, out], {}, loader, call=("api", "load_vectors", [saved], {})
        )
    pairs, questions = gensim_data("simlex999.txt"), gensim_data("questions-words.txt")
    yield Case("similarity", "evaluate", [model], {"benchmark": pairs}, gensim("evaluate_word_pairs", pairs))
    options = {"benchmark": questions, "method": "3cosadd"}
    yield Case("analogies", "evaluate", [model], options, gensim("evaluate_word_analogies", questions))
    yield Case("WordNet similarity", "evaluate", ["wordnet:wup"], {"benchmark": pairs})
    yield Case("relations", "relations", [model], {"method": "3cosavg"})
    yield Case("neighbors", "neighbors", [model], {"word": "time"}, gensim("most_similar", "time"))


def folder_cases(material: Material, out: Path) -> Iterator[Case]:
    run = material.run
    yield Case(
        "neighbors explained", "neighbors", [run / "models/deps-100"], {"word": "time", "explain": True}
    )
    for what in ("sentences", "tokens", "conllu", "contexts"):
        yield Case(f"export {what}", "export", [run, what], {"out": out})
    for function in ("report", "status", "resume"):
        yield Case(function, function, [run], {})


def measure(case: Case, out: Path) -> tuple[str, list[float]]:
    def fresh() -> None:
        remove(out)
        if case.prepare:
            case.prepare()

    flags = [["--" + k.replace("_", "-"), *[v] * (v is not True)] for k, v in case.options.items()]
    fresh()
    command = timed(
        COMMAND, case.function, *case.arguments, *(part for flag in flags for part in flag), quiet=True
    )
    fresh()
    process, seconds = call(*case.call or ("api", case.function, case.arguments, case.options))
    row = (
        f"{command.seconds:.2f}, {command.peak_megabytes:.0f} | {seconds:.2f}, {process.peak_megabytes:.0f} |"
    )
    if not case.peer:
        return f"{row} | |", []
    remove(out)
    whole, inner = case.peer[1]()
    ratios = [whole.seconds / command.seconds, inner / seconds]
    memory = f", {whole.peak_megabytes:.0f}" if whole.peak_megabytes else ""
    return f"{row} {case.peer[0]}: {whole.seconds:.2f}{memory} | {ratios[0]:.1f}×, {ratios[1]:.1f}× |", ratios


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", help="a folder of WikiExtractor's files")
    parser.add_argument("--megabytes", type=int, nargs="+", default=[1, 10])
    parser.add_argument("--only", default="", help="a regular expression for the features' names")
    parser.add_argument("--keep", type=Path, help="a folder to keep the inputs in")
    given = parser.parse_args()
    describe_machine()
    print(
        f"--help: {timed(COMMAND, '--help').seconds:.2f} s\n| feature | MB | command | API | peer | ratios |"
    )
    gaps = []
    with tempfile.TemporaryDirectory() as scratch:
        for size in given.megabytes:
            folder = (given.keep or Path(scratch)) / str(size)
            remove(folder / "run"), remove(folder / "model"), folder.parent.mkdir(exist_ok=True)
            material, out = Material(find_files([given.corpus], folder)[-size:], folder), folder / "out"
            for cases in (text_cases, parse_cases, training_cases, vector_cases, folder_cases):
                for case in (case for case in cases(material, out) if re.search(given.only, case.name)):
                    row, ratios = measure(case, out)
                    print(f"| {case.name} | {size} | {row}", flush=True)
                    gaps += [(min(ratios), f"{case.name}, {size} MB")] if ratios else []
    print("The smallest leads:", *(f"{name}: {ratio:.1f}×" for ratio, name in sorted(gaps)[:10]), sep="\n")


if __name__ == "__main__":
    main()
