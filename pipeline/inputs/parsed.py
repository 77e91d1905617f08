"""Text that is already parsed: stored CoNLL-U or VISL, or what a parser command has written."""

from collections.abc import Iterable, Iterator

from wordkiln.errors import InputError
from wordkiln.formats.shards import Origin, Trees
from wordkiln.settings import Reading

from ..tally import KEPT_CHARACTERS, Loss, Tally
from .blocks import Block
from .corpus_file import CorpusFile
from .fields import label_of_attributes
from .formats import conllu
from .formats.vertical import SentenceInDocument
from .table import FORMATS, ParsedFormat, format_of_block
from .treebank import FORM, Sentence, to_trees


def read_parsed(
    blocks: Iterable[Block], tally: Tally, reading: Reading | None = None
) -> tuple[list[str], list[Origin], Trees]:
    """Each sentence's text and origin, and the trees."""
    sentences: list[Sentence] = []
    origins: list[Origin] = []
    for block in blocks:
        found = _read_block(block, tally)
        sentences += found
        origins += _origins(found, block, reading or Reading())
    tally["read"] += len(sentences)
    texts = [sentence.text or " ".join(word[FORM] for word in sentence.words) for sentence in sentences]
    tally[KEPT_CHARACTERS] += sum(map(len, texts))
    return texts, origins, to_trees(sentences)


def read_parser_output(name: str, text: str) -> list[Sentence]:
    """From any parsed format. `name` stands for the text in errors."""
    file = CorpusFile.in_memory(name, text)
    for row in FORMATS.values():
        if isinstance(row, ParsedFormat) and row.recognize(file):
            return list(row.read(Block(file.path, row.name, first_line=1, text=text), Tally()))
    # This reader says what is wrong with it, unless it is empty.
    return list(conllu.read(Block(file.path, "conllu", first_line=1, text=text), Tally()))


def _origins(sentences: list[Sentence], block: Block, reading: Reading) -> Iterator[Origin]:
    whole_file = Origin(str(block.path), block.path.name)
    for sentence in sentences:
        if isinstance(sentence, SentenceInDocument):
            attributes, where = sentence.attributes, f"{block.path}, document {sentence.number}"
            label = label_of_attributes(attributes, sentence.number, reading, where)
            yield Origin(whole_file.source, attributes.get("title") or block.path.name, *label)
        else:
            yield whole_file._replace(id=sentence.document_id)


def _read_block(block: Block, tally: Tally) -> list[Sentence]:
    row = format_of_block(block)
    # An empty file passes for plain text, and does no harm.
    if not row.is_parsed and (block.text.strip() or block.records):
        raise InputError(f"{block.path}: is raw text, among parses. Give each kind a run of its own.")
    tally["documents"] += block.is_first
    if block.skipped:
        tally.drop_overlong("sentences", block.overlong(block.skipped))
        tally.lose(Loss.OVERLONG, block.skipped.limit)
    tally["read"] += bool(block.skipped)
    return list(row.read(block, tally)) if row.is_parsed else []
