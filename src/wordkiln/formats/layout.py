"""How the tables of sentences, tokens and parses number their sentences and name their columns."""

import re
from collections.abc import Sequence
from typing import NamedTuple, Self

from wordkiln.errors import InputError

# Release 0.1.0 numbered each shard's sentences from 0, and stored nothing of a document but its title.
FIRST_LAYOUT = 1
LATEST_LAYOUT = 2

IDS_PER_SHARD = 10_000_000
_SHARDS_PER_SOURCE = 1_000_000
# With more, an id would not fit in 64 bits.
_MOST_SOURCES = 900_000

ORIGIN_COLUMNS = ("source", "document", "document_id")
# In a table of passages, the column of their sentences. No kept field's begins with two underscores.
PASSAGE_SIZE = "__sentences"
# Among a split job's counts, that of the documents to which their format gave fields of its own.
WITH_OWN_FIELDS = "documents with fields"
_OWN_COLUMNS = {
    "sentence", "text", "token", "form", "space_after", "head", "deprel", "lemma", "upos", "xpos", "feats",
    "multiword", *ORIGIN_COLUMNS,
}  # fmt: skip
# Comments that mean something in CoNLL-U.
_OWN_COMMENTS = ("sent_id", "newdoc", "newpar", "parallel_id", "global_columns")


class ShardLayout(NamedTuple):
    """What a shard of the latest layout needs to know."""

    first_id: int
    # The columns of the kept fields.
    field_columns: list[str]

    @classmethod
    def of(cls, shard: str, kept_fields: Sequence[str]) -> Self:
        """Ids follow from the shard's name, so no shard waits for another, and added files change none."""
        source, block = map(int, shard.split("-"))
        if source >= _MOST_SOURCES or block >= _SHARDS_PER_SOURCE:
            raise InputError("The inputs give too many shards to number. Give a larger --shard-size.")
        return cls((source * _SHARDS_PER_SOURCE + block) * IDS_PER_SHARD, field_columns(kept_fields))


def field_columns(kept_fields: Sequence[str]) -> list[str]:
    """A name for each field that is free both as a column, whatever its case, and as a CoNLL-U comment."""
    columns, taken = [], set(_OWN_COLUMNS)
    for field in kept_fields:
        # Parquet's readers take a dot for a path, and Arrow has its own columns such as `__filename`.
        name = re.sub(r"[^\w-]", "_", field)
        while not name or name.casefold() in taken or name.startswith((*_OWN_COMMENTS, "__")):
            name = f"field_{name}"
        columns.append(name)
        taken.add(name.casefold())
    return columns
