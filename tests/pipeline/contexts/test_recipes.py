import subprocess
import sys

from helpers import conllu_of, read_conllu_text

from wordkiln.lazy import Lazy
from wordkiln.pipeline.contexts.arcs import content_arcs
from wordkiln.pipeline.contexts.recipes import RECIPES, PairSettings, Recipe
from wordkiln.pipeline.contexts.triples import extract_triples


def subjects(trees, lang):
    return content_arcs(trees).only(lambda label: label == "nsubj").both_ways()


def test_a_new_recipe_needs_only_a_row(monkeypatch):
    row = Recipe(description="Subjects and their verbs.", extract=Lazy(f"{__name__}:subjects"))
    monkeypatch.setitem(RECIPES, "subjects", row)
    trees = read_conllu_text(conllu_of("the/2/det kiln/3/nsubj fires/0/root clay/3/obj"))[2]
    words, relations, others = extract_triples(trees, PairSettings(recipe="subjects", lang="en"))
    assert (words.tolist(), relations.to_list(), others.tolist()) == ([2, 1], ["nsubj", "nsubjI"], [1, 2])


def test_the_table_imports_nothing_heavy():
    script = "import sys, wordkiln.pipeline.contexts.recipes; print(*sys.modules)"
    imported = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout.split()
    assert "wordkiln.pipeline.contexts.recipes" in imported
    assert not {"numpy", "pyarrow", "wordkiln.settings"} & set(imported)
