"""Sentences one at a time, for a user's own Python. Analyses read whole shards as arrays instead."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from wordkiln.formats.shards import Tokens, Trees

_ANNOTATIONS = ("lemma", "upos", "xpos", "feats")


class Token(NamedTuple):
    """What the run's parser did not give is None. As in CoNLL-U, `head` counts from 1, and 0 is the root."""

    word: str
    lemma: str | None = None
    upos: str | None = None
    xpos: str | None = None
    feats: str | None = None
    head: int | None = None
    deprel: str | None = None


@dataclass(frozen=True)
class Sentence:
    """A sentence of a corpus.

    Attributes:
        text: As it was cleaned.
        tokens: Its tokens, with their tree if the sentence was parsed.
        document: The id, title or file that it is cited by.
        fields: That document's fields.
    """

    text: str
    tokens: list[Token]
    document: str
    fields: dict[str, Any]

    @property
    def words(self) -> list[str]:
        return [token.word for token in self.tokens]

    @property
    def lemmas(self) -> list[str]:
        """A token that has no lemma stands for itself."""
        return [token.lemma or token.word for token in self.tokens]


class Excerpt(NamedTuple):
    """Sentences that follow each other in one document."""

    # By each one's number, its text.
    sentences: dict[int, str]
    document: str
    fields: dict[str, Any]


def tokens_by_sentence(tokens: Tokens, trees: Trees | None) -> Iterator[list[Token]]:
    """A sentence that has no tree keeps its plain tokens."""
    words = tokens.forms.to_list()
    parsed, spans = (_tree_tokens(trees), list(trees.tokens.spans())) if trees else ([], [])
    for number, (first, end) in enumerate(tokens.spans()):
        tree = parsed[slice(*spans[number])] if number < len(spans) else []
        yield tree or list(map(Token, words[first:end]))


def _tree_tokens(trees: Trees) -> list[Token]:
    def column(name: str) -> Sequence[str | None]:
        if name not in trees.annotations:
            return [None] * len(trees.tokens)
        return [None if value in ("_", "") else value for value in trees.annotations[name].to_list()]

    columns = [trees.tokens.forms.to_list(), *map(column, _ANNOTATIONS), trees.heads.tolist()]
    return list(map(Token, *columns, trees.labels.to_list()))
