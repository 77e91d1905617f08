"""The figures of docs/relations.md.

python benchmarks/relations.py table VECTORS BATS_FOLDER      Table 3 and its time
python benchmarks/relations.py ranker VECTORS BATS_FOLDER     ranker against LRCos, with time and memory
python benchmarks/relations.py held-out VECTORS [METHOD...]   on words drawn from WordNet
python benchmarks/relations.py frequent VECTORS               on files of frequent words, drawn from WordNet
python benchmarks/relations.py ablation VECTORS [NAME...]     the same, without one kind of evidence
python benchmarks/relations.py new-words VECTORS YAML_FOLDER  on words that Open English WordNet has added
python benchmarks/relations.py placed VECTORS YAML [hf:NAME]  the same words, as `propose` places them
python benchmarks/relations.py synsets VECTORS                hypernym synsets, and their probabilities
python benchmarks/relations.py analogies VECTORS              against gensim, on its questions-words.txt
"""

import resource
import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from itertools import pairwise
from pathlib import Path
from statistics import fmean
from unittest.mock import patch

import numpy as np
from measure import COMMAND, describe_machine, timed
from relation_questions import frequent_questions

import wordkiln
from wordkiln.api.sources import language_of
from wordkiln.models.encoder import Encoder
from wordkiln.models.evaluation.analogies import AnalogySolver, examine
from wordkiln.models.evaluation.analogy_files import read_analogies
from wordkiln.models.evaluation.analogy_methods import ANALOGY_METHODS
from wordkiln.models.relations.options import RelationOptions
from wordkiln.models.relations.pair_files import PairSet, as_word, read_pair_sets
from wordkiln.models.relations.placement.evidence import Shortlister
from wordkiln.models.relations.placement.placer import Headword, Placer, fit_placer
from wordkiln.models.relations.ranker import training
from wordkiln.models.relations.ranker.spelling import Spellings
from wordkiln.models.relations.results import RelationScore
from wordkiln.models.relations.scoring import score_relations
from wordkiln.models.vectors import Vectors
from wordkiln.models.wordnet.hiding import Hider
from wordkiln.models.wordnet.lexicon import load_lexicon, load_wordnet
from wordkiln.models.wordnet.synsets import PARTS_OF_SPEECH
from wordkiln.resources.samples import gensim_data


@contextmanager
def stopwatch(label: str) -> Iterator[None]:
    started, busy = time.perf_counter(), time.process_time()
    yield
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    seconds = f"{time.perf_counter() - started:.2f} s, {time.process_time() - busy:.2f} s of processor"
    print(f"{label}: {seconds}, peak so far {peak:.1f} GB")


def show(scores: list[RelationScore], remark: str = "") -> None:
    for method in dict.fromkeys(score.method for score in scores):
        own = [score for score in scores if score.method == method and score.questions]
        cells = [100 * score.precision for score in own]
        means = [fmean(cells), 100 * fmean(s.precision_at_k for s in own), fmean(s.mrr for s in own)]
        print(
            f"| {method}{remark} | {' | '.join(f'{cell:.3g}' for cell in cells)} |",
            "{:.1f} | P@10 {:.1f}, MRR {:.3f}".format(*means),
        )


def table(vectors: str, questions: str) -> None:
    model, classifiers = wordkiln.load_vectors(vectors), ["lrcos", "lrcos-random"]
    show(wordkiln.relations(model, questions=questions, like_vecto=True), ", Vecto")
    show(wordkiln.relations(model, classifiers, questions=questions, candidates="paper"), ", paper")
    show(wordkiln.relations(model, questions=questions))
    for flags in ([], ["--like-vecto"]):
        print("the command", *flags, timed(COMMAND, "relations", vectors, "--questions", questions, *flags))


def commonest_answer(files: list[PairSet]) -> None:
    """A baseline with no vectors: the answer that most of a file's other questions have."""
    cells = []
    for each in files:
        counts = Counter(word for answers in each.targets.values() for word in dict.fromkeys(answers))
        right = sum(
            max(counts, key=lambda word: counts[word] - (word in answers)) in answers
            for answers in map(set, each.targets.values())
        )
        cells.append(100 * right / len(each.targets))
    print(f"| commonest answer | {' | '.join(f'{cell:.3g}' for cell in cells)} | {fmean(cells):.1f} |")


