"""What the parse stage asks of a parser."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from wordkiln.formats.shards import Trees


class Parser(NamedTuple):
    # Takes sentences and a limit in seconds, which only a parser in another process can keep to.
    # A sentence that it has no tree for is empty in the result.
    parse: Callable[[Sequence[str], float], Trees]
    # Which path runs, and why, for the log.
    description: str
    # Whether it takes only seconds for a whole shard.
    is_quick: bool = False


class ParserFailure(Exception):
    """The parser failed on these sentences, and can be called again on others."""


class ParserTimeout(ParserFailure):
    pass
