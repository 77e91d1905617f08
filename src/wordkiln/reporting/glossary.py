"""A line on each thing that a report names, so that its reader needs no manual."""

from wordkiln.models.evaluation.measures import OWN_DOCUMENTS, OWN_WORD_CLASSES, WORD_PAIRS
from wordkiln.models.evaluation.recommendation import subject_of
from wordkiln.models.evaluation.tasks import TASK_KINDS
from wordkiln.models.relations.method_table import METHODS
from wordkiln.models.training.kinds import MODEL_KINDS
from wordkiln.reporting.findings import JsonObject, grouped, title_of
from wordkiln.resources.benchmarks import listed_name

USES = {
    "similarity": "Words that mean nearly the same, so that one could replace the other.",
    "relatedness": "Words that belong to the same topic, whether or not they mean the same.",
    "rare words": "Similarity, for words that a corpus seldom has.",
    "sentence similarity": "Sentences that mean the same, by the vectors of their words.",
    "finding documents": "Passages on the same subject, as in search or clustering.",
    "word classes": "A word's grammar, such as its part of speech, as a tagger or a parser needs it.",
    "analogies": "Given a pair of words, carry their relation over to a third word.",
    "WordNet relations": "Given a word, name its synonym, its opposite, its broader term and so on.",
}
BENCHMARKS = {
    "simlex999": "999 pairs rated by people for likeness of meaning. Merely related words score low.",
    "wordsim353": "353 pairs of nouns rated by people for how related they are.",
    "wordsim353-sim": "WordSim-353 without its merely related pairs.",
    "wordsim353-rel": "WordSim-353 without its similar pairs.",
    "men": "3,000 pairs of everyday words rated by people for how related they are.",
    "rg-65": "65 pairs of nouns rated by people for likeness of meaning.",
    "rw": "2,034 pairs, each with a rare word, rated by people for likeness of meaning.",
    "pt65": "65 pairs of Portuguese nouns rated by people for likeness of meaning.",
    "lx-simlex-999": "SimLex-999 in Portuguese: pairs rated for likeness of meaning.",
    "lx-wordsim-353": "WordSim-353 in Portuguese: pairs rated for how related they are.",
    "lx-rare": "Portuguese pairs, each with a rare word, rated for likeness of meaning.",
    "stsb-en": "1,379 pairs of sentences rated by people for likeness of meaning: the test set of STS-B.",
    "stsb-en-dev": "The 1,500 pairs of sentences of STS-B's development set.",
    "stsb-pt": "The test set of STS-B, translated into Portuguese by machine.",
    "stsb-pt-dev": "The development set of STS-B, translated into Portuguese by machine.",
    "questions-words": "Google's analogies of capitals, currencies, family and grammar.",
    "lx-4wanalogiesbr": "Google's analogies in Brazilian Portuguese.",
    "bats": "Analogies of inflection, derivation, world knowledge and word meaning.",
    "bats-pt": "Portuguese analogies of word meaning.",
}
OWN_TESTS = {
    OWN_DOCUMENTS: "Made from this corpus, with the sections of long documents as documents if those are "
    "few. It favours models of topic.",
    OWN_WORD_CLASSES: "Made from this corpus, with each word's usual class in the parses as its label. It "
    "favours models of grammar, above all those that learned from the same parses.",
}
ANALOGY_METHODS = {
    "3cosadd": "Answers with the word nearest to b + a′ − a.",
    "3cosmul": "As 3cosadd, but multiplies and divides the three likenesses, so that none dominates.",
    "pairdistance": "Answers with the word whose direction from b is most like that of a′ from a.",
}
RELATIONS = {
    "hypernym": "A broader term for the word.",
    "hyponym": "A narrower term: a kind of it.",
    "has-substance": "What it is made of.",
    "is-member": "A group that it belongs to.",
    "has-part": "A part of it.",
    "synonym": "A word that means the same.",
    "antonym": "Its opposite.",
}
FIGURES = {
    "analogies": "Each arrow joins a pair of words. Parallel arrows of one colour make an analogy.",
    "relation-pairs": "Each arrow runs from a word to its answer. The more alike a relation's arrows, the "
    "easier it is to learn.",
    "relation-vectors": "Each relation's average step from a word to its answer. Opposite relations should "
    "point opposite ways.",
}

Definition = tuple[str, str]


def describe_model(name: str, about: JsonObject) -> Definition:
    if name.startswith("wordnet:") and not about:
        how = "the shortest path" if name.endswith("path") else "the depth of their common ancestor"
        return name, f"A baseline, not trained here: scores two words by {how} in the WordNet dictionary."
    if not about:
        return name, "A baseline, not trained here: a pretrained text encoder that is given each word alone."
    kind = about.get("training", {}).get("model")
    if kind in MODEL_KINDS:
        return kind, MODEL_KINDS[kind].description
    return name, "Vectors from elsewhere, which do not record how they were trained."


def describe_verdicts(verdicts: list[JsonObject]) -> list[Definition]:
    lines = []
    for verdict in verdicts:
        use, method = verdict["use"], verdict["method"]
        meaning = USES.get(use, f"A file of {verdict['kind']}.")
        noun = "pairs" if verdict["kind"] == WORD_PAIRS else "questions"
        source = ", ".join(verdict["benchmarks"]) if method else subject_of(verdict)
        line = f"{meaning} {verdict['questions']:,} {noun} from {source}."
        if method:
            line += (
                f" All models answer by {method}, the best method overall, from the words that they share."
            )
        lines.append((f"{title_of(verdict)}.", line))
    return lines


def describe_benchmarks(results: JsonObject, kind: str) -> list[Definition]:
    lines = []
    for name in grouped(results[kind], "benchmark"):
        about, listed = results["benchmarks"][name], listed_name(name)
        if about and listed:
            lines.append((name, f"{BENCHMARKS[listed]} Tests {about['measures']}. By {about['citation']}."))
        else:
            lines.append((name, OWN_TESTS.get(name, "A file that was given with --benchmark.")))
    return lines


def describe_tasks(results: JsonObject) -> list[Definition]:
    lines = []
    rows = grouped(results["tasks"], "benchmark")
    for name, origin in describe_benchmarks(results, "tasks"):
        row = rows[name][0]
        majority = (
            f" Always giving the commonest label gets {row['majority']:.1%}." if row["majority"] else ""
        )
        lines.append((name, f"{origin} {TASK_KINDS[row['kind']].description}{majority}"))
    return lines


def describe_methods(rows: list[JsonObject]) -> list[Definition]:
    lines = []
    for name in grouped(rows, "method"):
        line = ANALOGY_METHODS.get(name) or METHODS[name.partition(":")[0]].description
        lines.append((name, f"{line[0].upper()}{line[1:].removesuffix('.')}."))
    return lines


def describe_relations(rows: list[JsonObject]) -> list[Definition]:
    return [(name, RELATIONS.get(name, "A file of questions.")) for name in grouped(rows, "test")]