def compare(model: Vectors, files: list[PairSet]) -> None:
    """With and without the files' other pairs. The ranker is the same for both, and is trained once."""
    lexicon, train, trained = load_lexicon("en"), training.train_ranker, []

    def train_once(*given, **named):
        if not trained:
            trained.append(train(*given, **named))
        return trained[0]

    def score(methods: list[str], **options: str) -> list[RelationScore]:
        return score_relations(model, lexicon, methods, files, options=RelationOptions(**options))

    with patch.object(training, "train_ranker", train_once):
        with stopwatch("the default"):
            show(score(["only-b", "lrcos", "ranker"]))
        show(score(["ranker"], train="both"), " --train both")
    show(score(["lrcos"], train="questions", candidates="wordnet"), " --train questions")
    commonest_answer(files)


def ranker(vectors: str, questions: str) -> None:
    compare(wordkiln.load_vectors(vectors), read_pair_sets([questions]))


def frequent(vectors: str) -> None:
    model = wordkiln.load_vectors(vectors)
    files = frequent_questions(model, seed=1)
    print(*(each.name for each in files), sep=" | ")
    compare(model, files)


def held_out(vectors: str, *methods: str) -> None:
    model = wordkiln.load_vectors(vectors)
    with stopwatch("only-b and 3cosavg, as in a run"):
        show(wordkiln.relations(model, ["only-b", "3cosavg"]))
    for method in methods or ["lrcos", "ranker"]:
        with stopwatch(method):
            show(wordkiln.relations(model, method))


def ablation(vectors: str, *names: str) -> None:
    """Each row also lacks what the rows above it lack."""
    model, lexicon = wordkiln.load_vectors(vectors), load_lexicon("en")
    wordnet = load_wordnet("en")
    no_glosses = replace(lexicon, wordnet=replace(wordnet, mentions=wordnet.mentions[:0]))
    shared = Spellings.shared
    no_synsets = [patch.object(training, "train_synset_ranker", lambda *_, **__: None)]
    no_axes = [*no_synsets, patch.object(training, "sibling_axes", lambda *_: None)]
    no_spelling = [
        *no_axes,
        patch.object(Spellings, "relatives", lambda *_: np.empty(0, np.int64)),
        patch.object(Spellings, "shared", lambda *given: 0 * shared(*given)),
    ]
    stacked = training.stacked
    no_links = [*no_spelling, patch.object(training, "stacked", lambda *given: stacked(*given) > 1)]
    rows = {
        "synsets": (lexicon, no_synsets),
        "glosses": (no_glosses, no_synsets),
        "axes": (no_glosses, no_axes),
        "spelling": (no_glosses, no_spelling),
        "links": (no_glosses, no_links),
    }
    for name in names or rows:
        given, patches = rows[name]
        with ExitStack() as stack:
            for each in patches:
                stack.enter_context(each)
            show(score_relations(model, given, ["ranker"]), f", without {name}")


def added_words(model: Vectors, folder: str) -> dict[str, list[str]]:
    """With their hypernyms. `folder` is src/yaml of github.com/globalwordnet/english-wordnet."""
    import yaml

    old, synsets = set(load_wordnet("en").words), {}
    for path in sorted([*Path(folder).glob("noun.*.yaml"), *Path(folder).glob("verb.*.yaml")]):
        synsets |= yaml.load(path.read_bytes(), yaml.CBaseLoader)
    hypernyms: dict[str, list[str]] = {}
    for synset in synsets.values():
        above = [word.lower() for key in synset.get("hypernym", ()) for word in synsets[key]["members"]]
        above = [word for word in above if word in old and word in model]
        for word in synset["members"]:
            if above and word.islower() and word.replace(" ", "_") not in old and word in model:
                hypernyms.setdefault(word, []).extend(above)
    print(len(hypernyms), "words")
    return {as_word(word): list(map(as_word, above)) for word, above in hypernyms.items()}


def new_words(vectors: str, folder: str) -> None:
    model = wordkiln.load_vectors(vectors)
    compare(model, [PairSet("hypernyms", added_words(model, folder))])


