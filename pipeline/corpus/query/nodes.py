"""What a query is made of: conditions on one token, and patterns of tokens."""

from collections.abc import Iterator
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Test:
    """That a token's attribute matches a regular expression."""

    attribute: str
    pattern: str
    ignore_case: bool = False
    # Where it stands in the query, for errors.
    at: int = field(default=0, compare=False)


@dataclass(frozen=True)
class Not:
    condition: "Condition"


@dataclass(frozen=True)
class All:
    """With no conditions, any token."""

    conditions: tuple["Condition", ...] = ()


@dataclass(frozen=True)
class AnyOf:
    conditions: tuple["Condition", ...]


Condition = Test | Not | All | AnyOf


@dataclass(frozen=True)
class Arrow:
    # "deprel" for an arc of the tree, or "relation" for one of a word sketch's.
    kind: str
    # A regular expression.
    label: str
    target: "Token"
    # Whether it leads to the token's head, and not to a dependent.
    is_backward: bool = False
    is_negated: bool = False
    at: int = field(default=0, compare=False)


@dataclass(frozen=True)
class Token:
    condition: Condition = field(default_factory=All)
    # The column of the matches that has its place. An arrow's target always has one.
    label: str | None = None
    arrows: tuple[Arrow, ...] = ()


@dataclass(frozen=True)
class Series:
    items: tuple["Pattern", ...]


@dataclass(frozen=True)
class Choice:
    options: tuple["Pattern", ...]


@dataclass(frozen=True)
class Repeat:
    item: "Pattern"
    least: int
    # None lets it go on to the sentence's end.
    most: int | None


Pattern = Token | Series | Choice | Repeat
Node = Pattern | Arrow | Condition


def walk(node: Node) -> Iterator[Node]:
    """The node and all that is in it."""
    yield node
    for part in parts_of(node):
        yield from walk(part)


def parts_of(node: Node) -> tuple[Node, ...]:
    match node:
        case Token():
            return node.condition, *node.arrows
        case Series(parts) | Choice(parts) | All(parts) | AnyOf(parts):
            return parts
        case Repeat(item=part) | Not(part) | Arrow(target=part):
            return (part,)
    return ()


def may_be_empty(pattern: Pattern) -> bool:
    match pattern:
        case Series(items):
            return all(map(may_be_empty, items))
        case Choice(options):
            return any(map(may_be_empty, options))
        case Repeat(item, least):
            return least == 0 or may_be_empty(item)
    return False
