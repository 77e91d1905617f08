"""Makes the run folders, models, relation fit and gensim file that pin a release's formats.

    RELEASE/bin/python tests/released/make.py WORKPLACE

Run it with the release installed, and copy WORKPLACE/pinned to tests/released/VERSION. Run folders record
absolute paths, so choose a WORKPLACE that says nothing of your machine, and put WORDKILN_CACHE in it.
Each release's folder was made by this file as it stood in the commit that added the folder.
"""

import hashlib
import json
import os
import random
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import wordkiln

PEOPLE = ["baker", "farmer", "sailor", "teacher", "doctor", "painter", "king", "queen"]
ANIMALS = ["dog", "cat", "horse", "goat", "fox", "owl", "animal"]
FOODS = ["bread", "cheese", "apple", "soup", "honey", "food"]
PLACES = ["village", "harbour", "forest", "kitchen", "market", "garden"]
PATTERNS = [
    "The {age} {person} carried some {food} to the {place}.",
    "A {age} {animal} slept in the {place} until the {person} came home.",
    "Dr. Vale said that the {animal} had eaten the {food} in {year}.",
    "Why did the {person} follow two {animal}s through the {place}?",
    "The {person} sold {food} at the well-known {place}, and bought a {animal}.",
]
NEW_TEXT = "Dr. Vale came home in 1871. Two dogs slept in the well-known garden of Işık."
SMALL = ["--shard-size", "4000", "--dim", "8", "--min-count", "2", "--workers", "1"]
# The command as it is installed, but with a checkpoint due at once, so that a small model has one.
EAGER_COMMAND = (
    "from wordkiln.models.training import checkpoint; checkpoint.SECONDS_BETWEEN_SAVES = 0.05\n"
    "from wordkiln.cli.main import main; main()"
)


def write_texts():
    generator = random.Random(0)
    choices = {"person": PEOPLE, "animal": ANIMALS, "food": FOODS, "place": PLACES}
    choices |= {"age": ["old", "young", "tired"], "year": ["1871", "1902"]}

    def sentence():
        words = {slot: generator.choice(options) for slot, options in choices.items()}
        return generator.choice(PATTERNS).format(**words)

    for name, documents in {"village.jsonl": 90, "more.jsonl": 15}.items():
        texts = [" ".join(sentence() for _ in range(3)) for _ in range(documents)]
        rows = [{"name": f"{name[0]}{at}", "year": 1900 + at % 3, "text": t} for at, t in enumerate(texts)]
        Path(name).write_text("".join(json.dumps(row) + "\n" for row in rows))
    Path("array.json").write_text(json.dumps(rows * 3, indent=1))
    paragraphs = "".join(f"<p>{sentence()} Işık İzmir'e [sic] geldi.</p>\n" for _ in range(20))
    page = f"<!DOCTYPE html>\n<html><nav>Go to the menu here.</nav>\n{paragraphs}</html>\n"
    Path("page.html").write_text(page, encoding="utf-8")
    Path("phrases.txt").write_text("Dr. Vale\ncame home\nold king\n")
    Path("synonyms.txt").write_text("dog\tfox\tsynonym\nking\tqueen\tsynonym\nold\tyoung\tantonym\n")
    scored = ["dog cat 8", "bread cheese 7", "king queen 9", "fox soup 1", "baker owl 2", "market harbour 5"]
    Path("scores.tsv").write_text("".join(row.replace(" ", "\t") + "\n" for row in scored))
    kinds = [f"{word}\t{group[-1]}\n" for group in (ANIMALS, FOODS) for word in group[:-1]]
    Path("kind-of.tsv").write_text("".join(kinds))
    shutil.copy(Path(__file__).parents[1] / "toy_parser.py", "parser.py")


def run(out, *options, inputs=("village.jsonl",), kill_when=None):
    line = [sys.executable, "-c", EAGER_COMMAND, "run", *inputs, "--out", out, *SMALL, *options]
    with subprocess.Popen([*line, "--benchmark", "scores.tsv"]) as driver:
        while kill_when and not kill_when():
            assert driver.poll() is None, "the run ended before it could be killed"
            time.sleep(0.002)
        if kill_when:
            driver.send_signal(signal.SIGKILL)
    assert kill_when or driver.returncode == 0


def having(folder, pattern, count=1):
    return lambda: len(list(Path(folder).glob(pattern))) >= count


def export_checksums(folder, scratch):
    for what in ("sentences", "tokens", "conllu", "contexts"):
        wordkiln.export(folder, what, scratch / what)
    files = sorted(path for path in scratch.rglob("*") if path.is_file())
    return {str(path.relative_to(scratch)): hashlib.sha256(path.read_bytes()).hexdigest() for path in files}


def answers(path):
    model = wordkiln.load_vectors(path)
    return {
        "words": len(model),
        "vectors": {word: model[word].tolist() for word in ("Dog", "dogs", "came_home") if word in model},
        "tokens": model.tokenize([NEW_TEXT])[0],
        "embedded": model.embed([NEW_TEXT])[0].tolist(),
        "spearman": wordkiln.evaluate(path, "scores.tsv")[0].spearman,
    }


def main(workplace):
    (workplace / "pinned").mkdir(parents=True)
    os.chdir(workplace / "pinned")
    write_texts()
    described = ["--phrases", "phrases.txt", "--keep-field", "year", "--id-field", "name"]
    run("complete", *described)
    run("killed-in-parsing", *described, kill_when=having("killed-in-parsing", "parses/*.parquet", 3))
    first_source = having("killed-in-blend", "unfinished-train/blend-*/skipgram")
    run("killed-in-blend", "--model", "blend", "--epochs", "100", kill_when=first_source)
    berlitz = [
        "--clean",
        "berlitz",
        "--lang",
        "tr",
        "--parser-command",
        "python3 parser.py",
        "--model",
        "deps",
    ]
    run("berlitz", *berlitz, "--until", "train", inputs=["page.html", "array.json"])
    lemmas = ["--lemmas", "--keep-numbers", "--phrases", "phrases.txt", "--model", "skipgram"]
    run(str(workplace / "lemmas"), *lemmas, "--until", "train")
    shutil.copytree(workplace / "lemmas/models/skipgram-8", "models/lemmas")
    wordkiln.refine("complete/models/blend-8", "models/refined", lexicon="synonyms.txt")
    wordkiln.load_vectors("models/lemmas").to_gensim().save("lemmas.kv")

    models = sorted([*Path("models").iterdir(), *Path().glob("*/models/*")])
    expected = {
        "exports": {name: export_checksums(name, workplace / name) for name in ("complete", "berlitz")},
        "text": NEW_TEXT,
        "models": {str(path): answers(path) for path in models},
    }
    options = {"pairs": "kind-of.tsv", "candidates": "all", "save": "fit"}
    fit = wordkiln.fit_relations("complete/models/deps-8", ["ranker", "lrcos"], **options)
    expected["fit"] = {method: fit.targets("goat", "kind-of", method, top=3) for method in fit.methods}
    Path("expected.json").write_text(json.dumps(expected, indent=1) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
