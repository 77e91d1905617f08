"""What TEI and JATS share: a work is a document, and its header gives its title, author and date."""

from collections.abc import Iterator, Mapping

from wordkiln.errors import NotCorpusError

from ...blocks import Record
from ...corpus_file import CorpusFile
from ...fields import label_of
from .events import Element, whole_elements


def numbered_works(file: CorpusFile, tag: str) -> Iterator[tuple[int, Element]]:
    number = 0
    for number, work in enumerate(whole_elements(file, [tag]), 1):
        yield number, work
    if not number:
        raise NotCorpusError(file.path, f"has no <{tag}> of its own", "Give the files that hold the works.")


def record_of(file: CorpusFile, work_id: str, fields: Mapping[str, str], paragraphs: list[str]) -> Record:
    label = label_of(
        {name: value or None for name, value in fields.items()}, work_id, file.reading, str(file.path)
    )
    return Record(
        line=None,
        title=fields["title"],
        text="\n".join(paragraphs),
        is_extracted=False,
        id=label.id,
        fields=label.fields,
        own_fields=tuple((name, value) for name, value in fields.items() if value),
    )
