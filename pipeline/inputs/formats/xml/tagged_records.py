"""Any XML, by `--record`: each element with that tag is a document, whose elements and attributes are fields.

A record also has the fields of the elements around it, such as the year in its volume's header.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from wordkiln.errors import NotCorpusError, SettingsError
from wordkiln.settings import Reading

from ...blocks import Block, Record
from ...corpus_file import CorpusFile
from ...cutting import cut_records
from ...fields import label_fields, label_of
from .events import Element, events, name_of, release, root_name
from .paragraphs import Role, paragraphs_of, value_of

_BLOCKS = {"p", "para", "paragraph", "div", "sec", "section", "head", "title", "h1", "h2", "h3", "li", "item"}
_SPACED = {"br", "lb", "l", "line", "s", "w", "word", "tok", "token"}
_INLINE = {"a", "b", "i", "u", "em", "strong", "span", "hi", "sub", "sup"}
_NAMED_TAGS = 20

Fields = dict[str, str]


def recognize(file: CorpusFile) -> bool:
    return file.reading.record is not None and root_name(file) not in (None, "html", "HTML")


def cut(file: CorpusFile, format_name: str) -> Iterator[Block]:
    if file.reading.record is None:
        raise SettingsError("--format xml needs --record, with the tag of the elements that are documents.")
    return cut_records(file, format_name, _records(file, file.reading.record))


@dataclass
class _Ancestor:
    """What an open element has shown so far of the wanted fields."""

    attributes: Fields
    children: Fields = field(default_factory=dict)
    # By tag, the fields inside each child. A child whose tag repeats is an item, not a header, and has none.
    headers: dict[str, Fields] = field(default_factory=dict)
    last_child: str = ""
    has_records: bool = False

    @property
    def content(self) -> Fields:
        inner = {name: value for header in reversed(self.headers.values()) for name, value in header.items()}
        return inner | self.children

    def add_child(self, tag: str, values: Fields, inner: Fields) -> None:
        for name, value in values.items():
            is_in_a_list = tag == self.last_child and name in self.children
            self.children[name] = f"{self.children[name]}; {value}" if is_in_a_list else value
        self.headers[tag] = {} if tag in self.headers else inner
        self.last_child = tag


def _records(file: CorpusFile, tag: str) -> Iterator[Record]:
    wanted, record_name = list(label_fields(file.reading)), _plain(tag.strip("<>"))
    ancestors = [_Ancestor({})]
    # The record or the wanted field that is open, all of which must stay until it ends.
    held: Element | None = None
    tags: dict[str, None] = {}
    number = 0
    for event, element in events(file):
        if held is not None and element is not held:
            continue
        name = name_of(element)
        is_record = name.lower() == record_name
        if event == "start":
            if len(tags) < _NAMED_TAGS:
                tags[name] = None
            if is_record or any(_is_at(element, _steps(each)) for each in wanted):
                held = element
            else:
                ancestors.append(_Ancestor(_attributes(element, wanted)))
            continue
        if is_record:
            number += 1
            yield _record(file, element, number, ancestors)
            ancestors[-1].has_records, ancestors[-1].last_child = True, name
        elif element is held:
            values = {each: _value([element]) for each in wanted if _is_at(element, _steps(each))}
            ancestors[-1].add_child(name, values, inner={})
        else:
            ended = ancestors.pop()
            # Another element's attribute is a field only under a path, such as `date/when`.
            by_path = {each: value for each, value in ended.attributes.items() if "/" in each}
            ancestors[-1].add_child(name, {}, {} if ended.has_records else ended.content | by_path)
            ancestors[-1].has_records |= ended.has_records
        held = None
        release(element)
    if not number:
        raise NotCorpusError(
            file.path, f"has no <{tag}> (its tags: {', '.join(tags)})", "Choose with --record."
        )


def _record(file: CorpusFile, record: Element, number: int, ancestors: Sequence[_Ancestor]) -> Record:
    inherited: Fields = {}
    for ancestor in ancestors:
        inherited |= ancestor.attributes | ancestor.content
    row = {name: _field(record, name) or inherited.get(name) or None for name in label_fields(file.reading)}
    label = label_of(row, number, file.reading, f"{file.path}, line {record.sourceline}")
    return Record(
        line=record.sourceline,
        title=_value([child for child in record if name_of(child).lower() == "title"][:1]),
        text=_text(record, file.reading),
        is_extracted=False,
        id=label.id,
        fields=label.fields,
    )


def _text(record: Element, reading: Reading) -> str | None:
    """None for a record that lacks it, which is counted."""
    name = reading.text_field
    if elements := _nearest(record, _steps(name)):
        return "\n".join(paragraphs_of(elements, _role_of))
    if attribute := _field(record, name):
        return attribute
    is_default = name == Reading.defaults()["text_field"]
    if _is_at(record, _steps(name)) or (is_default and _has_own_text(record)):
        return "\n".join(paragraphs_of([record], _role_of))
    return None


def _field(record: Element, name: str) -> str:
    """The record's attribute, or else the nearest elements with this name, or else an attribute of one."""
    if own := _attributes(record, [name]):
        return own[name]
    if elements := _nearest(record, _steps(name)):
        return _value(elements)
    owners = _nearest(record, _steps(name)[:-1]) if "/" in name else []
    return "; ".join(value for owner in owners for value in _attributes(owner, [name]).values())


def _nearest(record: Element, steps: list[str]) -> list[Element]:
    """The least deep of its descendants whose paths end so. Deeper ones may be those of a cited work."""
    level = list(record)
    while level:
        if found := [element for element in level if _is_at(element, steps)]:
            return found
        level = [child for element in level for child in element]
    return []


def _attributes(element: Element, wanted: Sequence[str]) -> Fields:
    own = {_plain(str(name).rpartition("}")[2]): str(value) for name, value in element.items()}
    paths = {name: _steps(name) for name in wanted}
    return {
        name: own[steps[-1]]
        for name, steps in paths.items()
        if steps[-1] in own and _is_at(element, steps[:-1])
    }


def _is_at(element: Element | None, steps: list[str]) -> bool:
    """Whether its path ends with these names."""
    for step in reversed(steps):
        if element is None or name_of(element).lower() != step:
            return False
        element = element.getparent()
    return True


def _steps(path: str) -> list[str]:
    return [_plain(step.removeprefix("@")) for step in path.split("/")]


def _plain(name: str) -> str:
    """Names match in any case, and with any prefix."""
    return name.rpartition(":")[2].lower()


def _value(elements: list[Element]) -> str:
    return value_of(elements, _role_of)


def _role_of(element: Element) -> Role:
    """A tag of unknown meaning is inline if it stands in text, and a paragraph among other elements."""
    name, parent = name_of(element).lower(), element.getparent()
    if name in _BLOCKS:
        return Role.BLOCK
    if name in _SPACED:
        return Role.SPACED
    is_in_text = name in _INLINE or (parent is not None and _has_own_text(parent))
    return Role.INLINE if is_in_text else Role.BLOCK


def _has_own_text(element: Element) -> bool:
    return bool((element.text or "").strip()) or any((child.tail or "").strip() for child in element)
