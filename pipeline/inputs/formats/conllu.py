"""CoNLL-U in and out. CoNLL-U Plus, whose first line names its columns, is read too."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from wordkiln.errors import InputError
from wordkiln.formats.shards import Strings, Trees

from ...tally import Tally
from ..blocks import Block
from ..corpus_file import CorpusFile
from ..cutting import cut_text
from ..treebank import HEAD, ID, KEPT_COLUMNS, NO_SPACE, Sentence

# Ten columns, of which the first is "1" or a range such as "1-2".
_FIRST_WORD = re.compile(r"^1(-\d+)?(\t[^\t\n]+){9}$", re.MULTILINE)
_MULTIWORD_ID = re.compile(r"[0-9]{1,9}-[0-9]{1,9}")
_HEAD_NUMBER = re.compile(r"[0-9]{1,9}")
# `# newdoc`, or `# newdoc id = a1`. Some treebanks have `# newdoc_id = a1`.
_NEW_DOCUMENT = re.compile(r"^#[ \t]*newdoc(?:[ \t_]+id[ \t]*=(?P<id>.*)|[ \t]*)$", re.MULTILINE)
_NAMED_COLUMNS = re.compile(r"\s*#[ \t]*global\.columns[ \t]*=(?P<names>.*)")
_COLUMNS = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")


def recognize(file: CorpusFile) -> bool:
    return file.has_suffix(".conllu") or bool(_named_columns(file) or _FIRST_WORD.search(file.head))


def cut(file: CorpusFile, format_name: str) -> Iterator[Block]:
    """A block's header has the `# newdoc` of the document that it begins in, and then any named columns."""
    new_document, names = "", _named_columns(file)
    if names and (missing := [name for name in ("FORM", "HEAD") if name not in names]):
        raise InputError(
            f"{file.path}: has no column {missing[0]}, so it is not parsed. Give its plain text."
        )
    for block in cut_text(file, format_name, ["\n\n"]):
        yield replace(block, header=f"{new_document}\n{' '.join(names)}")
        text = block.text_to_search("newdoc")
        for opening in _NEW_DOCUMENT.finditer(text) if "newdoc" in text else ():
            new_document = opening[0]


def _named_columns(file: CorpusFile) -> list[str]:
    named = None if file.reading.has_first_readers else _NAMED_COLUMNS.match(file.head)
    return named["names"].upper().split() if named else []


def read(block: Block, tally: Tally) -> Iterator[Sentence]:
    new_document, _, named = block.header.partition("\n")
    sentence, document_id = Sentence(), _document_id(new_document)
    names = tuple(named.split()) or _COLUMNS

    def fail(number: int, problem: str) -> InputError:
        return InputError(f"{block.path}, line {number}: {problem}. It is not valid CoNLL-U.")

    for number, line in enumerate([*block.text.split("\n"), ""], block.first_line or 1):
        if not line.strip():
            if sentence.words:
                if max(int(word[HEAD]) for word in sentence.words) > len(sentence.words):
                    raise fail(number - 1, "a head points past the end of this sentence")
                sentence.document_id = document_id
                yield sentence
            sentence = Sentence()
        elif line.startswith("#"):
            if _NEW_DOCUMENT.match(line):
                document_id = _document_id(line)
            key, _, value = line[1:].partition("=")
            if key.strip() == "text":
                sentence.text = value.strip()
        elif len(row := line.strip().split("\t")) != len(names):
            raise fail(number, f"{len(row)} tab-separated columns instead of {len(names)}")
        elif "." in (row := _standard_row(row, names, len(sentence.words) + 1))[ID]:
            tally["dropped.spans.empty node"] += 1
        elif _MULTIWORD_ID.fullmatch(row[ID]):
            sentence.multiword[row[ID].partition("-")[0]] = row
        elif row[ID] != str(len(sentence.words) + 1):
            raise fail(number, f"word {row[ID]!r} where word {len(sentence.words) + 1} should be")
        elif not _HEAD_NUMBER.fullmatch(row[HEAD]):
            raise fail(number, f"the head is {row[HEAD]!r}, so the text is not parsed")
        else:
            sentence.words.append(row)


def _standard_row(row: list[str], names: tuple[str, ...], number: int) -> list[str]:
    if names == _COLUMNS:
        return row
    cells = {"ID": str(number)} | dict(zip(names, row, strict=True))
    return [cells.get(name, "_") for name in _COLUMNS]


def _document_id(comment: str) -> str:
    opening = _NEW_DOCUMENT.match(comment)
    return (opening["id"] or "").strip() if opening else ""


def document_comments(document_id: str, fields: Mapping[str, str | None]) -> str:
    """The lines that open a document. A field without a value has none."""
    # UD allows no white space in an id.
    name = "_".join(document_id.split())
    lines = [f"# newdoc id = {name}\n" if name else "# newdoc\n"]
    for field, value in fields.items():
        # Python's white space includes all that any reader takes for a line break.
        if words := (value or "").split():
            lines.append(f"# {field} = {' '.join(words)}\n")
    return unicodedata.normalize("NFC", "".join(lines))


def format_conllu(
    trees: Trees, texts: Sequence[str], first_id: int, comments: Mapping[int, str] | None = None
) -> Iterator[str]:
    """Each tree as CoNLL-U, with `sent_id` counting from `first_id`. An empty sentence is left out.

    `comments` has lines to put first, by the sentence's number.
    """

    def column(name: str, blank: str) -> list[str]:
        if name in trees.annotations:
            return trees.annotations[name].to_list()
        return [blank] * len(trees.tokens)

    tags = map("\t".join, zip(*(column(name, "_") for name in KEPT_COLUMNS), strict=True))
    labels = Strings(["root" if label == "ROOT" else label for label in trees.labels.table], trees.labels.ids)
    # CoNLL-U marks a missing space only inside a sentence, unless a treebank said more.
    spaces = trees.space_after.copy()
    if "multiword" not in trees.annotations:
        last_tokens = trees.tokens.starts[1:][trees.tokens.lengths > 0] - 1
        spaces[last_tokens] = True
    rows = [
        f"{form}\t{tag}\t{head}\t{label}\t_\t{'_' if space else NO_SPACE}\n"
        for form, tag, head, label, space in zip(
            trees.tokens.forms.to_list(),
            tags,
            trees.heads.tolist(),
            labels.to_list(),
            spaces.tolist(),
            strict=True,
        )
    ]
    multiword = [span + "\n" if span else "" for span in column("multiword", "")]
    for number, (first, end) in enumerate(trees.tokens.spans()):
        if lines := "".join(f"{multiword[at]}{at - first + 1}\t{rows[at]}" for at in range(first, end)):
            opening = comments.get(number, "") if comments else ""
            yield f"{opening}# sent_id = {first_id + number}\n# text = {texts[number]}\n{lines}\n"
