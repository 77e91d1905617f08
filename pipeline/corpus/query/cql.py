"""Parses CQL, the query language of the Corpus Workbench, with BlackLab's arrows for dependencies."""

import re
from dataclasses import replace
from functools import cache
from itertools import count
from typing import Any

import lark

from wordkiln.errors import QueryError, printable

from .nodes import All, AnyOf, Arrow, Choice, Condition, Not, Pattern, Repeat, Series, Test, Token

MOST_REPEATS = 100
# An arrow's target that the query gives no label gets one that begins so.
UNLABELLED = "#"
_GRAMMAR = r"""
    ?start: choice
    choice: series ("|" series)*
    series: element+
    ?element: token | repeat | group
    repeat: (single | group) QUANTIFIER
    ?group: "(" choice ")"
    token: single [arrow (";" arrow)*]
    arrow: ARROW (token | group)
    single: [LABEL] bare
    ?bare: "[" any_of "]" | "[" "]" -> anything | "_" -> anything | STRING [FLAGS] -> word
    any_of: all_of ("|" all_of)*
    all_of: factor ("&" factor)*
    ?factor: NAME OPERATOR STRING [FLAGS] -> test | "!" factor -> negation | "(" any_of ")"

    ARROW: /!?(-[^\s"\[>]*->|<-[^\s"\[(]*-|=[^\s"\[>]*=>|<=[^\s"\[(]*=)/
    LABEL: /[^\W\d_]\w*\s*:|\d+\s*:/
    QUANTIFIER: /[*+?]|\{\s*\d+\s*(,\s*\d*\s*)?\}|\{\s*,\s*\d+\s*\}/
    STRING: /"(\\.|[^"\\])*"|'(\\.|[^'\\])*'/
    FLAGS: "%c"
    OPERATOR: "!=" | "="
    NAME: /[^\W\d]\w*/
    %ignore /\s+/
"""
_EXPECTED = {
    "STRING": 'a value in quotes, such as "tax"',
    "NAME": "an attribute, such as lemma",
    "OPERATOR": "= or !=",
    "RSQB": "]",
    "RPAR": ")",
    "LSQB": 'a token, such as [lemma="tax"]',
    "ARROW": "an arrow, such as -dobj->",
}


def query_error(query: str, at: int, problem: str) -> QueryError:
    """It shows the query, and points at the place."""
    query = re.sub(r"\s", " ", query)
    return QueryError(f"{problem}\n  {printable(query)}\n  {' ' * len(printable(query[:at]))}^")


def parse_cql(query: str) -> Pattern:
    try:
        pattern: Pattern = _Builder(query).transform(_parser().parse(query))
    except lark.UnexpectedInput as error:
        has_ended = isinstance(error, lark.UnexpectedToken) and error.token.type == "$END"
        allowed = getattr(error, "accepts", None) or getattr(error, "allowed", ())
        wanted = ", or ".join(text for name, text in _EXPECTED.items() if name in allowed)
        problem = "The query ends too soon" if has_ended else "The query cannot be read here"
        at = len(query) if has_ended else error.pos_in_stream or 0
        raise query_error(query, at, f"{problem}. It needs {wanted}." if wanted else f"{problem}.") from None
    except lark.exceptions.VisitError as error:
        raise error.orig_exc from None
    return pattern


def quoted(text: str) -> str:
    """The CQL string that matches just this text."""
    return '"' + re.sub(r'[\\.^$*+?()\[\]{}|"]', r"\\\g<0>", text) + '"'


@cache
def _parser() -> lark.Lark:
    return lark.Lark(_GRAMMAR, parser="lalr")


@lark.v_args(inline=True)
class _Builder(lark.Transformer[lark.Token, Any]):
    def __init__(self, query: str) -> None:
        super().__init__()
        self._query, self._numbers = query, count()

    def choice(self, *options: Pattern) -> Pattern:
        return Choice(options) if len(options) > 1 else options[0]

    def series(self, *items: Pattern) -> Pattern:
        return Series(items) if len(items) > 1 else items[0]

    def repeat(self, item: Pattern, quantifier: lark.Token) -> Repeat:
        bounds = {"*": "0,", "+": "1,", "?": "0,1"}.get(quantifier, re.sub(r"[{}\s]", "", quantifier))
        low, comma, high = bounds.partition(",")
        least, most = int(low or 0), int(high) if high else None if comma else int(low)
        if most is not None and least > most:
            raise self._error(quantifier, "Give the smaller number first.")
        if max(least, most or 0) > MOST_REPEATS:
            raise self._error(quantifier, f"Give at most {MOST_REPEATS} repeats, or * for any number.")
        return Repeat(item, least, most)

    def token(self, single: Token, *arrows: Arrow | None) -> Token:
        return replace(single, arrows=tuple(filter(None, arrows)))

    def arrow(self, written: lark.Token, target: Pattern) -> Arrow:
        if not isinstance(target, Token):
            raise self._error(written, "An arrow leads to one token. Put any alternatives within its [ ].")
        shaft = written.removeprefix("!")
        is_backward = shaft.startswith("<")
        label = shaft[2:-1] if is_backward else shaft[1:-2]
        return Arrow(
            kind="relation" if "=" in shaft[:2] else "deprel",
            label=label or ".*",
            target=replace(target, label=target.label or f"{UNLABELLED}{next(self._numbers)}"),
            is_backward=is_backward,
            is_negated=written.startswith("!"),
            at=written.start_pos or 0,
        )

    def single(self, label: lark.Token | None, condition: Condition) -> Token:
        return Token(condition, label and label.rstrip(": \t\n"))

    def anything(self) -> Condition:
        return All()

    def word(self, string: lark.Token, flags: lark.Token | None) -> Condition:
        return Test("word", string[1:-1], flags is not None, string.start_pos or 0)

    def test(
        self, name: lark.Token, operator: str, string: lark.Token, flags: lark.Token | None
    ) -> Condition:
        test = Test(str(name), string[1:-1], flags is not None, name.start_pos or 0)
        return test if operator == "=" else Not(test)

    def negation(self, condition: Condition) -> Condition:
        return Not(condition)

    def all_of(self, *conditions: Condition) -> Condition:
        return All(conditions) if len(conditions) > 1 else conditions[0]

    def any_of(self, *conditions: Condition) -> Condition:
        return AnyOf(conditions) if len(conditions) > 1 else conditions[0]

    def _error(self, place: lark.Token, problem: str) -> QueryError:
        return query_error(self._query, place.start_pos or 0, problem)
