"""Reads the VISL dependency format that PALAVRAS writes (Bick 2000): `word [lemma] tags @function #2->3`."""

import re
from collections.abc import Iterator

from wordkiln.errors import InputError

from ...tally import Tally
from ..blocks import Block
from ..corpus_file import CorpusFile
from ..cutting import cut_text
from ..treebank import HEAD, ID, Sentence, one_tree

_WORD_LINE = re.compile(
    r"""
    ^ \S+ \s+ \[\S+\]           # "as [o]"
    [^\n@]* @ [^\n]*            # "DET F P @>N"
    \s \#\d+->\d+ (?!\S)        # "#6->9"
    """,
    re.MULTILINE | re.VERBOSE,
)
_ARC = re.compile(r"(?<=\s)#(\d{1,9})->(\d{1,9})(?!\S)")
_END_MARKS = ("\n</s>\n", "\n</>\n", "\n\n")
_BEFORE_FIRST_WORD = re.compile(r"\n(?=[^\n]*[ \t]#1->\d)")
_LEMMA = re.compile(r"\[(.+?)\](?!\S)")
# PALAVRAS writes "Rio de Janeiro" as one word, Rio=de=Janeiro.
_JOINT = re.compile(r"(?<=[^=])=(?=[^=])")
_PUNCTUATION_MARK = re.compile(r"^\\?\$(?=.)")


def recognize(file: CorpusFile) -> bool:
    return "->" in file.head and bool(_WORD_LINE.search(file.head))


def cut(file: CorpusFile, format_name: str) -> Iterator[Block]:
    # The first rules cut at the marks alone, and a stored run's cuts must not move.
    keeps_to_marks = file.reading.has_first_rules and any(mark in file.head for mark in _END_MARKS)
    return cut_text(file, format_name, _END_MARKS if keeps_to_marks else [*_END_MARKS, _BEFORE_FIRST_WORD])


def read(block: Block, tally: Tally) -> Iterator[Sentence]:
    words: list[list[str]] = []
    for number, line in enumerate([*map(str.strip, block.text.split("\n")), ""], block.first_line or 1):
        arc = _ARC.search(line)
        if words and _ends_sentence(line, arc, words[-1]):
            yield _sentence(words, f"{block.path}, line {number - 1}")
            words = []
        if arc:
            words.append(_word(line[: arc.start()], number=str(int(arc[1])), head=str(int(arc[2]))))
        elif line and not line.startswith(("<", "$", "#")):
            raise InputError(
                f"{block.path}, line {number}: has no dependency such as #2->3. It is not valid VISL."
            )


def _ends_sentence(line: str, arc: re.Match[str] | None, last_word: list[str]) -> bool:
    """A sentence ends where the numbering starts again, at a blank line, or at one such as `</s>`."""
    if arc:
        return int(arc[1]) <= int(last_word[ID])
    return not line or line.startswith("</")


def _word(text: str, number: str, head: str) -> list[str]:
    """As a row of CoNLL-U."""
    form, *rest = text.split(maxsplit=1)
    analysis = "".join(rest)
    lemma = _LEMMA.match(analysis)
    tags = analysis[lemma.end() if lemma else 0 :].split()
    function = next((tag[1:] for tag in tags if tag[0] == "@" and tag[1:]), None)
    morphology = "|".join(tag for tag in tags if tag[0] not in "<@§")
    label = function or ("punct" if _PUNCTUATION_MARK.match(form) else "dep")
    spelt = _spelt(lemma[1]) if lemma else "_"
    return [number, _spelt(form), spelt, "_", morphology or "_", "_", head, label, "_", "_"]


def _spelt(word: str) -> str:
    return " ".join(_JOINT.sub(" ", _PUNCTUATION_MARK.sub("", word)).split()) or "_"


def _sentence(words: list[list[str]], where: str) -> Sentence:
    places = {word[ID]: str(place) for place, word in enumerate(words, 1)} | {"0": "0"}
    for place, word in enumerate(words, 1):
        if word[HEAD] not in places:
            raise InputError(f"{where}: this sentence has no word {word[HEAD]}. It is not valid VISL.")
        # A word that the parser could not attach points at itself.
        word[HEAD] = "0" if word[HEAD] == word[ID] else places[word[HEAD]]
        word[ID] = str(place)
    return one_tree([Sentence(words=words)])
