"""Seeded random queries must find just what spaCy's matchers find in the same trees."""

import gzip
import random
from collections import Counter

import conllu
import pytest
from spacy.matcher import DependencyMatcher, Matcher
from spacy.tokens import Doc
from spacy.vocab import Vocab

import wordkiln
from wordkiln.analysis import indexing
from wordkiln.api.index import open_indexed
from wordkiln.pipeline.corpus.query.cql import quoted
from wordkiln.pipeline.corpus.query.matching import END, START
from wordkiln.pipeline.corpus.query.query import Query

ATTRIBUTES = {"word": "ORTH", "lemma": "LEMMA", "upos": "POS", "deprel": "DEP"}
QUANTIFIERS = ["", "", "", "", "?", "*", "+", "{2}", "{0,2}", "{1,3}"]
SOURCES = [
    "own",
    pytest.param("en_ewt-ud-test", marks=pytest.mark.slow),
    pytest.param("pt_bosque-ud-test", marks=pytest.mark.slow),
]


@pytest.fixture(scope="module", params=SOURCES)
def treebank(request, tmp_path_factory, scheduler):
    """An index in several segments, the same sentences as spaCy's documents, and how many queries to try."""
    folder = tmp_path_factory.mktemp("treebank")
    if request.param == "own":
        exported = wordkiln.export(request.getfixturevalue("finished_run"), "conllu", folder / "all.conllu")
        text = "\n\n".join(exported.read_text().split("\n\n")[:250]) + "\n\n"
    else:
        packed = request.getfixturevalue("data") / "ud" / f"{request.param}.conllu.gz"
        text = gzip.decompress(packed.read_bytes()).decode()
    (folder / "trees.conllu").write_text(text)
    options = {"until": "split", "shard_size": len(text) // 7, "scheduler": scheduler}
    run = wordkiln.run(folder / "trees.conllu", folder / "run", **options)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(indexing, "_TOKENS_PER_SEGMENT", run.tokens // 3)
        _, index = open_indexed(run.folder)
    assert len(index.segments) == 3
    vocab = Vocab()
    return index, [as_doc(vocab, each) for each in conllu.parse(text)], 100 if request.param == "own" else 300


def as_doc(vocab, sentence):
    tokens = [token for token in sentence if isinstance(token["id"], int)]
    return Doc(
        vocab,
        words=[token["form"] for token in tokens],
        lemmas=[token["form"] if token["lemma"] == "_" else token["lemma"] for token in tokens],
        pos=[token["upos"] for token in tokens],
        heads=[token["head"] - 1 if token["head"] else at for at, token in enumerate(tokens)],
        deps=[token["deprel"] for token in tokens],
    )


def condition(generator, token, others, names=tuple(ATTRIBUTES)):
    """As CQL and for spaCy. The `token` mostly meets it."""
    parts, pattern = [], {}
    for name in generator.sample(names, generator.choice([0, 1, 1, 1, 2])):
        key = ATTRIBUTES[name]
        value, other = (getattr(each, f"{key.lower()}_") for each in (token, generator.choice(others)))
        kind = generator.choice(["same", "same", "not", "either", "prefix", "case"])
        if kind == "not":
            parts.append(generator.choice([f"{name}!={quoted(other)}", f"!({name}={quoted(other)})"]))
            pattern[key] = {"NOT_IN": [other]}
        elif kind == "either":
            parts.append(f"({name}={quoted(value)} | {name}={quoted(other)})")
            pattern[key] = {"IN": [value, other]}
        elif kind in ("prefix", "case") and value.isalpha():
            expression, flag = (f"{value[:2]}.*", "") if kind == "prefix" else (value.upper(), "%c")
            parts.append(f'{name}="{expression}"{flag}')
            pattern[key] = {"REGEX": f"{'(?i)' if flag else ''}^{expression}$"}
        else:
            parts.append(f"{name}={quoted(value)}")
            pattern[key] = value
    return f"[{' & '.join(parts)}]", pattern


def hits(index, cql, names):
    """Each as its sentence's number and the places in it of these columns."""
    found = Counter()
    for segment, matches, _ in Query(cql, index).hits():
        sentences = segment.sentences_of(matches[START])
        places = [(matches[name] - segment.sentence_starts[sentences]).tolist() for name in names]
        found.update(zip((segment.first_sentence + sentences).tolist(), *places, strict=True))
    return found


def test_sequences_are_those_of_matcher(treebank):
    index, docs, rounds = treebank
    generator, with_hits = random.Random(0), 0
    for _ in range(rounds):
        doc = generator.choice([doc for doc in docs if len(doc) > 3])
        first = generator.randrange(len(doc) - 3)
        cql, pattern = [], []
        for token in doc[first : first + generator.randint(1, 4)]:
            text, own = condition(generator, token, doc)
            # spaCy takes minutes over several open gaps.
            has_gap = any(each.get("OP") in ("*", "+") for each in pattern)
            quantifier = generator.choice(
                [each for each in QUANTIFIERS if not has_gap or each not in ("*", "+")]
            )
            cql.append(text + quantifier)
            pattern.append(own | {"OP": quantifier} if quantifier else own)
        matcher = Matcher(doc.vocab)
        matcher.add("query", [pattern])
        expected = {
            (at, start, end) for at, doc in enumerate(docs) for _, start, end in matcher(doc) if end > start
        }
        assert hits(index, " ".join(cql), [START, END]) == Counter(expected), cql
        with_hits += bool(expected)
    assert with_hits > rounds / 2


def random_tree(generator, token, name, nodes, siblings):
    """The CQL of a token with some of its dependents. Their nodes for spaCy go to `nodes`."""
    text, pattern = condition(generator, token, token.doc, ("word", "lemma", "upos"))
    nodes[-1]["RIGHT_ATTRS"] |= pattern
    children = generator.sample(list(token.children), min(len(list(token.children)), generator.randint(0, 2)))
    arrows, names = [], []
    for child in children[: 4 - len(nodes)]:
        label = generator.choice([child.dep_, child.dep_, ""])
        names.append(f"t{len(nodes)}")
        attributes = {"DEP": label} if label else {}
        nodes.append({"LEFT_ID": name, "REL_OP": ">", "RIGHT_ID": names[-1], "RIGHT_ATTRS": attributes})
        arrows.append(f"-{label}-> ({random_tree(generator, child, names[-1], nodes, siblings)})")
    siblings += [[int(each[1:]) for each in names]] * (len(names) > 1)
    return f"{name}:{text} {'; '.join(arrows)}"


def matches_of(nodes, docs):
    matcher = DependencyMatcher(docs[0].vocab)
    matcher.add("query", [nodes])
    return {(at, *tokens) for at, doc in enumerate(docs) for _, tokens in matcher(doc)}


def test_trees_are_those_of_dependency_matcher(treebank):
    index, docs, rounds = treebank
    generator, with_hits = random.Random(1), 0
    heads = [token for doc in docs for token in doc if token.n_lefts + token.n_rights]
    for _ in range(rounds // 3):
        nodes, siblings = [{"RIGHT_ID": "t0", "RIGHT_ATTRS": {}}], []
        cql = random_tree(generator, generator.choice(heads), "t0", nodes, siblings)
        # spaCy lets two nodes be one token.
        expected = {
            row for row in matches_of(nodes, docs) if all(row[a + 1] != row[b + 1] for a, b in siblings)
        }
        if generator.random() < 0.3:
            label = next(generator.choice(heads).children).dep_
            absent = {"LEFT_ID": "t0", "REL_OP": ">", "RIGHT_ID": "no", "RIGHT_ATTRS": {"DEP": label}}
            having = {row[:2] for row in matches_of([nodes[0], absent], docs)}
            expected = {row for row in expected if row[:2] not in having}
            cql += f"{';' * (len(nodes) > 1)} !-{label}-> _"
        assert hits(index, cql, [node["RIGHT_ID"] for node in nodes]) == Counter(expected), cql
        with_hits += bool(expected)
    assert with_hits > rounds / 6
