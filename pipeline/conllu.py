"""CoNLL-U in and out."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from wordkiln.arrays import starts_of
from wordkiln.errors import InputError
from wordkiln.formats.shards import Strings, Tokens, Trees
from wordkiln.pipeline.blocks import Block, Format

_KEPT_COLUMNS = {"lemma": 2, "upos": 3, "xpos": 4, "feats": 5}
_ID, _FORM, _HEAD, _DEPREL, _MISC = 0, 1, 6, 7, 9
_NO_SPACE = "SpaceAfter=No"


@dataclass
class _Sentence:
    text: str = ""
    words: list[list[str]] = field(default_factory=list)
    # By the id of a multi-word token's first word, that token's row.
    multiword: dict[str, list[str]] = field(default_factory=dict)


def read_conllu(blocks: Iterable[Block], tally: Counter[str]) -> tuple[list[str], list[str], Trees]:
    """Each sentence's text and file name, and the trees. A multi-word token stands as its words."""
    sentences: list[_Sentence] = []
    documents: list[str] = []
    for block in blocks:
        if block.format is not Format.CONLLU and block.text.strip():
            raise InputError(f"{block.path}: is raw text, among CoNLL-U. Give each kind a run of its own.")
        tally["documents"] += block.first_line == 1
        sentences += _read_sentences(block, tally)
        documents += [block.path.name] * (len(sentences) - len(documents))

    words = [word for sentence in sentences for word in sentence.words]
    spans = [sentence.multiword.get(word[_ID]) for sentence in sentences for word in sentence.words]
    annotations = {name: Strings.of([word[at] for word in words]) for name, at in _KEPT_COLUMNS.items()}
    annotations["multiword"] = Strings.of(["\t".join(span) if span else "" for span in spans])
    trees = Trees(
        Tokens(Strings.of([word[_FORM] for word in words]), starts_of([len(s.words) for s in sentences])),
        np.array([_NO_SPACE not in word[_MISC] for word in words], np.bool_),
        np.array([int(word[_HEAD]) for word in words], np.int32),
        Strings.of([word[_DEPREL] for word in words]),
        annotations,
    )
    texts = [sentence.text or " ".join(word[_FORM] for word in sentence.words) for sentence in sentences]
    return texts, documents, trees


def format_conllu(trees: Trees, texts: Sequence[str], first_id: int) -> Iterator[str]:
    """Each tree as CoNLL-U, with `sent_id` counting from `first_id`."""

    def column(name: str, blank: str) -> list[str]:
        return trees.annotations[name].to_list() if name in trees.annotations else [blank] * len(trees.tokens)

    tags = map("\t".join, zip(*(column(name, "_") for name in _KEPT_COLUMNS), strict=True))
    labels = Strings(["root" if label == "ROOT" else label for label in trees.labels.table], trees.labels.ids)
    # CoNLL-U marks a missing space only inside a sentence, unless a treebank said more.
    spaces = trees.space_after.copy()
    if not trees.annotations:
        spaces[trees.tokens.starts[1:] - 1] = True
    rows = [
        f"{form}\t{tag}\t{head}\t{label}\t_\t{'_' if space else _NO_SPACE}\n"
        for form, tag, head, label, space in zip(
            trees.tokens.forms.to_list(),
            tags,
            trees.heads.tolist(),
            labels.to_list(),
            spaces.tolist(),
            strict=True,
        )
    ]
    multiword = [span and span + "\n" for span in column("multiword", "")]
    for number, (text, (first, end)) in enumerate(zip(texts, trees.tokens.spans(), strict=True), first_id):
        lines = "".join(f"{multiword[at]}{at - first + 1}\t{rows[at]}" for at in range(first, end))
        yield f"# sent_id = {number}\n# text = {text}\n{lines}\n"


def _read_sentences(block: Block, tally: Counter[str]) -> Iterator[_Sentence]:
    sentence = _Sentence()

    def fail(number: int, problem: str) -> InputError:
        return InputError(f"{block.path}, line {number}: {problem}. It is not valid CoNLL-U.")

    for number, line in enumerate([*block.text.split("\n"), ""], block.first_line):
        if not line.strip():
            if sentence.words:
                if max(int(word[_HEAD]) for word in sentence.words) > len(sentence.words):
                    raise fail(number - 1, "a head points past the end of this sentence")
                yield sentence
            sentence = _Sentence()
        elif line.startswith("#"):
            key, _, value = line[1:].partition("=")
            if key.strip() == "text":
                sentence.text = value.strip()
        elif len(row := line.strip().split("\t")) != 10:
            raise fail(number, f"{len(row)} tab-separated columns instead of 10")
        elif "." in row[_ID]:
            tally["dropped.spans.empty node"] += 1
        elif "-" in row[_ID]:
            sentence.multiword[row[_ID].partition("-")[0]] = row
        elif row[_ID] != str(len(sentence.words) + 1):
            raise fail(number, f"word {row[_ID]!r} where word {len(sentence.words) + 1} should be")
        elif not row[_HEAD].isdecimal():
            raise fail(number, f"the head is {row[_HEAD]!r}, so the text is not parsed")
        else:
            sentence.words.append(row)