def placed(vectors: str, folder: str, *teachers: str) -> None:
    """A synset answers with one word, as the other methods do: its first that the vectors have."""
    model = wordkiln.load_vectors(vectors)
    answers = added_words(model, folder)

    def share_right(synsets) -> str:
        names = [
            next((word for word in each.lemmas if word in model), "") if each else "" for each in synsets
        ]
        return f"{fmean(name in right for name, right in zip(names, answers.values(), strict=True)):.1%}"

    ranker = fit_placer(model, "en").shortlister.ranker
    for teacher in (None, *teachers):
        reader = partial(Encoder(teacher).embed, pooling="last") if teacher else None
        # A calibration changes no order, so the encoder is spared the held-out words.
        placements = Placer(Shortlister(ranker, None, reader), {}, {}).place(map(Headword, answers))
        firsts = [each.hypernyms[0].synset if each.hypernyms else None for each in placements]
        print(f"{teacher or 'no teacher'}: {share_right(firsts)}")
    print(f"by head: {share_right(each.by_head for each in placements)}")
    print(f"by neighbour: {share_right(each.by_neighbor for each in placements)}")


def synsets(vectors: str) -> None:
    """On up to 1,500 nouns and verbs of one sense that the vectors have, each hidden with its synset."""
    model = wordkiln.load_vectors(vectors)
    lang = language_of([model], None)
    wordnet = load_wordnet(lang)
    senses = Hider(wordnet).senses
    parents = senses @ wordnet.matrix("hypernym")
    is_named = senses.sum(axis=0) > 0
    is_usable = (senses.sum(axis=1) == 1) & (parents @ is_named) & (model.rows(wordnet.words) >= 0)
    asked = np.random.default_rng(1).permutation(np.flatnonzero(is_usable))[: min(1500, is_usable.sum() // 6)]
    words = [wordnet.words[number] for number in asked]
    with stopwatch(f"the fit without {len(words)} words"):
        placer = fit_placer(model, lang, hidden=words)
    tags = [PARTS_OF_SPEECH[code] for code in wordnet.parts_of_speech[senses[asked].indices]]
    for label, given in (("without", [None] * len(tags)), ("with", tags)):
        ranks, confidences = np.zeros(len(asked)), np.zeros(len(asked))
        for at, placement in enumerate(placer.place(map(Headword, words, given))):
            right = {wordnet.synset(number).id for number in parents[[asked[at]]].indices}
            found = [guess.synset.id in right for guess in placement.hypernyms]
            ranks[at] = found.index(True) + 1 if any(found) else np.inf
            confidences[at] = placement.hypernyms[0].probability if found else 0
        print(
            f"{label} the part of speech: first {np.mean(ranks == 1):.1%}, in five {np.mean(ranks <= 5):.1%}"
        )
    for low, high in pairwise([0, 0.1, 0.3, 0.5, 0.7, 1]):
        inside = (low < confidences) & (confidences <= high)
        print(f"  {low} to {high}: {(ranks[inside] == 1).sum()} right of {inside.sum()}")


def analogies(vectors: str) -> None:
    from gensim.models import KeyedVectors

    model, path = wordkiln.load_vectors(vectors), gensim_data("questions-words.txt")
    for methods in (["3cosadd"], ANALOGY_METHODS):
        with stopwatch(" ".join(methods)):
            scores, _ = examine("", AnalogySolver(model), read_analogies(path), methods)
    print(*(f"{s.method}: {s.correct} of {s.covered}" for s in scores[-3:]), sep="\n")
    keyed = KeyedVectors(model.matrix.shape[1])
    keyed.add_vectors(model.words, model.matrix)
    with stopwatch("gensim"):
        _, sections = keyed.evaluate_word_analogies(path)
    theirs = [(len(each["correct"]), len(each["correct"] + each["incorrect"])) for each in sections]
    ours = [(score.correct, score.covered) for score in scores if score.method == "3cosadd"]
    print(
        "gensim: {} of {};".format(*theirs[-1]),
        "every section is the same" if ours == theirs else "they differ",
    )


if __name__ == "__main__":
    parts = {
        "table": table,
        "ranker": ranker,
        "held-out": held_out,
        "frequent": frequent,
        "ablation": ablation,
        "new-words": new_words,
        "placed": placed,
        "synsets": synsets,
        "analogies": analogies,
    }
    if len(sys.argv) < 3 or sys.argv[1] not in parts:
        sys.exit(__doc__)
    describe_machine()
    parts[sys.argv[1]](*sys.argv[2:])
